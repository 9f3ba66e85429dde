#include "core/netpoll.hpp"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <span>
#include <system_error>

#include "core/scheduler.hpp"

namespace gmp {
namespace {

// An event carries its descriptor's address above the generation, or else this.
constexpr std::uint64_t kInterruptEvent = 0;
constexpr int kGenerationBits = 16;

// Not through the C library's wrapper, whose handling of cancellation takes two locked operations.
long wait_for_events(int epoll_fd, std::span<epoll_event> events, int milliseconds) {
  const long count =
      ::syscall(SYS_epoll_pwait, epoll_fd, events.data(), events.size(), milliseconds, nullptr, 0);
  if (count < 0 && errno != EINTR) fatal("the network poller cannot wait for events");
  return count;
}

void deliver(const epoll_event& event, GQueue& ready) {
  auto* desc = reinterpret_cast<PollDesc*>(event.data.u64 >> kGenerationBits);
  if (desc->generation != static_cast<std::uint16_t>(event.data.u64)) return;
  const auto notify = [&](Readiness& side, std::uint32_t causes) {
    if ((event.events & (causes | EPOLLHUP | EPOLLERR)) == 0) return;
    if (G* g = side.notify(); g != nullptr) ready.push_back(g);
  };
  notify(desc->reader, EPOLLIN | EPOLLRDHUP);
  notify(desc->writer, EPOLLOUT);
}

}  // namespace

// Fails if a notice came while the goroutine was on its way to g0.
bool Readiness::commit(G* g, void* self) {
  stack_check();
  std::uintptr_t parking = kParking;
  const bool parked = static_cast<Readiness*>(self)->state_.compare_exchange_strong(
      parking, reinterpret_cast<std::uintptr_t>(g));
  if (parked) sched->poller.count_waiters(1);
  return parked;
}

// This announces itself and then reads `closing`. A closer does the reverse, so one of them sees the other.
[[gnu::noinline]] bool Readiness::wait(const Atomic<bool>& closing) {
  stack_check();
  std::uintptr_t seen = kReady;
  while (!state_.compare_exchange_strong(seen, seen == kReady ? kQuiet : kParking)) {
    require(seen == kQuiet || seen == kReady, "two goroutines wait for one side of a file");
  }
  if (seen == kReady) return true;
  if (!closing) gopark(commit, this, WaitReason::io_wait);
  return state_.exchange(kQuiet) == kReady;
}

[[gnu::noinline]] G* Readiness::release(std::uintptr_t state) {
  std::uintptr_t seen = state_;
  while (seen != kReady && seen != state) {
    if (state_.compare_exchange_strong(seen, state))
      return seen > kParking ? reinterpret_cast<G*>(seen) : nullptr;
  }
  return nullptr;
}

Poller::Poller()
    : epoll_fd_(epoll_create1(EPOLL_CLOEXEC)), interrupt_fd_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  epoll_event event{EPOLLIN, {.u64 = kInterruptEvent}};
  if (epoll_ctl(epoll_fd_, EPOLL_CTL_ADD, interrupt_fd_, &event) != 0)
    fatal("cannot make the network poller, which needs two file descriptors");
}

Poller::~Poller() {
  close(interrupt_fd_);
  close(epoll_fd_);
}

PollDesc* Poller::add(int fd) {
  PollDesc* desc = nullptr;
  {
    const std::scoped_lock hold(lock_);
    if (free_.empty()) free_.push_back(&all_.emplace_back());
    desc = free_.back();
    free_.pop_back();
  }
  const std::uint64_t name = reinterpret_cast<std::uintptr_t>(desc) << kGenerationBits | ++desc->generation;
  epoll_event event{EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET, {.u64 = name}};
  if (epoll_ctl(epoll_fd_, EPOLL_CTL_ADD, fd, &event) == 0) return desc;
  const int error = errno;
  recycle(desc);
  throw std::system_error(error, std::generic_category(), "cannot poll the file");
}

void Poller::remove(int fd, PollDesc* desc) {
  epoll_ctl(epoll_fd_, EPOLL_CTL_DEL, fd, nullptr);
  recycle(desc);
}

void Poller::recycle(PollDesc* desc) {
  const std::scoped_lock hold(lock_);
  free_.push_back(desc);
}

int poll_milliseconds(std::int64_t delay) {
  constexpr std::int64_t kMillisecond = 1'000'000;
  if (delay == kNever) return -1;
  return delay <= 0 ? 0 : static_cast<int>(std::clamp<std::int64_t>(delay / kMillisecond, 1, INT32_MAX));
}

[[gnu::noinline]] GQueue Poller::poll(std::int64_t delay) {
  stack_check();
  const int milliseconds = poll_milliseconds(delay);
  std::array<epoll_event, 128> events{};
  long count = 0;
  // After a signal, a timed wait goes back to its caller, who works out how long is left.
  const auto wait = [&](std::int64_t /*deadline*/) {
    do {
      count = wait_for_events(epoll_fd_, events, milliseconds);
    } while (count < 0 && milliseconds <= 0);
  };
  if (milliseconds == 0) {
    wait(0);
  } else {
    idle_wait(wait);
  }

  GQueue ready;
  for (const epoll_event& event : std::span(events).first(std::max(count, 0L))) {
    if (event.data.u64 != kInterruptEvent) {
      deliver(event, ready);
    } else if (milliseconds != 0) {  // it is meant for the M that blocks
      eventfd_t times = 0;
      raw_syscall(SYS_read, interrupt_fd_, reinterpret_cast<long>(&times), sizeof times);
      interrupted_ = false;
    }
  }
  return ready;
}

void Poller::interrupt() {
  const eventfd_t once = 1;
  if (bool pending = false; interrupted_.compare_exchange_strong(pending, true))
    raw_syscall(SYS_write, interrupt_fd_, reinterpret_cast<long>(&once), sizeof once);
}

}  // namespace gmp
