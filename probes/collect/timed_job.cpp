#include "probes/collect/timed_job.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "probes/estimate/sampling.hpp"
#include "probes/instruments/machine/machine.hpp"

namespace probes {
namespace {

// A second turn gives the stamps an interval, and is taken even past --max-time unless turns are longer than
// this.
constexpr std::chrono::seconds kLongTurn{5};

constexpr std::string_view kDisturbed =
    "too few batches ran on a quiet core; try a longer --max-time, another --pin or a less busy machine";

std::vector<Metric> time_metrics(const Job& job, bool alone = false) {
  std::vector<Metric> all = {alone ? metrics::alone_ns : metrics::ns,
                             alone ? metrics::alone_cycles : metrics::cycles};
  all.resize(job.scenario->waits ? 1 : 2);
  return all;
}

int last_sure_phase(const Job& job) { return job.sizes.working_set > 0 ? kTouch : kOutside; }

Figure disturbed_unless(bool quiet, Figure figure) {
  if (!quiet) figure.reading = figure.reading.disturbed(kDisturbed);
  return figure;
}

}  // namespace

TimedJob::TimedJob(Job job, const instruments::Clock& clock) : job_(std::move(job)), clock_(clock) {
  if (job_.has_phases()) {
    borders_ = borders_of(instruments::Program(job_.program(Probe::none)), job_.subject->border_names());
  }
}

bool TimedJob::has_stamps() const { return job_.has_phases() && !job_.subject->lacks(Probe::stamps); }

void TimedJob::move_on() {
  if (!job_.spare_cpus.empty()) {
    job_.spare_cpus.push_back(job_.cpus.front());
    job_.cpus.front() = job_.spare_cpus.front();
    job_.spare_cpus.erase(job_.spare_cpus.begin());
  }
}

void TimedJob::take_turn(QuietFloor& floor, std::chrono::nanoseconds max_time) {
  const auto start = std::chrono::steady_clock::now();
  for (int count = 0; count < 2; ++count) {
    const TimedWorker& worker =
        timed_.emplace_back(run_timed_worker(job_, clock_, borders_.found(), job_.program(Probe::none)));
    floor.add(worker.timed.checks());
    floor.add(worker.spare.checks());
    cpus_used_.insert(job_.cpus.begin(), job_.cpus.end());
    // Where no bound is known, only a second core can show that the first one's floor is false.
    const bool explore = timed_.size() == 1 && !instruments::highest_quiet_floor();
    if (explore || totals_of({&worker, 1}, clock_, filter_for(job_, floor.level())).ns.empty()) {
      move_on();
    }
  }
  const bool overdue =
      std::chrono::steady_clock::now() - start > std::max<std::chrono::nanoseconds>(max_time, kLongTurn);
  if (has_stamps() && !overdue) {
    cpus_used_.insert(job_.cpus.begin(), job_.cpus.end());
    stamped_.push_back(run_stamped_worker(job_, clock_, false));
  }
  ++turns_;
  spent_ += std::chrono::steady_clock::now() - start;
}

void TimedJob::weigh_goroutines() { resident_ = resident_figure(job_, timed_); }

Totals TimedJob::totals(const QuietFloor& floor) const {
  return totals_of(timed_, clock_, filter_for(job_, floor.level()));
}

// Half of the workers where they are slow and few, and otherwise six turns' worth.
bool TimedJob::has_enough(std::size_t quiet_workers, std::size_t workers) const {
  return quiet_workers >=
         std::max(std::min<std::size_t>(2, workers), std::min(workers / 2, 6 * workers / turns_));
}

bool TimedJob::wants_more(const QuietFloor& floor, Effort effort) const {
  const std::chrono::milliseconds usual_time(effort == Effort::survey ? 1100 : 1700);
  const Filter filter = filter_for(job_, floor.level());
  const std::vector<double> cycles = totals(floor).cycles;
  if (spent_ < usual_time || !has_enough(cycles.size(), timed_.size()) ||
      (has_stamps() && !has_enough(alone_of(stamped_, clock_, filter)[kGToG0].ns.size(), stamped_.size()))) {
    return true;
  }
  if (effort == Effort::full && spent_ < 2 * usual_time && borders_.found() && filter.floor) {
    const Shares shares = shares_of(timed_, borders_, filter, job_.sizes.procs);
    if (!is_resolved(shares[kGToG0]) || !is_resolved(shares[kG0ToG])) {
      return true;
    }
  }
  // Where processes differ widely though each is steady, more of them help.
  const results::Estimate estimate = estimate_across_workers(cycles);
  return filter.drop_interrupted && estimate.high > 1.015 * estimate.value && spent_ < 4 * usual_time;
}

bool TimedJob::has_time(std::chrono::nanoseconds max_time) const {
  return turns_ == 0 || (turns_ == 1 && spent_ < kLongTurn) ||
         spent_ + spent_ / static_cast<long>(turns_) <= max_time;
}

std::vector<Figure> TimedJob::figures(const QuietFloor& floor) const {
  Filter filter = filter_for(job_, floor.level());
  Totals totals = totals_of(timed_, clock_, filter);
  const bool quiet = has_enough(totals.ns.size(), timed_.size());
  if (totals.ns.size() < 2) {
    filter.floor.reset();
    totals = totals_of(timed_, clock_, filter);
  }
  if (totals.ns.empty()) {
    totals = totals_of(timed_, clock_, {});
  }
  std::vector<Figure> figures;
  for (const Metric& metric : time_metrics(job_)) {
    const std::vector<double>& samples = metric.unit == results::Unit::ns ? totals.ns : totals.cycles;
    const Figure total =
        disturbed_unless(quiet, Figure(kTotal, metric, "timed",
                                       Reading::measured(metric, estimate_across_workers(samples), samples)));
    figures.push_back(total);
    if (job_.has_phases()) {
      add_shares(figures, total, filter);
    }
  }
  for (const Figure& figure : unfiltered_figures(timed_, clock_)) {
    figures.push_back(figure);
  }
  if (resident_) {
    figures.push_back(*resident_);
  }
  if (job_.has_phases()) {
    add_alone(figures, filter_for(job_, floor.level()));
  } else {
    for (int phase = 0; phase <= kOutside; ++phase) {
      figures.emplace_back(Phase(phase), metrics::ns, "sampled",
                           Reading::unavailable(job_.scenario->no_phases));
    }
  }
  return figures;
}

void TimedJob::add_shares(std::vector<Figure>& figures, const Figure& total, const Filter& filter) const {
  Shares shares = shares_of(timed_, borders_, filter, job_.sizes.procs);
  const bool quiet = shares[kOutside].size() >= 2;
  if (!quiet) {
    shares = shares_of(timed_, borders_, {}, job_.sizes.procs);
  }
  std::string problem;
  if (!borders_.found()) {
    problem = kNoBorders;
  } else if (const int error = std::ranges::max(timed_, {}, &TimedWorker::sampler_error).sampler_error) {
    problem = std::string("no timer for sampling (") + std::strerror(error) + "); check ulimit -i";
  } else if (shares[kOutside].size() < 2) {
    problem = "too few of the timer's signals arrived; try a longer --max-time or a less busy machine";
  }
  for (int phase = 0; phase < kPartCount; ++phase) {
    const bool expected = phase <= last_sure_phase(job_);
    if (!problem.empty()) {
      if (expected) {
        figures.emplace_back(Phase(phase), results::metric_named(total.metric), "sampled",
                             Reading::unavailable(problem));
      }
    } else if (Figure part = part_of(total, Phase(phase), shares[phase]);
               expected || part.reading.estimate()) {
      figures.push_back(disturbed_unless(quiet, std::move(part)));
    }
  }
}

void TimedJob::add_alone(std::vector<Figure>& figures, const Filter& filter) const {
  AloneByPhase alone = alone_of(stamped_, clock_, filter);
  const bool quiet = has_enough(alone[kGToG0].ns.size(), stamped_.size());
  if (!quiet && alone[kGToG0].ns.size() < 2) {
    alone = alone_of(stamped_, clock_, {std::nullopt, filter.drop_interrupted});
  }
  const bool one_thread =
      std::ranges::all_of(stamped_, [](const auto& worker) { return worker.threads <= 1; });
  for (const Metric& metric : time_metrics(job_, true)) {
    const double step = metric.unit == results::Unit::ns ? clock_.ns(clock_.step_ticks)
                                                         : clock_.step_ticks / clock_.ticks_per_add;
    for (int phase = 0; phase <= last_sure_phase(job_); ++phase) {
      const std::vector<double>& samples =
          metric.unit == results::Unit::ns ? alone[phase].ns : alone[phase].cycles;
      std::string_view problem;
      if (!has_stamps()) {
        problem = "stamps would need a changed Go runtime, and yours runs as it is";
      } else if (stamped_.empty()) {
        problem = "the other workers used up --max-time; try a longer one";
      } else if (!one_thread && (phase == kSchedule || phase == kOutside)) {
        problem = "with several threads, this phase's spans run on between batches and hold waits";
      } else if (samples.empty()) {
        problem = "no stamp fell in this phase";
      }
      if (problem.empty()) {
        figures.push_back(disturbed_unless(quiet, alone_figure(Phase(phase), metric, samples, step)));
      } else {
        figures.emplace_back(Phase(phase), metric, "stamped", Reading::unavailable(problem));
      }
    }
  }
}

std::vector<Figure> absent_times(const Job& job, const Reading& absence) {
  std::vector<Figure> figures;
  for (const Metric& metric : time_metrics(job)) figures.emplace_back(kTotal, metric, "timed", absence);
  for (int phase = 0; job.has_phases() && phase <= last_sure_phase(job); ++phase) {
    for (const Metric& metric : time_metrics(job))
      figures.emplace_back(Phase(phase), metric, "sampled", absence);
    for (const Metric& metric : time_metrics(job, true))
      figures.emplace_back(Phase(phase), metric, "stamped", absence);
  }
  return figures;
}

}  // namespace probes
