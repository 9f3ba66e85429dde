#include "probes/estimate/slow_paths.hpp"

#include <algorithm>
#include <map>

#include "probes/estimate/policy.hpp"
#include "probes/estimate/workers.hpp"

namespace probes {

void SlowPaths::add(const Series& series) {
  const std::optional<double> usual_work = filter_.usual_cost(series.entries(), unit_, clock_);
  if (!usual_work) return;
  double units = 0;
  for (const Series::Entry& entry : series.entries()) units += entry.units;
  const double most_from_a_sibling =
      (policy::kBeyondASibling - 1) * *usual_work * units / series.entries().size();

  const auto add_all = [&](std::vector<Batch>& batches, std::span<const Series::Entry> entries,
                           double usual_cost) {
    std::map<std::size_t, std::pair<double, double>> checks;  // failed and all, by stretch
    for (const Series::Entry& entry : entries) {
      if (!entry.gauged) continue;
      checks[entry.stretch].first += filter_.began_quiet(entry) ? 0 : 1;
      ++checks[entry.stretch].second;
    }
    for (const Series::Entry& entry : entries) {
      if (!filter_.began_quiet(entry)) continue;
      const double usual = usual_cost * entry.units;
      const double excess = entry.in(unit_, entry.ticks, clock_) - usual;
      const auto [failed, all] = checks[entry.stretch];
      batches.push_back(
          {usual, excess, all > 0 ? failed / all : 0, filter_.is_quiet(entry), excess > most_from_a_sibling});
    }
  };
  add_all(work_, series.entries(), *usual_work);
  if (const auto usual = filter_.usual_cost(series.control(), unit_, clock_))
    add_all(control_, series.control(), *usual);
}

// The more checks fail in a stretch, the more bursts hide between those that pass. So a small excess counts
// only in a quiet batch, in the calmer half of the stretches. A large one counts however its batch ended,
// since the longer a batch is, the less likely it is to end quiet.
SlowPaths::Excess SlowPaths::excess_of(std::span<const Batch> batches) {
  if (batches.empty()) return {};
  std::vector<double> failed(batches.size());
  std::ranges::transform(batches, failed.begin(), &Batch::failed_checks);
  const double most_failed = results::median(failed);
  Excess sum;
  double calm = 0;
  double all = 0;
  for (const Batch& batch : batches) {
    all += batch.usual;
    if (batch.beyond_a_sibling) sum.large += batch.excess;
    if (!batch.quiet || batch.failed_checks > most_failed) continue;
    calm += batch.usual;
    sum.failed_checks += batch.failed_checks * batch.usual;
    if (!batch.beyond_a_sibling) sum.small += batch.excess;
  }
  const auto share = [](double part, double whole) { return whole > 0 ? part / whole : 0; };
  return {share(sum.small, calm), share(sum.large, all), share(sum.failed_checks, calm)};
}

results::Estimate SlowPaths::factor(bool with_control) const {
  if (work_.empty()) return {1, 1, 1};
  const std::span<const Batch> control = with_control ? control_ : std::span<const Batch>();
  std::vector<double> factors(std::min(work_.size(), policy::kGroups));
  for (std::size_t slice = 0; slice < factors.size(); ++slice) {
    const auto ratio_in = [&](std::span<const Batch> batches) {
      const std::size_t first = batches.size() * slice / factors.size();
      return excess_of(batches.subspan(first, batches.size() * (slice + 1) / factors.size() - first)).ratio();
    };
    factors[slice] = ratio_in(work_) / ratio_in(control);
  }
  const Excess work = excess_of(work_);
  const double factor = work.ratio() / excess_of(control).ratio();
  // A sibling can have added no more than the share of the time in which it was seen.
  const double hidden = std::clamp(work.small, 0.0, work.failed_checks);
  const double margin = margin_of(results::mean_estimate(factors)) + hidden;
  return {factor, factor - margin, factor + margin};
}

}  // namespace probes
