#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>

#include "results/formats/reader.hpp"
#include "results/model/measurement.hpp"
#include "tests/cmd/program.hpp"

namespace tests {
namespace {

using results::Measurement;
using results::Status;
using testing::HasSubstr;

class Switch : public Program {
 protected:
  std::vector<Measurement> measure(const std::string& arguments) {
    const Outcome outcome = gmpbench("switch --format json --max-time 1ms " + arguments);
    EXPECT_EQ(outcome.code, 0) << outcome;
    runs_.push_back(results::read_runs(outcome.out));
    return results::measurements_of(runs_.back());
  }

  void expect_refusal(const std::string& arguments, const std::string& words) {
    const Outcome outcome = gmpbench("switch " + arguments);
    EXPECT_EQ(outcome.code, 2) << arguments << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(words)) << arguments;
    EXPECT_EQ(outcome.out, "") << arguments;
  }

 private:
  std::vector<std::vector<results::Run>> runs_;
};

double value(const Measurement& measurement, std::string_view phase, std::string_view metric) {
  const auto found = measurement.value(phase, metric);
  EXPECT_TRUE(found) << measurement.about().scenario << " " << phase << " " << metric;
  return found.value_or(-1);
}

TEST_F(Switch, CountsGosLockedOperationsAndTheSameInstructionsEveryTime) {
  const Measurement first = measure("--arch=NATIVE").at(0);
  const Measurement second = measure("--scenario=Chan-Pingpong").at(0);
  double sum = 0;
  for (const char* phase : {"g_to_g0", "schedule", "g0_to_g", "outside"}) {
    EXPECT_EQ(value(first, phase, "instructions"), value(second, phase, "instructions"));
    sum += value(first, phase, "instructions");
  }
  EXPECT_EQ(sum, value(first, "total", "instructions"));
  EXPECT_EQ(first.find("total", "instructions")->method, "stepped");

  const bool amd64 = first.about().arch == "amd64";
  EXPECT_NEAR(value(first, "g_to_g0", "instructions"), amd64 ? 22 : 24, 4);
  EXPECT_NEAR(value(first, "g0_to_g", "instructions"), amd64 ? 14 : 22, 4);
  EXPECT_EQ(value(first, "lr_save", "instructions"), amd64 ? 0 : 3);
  EXPECT_EQ(value(first, "total", "locked_ops"), 16.125);
  EXPECT_EQ(value(first, "schedule", "locked_ops"), 5.125);
}

TEST_F(Switch, EveryScenarioGivesPhasesThatAddUp) {
  const std::vector<Measurement> all = measure("--scenario=all");
  EXPECT_GE(all.size(), 17U);  // steal needs a second CPU
  int added_up = 0;
  for (const Measurement& measurement : all) {
    std::set<std::string> seen;
    for (const results::Row* row : measurement.rows) {
      const std::string name = fmt::format("{} {} {}", row->scenario, row->phase, row->metric);
      EXPECT_TRUE(seen.insert(name).second) << name;
      EXPECT_TRUE(!emulated || !results::is_time(row->metric) || row->reading.status() == Status::emulated)
          << name;
    }
    // Each count is exact or a mean of whole rounds, and each share is a part of the one total.
    for (const char* metric : {"instructions", "locked_ops", "ns"}) {
      double sum = 0;
      bool whole = measurement.value("schedule", metric).has_value();
      for (const results::PhaseInfo& phase : results::kParts) {
        if (const results::Row* row = measurement.find(phase.name, metric)) {
          whole &= row->reading.value().has_value();
          sum += row->reading.value().value_or(0);
        }
      }
      EXPECT_TRUE(!whole || std::abs(sum - value(measurement, "total", metric)) <= 1e-6 * sum)
          << measurement.about().scenario << " " << metric << ": the phases add up to " << sum;
      added_up += whole ? 1 : 0;
    }
    // So short an observation may see too few wake-ups.
    if (measurement.find("total", "ns")->method == "watched") continue;
    EXPECT_EQ(measurement.value("total", "ns").has_value(), !emulated) << measurement.about().scenario;
  }
  EXPECT_GE(added_up, 16);
}

TEST_F(Switch, TheWorkingSetIsItsOwnPhase) {
  const std::vector<Measurement> sizes = measure("--working-set 0,1KiB,2k");
  ASSERT_EQ(sizes.size(), 3U);
  EXPECT_EQ(sizes[0].find("touch", "instructions"), nullptr);
  EXPECT_EQ(sizes[2].about().working_set, 2048U);
  EXPECT_GT(value(sizes[2], "touch", "instructions"), value(sizes[1], "touch", "instructions") + 16);
  EXPECT_EQ(value(sizes[2], "outside", "instructions"), value(sizes[1], "outside", "instructions"));
}

TEST_F(Switch, AGoroutineHoldsAtMostAPageAndOneKibibyte) {
  if (emulated) {
    GTEST_SKIP() << "the emulator's own memory would count";
  }
  const double bytes = value(measure("--goroutines 5k").at(0), "total", "resident_bytes");
  EXPECT_GT(bytes, 2048);
  EXPECT_LE(bytes, sysconf(_SC_PAGESIZE) + 1024);
}

TEST_F(Switch, ThePeersRunWithoutNamingAScenario) {
  std::set<std::string> ran;
  for (const Measurement& measurement : measure("--runtime=threads,ucontext,boost")) {
    ran.insert(measurement.about().runtime + " " + measurement.about().scenario);
    EXPECT_FALSE(measurement.value("schedule", "ns"));
  }
  EXPECT_THAT(ran, testing::ElementsAre("boost bare", "threads chan-pingpong", "ucontext bare"));
}

TEST_F(Switch, RealGoIsSteppedSampledAndStamped) {
  const char* toolchains = std::getenv("GMPBENCH_TEST_GO");
  if (toolchains == nullptr || emulated) {
    GTEST_SKIP() << "needs GMPBENCH_TEST_GO and no emulator";
  }
  std::istringstream list(toolchains);
  for (std::string path; std::getline(list, path, ':');) {
    const Measurement go = measure("--go " + shell_word("mine=" + path)).at(0);
    EXPECT_EQ(go.about().label, "mine");
    EXPECT_NE(go.find("schedule", "alone_ns")->reading.status(), results::Status::unavailable);
    EXPECT_EQ(go.find("schedule", "ns")->method, "sampled");
    EXPECT_GT(value(go, "total", "cycles"), 0);
    const bool is_119 = go.about().runtime_version.starts_with("go1.19");
    if (go.about().arch == "amd64" && (is_119 || go.about().runtime_version.starts_with("go1.26"))) {
      EXPECT_EQ(value(go, "g_to_g0", "instructions"), is_119 ? 17 : 22);
      EXPECT_EQ(value(go, "g0_to_g", "instructions"), is_119 ? 16 : 14);
      EXPECT_NEAR(value(go, "schedule", "instructions"), is_119 ? 336 : 442, 5);
      EXPECT_EQ(value(go, "total", "locked_ops"), is_119 ? 11.125 : 16.125);
    }
  }
}

TEST_F(Switch, AMissingOrOldGoIsRefused) {
  if (emulated) {
    GTEST_SKIP() << "go is not measured under an emulator";
  }
  write("old", "#!/bin/sh\necho go version go1.18.10 linux/amd64\n");
  shell("chmod +x old");
  expect_refusal("--go ./old", "needs Go 1.19 or later");
  expect_refusal("--go ./none", "is no program");
  expect_refusal("--go /bin/true", "is not a go command");
  const Outcome outcome = shell("PATH=/none " GMPBENCH_PROGRAM " switch --runtime=go");
  EXPECT_EQ(outcome.code, 2);
  EXPECT_THAT(outcome.err, HasSubstr("no `go` on the PATH"));
}

TEST_F(Switch, BadSizesAndNamesAreRefused) {
  expect_refusal("--scenario=nope", "choose from bare");
  for (const char* size : {"0", "-1", "1.5", "many", "nan", "1e30", "99999999999999999999999"}) {
    expect_refusal(fmt::format("--goroutines={}", size), "not a whole number from 1");
  }
  expect_refusal("--goroutines 20M", "2 to 10000000");
  expect_refusal("--goroutines 10,000", "write 10000 or 10k");
  expect_refusal("--goroutines 2,,3", "an item is empty");
  expect_refusal("--goroutines 10M --working-set 1GiB", "MiB of memory");
  expect_refusal("--working-set 4pages", "64KiB");
  expect_refusal("--procs 5000", "need as many CPUs");
  expect_refusal("--max-time 0", "from 1ms to 1h");
  expect_refusal("--min-time 2s --max-time 1s", "longer than --max-time");
  expect_refusal("--pin 8000", "choose from");
  expect_refusal("--pin 3-1", "range of CPUs");
  expect_refusal("--runtime=boost --scenario=yield", "boost has no yield");
}

TEST_F(Switch, OneMeasurementThatFailsIsUnavailableAndTheRestGoOn) {
  if (emulated) GTEST_SKIP() << "the stand-in worker is a shell script";
  write("picky", "#!/bin/sh\ncase $* in *=ucontext*) kill -SEGV $$ ;; esac\nexec ./real \"$@\"\n");
  const Outcome outcome = shell(
      "cp -r " GMPBENCH_PROGRAM " $(dirname " GMPBENCH_PROGRAM
      ")/libexec . && chmod +x picky && "
      "for worker in libexec/gmpbench/*/gmpbench-plain; do mv $worker real; cp -p picky $worker; done && "
      "./gmpbench switch --runtime=ucontext,threads --max-time 1ms -o run.json");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("bare on ucontext"));
  EXPECT_EQ(
      shell(
          R"jq(jq -r '.complete, (.results[] | select(.phase == "total" and .metric == "ns") | "\(.runtime) \(.status == "unavailable")")' run.json)jq")
          .out,
      "true\nucontext true\nthreads false\n");
}

TEST_F(Switch, AWorkerThatCrashesGivesAnErrorAndLeavesOldResultsAlone) {
  if (emulated) {
    GTEST_SKIP() << "the stand-in worker is a shell script";
  }
  write("crash", "#!/bin/sh\nkill -SEGV $$\n");
  write("old.json", "earlier results");
  const Outcome outcome =
      shell("cp -r " GMPBENCH_PROGRAM " $(dirname " GMPBENCH_PROGRAM
            ")/libexec . && chmod +x crash && "
            "for worker in libexec/gmpbench/*/gmpbench-plain; do cp -p crash $worker; done && "
            "./gmpbench switch --runtime=threads -o old.json");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("crashed"));
  EXPECT_EQ(outcome.out, "");
  EXPECT_EQ(read("old.json"), "earlier results");
}

}  // namespace
}  // namespace tests
