#include "probes/estimate/observed.hpp"

#include <algorithm>
#include <array>

#include "probes/estimate/workers.hpp"

namespace probes {
namespace {

using std::chrono::nanoseconds;

constexpr std::array<std::pair<Metric, double>, 3> kPercentiles{
    {{metrics::p50_ns, 0.5}, {metrics::p99_ns, 0.99}, {metrics::p999_ns, 0.999}}};

bool counts(const ObservedWorker& worker, std::optional<double> distance) {
  return !worker.intruded && worker.distance.is_at(distance);
}

// The workers that count or, if those are too few, all of them.
class Chosen {
 public:
  Chosen(const std::vector<ObservedWorker>& workers, std::optional<double> distance)
      : quiet_(
            has_enough(std::ranges::count_if(workers, [&](const auto& one) { return counts(one, distance); }),
                       workers.size())) {
    for (const ObservedWorker& worker : workers) {
      if (quiet_ && !counts(worker, distance)) continue;
      latencies_.push_back(worker.latencies_ns);
      if (worker.moves) moves_.push_back(*worker.moves);
    }
  }

  [[nodiscard]] Reading marked(const Reading& reading) const {
    return quiet_ ? reading : reading.disturbed(kNotQuiet);
  }
  [[nodiscard]] Latencies latencies(std::optional<double> pause_ns) const { return {latencies_, pause_ns}; }

  [[nodiscard]] Reading moved() const {
    return moves_.empty() ? Reading::unavailable("this runtime has no Ps to move between")
                          : marked(moved_share(moves_));
  }

 private:
  bool quiet_;
  std::vector<std::vector<std::uint64_t>> latencies_;
  std::vector<Moves> moves_;
};

// A stage has few workers. An interval read through their events would reach into the tail.
Reading median_of(const Chosen& chosen) {
  const Reading pooled = chosen.latencies({}).percentile(metrics::p50_ns, 0.5);
  if (!pooled.estimate()) return chosen.marked(pooled);
  const std::vector<double>& medians = pooled.samples();
  return chosen.marked(
      Reading::measured(metrics::p50_ns, results::trimmed_estimate(medians, policy::kTrim), medians));
}

Figure* find(Figures& figures, const Metric& metric) {
  return &*std::ranges::find(figures, metric.name, &Figure::metric);
}

}  // namespace

std::optional<double> Observations::distance() const {
  return timed_distance ? timed_distance : usual_distance(distances_of(workers));
}

std::optional<nanoseconds> Observations::next_length(const Budget& budget, nanoseconds spent) const {
  std::uint64_t quiet = 0;
  std::uint64_t events = 0;
  const std::optional<double> usual = distance();
  for (const ObservedWorker& worker : workers) {
    if (!counts(worker, usual)) continue;
    ++quiet;
    events += worker.latencies_ns.size();
  }
  // One that is not paced has been timed already.
  const nanoseconds allowed = std::max(budget.effort.least_time, budget.effort.latency_time);
  const nanoseconds time = std::min(budget.max_time, observables.paced ? allowed : allowed / 2);
  const bool enough_workers =
      observables.paced ? spent >= budget.least_time()
                        : quiet >= (observables.latency ? policy::kAmpleWorkers : policy::kFewWorkers);
  const bool enough = enough_workers && (!observables.latency ||
                                         events >= Latencies::events_needed_for(kPercentiles.back().second));
  // A second worker gives an interval. It gets less grace than in the timing, which has already had its own.
  if (enough || (workers.size() >= 2 && spent >= time) ||
      spent >= std::max(time, policy::kLongestOverrun / 5)) {
    return std::nullopt;
  }
  if (!observables.latency) return policy::kShortObservation;
  return std::max<nanoseconds>(time / policy::kAmpleWorkers, policy::kShortObservation);
}

Figures absent_observations(const Observables& observables, const Reading& absence) {
  Figures figures;
  if (observables.paced) {
    figures.emplace_back(kTotal, metrics::ns, "watched", absence);
    figures.emplace_back(kTotal, metrics::cpu_ns, "watched",
                         Reading::unavailable("a goroutine is kept busy between the events"));
    figures.push_back(transfer_figure(absence));
  }
  if (observables.moves) figures.emplace_back(kTotal, metrics::moved_share, "watched", absence);
  for (std::size_t index = 0; observables.latency && index < kPercentiles.size(); ++index) {
    figures.emplace_back(kTotal, kPercentiles[index].first, "watched", absence);
  }
  for (const Metric& stage : observables.stages) figures.emplace_back(kTotal, stage, "difference", absence);
  return figures;
}

Figures Observations::figures() const {
  Figures figures = absent_observations(observables, Reading::unresolved("nothing was observed"));
  const Chosen chosen(workers, distance());
  if (observables.moves) find(figures, metrics::moved_share)->reading = chosen.moved();
  if (!observables.latency) return figures;

  const Latencies latencies = chosen.latencies(observables.pause_ns);
  if (observables.paced) {
    const Reading mean = chosen.marked(latencies.mean());
    const bool agree = mean.high() <= (1 + policy::kWidestQuiet) * mean.value().value_or(0);
    find(figures, metrics::ns)->reading = agree ? mean : mean.disturbed(kNotQuiet);
    *find(figures, metrics::transfer_ns) = transfer_figure(distances_of(workers));
  }
  for (const auto& [metric, share] : kPercentiles) {
    find(figures, metric)->reading = chosen.marked(latencies.percentile(metric, share));
  }
  Figure* median = find(figures, metrics::p50_ns);
  median->distribution = latencies.distribution();

  Reading before = median->reading;
  for (std::size_t stage = 0; stage < observables.stages.size(); ++stage) {
    const Reading until = stage < stages.size() ? median_of({stages[stage], distance()}) : median->reading;
    find(figures, observables.stages[stage])->reading =
        stage == 0 ? until : part_of_wait(observables.stages[stage], until, before);
    before = until;
  }
  return figures;
}

}  // namespace probes
