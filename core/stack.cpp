#include "core/stack.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>

#include "core/sanitizers.hpp"
#include "core/scheduler.hpp"

namespace gmp {
namespace {

constexpr std::uint64_t kCanary = 0x5ac5'ca9a'21e5'0ddULL;
constexpr std::size_t kCanaryRoom = 16;  // keeps the stack below it aligned
constexpr std::size_t kMostSlotsInChunk = 4096;

const std::size_t system_page = page_size();

std::uint64_t& canary_below(Stack range, std::size_t page = system_page) {
  return *reinterpret_cast<std::uint64_t*>(range.low - page - 8);
}

// Each guard page splits a mapping, which makes two more. The rest of the process needs some as well.
std::size_t affordable_guards() {
  constexpr std::size_t kLeftForOthers = 8192;
  std::size_t limit = 65530;
  std::ifstream("/proc/sys/vm/max_map_count") >> limit;
  return (std::max(limit, kLeftForOthers) - kLeftForOthers) / 2;
}

// Go would copy the stack here, and adjust every pointer into it.
void grow(G* g) {
  std::size_t size = g->stack.size();
  do {
    size *= 2;
  } while (g->stack.high - g->sched.sp + kStackGuard >= size);
  casgstatus(g, Status::running, Status::copystack);
  g->stack.low = g->stack.high - std::min(size, g->reserved.range.size());
  g->stackguard0 = g->stack.low + kStackGuard;
  casgstatus(g, Status::copystack, Status::running);
  g->m->p->counts.stack_growths += 1;
}

}  // namespace

StackArena::StackArena(std::size_t page) : page_(page), guards_left_(affordable_guards()) {}

StackArena::~StackArena() {
  for (const Chunk& chunk : chunks_) {
    sanitizers::forget_frames({chunk.range.low, chunk.unused});
    munmap(reinterpret_cast<void*>(chunk.range.low), chunk.range.size());
  }
}

// The first page is there to hold the first slot's canary.
void StackArena::map_chunk(std::size_t slot_size) {
  const std::size_t size = page_ + slot_size * std::clamp<std::size_t>(reserved_, 1, kMostSlotsInChunk);
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) fatal("out of address space for goroutine stacks");
  madvise(memory, size, MADV_NOHUGEPAGE);  // or touching one stack would make hundreds resident
  const auto low = reinterpret_cast<std::uintptr_t>(memory);
  chunks_.push_back({{low, low + size}, slot_size, low + page_});
}

// Go's stacks lie side by side, so their tops fall at every multiple of 2 KiB in a page, and in as many
// groups of cache sets. So do these, and each slot has room for the lowest such top.
Reservation StackArena::reserve(std::size_t bytes) {
  const std::size_t lowest_top = page_ - kStackMin;
  const std::size_t needed = bytes * sanitizers::kStackFactor - kStackMin + lowest_top;
  const std::size_t slot_size = ((needed + page_ - 1) / page_ + 1) * page_;
  if (chunks_.empty() || chunks_.back().slot_size != slot_size ||
      chunks_.back().unused == chunks_.back().range.high) {
    map_chunk(slot_size);
  }
  const std::uintptr_t slot = std::exchange(chunks_.back().unused, chunks_.back().unused + slot_size);

  const std::size_t offset = reserved_++ * kStackMin % page_;
  Reservation reservation{{slot + page_, slot + slot_size - kCanaryRoom - offset}};
  if (guards_left_ > 0) {
    reservation.guarded = mprotect(reinterpret_cast<void*>(slot), page_, PROT_NONE) == 0;
    guards_left_ = reservation.guarded ? guards_left_ - 1 : 0;
  }
  if (!reservation.guarded) canary_below(reservation.range, page_) = kCanary;
  return reservation;
}

void reset_stack(G* g) {
  g->stack = {g->reserved.range.high - kStackMin, g->reserved.range.high};
  g->stackguard0 = g->stack.low + kStackGuard;
}

bool stack_overflowed(const G* g, std::uintptr_t sp) {
  if (sp <= g->reserved.range.low + kStackGuard) return true;
  return !g->reserved.guarded && canary_below(g->reserved.range) != kCanary;
}

void die_of_stack_overflow(const G* g) {
  std::array<char, 128> message{};
  std::snprintf(message.data(), message.size(), "stack overflow: goroutine %lu needs more than its %zu KiB",
                g->id, (g->reserved.range.size() + 1023) / 1024);
  fatal(message.data());
}

// A failed stack check means either that the stack is short or that someone wants the goroutine to stop.
extern "C" void gmp_newstack(G* g) {
  M* m = getg()->m;
  require(g == m->curg.load(std::memory_order_relaxed), "newstack: not the running goroutine");
  require(!g->no_stack_checks, "a stack check within a system call");
  if (stack_overflowed(g, g->sched.sp)) die_of_stack_overflow(g);

  if (g->stackguard0 != kStackPreempt) {
    grow(g);
  } else if (can_preempt(m)) {
    g->at_stack_check = true;
    m->p->counts.call_preemptions += 1;
    gopreempt_m(g);
  } else {
    g->stackguard0 = g->stack.low + kStackGuard;  // g->preempt stays set, so releasem asks again
  }
  if (m->p != nullptr) m->p->counts.switches += 1;
  resume(g);
}

}  // namespace gmp
