// gmpbench switch: measures.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "cmd/commands.hpp"
#include "cmd/output.hpp"
#include "cmd/quantities.hpp"
#include "cmd/status.hpp"
#include "probes/collect/counting.hpp"

#include "probes/collect/procedure.hpp"
#include "probes/instruments/process/interrupt.hpp"
#include "probes/plan/plan.hpp"
#include "results/model/text.hpp"

namespace cmd {
namespace {

using List = std::vector<std::string>;

constexpr std::size_t kLongestLabel = 1000;

std::vector<std::uint64_t> counts(std::string_view flag, const List& lists, std::uint64_t least) {
  std::vector<std::uint64_t> values;
  for (const std::string& item : items_of(flag, lists)) {
    values.push_back(parse_count(flag, item, least));
  }
  return values;
}

std::string checked_label(const std::string& label) {
  if (label.size() > kLongestLabel) {
    throw std::invalid_argument(fmt::format("a label may have {} bytes; shorten it", kLongestLabel));
  }
  return results::valid_utf8(label);
}

struct Switch {
  List archs, runtimes, scenarios, goroutines, procs, buffers, working_sets, sleeps, pin, events, toolchains;
  std::string min_time;
  std::string max_time;
  std::string label;
  Output output;

  [[nodiscard]] probes::Wishes wishes() const {
    probes::Wishes wishes{items_of("--arch", archs),
                          items_of("--runtime", runtimes),
                          items_of("--scenario", scenarios),
                          counts("--goroutines", goroutines, 1),
                          counts("--procs", procs, 1),
                          counts("--buffer", buffers, 0),
                          {},
                          {},
                          toolchains};
    const List cpus = items_of("--pin", pin);
    wishes.each_pair = cpus.size() == 1 && results::lower_case(cpus.front()) == "pairs";
    if (!wishes.each_pair) wishes.pin = parse_cpus("--pin", cpus);
    for (const std::string& item : items_of("--working-set", working_sets)) {
      wishes.working_sets.push_back(parse_bytes("--working-set", item));
    }
    for (const std::string& item : items_of("--sleep", sleeps)) {
      wishes.sleeps.push_back(parse_sleep("--sleep", item));
    }
    return wishes;
  }

  // Everything that can be refused is refused before anything is measured.
  void measure() {
    const probes::Plan plan = probes::make_plan(wishes(), probes::resources_here());
    const int cpu = plan.jobs.front().cpus.front();
    using namespace std::chrono_literals;
    const auto least =
        min_time.empty() ? std::nullopt : std::optional(parse_duration("--min-time", min_time));
    const std::chrono::nanoseconds most =
        max_time.empty() ? std::max<std::chrono::nanoseconds>(10s, 2 * least.value_or(0s))
                         : parse_duration("--max-time", max_time);
    if (least && *least > most)
      throw std::invalid_argument("--min-time is longer than --max-time; raise that, or leave it out");
    probes::Settings settings{probes::resolve_events(items_of("--events", events), cpu),
                              !events.empty(),
                              least,
                              most,
                              checked_label(label),
                              {}};
    output.prepare();
    for (const auto& subject : plan.subjects) checked_label(subject->label());
    for (const std::string& text : plan.notes) {
      note("skipped: " + text);
    }
    if (const auto problem = probes::counters_problem(cpu); problem && !events.empty()) {
      note("no hardware counters: " + *problem);
    }

    probes::catch_interrupts();
    probes::Outcome outcome;
    {
      const Progress progress;
      settings.progress = [&](const std::string& text) { progress.show(text); };
      progress.show("building the workers");
      for (const std::string& text : probes::prepare_subjects(plan)) {
        progress.show("");
        note(text);
      }
      outcome = probes::measure(plan.jobs, settings);
    }
    // With nothing finished, earlier results in the files are worth more than an empty run.
    if (outcome.succeeded > 0) output.write({&outcome.run, 1});
    const std::string failures = fmt::format("{}", fmt::join(outcome.failures, "\n"));
    if (!outcome.run.complete)
      throw Exit(ExitCode::interrupted, "interrupted" + (failures.empty() ? "" : "\n" + failures));
    if (!failures.empty()) throw std::runtime_error(failures);
  }
};

}  // namespace

void add_switch(CLI::App& app) {
  const auto options = std::make_shared<Switch>();
  CLI::App* command = app.add_subcommand("switch", "Measure a goroutine switch, phase by phase");
  const auto list = [&](const char* flag, List& values, const char* type, const char* help) {
    command->add_option(flag, values, help)->type_name(type)->allow_extra_args(false);
  };
  list("--arch", options->archs, "LIST",
       "native (default), amd64 or arm64; another than this CPU's is emulated");
  list("--runtime", options->runtimes, "LIST", "gmp (default), go, threads, ucontext or boost");
  list("--scenario", options->scenarios, "LIST",
       "chan-pingpong (default), all, or others from 'gmpbench list'");
  list("--goroutines", options->goroutines, "LIST", "Counts of goroutines, such as 2,100,10k");
  list("--procs", options->procs, "LIST", "Counts of Ps, each on its own CPU");
  list("--buffer", options->buffers, "LIST", "Capacities of the channel");
  list("--working-set", options->working_sets, "LIST",
       "Memory that a goroutine touches between switches, such as 0,64KiB");
  list("--sleep", options->sleeps, "LIST", "How long the scenario sleep sleeps, such as 100us,1ms");
  list("--pin", options->pin, "CPUS",
       "The CPUs to run on, such as 3 or 2-5; or pairs, for one pair of each kind");
  list("--events", options->events, "LIST", "Performance counters, by their libpfm4 names");
  list("--go", options->toolchains, "[LABEL=]PATH", "A Go toolchain to measure; repeatable");
  command
      ->add_option("--min-time", options->min_time,
                   "How long to time each measurement at least; longer finds rarer slow paths")
      ->type_name("DURATION");
  command
      ->add_option("--max-time", options->max_time,
                   "How long to wait for a quiet core, for each measurement (default 10s)")
      ->type_name("DURATION");
  command->add_option("--label", options->label, "A name for this run (default: the CPU model)")
      ->type_name("TEXT");
  options->output.add_options(*command);
  command->callback([options] { options->measure(); });
}

}  // namespace cmd
