// The timing loop: short batches of work, each between two gauges of the core's speed and quietness.
#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "probes/instruments/clock/clock.hpp"

namespace instruments {

struct BatchPlan {
  std::uint64_t batch_ticks = 0;  // the least length of a batch
  std::uint64_t chain_turns = 0;
  std::uint64_t check_turns = 0;
  std::uint64_t dither_turns = 0;  // a delay that spans a few steps of the counter
};

// All in ticks but `units`. The gauge comes before the work, so a series ends with a batch that has no work.
struct Batch {
  std::uint64_t check = 0;
  std::uint64_t chain = 0;
  std::uint64_t empty = 0;  // two reads with nothing between
  std::uint64_t work = 0;
  std::uint64_t units = 0;
};

constexpr std::size_t most_batches(const BatchPlan& plan, std::uint64_t ticks) {
  return ticks / plan.batch_ticks + 3;
}

// Warms the work up, and returns the least power of two of rounds that fills a batch. Powers of two keep
// the scheduler's 1-in-8 paths in step with the batches.
template <typename Machine = Hardware, typename Work>
std::uint64_t rounds_per_batch(const BatchPlan& plan, Work& work) {
  for (std::uint64_t rounds = 1;; rounds *= 2) {
    // A try can be slow by chance or because it is the first, but never fast by chance.
    std::uint64_t spent = 0;
    bool filled = true;
    for (int tries = 0; filled && tries < 4 && (tries < 1 || spent < 4000 * plan.batch_ticks); ++tries) {
      const std::uint64_t start = Machine::ticks();
      work.run(rounds);
      const std::uint64_t ticks = Machine::ticks() - start;
      spent += ticks;
      filled = ticks >= plan.batch_ticks;
    }
    if (filled) {
      return rounds;
    }
  }
}

// Runs batches for `ticks`, and at least two. `watcher.begin(index)` and `watcher.end()` are called around
// each.
template <typename Machine = Hardware, typename Work, typename Watcher>
std::vector<Batch> run_batches(const BatchPlan& plan, std::uint64_t rounds, std::uint64_t ticks, Work& work,
                               Watcher& watcher) {
  // Filled now, so that no page fault comes between batches.
  std::vector<Batch> batches(most_batches(plan, ticks));
  const std::uint64_t first = Machine::ticks();
  std::minstd_rand random(first);
  for (std::size_t index = 0;; ++index) {
    Batch& batch = batches[index];
    Machine::check(2);  // the work may have pushed the loop out of the caches
    const std::uint64_t before_check = Machine::ticks();
    Machine::check(plan.check_turns);
    const std::uint64_t before_chain = Machine::ticks();
    Machine::chain(plan.chain_turns);
    const std::uint64_t before_empty = Machine::ticks();
    const std::uint64_t after_empty = Machine::ticks();
    batch = {before_chain - before_check, before_empty - before_chain, after_empty - before_empty, 0, 0};
    if (index + 1 == batches.size() || (index >= 2 && after_empty - first >= ticks)) {
      batches.resize(index + 1);
      return batches;
    }
    // Were the loop's length a multiple of the counter's step, every batch would round the same way.
    Machine::delay(1 + random() % plan.dither_turns);
    const std::uint64_t units = work.units();
    watcher.begin(index);
    const std::uint64_t start = Machine::ticks();
    work.run(rounds);
    batch.work = Machine::ticks() - start;
    watcher.end();
    batch.units = work.units() - units;
  }
}

struct NoWatcher {
  void begin(std::size_t /*index*/) {}
  void end() {}
};

}  // namespace instruments
