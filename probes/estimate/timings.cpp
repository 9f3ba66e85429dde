#include "probes/estimate/timings.hpp"

#include "probes/estimate/floor.hpp"
#include "probes/estimate/workers.hpp"

namespace probes {
namespace {

using results::Unit;

struct TimeMetrics {
  Metric in_loop;
  Metric alone;
};

std::vector<TimeMetrics> metrics_of(const Shape& shape) {
  if (shape.waits) return {{metrics::ns, metrics::alone_ns}};
  return {{metrics::ns, metrics::alone_ns}, {metrics::cycles, metrics::alone_cycles}};
}

}  // namespace

Timings Timings::at_one_distance() const {
  const std::optional<double> usual = usual_distance(distances_of(timed));
  Timings kept{shape, clock};
  for (std::size_t index = 0; index < timed.size(); ++index) {
    const bool last_chance = kept.timed.empty() && index + 1 == timed.size();
    if (!timed[index].distance.is_at(usual) && !last_chance) continue;
    kept.timed.push_back(timed[index]);
    kept.sampled.push_back(sampled.at(index));
  }
  std::ranges::copy_if(stamped, std::back_inserter(kept.stamped),
                       [&](const StampedWorker& worker) { return worker.distance.is_at(usual); });
  return kept;
}

Conditions Timings::conditions(std::optional<double> floor) const {
  return {clock,
          {true, shape.is_checked() ? std::optional(floor.value_or(0)) : std::nullopt},
          shape.waits,
          shape.uses_shared_cache()};
}

Standing Timings::standing(std::optional<double> floor) const {
  return {total_of(timed, conditions(floor), shape.waits ? Unit::ns : Unit::cycles),
          stamped.empty() || has_enough(stamped, conditions(floor))};
}

double Timings::quiet_share(std::optional<double> floor) const {
  const Filter filter = conditions(floor).filter;
  double quiet = 0;
  double all = 0;
  for (const TimedWorker& worker : timed) {
    quiet += std::ranges::count_if(worker.series.entries(),
                                   [&](const auto& entry) { return filter.is_quiet(entry); });
    all += std::ranges::count(worker.series.entries(), true, &Series::Entry::gauged);
  }
  return all > 0 ? quiet / all : 0;
}

std::optional<double> Timings::own_floor() const {
  QuietFloor floor(std::nullopt);
  for (const TimedWorker& worker : timed) {
    if (shape.is_checked()) floor.add(worker.series.checks());
  }
  return floor.level();
}

std::optional<double> Timings::core_hz() const {
  std::vector<double> speeds;
  for (const TimedWorker& worker : timed) {
    for (const Series::Entry& entry : worker.series.entries())
      speeds.push_back(clock.hz / entry.ticks_per_cycle);
  }
  return speeds.empty() ? std::nullopt : std::optional(results::median(speeds));
}

SampledTime Timings::sampled_time(std::optional<double> floor) const {
  std::vector<double> busy = shape.idles() ? busy_shares(timed, shape.cpus) : std::vector<double>();
  if (shape.idles() && busy.size() < 2)
    busy = busy_shares(timed, shape.cpus, false);  // the total is then disturbed
  return {sampled, shape, conditions(floor).filter, std::move(busy)};
}

Figures time_figures(const Timings& timings, std::optional<double> floor,
                     const std::optional<KnownAnswers>& answers) {
  const Shape& shape = timings.shape;
  const Conditions conditions = timings.conditions(floor);
  Figures figures;
  Figures alone;
  Total total;
  const SampledTime sampled = timings.sampled_time(floor);
  const double cycle_ns = 1e9 / timings.core_hz().value_or(timings.clock.hz);
  for (const TimeMetrics& metric : metrics_of(shape)) {
    total = total_of(timings.timed, conditions, metric.in_loop.unit);
    const Figure whole(kTotal, metric.in_loop, "timed", total.reading(metric.in_loop));
    figures.push_back(whole);
    if (!shape.no_phases.empty()) continue;
    append(figures, sampled.figures(whole, total.unplaced, metric.in_loop.unit == Unit::ns ? cycle_ns : 1));
    for (const Phase phase : shape.stamped_phases()) {
      const Reading reading = !shape.has_stamps()
                                  ? Reading::unavailable(shape.no_stamps)
                                  : alone_reading(timings.stamped, conditions, answers, phase, metric.alone);
      alone.emplace_back(phase, metric.alone, "stamped",
                         total.cache_was_busy ? reading.disturbed(kNotQuiet) : reading);
    }
  }
  append(figures, figures_beside(total, timings.timed, shape.idles()));
  if (shape.cpus > 1) figures.push_back(transfer_figure(distances_of(timings.timed)));
  append(figures, alone);
  for (int phase = 0; !shape.no_phases.empty() && phase <= kOutside; ++phase) {
    figures.emplace_back(Phase(phase), metrics::ns, "sampled", Reading::unavailable(shape.no_phases));
  }
  return figures;
}

Figures absent_times(const Shape& shape, const Reading& absence) {
  Figures figures;
  for (const TimeMetrics& metric : metrics_of(shape)) {
    figures.emplace_back(kTotal, metric.in_loop, "timed", absence);
    for (const Phase phase : shape.stamped_phases()) {
      figures.emplace_back(phase, metric.in_loop, "sampled", absence);
      figures.emplace_back(phase, metric.alone, "stamped", absence);
    }
  }
  if (shape.cpus > 1) figures.push_back(transfer_figure(absence));
  return figures;
}

}  // namespace probes
