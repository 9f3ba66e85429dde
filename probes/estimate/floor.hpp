// The cycles that a nop takes on a quiet core: the lowest level at which many checks gather.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "probes/instruments/machine/core_id.hpp"

namespace probes {

// The most that it can be on this design of core, where that is known.
std::optional<double> highest_quiet_floor(const instruments::CoreId& core);

class QuietFloor {
 public:
  // Checks above `highest` are known not to be quiet.
  explicit QuietFloor(std::optional<double> highest) : highest_(highest) {}

  void add(std::span<const double> checks);
  [[nodiscard]] std::optional<double> level() const;
  [[nodiscard]] std::optional<double> highest() const { return highest_; }

 private:
  std::optional<double> highest_;
  std::map<long, std::size_t> counts_;  // by thousandths of the check's logarithm
};

}  // namespace probes
