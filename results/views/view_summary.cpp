#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "results/model/groups.hpp"
#include "results/model/meanings.hpp"
#include "results/model/text.hpp"
#include "results/views/view_cells.hpp"
#include "results/views/views.hpp"

namespace results {
namespace {

// Beyond this many measurements, a second table would push the first off the screen.
constexpr std::size_t most_with_counters = 12;

constexpr std::string_view total = name_of(kTotal);

Grid summary_grid(Measurements all, const std::vector<std::string>& variants) {
  const bool timed =
      !std::all_of(all.begin(), all.end(), [](const Measurement& one) { return one.emulated(); });
  std::vector<PhaseInfo> parts(kParts.begin(), kParts.end());
  std::erase_if(parts, [timed](const PhaseInfo& phase) { return timed && phase.too_short_to_sample; });
  Grid grid{{{"scenario", Column::words},
             {"size", Column::words},
             {"", Column::words},
             {"ns"},
             {"cycles"},
             {"±"},
             {"ratio"}},
            {}};
  if (!timed) grid.columns.emplace_back("instr.");
  for (const PhaseInfo& phase : parts) {
    grid.columns.push_back(
        Column(std::string(phase.brief), Column::numbers, timed ? "% of time" : "by phase").if_room());
  }
  if (timed) grid.columns.push_back(Column("instr.").if_room());
  std::size_t base = 0;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Measurement& one = all[index];
    if (Workload(one.about()) != Workload(all[base].about())) base = index;
    std::vector<Text> row{one.about().scenario + (caveat_of(one.about()).empty() ? "" : "†"),
                          sizes_title(one.about()),
                          variants[index],
                          total_cell(one),
                          figure_cell(one, total, metrics::cycles.name),
                          margin_cell(one, total, in_the_loop),
                          ratio_cell(all[base], one, total, in_the_loop)};
    const auto counts = [&](std::string_view phase) {
      return figure_cell(one, phase, metrics::instructions.name);
    };
    if (!timed) row.push_back(counts(total));
    for (const PhaseInfo& phase : parts) {
      const auto share = share_of(one, phase.name, metrics::ns.name);
      row.push_back(!timed  ? counts(phase.name)
                    : share ? percent_cell(share)
                            : figure_cell(one, phase.name, metrics::ns.name));
    }
    if (timed) row.push_back(counts(total));
    grid.rows.push_back(std::move(row));
  }
  return grid;
}

// "Per switch; per round trip for bare; per wait for sleep, starvation."
std::string units_line(Measurements all) {
  auto groups = group_by(all, [](const Measurement& one) { return one.per(); });
  std::stable_sort(groups.begin(), groups.end(),
                   [](const auto& a, const auto& b) { return a.size() > b.size(); });
  std::string line = "Per " + per_title(groups.front().front().per());
  for (const auto& group : std::span(groups).subspan(1)) {
    const auto scenarios = distinct(group, [](const Measurement& one) { return one.about().scenario; });
    line += fmt::format("; per {} for {}", per_title(group.front().per()), fmt::join(scenarios, ", "));
  }
  return line + ".";
}

// Memory is the point of a measurement only where the number of goroutines varies.
bool shows_memory(Measurements all) {
  std::map<std::string_view, std::set<std::uint64_t>> counts;
  for (const Measurement& one : all) counts[one.about().scenario].insert(one.about().goroutines);
  return std::any_of(counts.begin(), counts.end(), [](const auto& sizes) { return sizes.second.size() > 1; });
}

void add_other_metrics(Document& document, Measurements all, const std::vector<std::string>& variants) {
  const bool roomy = all.size() <= most_with_counters;
  std::vector<std::string> names;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Row& row = all[index].about();
    names.push_back(fmt::format("{}, {}{}{}", row.scenario, sizes_title(row),
                                variants[index].empty() ? "" : ", ", variants[index]));
  }
  for (const Topic topic : {Topic::latency, Topic::wait, Topic::beside, Topic::counter}) {
    if (topic == Topic::counter && !roomy) continue;
    std::vector<Metric> shown = metrics_of(all, topic);
    std::erase(shown, metrics::unfiltered_ns);
    if (!roomy && !shows_memory(all)) std::erase(shown, metrics::resident_bytes);
    document.emplace_back(totals_grid(all, names, shown));
  }
}

}  // namespace

void add_summary(Document& document, Measurements measurements) {
  std::vector<Measurement> all;
  for (const auto& group : by_workload(measurements)) all.insert(all.end(), group.begin(), group.end());
  const std::vector<std::string> variants = variant_names(all);
  const auto runtimes = distinct(all, [](const Measurement& one) { return runtime_title(one.about()); });
  document.emplace_back(
      Heading{fmt::format("{}, {}", counted(all.size(), "measurement"), fmt::join(runtimes, ", "))});
  add_machines(document, all);
  document.emplace_back(summary_grid(all, variants));
  add_other_metrics(document, all, variants);
  const bool disturbed = std::any_of(all.begin(), all.end(), is_disturbed);
  document.emplace_back(Text(
      units_line(all) + (disturbed ? " ! is disturbed." : "") + " Every figure is in --format csv and json.",
      Tone::faint));
  add_caveats(document, all, "† ");
  add_reasons(document, all, Detail::summary);
}

}  // namespace results
