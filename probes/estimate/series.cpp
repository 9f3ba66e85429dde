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

// Two reads that took half as long as a chain were interrupted. A stretch may have too few for trimming to
// tell.
double read_cost(std::span<const instruments::Batch> gauged) {
  const std::uint64_t shortest_chain = std::ranges::min(gauged, {}, &instruments::Batch::chain).chain;
  std::vector<double> empties;
  for (const instruments::Batch& batch : gauged) {
    if (batch.empty < shortest_chain / 2) empties.push_back(batch.empty);
  }
  return empties.empty() ? 0 : results::mean(empties);
}

struct Gauge {
  double ticks_per_cycle;
  double check;  // cycles a nop
};

std::vector<Gauge> gauges_of(std::span<const instruments::Batch> gauged, double empty,
                             const instruments::BatchPlan& plan) {
  std::vector<double> chains(gauged.size());
  std::ranges::transform(gauged, chains.begin(), [&](const auto& batch) { return batch.chain - empty; });
  if (plan.chain_turns == 0 || plan.check_turns == 0 || !(results::median(chains) > 0)) {
    throw std::runtime_error("a worker's gauges took no time");
  }
  const double slowest_chain = (1 + policy::kQuietMargin) * results::median(chains);
  std::vector<Gauge> gauges;
  for (std::size_t row = 0; row < gauged.size(); ++row) {
    const std::size_t first = row - std::min(row, policy::kNeighbourChains);
    const std::size_t end = std::min(gauged.size(), row + policy::kNeighbourChains + 1);
    // Trimming sets interrupted chains aside, and a mean resolves below the counter's step.
    const double usual_chain =
        results::trimmed_mean(std::span(chains).subspan(first, end - first), policy::kBatchTrim);
    const double cycle = usual_chain / (plan.chain_turns * instruments::kAddsPerTurn);
    const double check = (gauged[row].check - empty) / cycle / (plan.check_turns * instruments::kNopsPerTurn);
    gauges.push_back({cycle, usual_chain > slowest_chain ? std::numeric_limits<double>::infinity() : check});
  }
  return gauges;
}

bool is_at_floor(double check, std::optional<double> floor) {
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
  const double most_idle = stretch.idle_ns + unbooked + instruments::kIdleStepNs * cpus;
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
  // A long worker may not set the floor. It has one link order, which can raise the check by 2%, and its
  // gauges come in bursts too short to show that their chains were slowed.
  if (!control_.empty()) checks_.clear();
}

std::vector<Series::Entry> Series::entries_of(std::span<const instruments::Batch> batches,
                                              const instruments::BatchPlan& plan) {
  const auto has_gauges = [](const instruments::Batch& batch) { return batch.chain != 0; };
  if (!has_gauges(batches.front()) || !has_gauges(batches.back())) {
    throw std::runtime_error("a worker's gauges took no time");
  }
  std::vector<instruments::Batch> gauged;
  std::ranges::copy_if(batches, std::back_inserter(gauged), has_gauges);
  const double empty = read_cost(gauged);
  const std::vector<Gauge> gauges = gauges_of(gauged, empty, plan);
  for (const Gauge& gauge : gauges) checks_.push_back(gauge.check);

  std::vector<Entry> entries;
  auto after = gauges.begin();
  for (std::size_t row = 0; row + 1 < batches.size(); ++row) {
    if (has_gauges(batches[row])) ++after;
    const Gauge& before = *std::prev(after);
    entries.push_back({.row = row,
                       .ticks = batches[row].work - empty,
                       .units = static_cast<double>(batches[row].units),
                       .ticks_per_cycle = std::midpoint(before.ticks_per_cycle, after->ticks_per_cycle),
                       .check_before = before.check,
                       .check_after = after->check,
                       .gauged = has_gauges(batches[row]) && has_gauges(batches[row + 1])});
  }
  // A long worker ends a stretch by letting its other threads run. That does no work, and counts if it is
  // long.
  if (batches.back().work != 0) {
    entries.push_back({.row = batches.size() - 1,
                       .ticks = batches.back().work - empty,
                       .ticks_per_cycle = gauges.back().ticks_per_cycle,
                       .check_before = gauges.back().check,
                       .gauged = false});
  }
  return entries;
}

bool Filter::began_quiet(const Series::Entry& entry) const {
  return !(heeds_accounts && entry.intruded) && is_at_floor(entry.check_before, floor);
}

bool Filter::is_quiet(const Series::Entry& entry) const {
  return entry.gauged && began_quiet(entry) && is_at_floor(entry.check_after, floor);
}

std::vector<Series::Entry> Filter::usual(std::span<const Series::Entry> entries, double trim) const {
  std::vector<Series::Entry> quiet;
  std::ranges::copy_if(entries, std::back_inserter(quiet),
                       [&](const auto& entry) { return is_quiet(entry); });
  if (quiet.size() < policy::kLeastQuietShare * std::ranges::count(entries, true, &Series::Entry::gauged))
    return {};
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
