#include "probes/collect/procedure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <map>

#include "probes/collect/counting.hpp"
#include "probes/collect/launch.hpp"
#include "probes/collect/observed_job.hpp"
#include "probes/collect/run_record.hpp"
#include "probes/collect/side_jobs.hpp"
#include "probes/collect/stepping.hpp"
#include "probes/collect/timing.hpp"
#include "probes/instruments/machine/machine.hpp"
#include "probes/instruments/process/interrupt.hpp"
#include "results/model/run_id.hpp"

namespace probes {
namespace {

struct Measurement {
  const Job& job;
  std::optional<TimedJob> timing = {};
  std::optional<ObservedJob> observing = {};
  Figures figures = {};      // all but those of the two above
  std::string failure = {};  // what ended it
};

std::optional<std::string> emulation_of(const Job& job) {
  return job.subject->arch() == instruments::native_arch() ? instruments::emulation()
                                                           : "it runs under qemu-user";
}

bool moves_lr(const Job& job) {
  return job.subject->arch() == "arm64" && job.subject->marks_lr_moves() && job.has_phases();
}

// The time is that of one switch, whatever the job's own unit of work.
Figures lr_save_figures(const std::function<Reading(const Metric&)>& reading_of) {
  Figures figures;
  for (const Metric& metric : {metrics::alone_ns, metrics::alone_cycles}) {
    figures.emplace_back(kLrSave, metric, "difference", reading_of(metric)).per = "switch";
  }
  return figures;
}

Budget budget_for(std::size_t jobs, const Settings& settings) {
  Budget budget{jobs > policy::kMostFullJobs ? policy::kSurveyEffort : policy::kFullEffort,
                settings.max_time};
  budget.effort.least_time = settings.min_time.value_or(budget.effort.least_time);
  return budget;
}

class Procedure {
 public:
  Procedure(std::span<const Job> jobs, const Settings& settings)
      : jobs_(jobs), settings_(settings), budget_(budget_for(jobs.size(), settings)) {}

  void run() {
    for (auto rest = jobs_; !rest.empty();) {
      const auto end = std::ranges::find_if(rest, [&](const Job& job) {
        return job.scenario->name != rest.front().scenario->name || job.sizes != rest.front().sizes;
      });
      std::list<Measurement> group;
      for (const Job& job : std::span(rest.begin(), end))
        attempt(group.emplace_back(Measurement{job}), &Procedure::begin);
      interleave(group, &Measurement::timing, &Procedure::take_turn);
      interleave(group, &Measurement::observing, &Procedure::observe);
      for (Measurement& one : group) attempt(one, &Procedure::measure_beside);
      finished_.splice(finished_.end(), group);
      rest = {end, rest.end()};
    }
  }

  // The times are worked out last, since a later job may have found a lower floor.
  [[nodiscard]] Outcome outcome() const {
    Outcome outcome{empty_run(jobs_, bench_ ? bench_->cpus_used : std::set<int>(), cpus_allowed_), 0, {}};
    outcome.run.complete = finished_.size() == jobs_.size();
    const std::string run_id = results::new_run_id();
    for (const Measurement& one : finished_) {
      std::ranges::move(rows_of(one.job, figures_of(one), run_id, settings_.label,
                                one.timing ? one.timing->timings().own_floor() : std::nullopt),
                        std::back_inserter(outcome.run.rows));
      one.failure.empty() ? void(++outcome.succeeded) : outcome.failures.push_back(one.failure);
    }
    if (bench_) add_timing_facts(outcome.run.machine, *bench_);
    return outcome;
  }

 private:
  void report(const Job& job, std::string_view activity) const {
    settings_.progress(
        fmt::format("[{}/{}] {}: {}", &job - jobs_.data() + 1, jobs_.size(), job.description(), activity));
  }

  // A failure ends this measurement only. Returns whether there is more for `step` to do.
  bool attempt(Measurement& one, bool (Procedure::*step)(Measurement&)) {
    try {
      return one.failure.empty() && (this->*step)(one);
    } catch (const Interrupted&) {
      throw;
    } catch (const std::runtime_error& error) {
      const std::string job = one.job.description();
      one.failure = error.what();
      if (one.failure.find(job) == std::string::npos) one.failure = job + ": " + one.failure;
      one.timing.reset();
      one.observing.reset();
      return false;
    }
  }

  Bench& bench(const Job& job) { return bench_ ? *bench_ : bench_.emplace(job.cpus.front()); }

  bool begin(Measurement& one) {
    const Job& job = one.job;
    if (job.subject->cannot_run(*job.scenario)) return false;
    report(job, "counting instructions");
    one.figures = count_instructions(job);
    if (settings_.events_requested || (!settings_.events.empty() && !runs_under_qemu(job.subject->arch()))) {
      report(job, "counting events");
      append(one.figures, count_events(job, settings_.events));
    }
    if (emulation_of(job)) {
      // A stepped worker never gets to check its outcome.
      run_worker(job, job.program(Probe::none), {"mode=run", "rounds=4"});
    } else {
      if (!job.scenario->paced()) one.timing.emplace(job, bench(job), budget_);
      if (observables_of(job).anything()) one.observing.emplace(job, budget_);
    }
    return false;
  }

  bool take_turn(Measurement& one) {
    report(one.job, fmt::format("timing, {:.0f} s so far",
                                std::chrono::duration<double>(one.timing.value().time_spent()).count()));
    return one.timing.value().take_turn();
  }

  bool observe(Measurement& one) {
    report(one.job, "observing single turns");
    if (one.timing) one.observing.value().keep_to(usual_distance(distances_of(one.timing->timings().timed)));
    return one.observing.value().take_turn();
  }

  // The job that has had the least time goes next, so that drift affects them alike.
  template <typename Work>
  void interleave(std::list<Measurement>& group, std::optional<Work> Measurement::*work,
                  bool (Procedure::*turn)(Measurement&)) {
    std::vector<Measurement*> going;
    for (Measurement& one : group) {
      if (one.*work) going.push_back(&one);
    }
    while (!going.empty()) {
      const auto next =
          std::ranges::min_element(going, {}, [&](Measurement* one) { return (one->*work)->time_spent(); });
      if (!attempt(**next, turn)) going.erase(next);
    }
  }

  bool measure_beside(Measurement& one) {
    if (!one.timing) return false;
    const Job& job = one.job;
    if (!one.timing->timings().stamped.empty() && !job.subject->lacks(Probe::known_answer) &&
        !answers_of(job)) {
      report(job, "checking the stamps");
      // Where the job itself was not quiet, waiting for a quiet check would gain nothing.
      const bool quiet = one.timing->timings().standing(bench(job).floor.level()).enough_stamped;
      std::ranges::move(
          run_known_answers(job, bench(job),
                            {budget_.effort, quiet ? budget_.max_time : std::chrono::seconds(0)}),
          std::back_inserter(known_[job.subject.get()]));
    }
    if (moves_lr(job) && lr_layouts_.empty()) {
      report(job, "timing the LR save");
      lr_layouts_ = run_lr_layouts(job, bench(job));
    }
    if (const auto weight = weigh_goroutines(job, one.timing->resident_bytes()))
      one.figures.push_back(*weight);
    return false;
  }

  [[nodiscard]] Conditions on_one_p() const {
    return Timings{{}, bench_.value().clock}.conditions(bench_.value().floor.level());
  }

  [[nodiscard]] std::optional<KnownAnswers> answers_of(const Job& job) const {
    const auto found = known_.find(job.subject.get());
    return found == known_.end() ? std::nullopt : KnownAnswers::of(found->second, on_one_p());
  }

  [[nodiscard]] Figures figures_of(const Measurement& one) const {
    const Job& job = one.job;
    const std::optional<std::string> problem =
        one.failure.empty() ? job.subject->cannot_run(*job.scenario) : one.failure;
    const Reading absence =
        problem ? Reading::unavailable(*problem)
                : Reading::emulated("no time is shown under emulation: " + emulation_of(job).value_or(""));
    Figures figures = one.timing
                          ? time_figures(one.timing->timings(), bench_.value().floor.level(), answers_of(job))
                      : job.scenario->paced() ? Figures()
                                              : absent_times(shape_of(job), absence);
    append(figures, one.observing ? one.observing->observations().figures()
                                  : absent_observations(observables_of(job), absence));
    // Whatever else was counted, it was of a scenario that then went wrong.
    if (problem) {
      figures.emplace_back(kTotal, metrics::instructions, "stepped", absence);
      figures.emplace_back(kTotal, metrics::locked_ops, "stepped", absence);
      return figures;
    }
    Figures counts = one.figures;
    if (one.timing) counts.front().calls = one.timing->with_samples(std::move(counts.front().calls));
    append(figures, counts);
    if (moves_lr(job)) {
      append(figures, lr_save_figures([&](const Metric& metric) {
               return one.timing ? lr_save_reading(metric, lr_layouts_, on_one_p()) : absence;
             }));
    }
    return figures;
  }

  void add_timing_facts(results::Facts& facts, const Bench& bench) const {
    facts["clock_hz"] = bench.clock.hz;
    facts["clock_step_ns"] = bench.clock.ns(bench.clock.step_ticks);
    facts["clock_read_ns"] = bench.clock.ns(bench.clock.read_ticks);
    const std::optional<double> floor = bench.floor.level();
    if (floor) facts["quiet_floor"] = *floor;
    std::vector<double> speeds;
    std::vector<double> quiet_shares;
    for (const Measurement& one : finished_) {
      if (const auto hz = one.timing ? one.timing->timings().core_hz() : std::nullopt) {
        speeds.push_back(*hz);
        quiet_shares.push_back(one.timing->timings().quiet_share(floor));
      }
    }
    if (speeds.empty()) return;
    facts["core_hz"] = results::median(speeds);
    facts["kept_share"] = results::mean(quiet_shares);
  }

  std::span<const Job> jobs_;
  const Settings& settings_;
  Budget budget_;
  std::size_t cpus_allowed_ = instruments::allowed_cpus().size();  // before any pinning
  std::optional<Bench> bench_;
  std::map<const Subject*, std::vector<StampedWorker>> known_;
  std::vector<LrLayout> lr_layouts_;
  std::list<Measurement> finished_;
};

}  // namespace

Outcome measure(std::span<const Job> jobs, const Settings& settings) {
  Procedure procedure(jobs, settings);
  try {
    procedure.run();
  } catch (const Interrupted&) {  // the outcome is then incomplete
  }
  return procedure.outcome();
}

}  // namespace probes
