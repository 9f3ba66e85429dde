// gmpbench list: the scenarios, runtimes and events.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "cmd/commands.hpp"
#include "cmd/output.hpp"
#include "probes/collect/counting.hpp"
#include "probes/plan/plan.hpp"
#include "probes/workloads/catalog.hpp"
#include "results/model/text.hpp"
#include "results/views/document.hpp"

namespace cmd {
namespace {

using results::Column;

std::string count_text(std::uint64_t count) {
  return count >= 1'000'000 && count % 1'000'000 == 0 ? fmt::format("{}M", count / 1'000'000)
                                                      : std::to_string(count);
}

std::string range_text(const workloads::SizeRange& range, std::string (*text)(std::uint64_t)) {
  if (range.least == range.most) {
    return range.usual == 0 ? "" : text(range.usual);
  }
  return fmt::format("{} ({}-{})", text(range.usual), text(range.least), text(range.most));
}

// A row for each set of limits that the scenario has, naming the runtimes that share it.
void add_limits(results::Grid& grid, std::string_view name) {
  constexpr std::size_t kRuntimesColumn = 1;
  const std::size_t first = grid.rows.size();
  std::vector<std::string> last_limits;
  for (const workloads::Runtime& runtime : workloads::runtimes()) {
    const workloads::Scenario* scenario = workloads::find_scenario(runtime.name, name);
    if (scenario == nullptr) {
      continue;
    }
    const std::vector<std::string> limits{range_text(scenario->goroutines, count_text),
                                          range_text(scenario->procs, count_text),
                                          range_text(scenario->working_set, results::bytes_text)};
    if (limits == last_limits) {
      grid.rows.back()[kRuntimesColumn].text += fmt::format(",{}", runtime.name);
      continue;
    }
    grid.rows.push_back({std::string(grid.rows.size() == first ? name : ""), std::string(runtime.name),
                         limits[0], limits[1], limits[2]});
    last_limits = limits;
  }
}

void add_scenarios(results::Document& document) {
  results::Grid summaries{{{"scenario", Column::fixed}, {"what it measures", Column::words}}, {}};
  results::Grid limits{{{"default (limits)", Column::fixed},
                        {"--runtime", Column::fixed},
                        {"--goroutines", Column::fixed},
                        {"--procs", Column::fixed},
                        {"--working-set", Column::fixed}},
                       {}};
  std::string notes;
  for (const workloads::Scenario* scenario : workloads::all_scenarios()) {
    summaries.rows.push_back({std::string(scenario->name), std::string(scenario->summary)});
    add_limits(limits, scenario->name);
    if (scenario->buffer.most > 0) {
      notes +=
          fmt::format("{} takes --buffer {}. ", scenario->name, range_text(scenario->buffer, count_text));
    }
    if (scenario->oldest_go > 0) {
      notes += fmt::format("{} needs Go 1.{}. ", scenario->name, scenario->oldest_go);
    }
  }
  document.insert(document.end(),
                  {results::Heading{"Scenarios"}, summaries, limits,
                   results::Text(notes + "`starvation` selects its three forms, and `all` everything.")});
}

void add_runtimes(results::Document& document) {
  results::Grid grid{{{"runtime", Column::fixed}, {"what it is", Column::words}}, {}};
  for (const workloads::Runtime& runtime : workloads::runtimes()) {
    grid.rows.push_back({std::string(runtime.name), std::string(runtime.summary)});
  }
  document.insert(document.end(), {results::Heading{"Runtimes"}, grid});
}

void add_events(results::Document& document) {
  const int cpu = probes::resources_here().cpus.front();
  results::Grid grid{{{"event", Column::fixed}, {"PMU", Column::fixed}, {"what it counts", Column::words}},
                     {}};
  for (const probes::EventInfo& event : probes::list_events(cpu)) {
    grid.rows.push_back({event.name, event.pmu, event.summary});
  }
  document.emplace_back(results::Heading{"Events"});
  if (!grid.rows.empty()) {
    document.emplace_back(std::move(grid));
  }
  if (const auto problem = probes::counters_problem(cpu)) {
    document.emplace_back(results::Text("No hardware events: " + *problem + "."));
  }
}

}  // namespace

void add_list(CLI::App& app) {
  const auto part = std::make_shared<std::string>();
  CLI::App* command = app.add_subcommand("list", "Show the scenarios, runtimes and events");
  command->add_option("PART", *part, "Only this part")
      ->transform(CLI::IsMember({"scenarios", "runtimes", "events"}, CLI::ignore_case));
  command->callback([part] {
    results::Document document;
    for (const auto& [name, add] :
         {std::pair{"scenarios", &add_scenarios}, {"runtimes", &add_runtimes}, {"events", &add_events}}) {
      if (part->empty() || *part == name) {
        add(document);
      }
    }
    print(results::terminal_text(document, wants_colour()));
  });
}

}  // namespace cmd
