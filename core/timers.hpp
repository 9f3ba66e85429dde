#pragma once

#include <cstdint>
#include <vector>

#include "core/g.hpp"
#include "core/lock.hpp"

namespace gmp {

class Timers;

// A goroutine's timer, which it keeps between sleeps. Go's can also be stopped and moved from any thread, so
// each has a lock of its own, and publishes its state for those who would rather not take that.
struct Timer {
  enum State : std::uint8_t { kLoose, kInHeap, kStopped };  // a stopped one is still in the heap

  void lock() { mutex.lock(); }
  void unlock() {
    published = state;
    mutex.unlock();
  }

  Lock mutex;
  Atomic<State> published;
  State state = kLoose;
  Off channel;
  std::int64_t when = 0;
  void (*fire)(G*) = nullptr;
  G* g = nullptr;
  Timers* owner = nullptr;
};

// The timers set on one P, in a 4-ary heap by waking time. Any M that holds a P may run them.
class Timers {
 public:
  // Returns whether `timer` is now the first to fire.
  bool add(Timer* timer);

  // Fires those that are due, on the caller's P, and returns whether there were any. With no timer set, it
  // does not read the clock.
  bool check();

  [[nodiscard]] std::int64_t wake_time() const {
    check_off(moved_);
    return earliest_;
  }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  // Covers the heap, and writes to the other fields.
  void lock() { lock_.lock(); }
  void unlock() {
    size_ = heap_.size();
    lock_.unlock();
  }

 private:
  struct Entry {
    std::int64_t when;
    Timer* timer;
  };
  static constexpr std::size_t kArity = 4;

  void push(Timer* timer);
  void pop();
  void fire_first();

  Lock lock_;
  std::vector<Entry> heap_;
  Atomic<std::uint32_t> size_;
  Atomic<std::int32_t> stopped_;  // how many of them
  Atomic<std::int64_t> earliest_{kNever};
  Atomic<std::int64_t> moved_;  // Go's earliest time among timers that were moved, which none is here
};

}  // namespace gmp
