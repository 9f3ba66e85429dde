#include "results/model/measurement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <stdexcept>
#include <tuple>

#include "results/model/groups.hpp"
#include "results/model/text.hpp"

namespace results {
namespace {

// A version such as go1.26.3 names its runtime too.
std::string short_runtime_title(const Row& row) {
  return row.runtime_version.starts_with(row.runtime) ? row.runtime_version : row.runtime;
}

auto measurement_key(const Row* row) {
  return std::pair(Workload(*row), std::tie(row->runtime, row->runtime_version, row->arch, row->label,
                                            row->cpu_model, row->run_id));
}

// The fullest copy, with the rows that only the others have.
Run merged(std::vector<Run*> copies) {
  std::stable_sort(copies.begin(), copies.end(),
                   [](const Run* a, const Run* b) { return a->rows.size() > b->rows.size(); });
  const auto key = [](const Row& row) {
    return std::pair(measurement_key(&row), std::tie(row.phase, row.metric));
  };
  std::map<decltype(key(Row())), const Row*> seen;
  std::vector<Row> more;
  for (const Run* copy : copies) {
    for (const Row& row : copy->rows) {
      const auto [known, is_new] = seen.try_emplace(key(row), &row);
      if (is_new && copy != copies.front()) more.push_back(row);
      if (known->second->reading.value() == row.reading.value()) continue;
      throw std::invalid_argument(fmt::format(
          "run {} is given twice with different figures ({} {} of {}); leave one out, or give the edited "
          "copy a run_id of its own",
          shortened(row.run_id, 100), row.phase, row.metric, shortened(workload_title(row), 100)));
    }
  }
  Run run = std::move(*copies.front());
  std::move(more.begin(), more.end(), std::back_inserter(run.rows));
  return run;
}

}  // namespace

const Row* Measurement::find(std::string_view phase, std::string_view metric) const {
  const auto found = std::find_if(
      rows.begin(), rows.end(), [&](const Row* row) { return row->phase == phase && row->metric == metric; });
  return found == rows.end() ? nullptr : *found;
}

std::optional<double> Measurement::value(std::string_view phase, std::string_view metric) const {
  const Row* row = find(phase, metric);
  return row != nullptr ? row->reading.value() : std::nullopt;
}

std::string_view Measurement::per() const {
  const Row* total = find("total", "ns");
  return (total != nullptr ? *total : about()).per;
}

bool Measurement::emulated() const {
  return std::any_of(rows.begin(), rows.end(),
                     [](const Row* row) { return row->reading.status() == Status::emulated; });
}

const Row* Measurement::failure() const {
  const Row* total = find(name_of(kTotal), metrics::ns.name);
  if (total == nullptr || total->reading.status() != Status::unavailable) return nullptr;
  const auto is_timed = [](const Row* row) { return row->reading.estimate() && is_time(row->metric); };
  return std::any_of(rows.begin(), rows.end(), is_timed) ? nullptr : total;
}

std::vector<Run> without_copies(std::vector<Run> runs) {
  std::vector<Run*> all;
  all.reserve(runs.size());
  for (Run& run : runs) all.push_back(&run);
  std::vector<Run> kept;
  for (auto& copies :
       group_by(all, [](const Run* run) { return run->rows.empty() ? "" : run->rows.front().run_id; })) {
    kept.push_back(copies.size() == 1 ? std::move(*copies.front()) : merged(std::move(copies)));
  }
  return kept;
}

std::vector<Measurement> measurements_of(const Run& run) {
  std::vector<const Row*> rows;
  rows.reserve(run.rows.size());
  for (const Row& row : run.rows) rows.push_back(&row);
  std::vector<Measurement> measurements;
  for (auto& group : group_by(rows, measurement_key)) measurements.push_back({&run, std::move(group)});
  return measurements;
}

std::vector<Measurement> measurements_of(std::span<const Run> runs) {
  std::vector<Measurement> all;
  for (const Run& run : runs) {
    for (Measurement& measurement : measurements_of(run)) all.push_back(std::move(measurement));
  }
  return all;
}

std::vector<std::vector<Measurement>> by_workload(Measurements measurements) {
  return group_by(measurements, [](const Measurement& one) { return Workload(one.about()); });
}

std::vector<std::string> variant_names(Measurements measurements) {
  const auto count = [&](auto property) {
    return distinct(measurements, [&](const Measurement& one) { return property(one.about()); }).size();
  };
  const std::size_t archs = count([](const Row& row) { return row.arch; });
  const bool runtimes_differ = count(short_runtime_title) > 1;
  const bool labels_differ = count([](const Row& row) { return row.label; }) > 1;
  const bool cpus_differ = count([](const Row& row) { return std::pair(row.arch, row.cpu_model); }) > archs;

  std::vector<std::string> names;
  std::map<std::pair<Workload, std::string>, int> namesakes;
  for (const Measurement& one : measurements) {
    const Row& row = one.about();
    std::vector<std::string> parts;
    // A toolchain's label is often its version, as in --go 1.26=PATH.
    const std::string runtime = short_runtime_title(row);
    const bool label_says_it = labels_differ && row.label.find_first_of("0123456789") != std::string::npos &&
                               (runtime.starts_with(row.label) || runtime.starts_with("go" + row.label));
    if (runtimes_differ && !label_says_it) parts.push_back(runtime);
    if (archs > 1) parts.push_back(row.arch);
    if (labels_differ && row.label != row.cpu_model) {
      parts.push_back(row.label);
    } else if (cpus_differ || (labels_differ && parts.empty())) {
      parts.push_back(row.cpu_model);
    }
    names.push_back(fmt::format("{}", fmt::join(parts, ", ")));
    ++namesakes[{Workload(row), names.back()}];
  }
  for (std::size_t index = 0; index < names.size(); ++index) {
    std::string& name = names[index];
    const Row& row = measurements[index].about();
    if (namesakes[{Workload(row), name}] > 1) name += (name.empty() ? "" : ", ") + row.run_id;
  }
  return names;
}

std::string phase_title(std::string_view phase) { return std::string(phase_named(phase).title); }

std::string runtime_title(const Row& row) {
  if (row.runtime == "gmp" && row.runtime_version.starts_with("go")) {
    return fmt::format("gmp (models Go {})", row.runtime_version.substr(2));
  }
  return fmt::format("{} ({})", row.runtime, row.runtime_version);
}

std::string workload_title(const Row& row) {
  std::string title = row.scenario;
  if (row.goroutines > 0) title += ", " + counted(row.goroutines, "goroutine");
  if (row.procs > 0) title += " on " + counted(row.procs, "P");
  if (row.buffer > 0) title += fmt::format(", buffer {}", row.buffer);
  if (row.working_set > 0) title += ", working set " + bytes_text(row.working_set);
  return title;
}

std::string sizes_title(const Row& row) {
  std::vector<std::string> parts;
  if (row.goroutines > 0) parts.push_back(count_text(row.goroutines) + " G");
  if (row.procs > 1) parts.push_back(fmt::format("{} P", row.procs));
  if (row.buffer > 0) parts.push_back(fmt::format("buf {}", row.buffer));
  if (row.working_set > 0) parts.push_back(bytes_text(row.working_set));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string per_title(std::string_view per) {
  std::string title(per);
  std::replace(title.begin(), title.end(), '_', ' ');
  return title;
}

bool is_time(std::string_view metric) { return metric_named(metric).is_time(); }

bool is_counter(std::string_view metric) { return metric_named(metric).topic == Topic::counter; }

std::string fact_text(const Facts& facts, const std::string& name) {
  const auto found = facts.find(name);
  if (found == facts.end()) return "";
  if (const auto* flag = std::get_if<bool>(&found->second)) return *flag ? "yes" : "no";
  if (const auto* number = std::get_if<double>(&found->second)) {
    return std::abs(*number) < 1000 ? fmt::format("{:.4g}", *number) : count_text(*number);
  }
  return std::get<std::string>(found->second);
}

std::optional<double> fact_number(const Facts& facts, const std::string& name) {
  const auto found = facts.find(name);
  const double* number = found == facts.end() ? nullptr : std::get_if<double>(&found->second);
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

}  // namespace results
