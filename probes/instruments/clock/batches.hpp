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

struct BatchPlan {
  std::uint64_t batch_ticks = 0;  // about how long a batch should last
  std::uint64_t chain_turns = 0;
  std::uint64_t check_turns = 0;
  std::uint64_t dither_turns = 0;   // a delay that spans a few steps of the counter
  std::uint64_t control_turns = 0;  // of a chain as long as a batch
};

struct SeriesPlan {
  std::uint64_t rounds = 0;  // in a batch; 0 has the worker find them
  std::uint64_t warm_up_ticks = 0;
  std::uint64_t ticks = 0;
  std::uint64_t stretch_ticks = 0;
  // If these are set, blocks of work take turns with blocks of control, whose batches are chains of adds.
  std::uint64_t work_block_ticks = 0;
  std::uint64_t control_block_ticks = 0;
};

// All in ticks but `units`. The gauge comes before the work, so a stretch ends with a batch that has no work.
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

// In place of a number of rounds.
constexpr std::uint64_t kControl = 0;

struct NoWatcher {
  void begin(std::size_t /*index*/) {}
  void end() {}
};

// Warms the work up, and returns the rounds that take about `length` ticks.
template <typename Machine = Hardware, typename Work>
std::uint64_t rounds_lasting(std::uint64_t length, Work& work) {
  constexpr int kTries = 4;
  constexpr std::uint64_t kSchedulerPeriod = 8;  // it tracks one run in eight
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
      return fitting < kSchedulerPeriod ? fitting : fitting / kSchedulerPeriod * kSchedulerPeriod;
    }
  }
}

// The room that `ticks` of batches need, if they run twice as fast as planned.
constexpr std::size_t most_batches(const BatchPlan& plan, std::uint64_t ticks) {
  return 2 * ticks / plan.batch_ticks + 3;
}

// Runs batches for `ticks`, or until the room from `first` on is full: at least two, unless the first
// outlasts `ticks` many times over. Returns how many it wrote. `watcher.begin(index)` and `watcher.end()` are
// called around each one's work.
template <typename Machine = Hardware, typename Work, typename Watcher>
std::size_t run_batches(const BatchPlan& plan, std::uint64_t rounds, std::uint64_t ticks, Work& work,
                        Watcher& watcher, std::span<Batch> room, std::size_t first = 0) {
  constexpr std::uint64_t kRehearsal = 32;
  constexpr std::uint64_t kManyTimes = 32;
  const std::uint64_t began = Machine::ticks();
  std::minstd_rand random(began);
  for (std::size_t index = first;; ++index) {
    Batch& batch = room[index];
    // The work may have pushed the gauges and their plan out of the caches.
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
    const std::uint64_t due = index == first + 1 ? kManyTimes * ticks : ticks;
    if (index + 1 == room.size() || (index > first && after_empty - began >= due)) {
      return index + 1 - first;
    }
    // Were the loop's length a multiple of the counter's step, every batch would round the same way.
    Machine::delay(1 + random() % plan.dither_turns);
    if (rounds == kControl) {
      const std::uint64_t start = Machine::ticks();
      Machine::chain(plan.control_turns);
      batch.work = Machine::ticks() - start;
      batch.units = 1;
      continue;
    }
    const std::uint64_t units = work.units();
    watcher.begin(index);
    const std::uint64_t start = Machine::ticks();
    work.run(rounds);
    batch.work = Machine::ticks() - start;
    watcher.end();
    batch.units = work.units() - units;
  }
}

constexpr std::size_t most_batches(const BatchPlan& plan, const SeriesPlan& series) {
  return most_batches(
      plan, series.ticks + series.work_block_ticks + series.control_block_ticks + 2 * series.stretch_ticks);
}

// Runs stretches of batches for `series.ticks`, and takes the kernel's accounts of each.
template <typename Machine = Hardware, typename Ledger = Accounts, typename Work, typename Watcher>
RawSeries run_series(const BatchPlan& plan, const SeriesPlan& series, Work& work, Watcher& watcher) {
  // Filled now, so that no page fault comes between batches.
  RawSeries raw{std::vector<Batch>(most_batches(plan, series)), {}};
  std::size_t used = 0;
  const auto has_room = [&] { return used + 3 <= raw.batches.size(); };
  const auto run_block = [&](std::uint64_t rounds, std::uint64_t ticks) {
    for (const std::uint64_t began = Machine::ticks(); has_room();) {
      const Ledger accounts;
      const std::size_t count = run_batches<Machine>(plan, rounds, std::min(ticks, series.stretch_ticks),
                                                     work, watcher, raw.batches, used);
      Stretch& stretch = raw.stretches.emplace_back(accounts.close());
      stretch.batches = count;
      stretch.is_control = rounds == kControl ? 1 : 0;
      used += count;
      if (Machine::ticks() - began >= ticks) break;
    }
  };
  if (series.control_block_ticks == 0) {
    run_block(series.rounds, std::max(series.ticks, series.stretch_ticks));
  } else {
    const std::uint64_t began = Machine::ticks();
    do {
      run_block(series.rounds, series.work_block_ticks);
      run_block(kControl, series.control_block_ticks);
    } while (has_room() && Machine::ticks() - began + series.work_block_ticks < series.ticks);
  }
  raw.batches.resize(used);
  return raw;
}

}  // namespace instruments
