// The runtimes that the built-in one is compared with.
#pragma once

#include <span>
#include <stdexcept>
#include <string>

#include "probes/workloads/workload.hpp"

namespace workloads {

std::span<const Scenario> go_scenarios();

std::span<const Scenario> threads_scenarios();
std::string threads_version();

std::span<const Scenario> ucontext_scenarios();
std::string ucontext_version();

std::span<const Scenario> boost_scenarios();
std::string boost_version();

inline std::uint64_t peer_memory(const Sizes& /*sizes*/) { return std::uint64_t{16} << 20; }

// The `bare` round trip of a library with no scheduler. `Trip::there_and_back` visits another stack once,
// where `visits` is raised.
template <typename Trip>
std::span<const Scenario> bare_round_trip() {
  class RoundTrips final : public Workload {
   public:
    // Aligned and unrolled as the built-in runtime's loop is.
    [[gnu::aligned(64)]] void run(std::uint64_t rounds) override {
      started += rounds;
#pragma GCC unroll 4
      for (; rounds > 0; --rounds) {
        trip_.there_and_back();
      }
    }
    [[nodiscard]] std::uint64_t units() const override { return trip_.visits; }

    std::uint64_t started = 0;

   private:
    Trip trip_;
  };

  static const Scenario scenario = [] {
    Scenario bare;
    bare.name = "bare";
    bare.summary = "to another stack and straight back";
    bare.per = "round_trip";
    bare.no_phases = "this library has no g0 and no scheduler";
    bare.memory = peer_memory;
    bare.host = [](const Sizes&, const Environment&, const Driver& driver) {
      RoundTrips trips;
      driver(trips);
      if (trips.units() != trips.started) {
        throw std::runtime_error("the scenario went wrong: a round trip did not reach the other stack");
      }
    };
    return bare;
  }();
  return {&scenario, 1};
}

}  // namespace workloads
