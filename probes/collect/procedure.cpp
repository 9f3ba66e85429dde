#include "probes/collect/procedure.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "build_facts.hpp"
#include "probes/collect/counting.hpp"
#include "probes/collect/lr_save.hpp"
#include "probes/collect/stepping.hpp"
#include "probes/collect/timed_job.hpp"
#include "probes/instruments/machine/machine.hpp"

namespace probes {
namespace {

struct Measurement {
  const Job* job = nullptr;
  std::optional<TimedJob> timing;
  std::vector<Figure> figures;  // all but those of `timing`
};

std::optional<std::string> emulation_of(const Job& job) {
  return job.subject->arch() == instruments::native_arch() ? instruments::emulation()
                                                           : "it runs under qemu-user";
}

class Procedure {
 public:
  Procedure(std::span<const Job> jobs, const Settings& settings) : jobs_(jobs), settings_(settings) {}

  void run() {
    for (auto rest = jobs_; !rest.empty();) {
      const auto end = std::ranges::find_if(rest, [&](const Job& job) {
        return job.scenario->name != rest.front().scenario->name || job.sizes != rest.front().sizes;
      });
      std::vector<Measurement> group;
      for (const Job& job : std::span(rest.begin(), end)) {
        group.push_back(count(job));
      }
      time_interleaved(group);
      std::ranges::move(group, std::back_inserter(finished_));
      rest = {end, rest.end()};
    }
  }

  // The times are worked out last, since a later job may have found a lower floor.
  [[nodiscard]] results::Run record() {
    results::Run run;
    run.complete = finished_.size() == jobs_.size();
    run.tool = {{"version", kVersion}, {"compiler", kCompiler}, {"flags", kFlags}};
    run.machine = machine_facts();
    const std::string run_id = fmt::format("{:%Y%m%dT%H%M%SZ}-{:06x}", fmt::gmtime(std::time(nullptr)),
                                           std::random_device()() & 0xffffff);
    for (const Measurement& measurement : finished_) {
      add_rows(run.rows, run_id, measurement);
    }
    return run;
  }

 private:
  void report(const Job& job, std::string_view activity) const {
    settings_.progress(
        fmt::format("[{}/{}] {}: {}", &job - jobs_.data() + 1, jobs_.size(), job.description(), activity));
  }

  // A Go program has its own copy of the quiet check, aligned otherwise, and so its own floor.
  QuietFloor& floor_of(const Job& job) {
    return floors_.try_emplace(job.subject.get(), instruments::highest_quiet_floor()).first->second;
  }

  Measurement count(const Job& job) {
    Measurement measurement;
    measurement.job = &job;
    report(job, "counting instructions");
    measurement.figures = count_instructions(job);
    if (settings_.events_requested || (!settings_.events.empty() && !runs_under_qemu(job.subject->arch()))) {
      report(job, "counting events");
      append(measurement.figures, count_events(job, settings_.events));
    }
    const bool moves_lr = job.subject->arch() == "arm64" && job.subject->marks_lr_moves() && job.has_phases();
    if (const std::optional<std::string> why = emulation_of(job)) {
      run_worker(job, job.program(Probe::none),
                 {"mode=run", "rounds=4"});  // a stepped worker never gets to check its outcome
      const std::string reason = "no time is shown under emulation: " + *why;
      append(measurement.figures, absent_times(job, Reading::emulated(reason)));
      append(measurement.figures,
             moves_lr ? absent_lr_save(Reading::emulated(reason)) : std::vector<Figure>());
      return measurement;
    }
    if (!clock_) {
      instruments::pin_to(std::span(job.cpus).first(1));
      clock_ = instruments::calibrate_clock();
    }
    measurement.timing.emplace(job, *clock_);
    if (moves_lr) {
      report(job, "timing the LR save");
      lr_save_ = lr_save_.empty() ? time_lr_save(job, *clock_, floor_of(job)) : lr_save_;
      append(measurement.figures, lr_save_);
    }
    return measurement;
  }

  void time_interleaved(std::vector<Measurement>& group) {
    const Effort effort = jobs_.size() > 4 ? Effort::survey : Effort::full;
    const auto has_time = [&](const Measurement& one) {
      return one.timing && one.timing->has_time(settings_.max_time);
    };
    const auto wants_more = [&](const Measurement& one) {
      return has_time(one) && one.timing->wants_more(floor_of(*one.job), effort);
    };
    for (int turn = 1; turn <= 2 || std::ranges::any_of(group, wants_more); ++turn) {
      for (Measurement& one : group) {
        if (has_time(one)) {
          report(*one.job, fmt::format("timing, turn {}", turn));
          one.timing->take_turn(floor_of(*one.job), settings_.max_time);
        }
      }
    }
    for (Measurement& one : group) {
      if (one.timing) {
        one.timing->weigh_goroutines();
      }
    }
  }

  void add_rows(std::vector<results::Row>& rows, const std::string& run_id, const Measurement& measurement) {
    const Job& job = *measurement.job;
    const std::string cpu_model = job.subject->arch() == instruments::native_arch()
                                      ? instruments::cpu_model(job.cpus.front())
                                      : "qemu-user";
    const std::string& label = !job.subject->label().empty() ? job.subject->label()
                               : !settings_.label.empty()    ? settings_.label
                                                             : cpu_model;
    std::vector<Figure> figures =
        measurement.timing ? measurement.timing->figures(floor_of(job)) : std::vector<Figure>();
    append(figures, measurement.figures);
    for (const Figure& figure : figures) {
      const std::string per(figure.metric == "resident_bytes" ? "goroutine" : job.per());
      rows.push_back({run_id, label, job.subject->arch(), cpu_model, std::string(job.subject->runtime().name),
                      job.subject->version(), std::string(job.scenario->name), job.sizes.goroutines,
                      job.sizes.procs, job.sizes.buffer, job.sizes.working_set,
                      std::string(name_of(figure.phase)), figure.metric, figure.reading, per, figure.method});
      rows.back().calls = figure.calls;
    }
  }

  results::Facts machine_facts() {
    const int cpu = jobs_.front().cpus.front();
    std::set<int> pinned = {cpu};
    for (const Measurement& one : finished_) {
      pinned.insert(one.job->cpus.begin(), one.job->cpus.end());
      if (one.timing) {
        pinned.insert(one.timing->cpus_used().begin(), one.timing->cpus_used().end());
      }
    }
    results::Facts facts = {{"arch", std::string(instruments::native_arch())},
                            {"cpu_model", instruments::cpu_model(cpu)},
                            {"cpus_allowed", static_cast<double>(cpus_allowed_)},
                            {"pinned_cpus", fmt::format("{}", fmt::join(pinned, ","))},
                            {"emulated", instruments::emulation().has_value()}};
    for (const auto& [name, text] : instruments::machine_facts(cpu)) {
      facts[name] = text;
    }
    if (clock_) {
      add_timing_facts(facts, *clock_);
    }
    return facts;
  }

  void add_timing_facts(results::Facts& facts, const instruments::Clock& clock) {
    facts["clock_hz"] = clock.hz;
    facts["clock_step_ns"] = clock.ns(clock.step_ticks);
    facts["clock_read_ns"] = clock.ns(clock.read_ticks);
    if (const auto floor = floors_.empty() ? std::nullopt : floors_.begin()->second.level()) {
      facts["quiet_floor"] = *floor;
    }
    std::vector<double> hertz;
    double kept = 0;
    double batches = 0;
    for (const Measurement& one : finished_) {
      const Totals totals = one.timing ? one.timing->totals(floor_of(*one.job)) : Totals();
      std::ranges::transform(totals.cycles, totals.ns, std::back_inserter(hertz),
                             [](double cycles, double ns) { return cycles / ns * 1e9; });
      kept += totals.kept_batches;
      batches += totals.batches;
    }
    if (!hertz.empty()) {
      facts["core_hz"] = results::median(hertz);
    }
    if (batches > 0) {
      facts["kept_share"] = kept / batches;
    }
  }

  std::span<const Job> jobs_;
  const Settings& settings_;
  std::size_t cpus_allowed_ = instruments::allowed_cpus().size();  // before any pinning
  std::optional<instruments::Clock> clock_;
  std::map<const Subject*, QuietFloor> floors_;
  std::vector<Figure> lr_save_;
  std::vector<Measurement> finished_;
};

}  // namespace

Outcome measure(std::span<const Job> jobs, const Settings& settings) {
  Procedure procedure(jobs, settings);
  Outcome outcome;
  try {
    procedure.run();
  } catch (const std::exception&) {
    outcome.failure = std::current_exception();
  }
  outcome.run = procedure.record();
  return outcome;
}

}  // namespace probes
