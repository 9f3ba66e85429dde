#include "probes/collect/counting.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include <map>
#include <stdexcept>

#include "probes/collect/launch.hpp"
#include "probes/estimate/counts.hpp"
#include "probes/estimate/policy.hpp"
#include "probes/instruments/counters/counters.hpp"
#include "probes/instruments/counters/counters_rules.hpp"
#include "probes/instruments/machine/machine.hpp"

namespace probes {
namespace {

using instruments::CannotCount;
using instruments::Event;
using instruments::kBorders;
using protocol::Records;

constexpr std::size_t kMostEvents = 64;
constexpr auto kNoWork = "no work was done while the counters ran";
constexpr std::array kDefaultEvents{"cycles", "instructions", "branch-misses", "L1-dcache-load-misses"};

// A hybrid CPU's events can be tried out only on their own kind of core.
template <typename Work>
auto on_cpu(int cpu, const Work& work) {
  const std::vector<int> before = instruments::allowed_cpus();
  instruments::pin_to({&cpu, 1});
  try {
    auto result = work();
    instruments::pin_to(before);
    return result;
  } catch (...) {
    instruments::pin_to(before);
    throw;
  }
}

std::string metric_of(const std::string& event) { return "perf:" + event; }

Figure figure_of(Phase phase, const std::string& event, std::string_view method, Reading reading) {
  return {phase, Metric{metric_of(event)}, method, std::move(reading)};
}

Figure unavailable(Phase phase, const std::string& event, std::string_view reason) {
  return figure_of(phase, event, "counter", Reading::unavailable(reason));
}

// One worker's records. Throws CannotCount if it could not count.
Records run_pass(const Job& job, Probe probe, const std::vector<Event>& pass) {
  std::vector<std::string> names(pass.size());
  std::ranges::transform(pass, names.begin(), &Event::name);
  Records records = run_worker(job, job.program(probe),
                               {fmt::format("events={}", fmt::join(names, ",")),
                                fmt::format("preempt={:d}", job.scenario->timing_dependent)});
  if (const auto refused = records.text(protocol::kRefused)) throw CannotCount(*refused);
  if (records.one(protocol::kUnits).value == 0) throw CannotCount(kNoWork);
  return records;
}

double per_unit(double count, const Records& records) {
  return count / static_cast<double>(records.one(protocol::kUnits).value);
}

// One sample of each event's total.
std::vector<double> sample_totals(const Job& job, const std::vector<Event>& pass) {
  const Records records = run_pass(job, Probe::counters, pass);
  std::vector<double> totals;
  for (const auto [count] : records.all(protocol::kCounts)) {
    totals.push_back(per_unit(static_cast<double>(count), records));
  }
  return totals;
}

// A worker that reads no counters inherits them instead, and is counted from start to end.
struct WholeProcess {
  std::vector<std::uint64_t> counts;
  std::uint64_t units = 0;
  std::chrono::nanoseconds took{};
};

WholeProcess count_process(const Job& job, const std::vector<Event>& pass, std::uint64_t rounds) {
  return on_cpu(job.cpus.at(0), [&] {
    const instruments::CounterGroup group(pass, instruments::Counted::this_and_later_threads);
    const auto start = std::chrono::steady_clock::now();
    group.start();
    const Records records =
        run_worker(job, job.program(Probe::none), {"mode=run", fmt::format("rounds={}", rounds)});
    return WholeProcess{group.read(), records.one(protocol::kUnits).value,
                        std::chrono::steady_clock::now() - start};
  });
}

// Enough rounds to outweigh starting the process and setting the scenario up, which vary.
std::uint64_t rounds_for_process(const Job& job, const std::vector<Event>& pass) {
  const auto enough = 2 * count_process(job, pass, 0).took + std::chrono::milliseconds(20);
  std::uint64_t rounds = 1;
  while (count_process(job, pass, rounds).took < enough) rounds *= 4;
  return rounds;
}

std::vector<double> sample_processes(const Job& job, const std::vector<Event>& pass, std::uint64_t rounds) {
  const WholeProcess shorter = count_process(job, pass, rounds / 4);
  const WholeProcess longer = count_process(job, pass, rounds + rounds / 4);
  if (longer.units <= shorter.units) throw CannotCount(kNoWork);
  std::vector<double> totals;
  for (std::size_t event = 0; event < pass.size(); ++event) {
    totals.push_back(
        (static_cast<double>(longer.counts[event]) - static_cast<double>(shorter.counts[event])) /
        static_cast<double>(longer.units - shorter.units));
  }
  return totals;
}

std::vector<Figure> count_totals(const Job& job, const std::vector<Event>& pass) {
  const bool whole = job.subject->lacks(Probe::counters).has_value();
  const std::uint64_t rounds = whole ? rounds_for_process(job, pass) : 0;
  std::vector<std::vector<double>> samples(pass.size());
  for (std::size_t process = 0; process < policy::kFewWorkers; ++process) {
    const std::vector<double> totals = whole ? sample_processes(job, pass, rounds) : sample_totals(job, pass);
    for (std::size_t event = 0; event < pass.size(); ++event) samples[event].push_back(totals.at(event));
  }
  std::vector<Figure> figures;
  for (std::size_t event = 0; event < pass.size(); ++event) {
    figures.push_back(
        figure_of(kTotal, pass[event].name, whole ? "counter-process" : "counter",
                  count_reading(samples[event], {pass[event].is_architectural(), instruments::emulation()})));
  }
  return figures;
}

instruments::BorderSums border_sums(const std::vector<protocol::BorderCount>& rows, std::size_t event) {
  instruments::BorderSums sums;
  for (std::size_t border = 0; border < kBorders; ++border) {
    const protocol::BorderCount& row = rows.at(event * kBorders + border);
    sums.passed[border] = row.passed;
    sums.kept[border] = row.kept;
    sums.counts[border] = row.count;
  }
  return sums;
}

std::vector<Figure> count_phases(const Job& job, const std::vector<Event>& pass) {
  std::vector<std::array<std::vector<double>, kBorders>> samples(pass.size());
  bool in_user_space = true;
  bool enters_kernel = false;
  for (std::size_t process = 0; process < policy::kFewWorkers; ++process) {
    const Records records = run_pass(job, Probe::border_counters, pass);
    in_user_space &= records.one(protocol::kCounterReads).in_user_space != 0;
    enters_kernel |= records.one(protocol::kCounterReads).enter_kernel != 0;
    for (std::size_t event = 0; event < pass.size(); ++event) {
      const auto net = net_counts(border_sums(records.all(protocol::kMeasuredBorders), event),
                                  border_sums(records.all(protocol::kControlBorders), event));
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
      Figure figure = figure_of(
          Phase(phase), pass[event].name, method,
          count_reading(samples[event][phase],
                        {pass[event].is_architectural(), instruments::emulation(), true, enters_kernel}));
      if (pass[event].is_clock()) {
        figure = unavailable(Phase(phase), pass[event].name, "a kernel clock is too slow to read in a phase");
      } else if (phase == kOutside && job.sizes.working_set > 0) {
        figure = unavailable(kOutside, pass[event].name, "no border parts it from touching the working set");
      }
      figures.push_back(std::move(figure));
    }
  }
  return figures;
}

// Why the job's phases cannot be counted, though its total can.
std::optional<std::string> phases_problem(const Job& job) {
  if (auto lack = job.subject->lacks(Probe::border_counters)) return lack;
  if (job.sizes.procs > 1) return "counters are read at the phase borders with one P only";
  if (job.scenario->waits) return "no border parts the scheduler's work from its waiting";
  return std::nullopt;
}

instruments::CountingPlan plan_for(const Job& job, const std::vector<std::string>& names) {
  const int cpu = job.cpus.at(0);
  std::optional<std::string> problem;
  if (runs_under_qemu(job.subject->arch())) {
    problem = instruments::explain({.paranoid = {}, .user_mode_emulation = true});
  } else if (!instruments::kernel_has_events()) {
    problem = counters_problem(cpu);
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
      if (job.scenario->paced()) throw CannotCount("the counts would be those of the busy sender");
      add(count_totals(job, pass));
      reasons = &no_phases;
      if (!job.has_phases()) continue;
      if (const auto problem = phases_problem(job)) throw CannotCount(*problem);
      add(count_phases(job, pass));
    } catch (const CannotCount& error) {
      for (const Event& event : pass) (*reasons)[event.name] = error.what();
    }
  }

  for (const auto& [event, reason] : no_total) figures.push_back(unavailable(kTotal, event, reason));
  no_phases.merge(no_total);
  for (const auto& [event, reason] : no_phases) {
    for (std::size_t phase = 0; phase < kBorders; ++phase) {
      if (job.has_phases()) figures.push_back(unavailable(Phase(phase), event, reason));
    }
  }
  std::ranges::stable_sort(figures, {}, [&](const Figure& figure) {
    return std::ranges::find(events, figure.metric, metric_of) - events.begin();
  });
  return figures;
}

}  // namespace probes
