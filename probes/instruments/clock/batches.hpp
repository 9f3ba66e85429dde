// The timing loop: short batches of work, each between two gauges of the core's speed and quietness.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <random>
#include <span>
#include <vector>

#include "probes/instruments/clock/accounts.hpp"
#include "probes/instruments/clock/clock.hpp"

namespace instruments {

// Go tracks one in this many of a goroutine's switches, so this many rounds take each through that.
constexpr std::uint64_t kTrackingPeriod = 8;

struct BatchPlan {
  std::uint64_t batch_ticks = 0;  // about how long a batch should last
  std::uint64_t chain_turns = 0;
  std::uint64_t check_turns = 0;
  std::uint64_t dither_turns = 0;  // a delay that spans a few steps of the counter
};

struct SeriesPlan {
  std::uint64_t rounds = 0;  // in a batch; 0 has the worker find them
  std::uint64_t warm_up_ticks = 0;
  std::uint64_t ticks = 0;
  std::uint64_t stretch_ticks = 0;
  // If set, a stretch has gauges only at its start, and from when this many batches would just fit in its
  // rest.
  std::uint64_t gauged_batches = 0;
};

// All in ticks but `units`. The gauge comes before the work, so a stretch ends with a batch that has no work.
// A batch with no gauge before it has a `chain` of 0.
struct Batch {
  std::uint64_t check = 0;
  std::uint64_t chain = 0;
  std::uint64_t empty = 0;  // two reads with nothing between
  std::uint64_t work = 0;
  std::uint64_t units = 0;
};

// The stretches take the batches in turn, each as many as it says.
struct RawSeries {
  std::vector<Batch> batches;
  std::vector<Stretch> stretches;
};

// Work that has no slow path, so that whatever lengthens it is the machine's doing. A round is a turn of
// adds.
template <typename Machine = Hardware>
struct Control {
  void run(std::uint64_t rounds) {
    Machine::chain(rounds);
    ++batches;
  }
  [[nodiscard]] std::uint64_t units() const { return batches; }

  std::uint64_t batches = 0;
};

struct NoHooks {
  void begin(std::size_t /*index*/) {}
  void end() {}
};

// Warms the work up, and returns the rounds that take about `length` ticks.
template <typename Machine = Hardware, typename Work>
std::uint64_t rounds_lasting(std::uint64_t length, Work& work) {
  constexpr int kTries = 4;
  for (std::uint64_t rounds = 1;; rounds *= 2) {
    // A try can be slow by chance or because it is the first, but never fast by chance.
    std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t spent = 0;
    for (int tries = 0; tries < kTries && least >= length / 2 && spent < 4000 * length; ++tries) {
      const std::uint64_t start = Machine::ticks();
      work.run(rounds);
      const std::uint64_t ticks = Machine::ticks() - start;
      least = std::min(least, ticks);
      spent += ticks;
    }
    if (least > 0 && least >= length / 2) {
      const std::uint64_t fitting = (rounds * length + least - 1) / least;
      return fitting < kTrackingPeriod ? fitting : fitting / kTrackingPeriod * kTrackingPeriod;
    }
  }
}

// The room that a series needs, if its batches run twice as fast as planned.
constexpr std::size_t most_batches(const BatchPlan& plan, const SeriesPlan& series) {
  return 2 * (series.ticks + 2 * series.stretch_ticks) / plan.batch_ticks + 3;
}

// Returns the time at which it ended.
template <typename Machine>
std::uint64_t run_gauges(const BatchPlan& plan, Batch& batch) {
  // The work may have pushed the gauges and their plan out of the caches.
  constexpr std::uint64_t kRehearsal = 32;
  Machine::check(plan.check_turns / kRehearsal + 1);
  Machine::chain(plan.chain_turns / kRehearsal + 1);
  Machine::ticks();
  const std::uint64_t before_check = Machine::ticks();
  Machine::check(plan.check_turns);
  const std::uint64_t before_chain = Machine::ticks();
  Machine::chain(plan.chain_turns);
  const std::uint64_t before_empty = Machine::ticks();
  const std::uint64_t after_empty = Machine::ticks();
  batch = {before_chain - before_check, before_empty - before_chain, after_empty - before_empty, 0, 0};
  return after_empty;
}

// Runs the batches of one stretch, or until the room from `first` on is full: at least two, unless the first
// outlasts the stretch many times over. Returns how many it wrote. `hooks.begin(index)` and `hooks.end()` are
// called around each one's work.
template <typename Machine = Hardware, typename Work, typename Hooks>
std::size_t run_batches(const BatchPlan& plan, const SeriesPlan& series, Work& work, Hooks& hooks,
                        std::span<Batch> room, std::size_t first = 0) {
  constexpr std::uint64_t kManyTimes = 32;
  const std::uint64_t began = Machine::ticks();
  std::minstd_rand random(began);
  std::uint64_t now = began;
  // A slow batch must not bring the gauges on, or they would choose batches by their length.
  std::uint64_t shortest = series.stretch_ticks;
  for (std::size_t index = first;; ++index) {
    Batch& batch = room[index];
    const bool full = index + 1 == room.size();
    if (full || series.gauged_batches == 0 ||
        now - began + series.gauged_batches * shortest >= series.stretch_ticks) {
      now = run_gauges<Machine>(plan, batch);
      const std::uint64_t due = (index == first + 1 ? kManyTimes : 1) * series.stretch_ticks;
      if (full || (index > first && now - began >= due)) return index + 1 - first;
    }
    // Were the loop's length a multiple of the counter's step, every batch would round the same way.
    Machine::delay(1 + random() % plan.dither_turns);
    const std::uint64_t units = work.units();
    hooks.begin(index);
    const std::uint64_t start = Machine::ticks();
    work.run(series.rounds);
    now = Machine::ticks();
    hooks.end();
    batch.work = now - start;
    batch.units = work.units() - units;
    shortest = std::min(shortest, batch.work);
  }
}

// Runs stretches of batches for `series.ticks`, and takes the kernel's accounts of each.
template <typename Machine = Hardware, typename Ledger = Accounts, typename Work, typename Hooks>
RawSeries run_series(const BatchPlan& plan, const SeriesPlan& series, Work& work, Hooks& hooks) {
  // Filled now, so that no page fault comes between batches.
  RawSeries raw{std::vector<Batch>(most_batches(plan, series)), {}};
  std::size_t used = 0;
  const std::uint64_t began = Machine::ticks();
  std::minstd_rand random(began);
  do {
    // Where the gauges come in bursts, they must not fall into step with anything that comes by the clock.
    SeriesPlan one = series;
    if (series.gauged_batches != 0) one.stretch_ticks += random() % (series.stretch_ticks / 2 + 1);
    const Ledger accounts;
    const std::size_t count = run_batches<Machine>(plan, one, work, hooks, raw.batches, used);
    raw.stretches.emplace_back(accounts.close()).batches = count;
    used += count;
  } while (used + 3 <= raw.batches.size() && Machine::ticks() - began < series.ticks);
  raw.batches.resize(used);
  return raw;
}

}  // namespace instruments
