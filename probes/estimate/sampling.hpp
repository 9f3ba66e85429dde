// Each phase's and each function's share of the total, from where a timer's signals found the probe-free
// path.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "probes/estimate/call_tree.hpp"
#include "probes/estimate/series.hpp"
#include "probes/estimate/shape.hpp"

namespace probes {

struct SampledWorker {
  struct Sample {
    std::uint64_t batch = 0;  // as Series::Entry::row
    std::uint64_t thread = 0;
    Phase phase = kOutside;
    bool asleep = false;
    bool spinning = false;
    std::size_t stack = 0;  // its number among the job's
  };

  Series series;
  std::vector<Sample> samples = {};
  std::string problem = {};  // why there are none
};

// The samples of a job that count, and what each stands for.
class SampledTime {
 public:
  // `busy` has the share of its CPUs that each timed worker used, where threads may sleep; else nothing.
  SampledTime(std::span<const SampledWorker> workers, const Shape& shape, const Filter& filter,
              std::vector<double> busy);

  // Of the total. One for each worker, and their means add up to 1 over the parts.
  [[nodiscard]] std::vector<double> shares(Phase phase) const;

  // A row for each phase that the job can have, or that a sample fell in. `unplaced` is the share of the
  // total that the samples cannot have met, and `cycle` is one core cycle in the total's unit.
  [[nodiscard]] Figures figures(const Figure& total, double unplaced, double cycle) const;

  // Adds the samples to the calls of the tree. `stacks` has them by number.
  void add_to(CallTree& tree, std::span<const std::vector<std::uint64_t>> stacks) const;

 private:
  using Samples = std::vector<SampledWorker::Sample>;

  void choose(std::span<const SampledWorker> workers, const Filter& filter);
  [[nodiscard]] double weight_of(const SampledWorker::Sample& sample) const {
    return sample.asleep ? asleep_weight_ : 1;
  }
  [[nodiscard]] Reading part_of(const Figure& total, Phase phase, double unplaced, double cycle) const;

  Shape shape_;
  std::vector<double> busy_;
  std::vector<Samples> workers_;
  double asleep_weight_ = 0;
  bool quiet_ = true;
  std::string problem_;
};

}  // namespace probes
