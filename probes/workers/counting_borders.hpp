// Adds up what a group of counters counts from each phase border to the next, on the thread that began it.
#pragma once

#include <cstdint>

#include "probes/instruments/counters/counters_reader.hpp"
#include "probes/instruments/counters/counters_rules.hpp"

namespace worker {

struct BorderTally {
  // The stretches that began at each border, then those that the kernel broke into.
  std::uint64_t stretches[2 * instruments::kBorders] = {};
  std::uint64_t counts[2 * instruments::kBorders][instruments::kMostInGroup] = {};
  std::uint64_t failed_reads = 0;
  bool other_thread = false;  // a border was passed where the group does not count

  [[nodiscard]] instruments::BorderSums sums(std::size_t event) const {
    instruments::BorderSums sums;
    for (std::size_t border = 0; border < instruments::kBorders; ++border) {
      sums.passed[border] = stretches[border] + stretches[instruments::kBorders + border];
      sums.kept[border] = stretches[border];
      sums.counts[border] = counts[border][event];
    }
    return sums;
  }
};

// The caller's own code between these two counts as `outside`.
void begin_tally(const instruments::CounterReader& reader, BorderTally& tally);
void end_tally();

extern "C" {
// The hook of the switch calls this.
void gmpbench_count_border(std::uint32_t border);
// Passes the four borders, with a branch after border 1 and a landing pad after border 2.
void gmpbench_empty_phases();
}

}  // namespace worker
