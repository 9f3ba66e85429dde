#include "probes/collect/run_record.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "build_facts.hpp"
#include "probes/instruments/machine/machine.hpp"

namespace probes {

results::Run empty_run(std::span<const Job> jobs, std::set<int> cpus_used, std::size_t cpus_allowed) {
  for (const Job& job : jobs) cpus_used.insert(job.cpus.begin(), job.cpus.end());
  const int cpu = jobs.front().cpus.front();
  results::Run run;
  run.tool = {{"version", kVersion}, {"compiler", kCompiler}, {"flags", kFlags}};
  run.machine = {{"arch", std::string(instruments::native_arch())},
                 {"cpu_model", instruments::cpu_model(cpu)},
                 {"cpus_allowed", static_cast<double>(cpus_allowed)},
                 {"pinned_cpus", fmt::format("{}", fmt::join(cpus_used, ","))},
                 {"emulated", instruments::emulation().has_value()}};
  for (const auto& [name, text] : instruments::machine_facts(cpu)) run.machine[name] = text;
  for (const Job& job : jobs) {
    if (!job.pair_kind.empty() && !job.named_by_pair) run.machine["cpu_pair"] = job.pair_kind;
  }
  return run;
}

std::vector<results::Row> rows_of(const Job& job, const Figures& figures, const std::string& run_id,
                                  const std::string& label, std::optional<double> quiet_floor) {
  const Subject& subject = *job.subject;
  results::Row row;
  row.run_id = run_id;
  row.arch = subject.arch();
  row.cpu_model = job.cpu_model();
  row.label = !subject.label().empty() ? subject.label() : !label.empty() ? label : row.cpu_model;
  row.runtime = subject.runtime().name;
  row.runtime_version = subject.version();
  row.scenario = job.scenario_name();
  row.goroutines = job.sizes.goroutines;
  row.procs = job.sizes.procs;
  row.buffer = job.sizes.buffer;
  row.working_set = job.sizes.working_set;

  std::vector<results::Row> rows;
  for (const Figure& figure : figures) {
    row.phase = name_of(figure.phase);
    row.metric = figure.metric;
    row.reading = figure.reading;
    row.per = figure.per.empty() ? job.per() : figure.per;
    row.method = figure.method;
    row.distribution = figure.distribution;
    const bool is_timed_total = figure.phase == kTotal && results::metric_named(figure.metric).is_time();
    row.quiet_floor = is_timed_total ? quiet_floor : std::nullopt;
    row.calls = figure.calls;
    rows.push_back(row);
  }
  return rows;
}

}  // namespace probes
