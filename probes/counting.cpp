#include "probes/counting.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <future>
#include <map>
#include <stdexcept>

#include "probes/instruments/counters.hpp"
#include "probes/instruments/counters_rules.hpp"
#include "probes/instruments/machine.hpp"
#include "probes/job.hpp"
#include "probes/launch.hpp"

namespace probes {
namespace {

using instruments::CannotCount;
using instruments::Event;
using instruments::kBorders;
using results::Status;

constexpr std::size_t kMostEvents = 64;
constexpr int kProcesses = 5;
constexpr std::array kDefaultEvents{"cycles", "instructions", "branch-misses", "L1-dcache-load-misses"};
constexpr std::array<std::string_view, kBorders> kPhases{"g_to_g0", "schedule", "g0_to_g", "outside"};

// A hybrid CPU's events can be tried out only on their own kind of core.
template <typename Work>
auto on_cpu(int cpu, const Work& work) {
  return std::async(std::launch::async,
                    [&] {
                      instruments::pin_to({&cpu, 1});
                      return work();
                    })
      .get();
}

std::string metric_of(const std::string& event) { return "perf:" + event; }

Figure unavailable(std::string_view phase, const std::string& event, std::string_view reason) {
  return Figure::absent(phase, metric_of(event), "counter", Status::unavailable, reason);
}

Figure figure_of(std::string_view phase, const Event& event, std::string_view method,
                 std::vector<double> samples) {
  if (const auto emulation = instruments::emulation(); emulation && !event.is_architectural()) {
    return Figure::absent(phase, metric_of(event.name), method, Status::emulated, *emulation);
  }
  const results::Estimate estimate = results::mean_estimate(samples);
  return Figure::measured(phase, metric_of(event.name), method, estimate, std::move(samples));
}

// One worker's records. Throws CannotCount if it could not count.
Records run_pass(const Job& job, std::string_view worker, const std::vector<Event>& pass) {
  std::vector<std::string> names(pass.size());
  std::ranges::transform(pass, names.begin(), &Event::name);
  Records records = run_worker(job, worker,
                               {fmt::format("events={}", fmt::join(names, ",")),
                                fmt::format("preempt={:d}", job.scenario->timing_dependent)});
  if (const auto& refused = records.all("refused", 0); !refused.empty()) {
    throw CannotCount(std::string(refused[0].begin(), refused[0].end()));
  }
  if (records.one("units", 1)[0] == 0) throw CannotCount("no work was done while the counters ran");
  return records;
}

double per_unit(double count, const Records& records) {
  return count / static_cast<double>(records.one("units", 1)[0]);
}

std::vector<Figure> count_totals(const Job& job, const std::vector<Event>& pass) {
  std::vector<std::vector<double>> samples(pass.size());
  for (int process = 0; process < kProcesses; ++process) {
    const Records records = run_pass(job, "count", pass);
    for (std::size_t event = 0; event < pass.size(); ++event) {
      samples[event].push_back(
          per_unit(static_cast<double>(records.one("counts", pass.size())[event]), records));
    }
  }
  std::vector<Figure> figures;
  for (std::size_t event = 0; event < pass.size(); ++event) {
    figures.push_back(figure_of("total", pass[event], "counter", samples[event]));
  }
  return figures;
}

instruments::BorderSums border_sums(const Records& records, const std::string& name, std::size_t event) {
  const Record& numbers = records.all(name, 3 * kBorders).at(event);
  instruments::BorderSums sums;
  std::copy_n(numbers.begin(), kBorders, sums.passed.begin());
  std::copy_n(numbers.begin() + kBorders, kBorders, sums.kept.begin());
  std::copy_n(numbers.begin() + 2 * kBorders, kBorders, sums.counts.begin());
  return sums;
}

// A phase's count is a difference, so it can come out at or below zero.
void judge_phase(Figure& figure, const Event& event, bool reads_enter_kernel) {
  if (!figure.estimate) return;
  const bool none_happened = std::ranges::all_of(figure.samples, [](double sample) { return sample == 0; });
  if (figure.estimate->low <= 0.0 && !none_happened) {
    figure.status = Status::unresolved;
    figure.reason = "not told apart from the cost of reading the counter";
  } else if (reads_enter_kernel && !event.is_architectural()) {
    figure.status = Status::disturbed;
    figure.reason =
        "each read at a phase border enters the kernel or the hypervisor, which cools the caches and "
        "predictors, so the phases count too much; the total is not affected";
  }
}

std::vector<Figure> count_phases(const Job& job, const std::vector<Event>& pass) {
  std::vector<std::array<std::vector<double>, kBorders>> samples(pass.size());
  bool in_user_space = true;
  bool enters_kernel = false;
  for (int process = 0; process < kProcesses; ++process) {
    const Records records = run_pass(job, "count-phases", pass);
    in_user_space &= records.one("reads", 2)[0] != 0;
    enters_kernel |= records.one("reads", 2)[1] != 0;
    for (std::size_t event = 0; event < pass.size(); ++event) {
      const auto net =
          net_counts(border_sums(records, "measured", event), border_sums(records, "control", event));
      if (!net) throw CannotCount("the kernel broke into every pass through a phase");
      for (std::size_t phase = 0; phase < kBorders; ++phase) {
        samples[event][phase].push_back(per_unit((*net)[phase], records));
      }
    }
  }
  const std::string_view method =
      !in_user_space ? "counter-syscall" : (enters_kernel ? "counter-trapped" : "counter-user");
  std::vector<Figure> figures;
  for (std::size_t event = 0; event < pass.size(); ++event) {
    for (std::size_t phase = 0; phase < kBorders; ++phase) {
      Figure figure = figure_of(kPhases[phase], pass[event], method, samples[event][phase]);
      judge_phase(figure, pass[event], enters_kernel);
      if (kPhases[phase] == "outside" && job.sizes.working_set > 0) {
        figure = unavailable("outside", pass[event].name, "no border parts it from touching the working set");
      }
      figures.push_back(std::move(figure));
    }
  }
  return figures;
}

// Why the job's phases cannot be counted, though its total can.
std::optional<std::string> phases_problem(const Job& job) {
  if (job.runtime != "gmp") return "only the built-in runtime can read counters at its phase borders";
  if (job.sizes.procs > 1) return "counters are read at the phase borders with one P only";
  if (job.scenario->waits) return "no border parts the scheduler's work from its waiting";
  return std::nullopt;
}

instruments::CountingPlan plan_for(const Job& job, const std::vector<std::string>& names) {
  const int cpu = job.cpus.at(0);
  std::optional<std::string> problem;
  if (runs_under_qemu(job.arch)) {
    problem = instruments::explain({.paranoid = {}, .user_mode_emulation = true});
  } else if (!instruments::kernel_has_events()) {
    problem = counters_problem(cpu);
  } else if (!job.go_program.empty()) {
    problem = "the Go worker reads no counters";
  }
  instruments::CountingPlan plan;
  std::vector<Event> events;
  for (const std::string& name : names) {
    if (problem) {
      plan.refused[name] = *problem;
    } else {
      events.push_back(instruments::encode_event(name, cpu));
    }
  }
  return problem ? plan : on_cpu(cpu, [&] { return plan_counting(events, cpu); });
}

}  // namespace

std::vector<std::string> resolve_events(const std::vector<std::string>& requested, int cpu) {
  if (requested.size() > kMostEvents) {
    throw std::invalid_argument(fmt::format("--events takes at most {} events", kMostEvents));
  }
  if (!instruments::kernel_has_events())
    return requested;  // no name can be checked, and none will be counted

  std::vector<std::string> names;
  for (const std::string& spelling : requested) {
    const std::string name = instruments::encode_event(spelling, cpu).name;
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  if (!requested.empty() || counters_problem(cpu)) return names;
  return on_cpu(cpu, [&] {
    std::ranges::copy_if(kDefaultEvents, std::back_inserter(names), [&](const char* name) {
      return !event_problem(instruments::encode_event(name, cpu));
    });
    return names;
  });
}

std::vector<EventInfo> list_events(int cpu) {
  const bool has_pmu = !counters_problem(cpu);
  return on_cpu(cpu, [&] {
    std::vector<EventInfo> events;
    for (const auto& [name, pmu, summary, generic] : instruments::event_names()) {
      if (generic ? !event_problem(instruments::encode_event(name, cpu)) : has_pmu) {
        events.push_back({name, pmu, summary});
      }
    }
    return events;
  });
}

std::optional<std::string> counters_problem(int cpu) {
  return on_cpu(cpu, [&] { return instruments::pmu_problem(cpu); });
}

std::vector<Figure> count_events(const Job& job, const std::vector<std::string>& events) {
  if (events.empty()) return {};
  const instruments::CountingPlan plan = plan_for(job, events);
  std::vector<Figure> figures;
  const auto add = [&](const std::vector<Figure>& more) {
    figures.insert(figures.end(), more.begin(), more.end());
  };
  std::map<std::string, std::string> no_total = plan.refused;
  std::map<std::string, std::string> no_phases;
  for (const std::vector<Event>& pass : plan.passes) {
    auto* reasons = &no_total;
    try {
      add(count_totals(job, pass));
      reasons = &no_phases;
      if (!job.has_phases()) continue;
      if (const auto problem = phases_problem(job)) throw CannotCount(*problem);
      add(count_phases(job, pass));
    } catch (const CannotCount& error) {
      for (const Event& event : pass) (*reasons)[event.name] = error.what();
    }
  }

  for (const auto& [event, reason] : no_total) figures.push_back(unavailable("total", event, reason));
  no_phases.merge(no_total);
  for (const auto& [event, reason] : no_phases) {
    for (const std::string_view phase : kPhases) {
      if (job.has_phases()) figures.push_back(unavailable(phase, event, reason));
    }
  }
  std::ranges::stable_sort(figures, {}, [&](const Figure& figure) {
    return std::ranges::find(events, figure.metric, metric_of) - events.begin();
  });
  return figures;
}

}  // namespace probes
