// Go's benchmark text: a line for each run, so that benchstat can do its own statistics.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/formats/exports.hpp"
#include "results/formats/profile_formats.hpp"
#include "results/model/profile_pool.hpp"

namespace results {
namespace {

constexpr std::pair<Metric, std::string_view> units[] = {{metrics::cpu_ns_per_op, "cpu-ns/op"},
                                                         {metrics::switching_ns_per_op, "switching-ns/op"},
                                                         {metrics::switches_per_op, "switches/op"},
                                                         {metrics::ops_per_second, "ops/s"},
                                                         {metrics::ns_per_switch, "cpu-ns/switch"}};

// benchstat shows no status, so it gets only the figures that are `ok`.
std::string figures_of(const Profile& profile) {
  std::string text;
  const auto add = [&](const Reading& reading, std::string_view unit) {
    if (reading.status() == Status::ok) text += fmt::format(" {} {}", *reading.value(), unit);
  };
  for (const auto& [metric, unit] : units) add(profile.total(metric.name), unit);
  for (const ProfileRow* row : profile.group("delay", metrics::p99_ns.name))
    add(row->reading, name_part(row->name) + "-p99-ns");
  return text;
}

}  // namespace

std::string benchstat_of_sides(std::span<const ProfileSide> sides) {
  std::string text;
  std::string machine;
  for (const ProfileSide& side : sides) {
    // One side has no label in its name, so that two files of one side each line up.
    const std::string label = sides.size() > 1 ? "/label=" + name_part(side.name) : "";
    for (const Profile* run : side.runs) {
      const std::string head =
          benchstat_head(fact_text(run->machine, "arch"), fact_text(run->machine, "cpu_model"));
      if (head != machine) text += machine = head;
      if (const std::string figures = figures_of(*run); !figures.empty()) {
        text += fmt::format("BenchmarkProfile{}/phase=total {:.0f}{}\n", label,
                            std::max(1.0, run->total(metrics::ops.name).value().value_or(1)), figures);
      }
    }
  }
  return text;
}

}  // namespace results
