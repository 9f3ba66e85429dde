#include "probes/collect/lr_save.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "build_facts.hpp"
#include "probes/collect/timing.hpp"
#include "probes/workloads/catalog.hpp"

namespace probes {
namespace {

constexpr int kTurns = 6;

}  // namespace

Figure lr_save_figure(const Metric& metric, std::span<const double> with, std::span<const double> without) {
  std::vector<double> differences(with.size());
  std::ranges::transform(with, without, differences.begin(), std::minus());
  const results::Estimate estimate = results::mean_estimate(differences);
  const auto [fastest, slowest] = std::ranges::minmax(with);
  if (!(estimate.low > 0 && estimate.value > slowest - fastest)) {
    return {kLrSave, metric, "difference",
            Reading::unresolved(
                "leaving the instructions out changes the time no more than moving the same code does")};
  }
  return {kLrSave, metric, "difference", Reading::measured(metric, estimate, differences)};
}

std::vector<Figure> time_lr_save(const Job& job, const instruments::Clock& clock, QuietFloor& floor) {
  Job bare = job;
  bare.scenario = workloads::find_scenario("gmp", "bare");
  bare.sizes = {bare.scenario->goroutines.usual, 1, 0, 0};
  bare.cpus.resize(1);

  constexpr std::array<std::string_view, 2> kVariants = {"with", "without"};
  std::array<std::array<std::vector<TimedWorker>, kLrLayouts>, 2> workers;
  for (int turn = 0; turn < kTurns; ++turn) {
    for (int layout = 0; layout < kLrLayouts; ++layout) {
      for (std::size_t variant = 0; variant < kVariants.size(); ++variant) {
        const auto programs = job.subject->lr_programs().at(layout);
        const auto name = variant == 0 ? programs.first : programs.second;
        floor.add(
            workers[variant][layout].emplace_back(run_timed_worker(bare, clock, false, name)).timed.checks());
      }
    }
  }
  std::array<Totals, 2> costs;
  for (std::size_t variant = 0; variant < kVariants.size(); ++variant) {
    for (const std::vector<TimedWorker>& alike : workers[variant]) {
      const Totals totals = totals_of(alike, clock, filter_for(bare, floor.level()));
      if (totals.ns.size() < 2) {
        return absent_lr_save(Reading::unresolved("too few batches ran on a quiet core"));
      }
      costs[variant].ns.push_back(results::median(totals.ns));
      costs[variant].cycles.push_back(results::median(totals.cycles));
    }
  }
  return {lr_save_figure(metrics::alone_ns, costs[0].ns, costs[1].ns),
          lr_save_figure(metrics::alone_cycles, costs[0].cycles, costs[1].cycles)};
}

std::vector<Figure> absent_lr_save(const Reading& absence) {
  return {{kLrSave, metrics::alone_ns, "difference", absence},
          {kLrSave, metrics::alone_cycles, "difference", absence}};
}

}  // namespace probes
