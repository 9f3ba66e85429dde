#include <gnu/libc-version.h>
#include <ucontext.h>

#include <vector>

#include "probes/workloads/peers.hpp"

namespace workloads {
namespace {

class Trip {
 public:
  Trip() {
    current = this;
    getcontext(&other_);
    other_.uc_stack.ss_sp = stack_.data();
    other_.uc_stack.ss_size = stack_.size();
    makecontext(&other_, answer, 0);
  }

  void there_and_back() { swapcontext(&caller_, &other_); }

  std::uint64_t visits = 0;

 private:
  [[gnu::aligned(64)]] static void answer() {
    for (Trip& trip = *current;; swapcontext(&trip.other_, &trip.caller_)) {
      ++trip.visits;
    }
  }

  static inline Trip* current = nullptr;  // makecontext can pass on only ints
  std::vector<char> stack_ = std::vector<char>(std::size_t{64} << 10);
  ucontext_t caller_{};
  ucontext_t other_{};
};

}  // namespace

std::span<const Scenario> ucontext_scenarios() { return bare_round_trip<Trip>(); }

std::string ucontext_version() { return std::string("glibc-") + gnu_get_libc_version(); }

}  // namespace workloads
