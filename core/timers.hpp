#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "core/g.hpp"
#include "core/lock.hpp"

namespace gmp {

// The goroutines asleep on one P, in a 4-ary heap by waking time. Any M that holds a P may run them.
class Timers {
 public:
  // Returns whether `g` is now the first to wake.
  bool add(std::int64_t when, G* g);

  // Readies those that are due, on the caller's P, and returns whether there were any. With no timer set, it
  // does not read the clock.
  bool check();

  [[nodiscard]] std::int64_t wake_time() const { return earliest_; }

 private:
  struct Timer {
    std::int64_t when;
    G* g;
  };
  static constexpr std::size_t kArity = 4;

  G* pop();

  Lock lock_;  // covers heap_, and writes to earliest_
  std::vector<Timer> heap_;
  std::atomic<std::int64_t> earliest_{kNever};
};

}  // namespace gmp
