#include "probes/estimate/quiet.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace probes {
namespace {

constexpr double kQuietMargin = 1.03;
constexpr std::size_t kNeighbours = 4;

bool agrees(double chain, double usual) { return std::abs(chain - usual) <= 0.005 * usual; }

// The median sets interrupted chains aside, and the mean of the rest resolves below the counter's step.
double steady_mean(std::span<const double> chains) {
  const double middle = results::median(chains);
  double sum = 0;
  int count = 0;
  for (const double chain : chains) {
    if (agrees(chain, middle)) {
      sum += chain;
      ++count;
    }
  }
  return count == 0 ? middle : sum / count;
}

}  // namespace

Series::Series(std::span<const instruments::Batch> batches, const instruments::BatchPlan& plan) {
  if (batches.empty()) {
    return;
  }
  std::vector<double> empties;
  std::vector<double> chains;
  for (const instruments::Batch& batch : batches) {
    empties.push_back(batch.empty);
    chains.push_back(batch.chain);
  }
  const double empty = results::trimmed_mean(empties, 0.05);

  const double usual_chain = results::median(chains);

  std::vector<double> ticks_per_cycle;
  std::vector<double> checks;
  for (std::size_t index = 0; index < batches.size(); ++index) {
    const std::size_t first = index - std::min(index, kNeighbours);
    const std::size_t end = std::min(batches.size(), index + kNeighbours + 1);
    const double chain = steady_mean(std::span(chains).subspan(first, end - first));
    ticks_per_cycle.push_back((chain - empty) / (plan.chain_turns * instruments::kAddsPerTurn));
    // Slowed chains make a check read low, and the work too.
    const bool slowed = chain > 1.02 * usual_chain;
    checks.push_back(slowed ? std::numeric_limits<double>::infinity()
                            : (batches[index].check - empty) / ticks_per_cycle.back() /
                                  (plan.check_turns * instruments::kNopsPerTurn));
    if (!slowed && agrees(chains[index], chain)) {
      sure_checks_.push_back(checks.back());
    }
  }
  for (std::size_t index = 0; index + 1 < batches.size(); ++index) {
    entries_.push_back({batches[index].work - empty, static_cast<double>(batches[index].units),
                        std::midpoint(ticks_per_cycle[index], ticks_per_cycle[index + 1]),
                        std::max(checks[index], checks[index + 1])});
  }
}

void QuietFloor::add(std::span<const double> checks) {
  for (const double check : checks) {
    if (check > 0 && check <= highest_.value_or(check)) {
      ++counts_[std::lround(1000 * std::log(check))];
      ++total_;
    }
  }
}

std::optional<double> QuietFloor::level() const {
  // A small crowd is enough. Beside a sibling that is nearly always busy, the rare low checks then set a
  // floor
  // that few batches reach, and the run notices that it is disturbed.
  constexpr long kWidth = 20;
  const std::size_t crowd = std::max<std::size_t>(total_ / 10'000, 20);
  const auto count_between = [&](long low, long high) {
    return std::accumulate(counts_.lower_bound(low), counts_.upper_bound(high), std::size_t{0},
                           [](std::size_t sum, const auto& bin) { return sum + bin.second; });
  };
  const auto lowest = std::ranges::find_if(
      counts_, [&](const auto& bin) { return count_between(bin.first - kWidth, bin.first) >= crowd; });
  if (lowest == counts_.end()) {
    return std::nullopt;
  }
  // Now and then a whole worker's chains are slowed by a few percent, which makes a small crowd just below
  // the floor. A busy sibling's checks lie further above it, so the floor is the densest level within 10%.
  long densest = lowest->first;
  for (long level = densest; level <= lowest->first + 100; ++level) {
    if (count_between(level - kWidth / 2, level + kWidth / 2) >
        count_between(densest - kWidth / 2, densest + kWidth / 2)) {
      densest = level;
    }
  }
  long middle = densest - kWidth;
  while (2 * count_between(densest - kWidth, middle) < count_between(densest - kWidth, densest + kWidth)) {
    ++middle;
  }
  return std::exp(middle / 1000.0);
}

bool Filter::is_quiet(const Series::Entry& entry) const {
  return !floor || (entry.check <= *floor * kQuietMargin && entry.check >= *floor / kQuietMargin);
}

std::vector<std::size_t> Filter::kept(const Series& series, std::vector<std::size_t> indices) const {
  const std::vector<Series::Entry>& entries = series.entries();
  std::erase_if(indices, [&](std::size_t index) { return !is_quiet(entries[index]); });
  if (!drop_interrupted || indices.empty()) {
    return indices;
  }
  const auto cycles = [&](std::size_t index) {
    return entries[index].ticks / entries[index].ticks_per_cycle;
  };
  const auto quantile = [&](double share) {
    std::vector<double> lengths(indices.size());
    std::ranges::transform(indices, lengths.begin(), cycles);
    return results::quantile(lengths, share);
  };
  const auto drop_above = [&](double fence) {
    std::erase_if(indices, [&](std::size_t index) { return cycles(index) > fence; });
  };
  // Interrupts can reach most batches, so the plain cases go first. Then comes Tukey's far fence, taken from
  // the lower half alone.
  drop_above(1.5 * quantile(0.1));
  const double middle = quantile(0.5);
  drop_above(middle + std::max(7 * (middle - quantile(0.25)), 0.03 * middle));
  return indices;
}

std::vector<std::size_t> Filter::kept(const Series& series) const {
  std::vector<std::size_t> all(series.entries().size());
  std::iota(all.begin(), all.end(), 0);
  return kept(series, std::move(all));
}

bool is_enough(std::size_t kept, std::size_t out_of) { return kept > 0 && kept * 10 >= out_of; }

results::Estimate estimate_across_workers(std::span<const double> samples) {
  const auto margin = [](const results::Estimate& estimate) {
    return estimate.high.value_or(0) - estimate.value;
  };
  const auto estimator = margin(results::mean_estimate(samples)) < margin(results::trimmed_estimate(samples))
                             ? results::mean_estimate
                             : results::trimmed_estimate;
  const results::Estimate all = estimator(samples);
  constexpr std::size_t kParts = 3;
  if (samples.size() < 3 * kParts) {
    return all;
  }
  std::vector<double> parts;
  for (std::size_t part = 0; part < kParts; ++part) {
    const std::size_t first = samples.size() * part / kParts;
    parts.push_back(estimator(samples.subspan(first, samples.size() * (part + 1) / kParts - first)).value);
  }
  const double wider = std::max(margin(all), margin(results::mean_estimate(parts)));
  return {all.value, all.value - wider, all.value + wider};
}

}  // namespace probes
