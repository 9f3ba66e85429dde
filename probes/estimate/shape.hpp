// What it is about a job that decides how it is timed, and which rows it has.
#pragma once

#include <cstdint>

#include <string>
#include <string_view>
#include <vector>

#include "probes/estimate/figure.hpp"
#include "probes/estimate/policy.hpp"

namespace probes {

struct Shape {
  std::uint64_t cpus = 1;
  bool waits = false;
  bool shares_a_core = false;  // with itself: two of its CPUs are siblings
  bool touches = false;        // a working set
  std::uint64_t bytes = 0;     // about how much memory a round goes through
  // Why it has none; empty if it has.
  std::string_view no_phases = {};
  std::string no_stamps = {};

  [[nodiscard]] bool idles() const { return waits || cpus > 1; }
  // The quiet check sees one moment, which says little of a wait, and cannot tell whose the sibling is.
  [[nodiscard]] bool is_checked() const { return !waits && !shares_a_core; }
  [[nodiscard]] bool uses_shared_cache() const { return !waits && bytes > policy::kOwnCacheBytes; }
  [[nodiscard]] bool has_stamps() const { return no_phases.empty() && no_stamps.empty(); }

  [[nodiscard]] std::vector<Phase> stamped_phases() const {
    if (!no_phases.empty()) return {};
    std::vector phases{kGToG0, kSchedule, kG0ToG, kOutside};
    if (touches) phases.push_back(kTouch);
    return phases;
  }
};

}  // namespace probes
