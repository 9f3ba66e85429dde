// Changes of a goroutine's status, and the sample of waiting times that Go takes along the way.
#include <sched.h>

#include <bit>

#include "core/scheduler.hpp"

namespace gmp {
namespace {

bool on_thread(Status status) { return status == Status::running || status == Status::syscall; }

// Four buckets for each power of two.
[[gnu::noinline]] void record_time_to_run(std::uint64_t ns) {
  const unsigned width = std::bit_width(ns);
  const unsigned quarter = width < 3 ? 0 : (ns >> (width - 3)) % 4;
  ++sched->time_to_run[width * 4 + quarter];
}

// Only another thread's brief hold on a goroutine in a system call can make a change fail.
[[gnu::noinline]] void retry_change(G* g, Status from, Status to) {
  for (Status seen = from; !g->status.compare_exchange_strong(seen, to); seen = from) {
    require(seen == Status::held_in_syscall, "casgstatus: the goroutine has another status");
    sched_yield();
  }
}

void track(G* g, Status from, Status to) {
  const bool for_mutex = g->wait_reason == WaitReason::mutex;
  if (from == Status::runnable) {
    g->runnable_time += nanotime1() - g->tracking_stamp;
    g->tracking_stamp = 0;
  } else if (from == Status::waiting && for_mutex) {
    sched->mutex_wait_time += (nanotime1() - g->tracking_stamp) * kTrackingPeriod;
    g->tracking_stamp = 0;
  }

  if (to == Status::runnable || (to == Status::waiting && for_mutex)) {
    g->tracking_stamp = nanotime1();
  } else if (to == Status::running) {
    g->tracking = false;
    record_time_to_run(g->runnable_time);
    g->runnable_time = 0;
  }
}

}  // namespace

[[gnu::noinline]] void casgstatus(G* g, Status from, Status to) {
  require(from != Status::held_in_syscall && to != Status::held_in_syscall && from != to,
          "casgstatus: bad arguments");
  if (Status seen = from; !g->status.compare_exchange_strong(seen, to)) [[unlikely]]
    retry_change(g, from, to);
  check_off(g->bubble);
  if (on_thread(from) && !on_thread(to)) {
    check_off(unmodelled.track_every_wait);
    if (g->tracking_sequence++ % kTrackingPeriod == 0) g->tracking = true;
  }
  if (g->tracking) track(g, from, to);
}

std::string_view describe(WaitReason reason) {
  switch (reason) {
    case WaitReason::none:
      return "";
    case WaitReason::chan_receive:
      return "chan receive";
    case WaitReason::chan_send:
      return "chan send";
    case WaitReason::nil_chan_receive:
      return "chan receive (nil chan)";
    case WaitReason::nil_chan_send:
      return "chan send (nil chan)";
    case WaitReason::select:
      return "select";
    case WaitReason::empty_select:
      return "select (no cases)";
    case WaitReason::sleep:
      return "sleep";
    case WaitReason::mutex:
      return "sync.Mutex.Lock";
    case WaitReason::io_wait:
      return "IO wait";
  }
  bug("a wait reason has no name");
}

}  // namespace gmp
