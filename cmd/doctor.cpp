// gmpbench doctor: what this machine can measure, how well, and how to improve it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "cmd/commands.hpp"
#include "cmd/output.hpp"
#include "cmd/quantities.hpp"
#include "cmd/status.hpp"
#include "probes/collect/checkup.hpp"
#include "probes/collect/counting.hpp"
#include "probes/instruments/machine/machine.hpp"
#include "probes/plan/plan.hpp"
#include "results/model/measurement.hpp"
#include "results/model/text.hpp"
#include "results/views/document.hpp"

namespace cmd {
namespace {

using probes::Checkup;
using results::Document;
using results::Heading;
using results::Text;
using results::Tone;
using Facts = std::map<std::string, std::string>;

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

void add_clock_and_noise(Document& document, const Checkup& checkup, const instruments::Clock& clock) {
  document.emplace_back(Heading{"Clock"});
  document.emplace_back(Text(fmt::format(
      "The counter runs at {:.1f} MHz and moves in steps of {:.2f} ns. A fenced read costs {:.1f} ns.",
      clock.hz / 1e6, clock.ns(clock.step_ticks), clock.ns(clock.read_ticks))));
  if (checkup.core_hz) {
    document.emplace_back(Text(fmt::format("The core ran at {:.2f} GHz.", *checkup.core_hz / 1e9)));
  }
  document.emplace_back(Heading{"Noise"});
  if (checkup.floor && checkup.quiet_share) {
    document.emplace_back(Text(
        fmt::format("{:.0f}% of batches had the core to themselves. The quiet floor is {:.4f} cycles a nop.",
                    100 * *checkup.quiet_share, *checkup.floor)));
  } else {
    document.emplace_back(Text("The core was never seen to be quiet.", Tone::warning));
  }
}

void add_known_answers(Document& document, const std::optional<probes::KnownAnswers>& answers) {
  document.emplace_back(
      Heading{"Known answer: 300 more dependent cycles in one phase, as the stamps read them"});
  if (!answers) {
    document.emplace_back(
        Text("Undecided: too few batches ran on a quiet core. Try a longer --max-time.", Tone::warning));
    return;
  }
  results::Grid grid{{{"added to", results::Column::fixed}}, {}};
  bool all_right = true;
  for (int lengthened = 0; lengthened < probes::kCheckedPhases; ++lengthened) {
    const std::string title = std::string(results::kPhases[lengthened].title);
    grid.columns.emplace_back(title);
    std::vector<Text>& row = grid.rows.emplace_back(1, title);
    for (int phase = 0; phase < probes::kCheckedPhases; ++phase) {
      const bool right = probes::is_right(*answers, lengthened, phase);
      row.emplace_back(fmt::format("{:+.1f}", (*answers)[lengthened][phase]),
                       right ? Tone::plain : Tone::bad);
      all_right &= right;
    }
  }
  document.emplace_back(std::move(grid));
  document.emplace_back(
      all_right
          ? Text("Passed: each reads 300 within 3%, and moves no other by more than 2 cycles.", Tone::good)
          : Text("Failed: each should read 300 within 3%, and move no other by more than 2 cycles. "
                 "Trust the figures taken alone no further than this table allows.",
                 Tone::bad));
}

void add_instruments(Document& document, const Checkup& checkup, int cpu) {
  const auto line = [&](std::string_view what, const std::optional<std::string>& problem) {
    document.emplace_back(Text(fmt::format("{}: {}", what, problem ? "no; " + *problem : "yes")));
  };
  document.emplace_back(Heading{"What can be measured"});
  const auto emulation = instruments::emulation();
  line("Times", emulation ? std::optional("this machine is emulated: " + *emulation) : std::nullopt);
  line("Instruction counts", checkup.stepping_problem);
  line("Hardware counters", probes::counters_problem(cpu));
}

void add_advice(Document& document, const Checkup& checkup, int cpu, Facts facts) {
  std::vector<std::string> advice;
  if (checkup.quiet_share.value_or(0) < 0.8) {
    advice.emplace_back(
        "Other work shares this core. Stop it, try another CPU with --pin, or give `switch` a longer "
        "--max-time.");
    if (const std::vector<int> siblings = instruments::siblings_of(cpu); !siblings.empty()) {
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
  document.emplace_back(Heading{"What would improve the times"});
  document.insert(document.end(), advice.begin(), advice.end());
  if (advice.empty()) {
    document.emplace_back(Text("Nothing that gmpbench can see."));
  }
}

struct Doctor {
  std::vector<std::string> pin;
  std::string max_time = "10s";

  void run() const {
    probes::Wishes wishes;
    wishes.pin = parse_cpus("--pin", items_of("--pin", pin));
    const probes::Job job = probes::make_plan(wishes, probes::resources_here()).jobs.front();
    const std::chrono::nanoseconds limit = parse_duration("--max-time", max_time);
    const Checkup checkup = [&] {
      const Progress progress;
      progress.show("checking the clock, the noise and the stamps");
      return probes::check_up(job, limit);
    }();

    const int cpu = job.cpus.front();
    const Facts facts = instruments::machine_facts(cpu);
    Document document;
    add_machine(document, cpu, facts);
    add_instruments(document, checkup, cpu);
    if (checkup.clock) {
      add_clock_and_noise(document, checkup, *checkup.clock);
      add_known_answers(document, checkup.answers);
      add_advice(document, checkup, cpu, facts);
    }
    print(results::terminal_text(document, wants_colour()));
  }
};

}  // namespace

void add_doctor(CLI::App& app) {
  const auto doctor = std::make_shared<Doctor>();
  CLI::App* command =
      app.add_subcommand("doctor", "Show what this machine can measure, how well, and how to improve it");
  command->add_option("--pin", doctor->pin, "The CPU to check")->type_name("CPU")->allow_extra_args(false);
  command->add_option("--max-time", doctor->max_time, "How long to wait for a quiet core (default 10s)")
      ->type_name("DURATION");
  command->callback([doctor] { doctor->run(); });
}

}  // namespace cmd
