#include "probes/estimate/series.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>

#include "probes/estimate/policy.hpp"
#include "results/model/statistics.hpp"

namespace probes {
namespace {

bool agrees(double chain, double usual) { return std::abs(chain - usual) <= policy::kChainAgreement * usual; }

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

// Two reads that took half as long as a chain were interrupted. A stretch may have too few for trimming to
// tell.
double read_cost(std::span<const instruments::Batch> batches) {
  const std::uint64_t shortest_chain = std::ranges::min(batches, {}, &instruments::Batch::chain).chain;
  std::vector<double> empties;
  for (const instruments::Batch& batch : batches) {
    if (batch.empty < shortest_chain / 2) empties.push_back(batch.empty);
  }
  return empties.empty() ? 0 : results::mean(empties);
}

bool is_near(double check, std::optional<double> floor) {
  return !floor || std::abs(check - *floor) <= policy::kQuietMargin * *floor;
}

// The kernel's rounding hides less in this sum than in any one stretch.
instruments::Stretch sum_of_sleepers(std::span<const instruments::Stretch> stretches) {
  instruments::Stretch sum{.slept = 1};
  for (const instruments::Stretch& stretch : stretches) {
    if (stretch.slept == 0) continue;
    sum.wall_ns += stretch.wall_ns;
    sum.cpu_ns += stretch.cpu_ns;
    sum.idle_ns += stretch.idle_ns;
    sum.sleeps += stretch.sleeps;
  }
  return sum;
}

}  // namespace

// The CPUs' time is the process's own, idle, or others'. A thread that never slept left its CPU no idle time.
// How long threads waited to run would say nothing, since they also wait for each other.
bool is_intruded(const instruments::Stretch& stretch, std::uint64_t cpus) {
  const double wall = stretch.wall_ns;
  const double unbooked = std::min<double>(policy::kUnbookedNsASleep * stretch.sleeps, stretch.idle_ns);
  const double most_idle = stretch.idle_ns + unbooked + policy::kIdleStepNs * cpus;
  return (stretch.slept == 0 && wall - stretch.cpu_ns > policy::kMostIntrusion * wall) ||
         wall * cpus - stretch.cpu_ns - most_idle > policy::kMostIntrusion * wall;
}

Series::Series(const instruments::RawSeries& raw, const instruments::BatchPlan& plan,
               const instruments::Clock& clock, std::uint64_t cpus) {
  const bool sleepers_intruded = is_intruded(sum_of_sleepers(raw.stretches), cpus);
  std::size_t first = 0;
  for (const instruments::Stretch& stretch : raw.stretches) {
    if (stretch.batches == 0 || stretch.batches > raw.batches.size() - first) break;
    const auto batches = std::span(raw.batches).subspan(first, stretch.batches);
    const bool has_work = stretch.is_control == 0;
    Usage usage{.intruded = is_intruded(stretch, cpus) || (stretch.slept != 0 && sleepers_intruded)};
    for (Entry& entry : entries_of(batches, plan)) {
      entry.row += first;
      entry.stretch = &stretch - raw.stretches.data();
      entry.intruded = usage.intruded;
      usage.wall_ns += clock.ns(entry.ticks);
      usage.units += entry.units;
      (has_work ? entries_ : control_).push_back(entry);
    }
    // Between batches the timing thread runs the gauges, which are no part of the work.
    usage.cpu_ns = stretch.cpu_ns - (stretch.wall_ns - usage.wall_ns);
    if (has_work) usage_.push_back(usage);
    first += stretch.batches;
  }
  if (first != raw.batches.size()) throw std::runtime_error("a worker's stretches do not match its batches");
}

std::vector<Series::Entry> Series::entries_of(std::span<const instruments::Batch> batches,
                                              const instruments::BatchPlan& plan) {
  const double empty = read_cost(batches);
  std::vector<double> chains(batches.size());
  std::ranges::transform(batches, chains.begin(), [&](const auto& batch) { return batch.chain - empty; });
  if (plan.chain_turns == 0 || plan.check_turns == 0 || !(results::median(chains) > 0)) {
    throw std::runtime_error("a worker's gauges took no time");
  }
  const double slowest_chain = (1 + policy::kSlowedChain) * results::median(chains);

  std::vector<Entry> entries(batches.size());
  for (std::size_t row = 0; row < batches.size(); ++row) {
    const std::size_t first = row - std::min(row, policy::kNeighbourChains);
    const std::size_t end = std::min(batches.size(), row + policy::kNeighbourChains + 1);
    Entry& entry = entries[row];
    entry = {row,
             0,
             batches[row].work - empty,
             static_cast<double>(batches[row].units),
             chains[row],
             steady_mean(std::span(chains).subspan(first, end - first))};
    entry.ticks_per_cycle = entry.usual_chain / (plan.chain_turns * instruments::kAddsPerTurn);
    const double nops = plan.check_turns * instruments::kNopsPerTurn;
    const bool slowed = entry.usual_chain > slowest_chain;
    entry.check_before = slowed ? std::numeric_limits<double>::infinity()
                                : (batches[row].check - empty) / entry.ticks_per_cycle / nops;
    if (!slowed && agrees(entry.chain, entry.usual_chain)) sure_checks_.push_back(entry.check_before);
  }
  for (std::size_t row = 0; row + 1 < entries.size(); ++row) {
    entries[row].check_after = entries[row + 1].check_before;
    entries[row].ticks_per_cycle =
        std::midpoint(entries[row].ticks_per_cycle, entries[row + 1].ticks_per_cycle);
  }
  entries.pop_back();
  return entries;
}

bool Filter::began_quiet(const Series::Entry& entry) const {
  return !(heeds_accounts && entry.intruded) && is_near(entry.check_before, floor);
}

bool Filter::is_quiet(const Series::Entry& entry) const {
  return began_quiet(entry) && is_near(entry.check_after, floor);
}

std::vector<Series::Entry> Filter::usual(std::span<const Series::Entry> entries, double trim) const {
  std::vector<Series::Entry> quiet;
  std::ranges::copy_if(entries, std::back_inserter(quiet),
                       [&](const auto& entry) { return is_quiet(entry); });
  if (quiet.size() < policy::kLeastQuietShare * entries.size()) return {};
  std::erase_if(quiet, [](const Series::Entry& entry) { return entry.units == 0; });
  const auto cost = [](const Series::Entry& entry) {
    return entry.ticks / entry.ticks_per_cycle / entry.units;
  };
  const auto cut = static_cast<std::ptrdiff_t>(trim * quiet.size());
  std::ranges::nth_element(quiet, quiet.begin() + cut, {}, cost);
  std::ranges::nth_element(quiet.begin() + cut, quiet.end() - cut, quiet.end(), {}, cost);
  return {quiet.begin() + cut, quiet.end() - cut};
}

std::optional<double> Filter::usual_cost(std::span<const Series::Entry> entries, results::Unit unit,
                                         const instruments::Clock& clock) const {
  double cost = 0;
  double units = 0;
  for (const Series::Entry& entry : usual(entries, policy::kBatchTrim)) {
    cost += entry.in(unit, entry.ticks, clock);
    units += entry.units;
  }
  return units > 0 ? std::optional(cost / units) : std::nullopt;
}

}  // namespace probes
