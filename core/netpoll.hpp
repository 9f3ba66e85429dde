// The network poller: one epoll set, through which the scheduler learns which goroutines' files are ready.
// An M with nothing to run also waits in it for the next timer.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <vector>

#include "core/g.hpp"
#include "core/lock.hpp"

namespace gmp {

// Where the poller meets the one goroutine that reads a file, or the one that writes it.
class Readiness {
 public:
  // Forgets an earlier notice. The goroutine then tries the file, so it misses nothing.
  void reset() { state_ = kQuiet; }

  // Parks until notify() or interrupt(), unless `closing` is set. Returns whether the file is ready.
  bool wait(const Atomic<bool>& closing);

  // Both return the parked goroutine, if there is one. Only a notice is kept for a later wait.
  G* notify() { return release(kReady); }
  G* interrupt() { return release(kQuiet); }

 private:
  enum : std::uintptr_t { kQuiet, kReady, kParking };  // any other state is the parked G

  static bool commit(G* g, void* self);
  G* release(std::uintptr_t state);

  Atomic<std::uintptr_t> state_{kQuiet};
};

// What the poller knows of one file. It is reused but never freed, since a late event may still name it.
struct PollDesc {
  std::atomic<std::uint16_t> generation{0};  // tells the present file's events from an earlier one's
  Readiness reader;
  Readiness writer;
};

class Poller {
 public:
  Poller();
  Poller(const Poller&) = delete;
  Poller& operator=(const Poller&) = delete;
  ~Poller();

  // Throws std::system_error if the file cannot be polled.
  PollDesc* add(int fd);
  void remove(int fd, PollDesc* desc);

  // Go's netpoll. Waits for `delay` ns, which may be 0 or kNever, and returns the goroutines whose files are
  // ready. They are still `waiting`, and count as waiters until the caller has queued them.
  GQueue poll(std::int64_t delay);

  // Go's netpollBreak. Ends the poll that is blocking now, or else the next one.
  void interrupt();

  [[nodiscard]] bool has_waiters() const { return waiters_ > 0; }
  void count_waiters(int change) {
    if (change != 0) waiters_ += change;
  }

 private:
  void recycle(PollDesc* desc);

  const int epoll_fd_;
  const int interrupt_fd_;
  Atomic<bool> interrupted_{false};
  Atomic<int> waiters_{0};

  Lock lock_;  // covers the two below
  std::deque<PollDesc> all_;
  std::vector<PollDesc*> free_;
};

// How long epoll is asked to wait. It counts milliseconds, so a shorter wait becomes one.
int poll_milliseconds(std::int64_t delay);

}  // namespace gmp
