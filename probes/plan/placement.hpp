// Which CPUs a job runs on.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "probes/plan/plan.hpp"

namespace probes {

struct Placement {
  std::vector<int> cpus;
  std::vector<int> spare_cpus;
  std::string pair_kind;
};

class Placer {
 public:
  // Throws std::invalid_argument if --pin names a CPU that is not allowed.
  Placer(const Wishes& wishes, const Resources& resources);

  // Usually one; one for each kind of pair if that was wished for; none if there are too few CPUs.
  [[nodiscard]] std::vector<Placement> places_for(std::uint64_t procs) const;

  // Why there is no place for that many.
  [[nodiscard]] std::string too_few_cpus(std::uint64_t procs) const;

 private:
  [[nodiscard]] Placement on_first_of(std::vector<int> cpus, std::uint64_t procs) const;

  const instruments::Topology& topology_;
  bool pinned_;
  std::vector<int> cpus_;
  std::vector<std::vector<int>> pairs_;
};

}  // namespace probes
