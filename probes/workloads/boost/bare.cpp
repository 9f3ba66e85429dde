#include <boost/context/fiber.hpp>
#include <boost/version.hpp>
#include <utility>

#include "probes/workloads/peers.hpp"

namespace workloads {
namespace {

using boost::context::fiber;

struct Trip {
  void there_and_back() { other = std::move(other).resume(); }

  [[gnu::aligned(64), gnu::noinline]] fiber answer(fiber caller) {
    while (true) {
      ++visits;
      caller = std::move(caller).resume();
    }
  }

  std::uint64_t visits = 0;
  fiber other{[this](fiber&& caller) { return answer(std::move(caller)); }};
};

}  // namespace

std::span<const Scenario> boost_scenarios() { return bare_round_trip<Trip>(); }

std::string boost_version() {
  return std::to_string(BOOST_VERSION / 100000) + "." + std::to_string(BOOST_VERSION / 100 % 1000);
}

}  // namespace workloads
