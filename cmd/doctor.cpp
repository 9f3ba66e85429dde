// gmpbench doctor: what this machine can measure, how well, and how to improve it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "cmd/commands.hpp"
#include "cmd/files.hpp"
#include "cmd/output.hpp"
#include "cmd/quantities.hpp"
#include "cmd/status.hpp"
#include "probes/collect/checkup.hpp"
#include "probes/collect/counting.hpp"
#include "probes/collect/stepping.hpp"
#include "probes/instruments/machine/machine.hpp"
#include "probes/instruments/process/interrupt.hpp"
#include "probes/plan/plan.hpp"
#include "results/model/measurement.hpp"
#include "results/model/text.hpp"
#include "results/views/document.hpp"

namespace cmd {
namespace {

namespace policy = probes::policy;
using probes::Checkup;
using probes::KnownAnswers;
using results::Document;
using results::Heading;
using results::Text;
using results::Tone;
using Facts = std::map<std::string, std::string>;

// Below this share of quiet batches, a run may have to wait for them.
constexpr double kQuietEnough = 0.8;

void add_machine(Document& document, int cpu, const Facts& facts) {
  document.emplace_back(Heading{"Machine"});
  document.emplace_back(
      Text(fmt::format("{}, {}, on CPU {}", instruments::native_arch(), instruments::cpu_model(cpu), cpu)));
  for (const auto& [name, text] : facts) {
    if (name != "mitigations") {
      document.emplace_back(Text(fmt::format("{}: {}", name, text)));
    }
  }
}

void add_clock_and_noise(Document& document, const Checkup& checkup) {
  const instruments::Clock& clock = checkup.timings.clock;
  document.emplace_back(Heading{"Clock"});
  document.emplace_back(Text(fmt::format(
      "The counter runs at {:.1f} MHz and moves in steps of {:.2f} ns. A fenced read costs {:.1f} ns.",
      clock.hz / 1e6, clock.ns(clock.step_ticks), clock.ns(clock.read_ticks))));
  if (const auto hz = checkup.timings.core_hz()) {
    document.emplace_back(Text(fmt::format("The core ran at {:.2f} GHz.", *hz / 1e9)));
  }
  document.emplace_back(Heading{"Noise"});
  if (checkup.floor) {
    document.emplace_back(Text(
        fmt::format("{:.0f}% of batches had the core to themselves. The quiet floor is {:.4f} cycles a nop.",
                    100 * checkup.timings.quiet_share(checkup.floor), *checkup.floor)));
  } else {
    document.emplace_back(Text("The core was never seen to be quiet.", Tone::warning));
  }
  if (const probes::Total total = checkup.timings.standing(checkup.floor).total; total.is_quiet()) {
    document.emplace_back(
        Text(fmt::format("A channel switch came to {} cycles, within {}.",
                         results::figure_text(total.mean.value), results::percent_text(total.margin()))));
  }
}

void add_known_answers(Document& document, const std::optional<KnownAnswers>& answers) {
  document.emplace_back(
      Heading{fmt::format("Known answer: {} more dependent cycles in one phase, as the stamps read them",
                          instruments::stamps::kAddedCycles)});
  if (!answers) {
    document.emplace_back(
        Text("Undecided: too few batches ran on a quiet core. Try a longer --max-time.", Tone::warning));
    return;
  }
  results::Grid grid{{{"added to", results::Column::fixed}}, {}};

  for (int lengthened = 0; lengthened < KnownAnswers::kPhases; ++lengthened) {
    const std::string title = std::string(results::kPhases[lengthened].title);
    grid.columns.emplace_back(title);
    std::vector<Text>& row = grid.rows.emplace_back(1, title);
    for (int phase = 0; phase < KnownAnswers::kPhases; ++phase) {
      const bool right = answers->is_right(lengthened, phase);
      row.emplace_back(fmt::format("{:+.1f}", answers->moved(lengthened, phase)),
                       right ? Tone::plain : Tone::bad);
    }
  }
  document.emplace_back(std::move(grid));
  const std::string demand =
      fmt::format("{} within {:.0f}%, and no other moves by more than {} cycles",
                  instruments::stamps::kAddedCycles, 100 * policy::kMostGainError, policy::kMostCrossTalk);
  document.emplace_back(
      answers->passed() ? Text(fmt::format("Passed: each reads {}.", demand), Tone::good)
                        : Text(fmt::format("Failed: it is not so that each reads {}.", demand), Tone::bad));
  if (const auto error = answers->zero_error()) {
    document.emplace_back(
        Text(fmt::format("Their zero: {} dependent cycles on their own read as {:.1f}. The difference is in "
                         "every phase's interval.",
                         ZERO_CHECK_CYCLES, ZERO_CHECK_CYCLES + *error)));
  }
}

void add_instruments(Document& document, const probes::Job& job) {
  const auto line = [&](std::string_view what, const std::optional<std::string>& problem) {
    document.emplace_back(Text(fmt::format("{}: {}", what, problem ? "no; " + *problem : "yes")));
  };
  document.emplace_back(Heading{"What can be measured"});
  const auto emulation = instruments::emulation();
  line("Times", emulation ? std::optional("this machine is emulated: " + *emulation) : std::nullopt);
  line("Instruction counts", probes::stepping_problem(job));
  line("Hardware counters", probes::counters_problem(job.cpus.front()));
}

void add_advice(Document& document, const Checkup& checkup, const std::vector<int>& siblings, Facts facts) {
  std::vector<std::string> advice;
  if (checkup.timings.quiet_share(checkup.floor) < kQuietEnough) {
    advice.emplace_back(
        "Other work shares this core. Stop it, try another CPU with --pin, or give `switch` a longer "
        "--max-time.");
    if (!siblings.empty()) {
      advice.push_back(fmt::format("Keep CPU {} idle: it is on the same core.", fmt::join(siblings, ",")));
    } else if (facts.contains("hypervisor") && facts["hypervisor"] != "none") {
      advice.emplace_back(
          "A virtual machine can share its cores with others unseen. A dedicated or bare-metal instance does "
          "not.");
    }
  }
  if (facts.contains("governor") && facts["governor"] != "performance") {
    advice.push_back(
        fmt::format("The {} governor changes the core's speed, which moves ns but not cycles. `performance` "
                    "holds it steadier.",
                    facts["governor"]));
  }
  if (checkup.answers && !checkup.answers->passed()) {
    advice.emplace_back(
        "On this CPU one phase's length moves another's stamps. `switch` widens the intervals of the rdtsc "
        "figures by "
        "as much, and the total and the counts are not affected. `gmpbench doctor --record FILE` saves what "
        "gmpbench's maintainers need to find the cause.");
  }
  document.emplace_back(Heading{"What would improve the times"});
  document.insert(document.end(), advice.begin(), advice.end());
  if (advice.empty()) {
    document.emplace_back(Text("Nothing that gmpbench can see."));
  }
}

void add_checkup(Document& document, const Checkup& checkup, const std::optional<std::string>& no_stamps) {
  add_clock_and_noise(document, checkup);
  if (no_stamps) {
    document.insert(document.end(),
                    {Heading{"Known answer"}, Text("Not run: " + *no_stamps + ".", Tone::warning)});
  } else {
    add_known_answers(document, checkup.answers);
  }
}

struct Doctor {
  std::vector<std::string> pin;
  std::string toolchain;
  std::string max_time = "10s";
  std::string record;
  std::string replay;

  [[nodiscard]] Document replayed() const {
    const std::string text = read_text(replay);
    try {
      const probes::Recording recording = probes::recording_of(text);
      const Checkup checkup(recording);
      Document document{Heading{"Recorded on"}, Text(results::printable(recording.machine))};
      add_checkup(document, checkup,
                  recording.known.empty() ? std::optional<std::string>("it was not recorded") : std::nullopt);
      add_advice(document, checkup, {}, {});
      return document;
    } catch (const std::runtime_error& error) {
      throw std::invalid_argument(fmt::format("cannot replay {}: {}", replay, error.what()));
    }
  }

  [[nodiscard]] Document examined() const {
    probes::Wishes wishes;
    wishes.pin = parse_cpus("--pin", items_of("--pin", pin));
    if (!toolchain.empty()) wishes.toolchains = {toolchain};
    const probes::Plan plan = probes::make_plan(wishes, probes::resources_here());
    const std::chrono::nanoseconds limit = parse_duration("--max-time", max_time);
    const auto emulation = instruments::emulation();
    if (!record.empty()) {
      if (emulation) throw std::runtime_error("there are no times to record under emulation: " + *emulation);
      check_writable(record);
    }
    probes::catch_interrupts();
    const Progress progress;
    progress.show("checking the clock, the noise and the stamps");
    probes::prepare_subjects(plan);

    const probes::Job& job = plan.jobs.front();
    const int cpu = job.cpus.front();
    const Facts facts = instruments::machine_facts(cpu);
    Document document;
    add_machine(document, cpu, facts);
    add_instruments(document, job);
    if (emulation) return document;
    const probes::Recording recording = probes::record(job, limit);
    if (!record.empty()) write_file(record, probes::text_of(recording));
    const Checkup checkup(recording);
    add_checkup(document, checkup, job.subject->lacks(probes::Probe::known_answer));
    add_advice(document, checkup, instruments::siblings_of(cpu), facts);
    return document;
  }
};

}  // namespace

void add_doctor(CLI::App& app) {
  const auto doctor = std::make_shared<Doctor>();
  CLI::App* command =
      app.add_subcommand("doctor", "Show what this machine can measure, how well, and how to improve it");
  const auto replay =
      command->add_option("--replay", doctor->replay, "Estimate a recording again")->type_name("FILE");
  replay->excludes(
      command->add_option("--record", doctor->record, "Also save the raw observations")->type_name("FILE"));
  replay->excludes(command->add_option("--pin", doctor->pin, "The CPU to check")
                       ->type_name("CPU")
                       ->allow_extra_args(false));
  replay->excludes(
      command->add_option("--go", doctor->toolchain, "Check real Go's stamps, with this toolchain")
          ->type_name("PATH"));
  replay->excludes(
      command->add_option("--max-time", doctor->max_time, "How long to wait for a quiet core (default 10s)")
          ->type_name("DURATION"));
  command->callback([doctor] {
    print(results::terminal_text(doctor->replay.empty() ? doctor->examined() : doctor->replayed(),
                                 wants_colour()));
  });
}

}  // namespace cmd
