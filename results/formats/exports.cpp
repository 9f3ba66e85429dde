#include "results/formats/exports.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "results/model/groups.hpp"

namespace results {

std::string name_part(std::string_view text) {
  std::string part;
  for (const char c : text) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                       std::string_view("._+-").find(c) != std::string_view::npos;
    plain ? part += c : part += fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return part;
}

std::vector<Export> exports_of(std::span<const Run> runs) {
  std::vector<Export> exports;
  for (Cohort& cohort : cohorts_of(measurements_of(runs), Models::apart)) {
    const Row& row = cohort.about();
    exports.push_back({fmt::format("{}/runtime={}/goroutines={}/procs={}/buffer={}/working_set={}/per={}",
                                   name_part(row.scenario), name_part(row.runtime), row.goroutines, row.procs,
                                   row.buffer, row.working_set, name_part(cohort.members.front().per())),
                       std::move(cohort)});
  }
  constexpr std::pair<std::string_view, std::string Row::*> distinctions[] = {
      {"arch", &Row::arch},
      {"label", &Row::label},
      {"version", &Row::runtime_version},
      {"cpu", &Row::cpu_model}};
  for (const auto& [key, column] : distinctions) {
    std::map<std::string, std::set<std::string_view>> values;
    for (const Export& one : exports) values[one.name].insert(one.cohort.about().*column);
    for (Export& one : exports) {
      if (values[one.name].size() > 1)
        one.name += fmt::format("/{}={}", key, name_part(one.cohort.about().*column));
    }
  }
  return exports;
}

Exported exported_figures(const Cohort& cohort) {
  std::vector<Pooled> sound;
  Exported exported;
  for (const auto& [phase, metric] : cohort.figures()) {
    Pooled figure = cohort.pooled(phase, metric);
    if (!figure.measured()) continue;
    if (figure.row->reading.status() == Status::ok) {
      sound.push_back(std::move(figure));
    } else {
      exported.disturbed = figure.row->reading.reason();
    }
  }
  exported.phases = group_by(sound, [](const Pooled& figure) { return std::string_view(figure.row->phase); });
  return exported;
}

}  // namespace results
