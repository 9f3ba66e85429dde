// gmpbench list: the scenarios, runtimes and events.
#include <fmt/format.h>
#include <fmt/ranges.h>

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

std::string range_text(const workloads::SizeRange& range, std::string (*text)(std::uint64_t)) {
  if (range.least == range.most) {
    return range.usual == 0 ? "" : text(range.usual);
  }
  return fmt::format("{} ({} to {})", text(range.usual), text(range.least), text(range.most));
}

void add_scenarios(results::Document& document) {
  const auto plain = [](std::uint64_t count) { return std::to_string(count); };
  results::Grid summaries{{{"scenario", Column::fixed}, {"what it measures", Column::fixed}}, {}};
  results::Grid sizes{{{"default (limits)", Column::fixed},
                       {"--goroutines", Column::fixed},
                       {"--procs", Column::fixed},
                       {"--buffer", Column::fixed},
                       {"--working-set", Column::fixed}},
                      {}};
  for (const workloads::Scenario& scenario : workloads::find_runtime("gmp")->scenarios()) {
    const std::string name(scenario.name);
    summaries.rows.push_back({name, std::string(scenario.summary)});
    sizes.rows.push_back({name, range_text(scenario.goroutines, plain), range_text(scenario.procs, plain),
                          range_text(scenario.buffer, plain),
                          range_text(scenario.working_set, results::bytes_text)});
  }
  document.insert(document.end(),
                  {results::Heading{"Scenarios"}, summaries, sizes,
                   results::Text("`starvation` selects its three forms, and `all` everything.")});
}

void add_runtimes(results::Document& document) {
  results::Grid grid{{{"runtime", Column::fixed}, {"what it is", Column::fixed}}, {}};
  results::Document scenarios;
  for (const workloads::Runtime& runtime : workloads::runtimes()) {
    grid.rows.push_back({std::string(runtime.name), std::string(runtime.summary)});
    std::vector<std::string_view> names;
    std::ranges::transform(runtime.scenarios(), std::back_inserter(names), &workloads::Scenario::name);
    if (runtime.name != "gmp") {
      scenarios.emplace_back(results::Text(fmt::format("{} has {}.", runtime.name, fmt::join(names, ", "))));
    }
  }
  document.insert(document.end(), {results::Heading{"Runtimes"}, grid});
  document.insert(document.end(), scenarios.begin(), scenarios.end());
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
