// gmpbench-trace: runs a scenario on a switch that reports each border, and prints the most telling switch.
#include <algorithm>
#include <atomic>
#include <bit>
#include <mutex>

#include "core/scheduler.hpp"
#include "probes/trace/observation.hpp"
#include "probes/workers/request.hpp"

namespace trace {
namespace {

// A switch that a thread is in the middle of.
struct Pending {
  bool begun = false;
  bool parks = false;
  Observation seen;
  std::vector<gmp::G*> ring;
  std::vector<gmp::G*> global_queue;
  std::uint64_t steals = 0;
};
thread_local Pending pending;

std::atomic<bool> watching{false};
std::mutex best_lock;
Observation best;
int best_rank = 0;

template <typename T>
std::uint64_t address_of(T* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

// Follows the frame pointers.
Excerpt backtrace_of(const gmp::G& g) {
  Excerpt frames;
  frames.add(g.sched.pc);
  if (g.sched.pc == g.start_pc) {
    frames.add(gmp::kHasLinkRegister ? g.sched.lr : *reinterpret_cast<const std::uintptr_t*>(g.sched.sp));
  }
  for (std::uintptr_t frame = g.sched.bp; g.reserved.range.contains(frame);) {
    const auto* record = reinterpret_cast<const std::uintptr_t*>(frame);
    frames.add(record[1]);
    frame = record[0] > frame ? record[0] : 0;
  }
  return frames;
}

Goroutine describe(const gmp::G& g) {
  const Registers gobuf{g.sched.sp, g.sched.bp, g.sched.lr, g.sched.pc};
  return {g.id, g.stack.low, g.stack.high, g.sched.pc != g.start_pc, gobuf, backtrace_of(g)};
}

void note_queues(const gmp::P& p) {
  Observation& seen = pending.seen;
  seen.has_p = 1;
  seen.p = p.id;
  seen.schedtick = p.schedtick;
  if (const gmp::G* next = p.queue.next()) seen.runnext.add(next->id);
  pending.ring = p.queue.ring();
  for (const gmp::G* g : pending.ring) seen.ring.add(g->id);

  const std::scoped_lock hold(gmp::sched->lock);
  for (gmp::G* g = gmp::sched->queue.front(); g != nullptr; g = g->schedlink) {
    pending.global_queue.push_back(g);
    seen.global_queue.add(g->id);
  }
}

void entered_g0(const gmp::G& g, const Registers& now) {
  const gmp::G& g0 = *gmp::getg();
  pending = {};
  pending.begun = true;
  pending.parks = g0.m->park_commit != nullptr;
  pending.steals = gmp::counts().steals;
  Observation& seen = pending.seen;
  seen.leaving = describe(g);
  seen.wait_reason = static_cast<std::uint64_t>(g.wait_reason);
  seen.preempt_requested = g.stackguard0 == gmp::kStackPreempt;
  seen.callback = now.pc;
  seen.g0_low = g0.stack.low;
  seen.g0_high = g0.stack.high;
  seen.g0_sp = now.sp;
  if (g0.m->p != nullptr) note_queues(*g0.m->p);
}

Source source_of(gmp::G* next) {
  const Observation& seen = pending.seen;
  if (seen.runnext.length != 0 && seen.runnext.first[0] == next->id) return Source::runnext;
  if (std::ranges::count(pending.ring, next) != 0) return Source::ring;
  if (std::ranges::count(pending.global_queue, next) != 0) return Source::global_queue;
  if (gmp::counts().steals != pending.steals) return Source::another_p;
  if (next->wait_reason == gmp::WaitReason::sleep) return Source::timer;
  const bool stayed = next->id == seen.leaving.id && !pending.parks && seen.has_p != 0 &&
                      seen.schedtick == next->m->p->schedtick;
  return stayed ? Source::itself : Source::waiting;
}

// Most scenarios also make ordinary switches, around the kind that they are about.
int rank_of(const Observation& seen) {
  const bool involuntary = seen.callback == address_of(&gmp::gmp_newstack) ||
                           seen.callback == address_of(&gmp::gmp_async_preempted);
  if (involuntary || seen.source == Source::another_p) return 3;
  return seen.source == Source::global_queue ? 2 : 1;
}

void resumed(const Registers& now) {
  pending.begun = false;
  pending.seen.restored = now;
  const std::scoped_lock hold(best_lock);
  if (const int rank = rank_of(pending.seen); rank > best_rank) {
    best_rank = rank;
    best = pending.seen;
  }
}

void watch(workloads::Workload& workload) {
  constexpr int kRounds = 3;
  for (const bool in_earnest : {false, true}) {  // the first time, this goroutine's own stack may still grow
    watching = in_earnest;
    workload.run(in_earnest ? kRounds : 1);
  }
  watching = false;
}

}  // namespace

extern "C" void gmpbench_trace_border(int border, void* argument, std::uint64_t pc, std::uint64_t sp,
                                      std::uint64_t bp, std::uint64_t lr) {
  if (!watching) return;
  if (border == 1) return entered_g0(*static_cast<gmp::G*>(argument), {sp, bp, lr, pc});
  if (!pending.begun) return;
  if (border == 3) return resumed({sp, bp, lr, pc});
  gmp::G* next = static_cast<gmp::Gobuf*>(argument)->g;
  pending.seen.next = describe(*next);
  pending.seen.source = source_of(next);
}

}  // namespace trace

int main(int argc, char** argv) {
  return worker::serve(argc, argv, [](const worker::Request& request) {
    workloads::Environment environment;
    environment.stepped = true;
    request.host(environment, trace::watch);
    if (trace::best_rank > 0)
      for (const std::uint64_t word : std::bit_cast<trace::ObservationWords>(trace::best)) {
        worker::print_number(protocol::kTracedWords, word);
      }
  });
}
