// The scenarios of every runtime, as a plan names them and as their workers run them.
#include <gtest/gtest.h>

#include "probes/collect/launch.hpp"
#include "probes/instruments/machine/machine.hpp"
#include "probes/plan/names.hpp"
#include "probes/plan/plan.hpp"
#include "tests/probes/toolchains.hpp"

namespace probes {
namespace {

using namespace std::chrono_literals;
using Names = std::vector<std::string>;

TEST(ScenarioNames, CarryASleepThatIsNotTheUsualOne) {
  const std::vector<std::chrono::nanoseconds> sleeps{100us, 1ms, 1500us, 1000us};
  EXPECT_EQ(chosen_scenarios({}, {"gmp"}, sleeps), (Names{"sleep/100us", "sleep", "sleep/1500us"}));
  EXPECT_THROW(chosen_scenarios({"yield"}, {"gmp"}, sleeps), std::invalid_argument);
  for (const char* runtime : {"gmp", "go"}) {
    const workloads::Scenario* found = workloads::find_scenario(runtime, "sleep/1500us");
    ASSERT_NE(found, nullptr);
    EXPECT_EQ(found->name, "sleep/1500us");
    EXPECT_EQ(found->latency.value_or(workloads::Latency()).pause, 1500us);
  }
  EXPECT_EQ(workloads::find_scenario("gmp", "yield/1ms"), nullptr);
}

TEST(ScenarioNames, IncludeThoseThatOnlyGoHas) {
  EXPECT_EQ(std::ranges::count(chosen_scenarios({"all"}, {"gmp"}, {}), "coro"), 0);
  EXPECT_EQ(std::ranges::count(chosen_scenarios({"all"}, {"go"}, {}), "coro"), 1);
}

// A worker fails if its audit does.
void run_every_scenario(Wishes wishes) {
  const Resources resources = resources_here();
  wishes.scenarios = {"all"};
  wishes.goroutines = {2, 3, 300};
  wishes.procs = {1, std::min<std::uint64_t>(2, resources.cpus.size())};
  const Plan plan = make_plan(wishes, resources);
  prepare_subjects(plan);
  for (const Job& job : plan.jobs) {
    if (const auto problem = job.subject->cannot_run(*job.scenario)) {
      EXPECT_TRUE(job.scenario->name == "coro" || job.scenario->name == "cgo") << *problem;
      continue;
    }
    const protocol::Records records =
        run_worker(job, job.program(Probe::none), {"mode=observe", "ns=1000000"});
    EXPECT_EQ(records.all(protocol::kLatencies).empty(), !job.scenario->latency) << job.description();
  }
  instruments::pin_to(resources.cpus);
}

TEST(EveryScenario, PassesItsAuditOnThreads) {
  Wishes wishes;
  wishes.runtimes = {"threads"};
  run_every_scenario(wishes);
}

TEST(EveryScenario, PassesItsAuditOnGo) {
  if (toolchains().empty() || instruments::user_mode_emulation()) {
    GTEST_SKIP() << "needs GMPBENCH_TEST_GO and no emulator";
  }
  Wishes wishes;
  wishes.toolchains = labelled_toolchains();
  run_every_scenario(wishes);
}

TEST(Cgo, IsUnavailableWithoutACCompilerAndSaysSo) {
  if (toolchains().empty() || instruments::user_mode_emulation()) {
    GTEST_SKIP() << "needs GMPBENCH_TEST_GO and no emulator";
  }
  Wishes wishes;
  wishes.toolchains = {labelled_toolchains().front()};
  wishes.scenarios = {"cgo", "syscall"};
  for (const bool has_compiler : {false, true}) {
    setenv("CC", has_compiler ? "cc" : "/no/such/compiler", 1);
    const Plan plan = make_plan(wishes, resources_here());
    prepare_subjects(plan);
    ASSERT_EQ(plan.jobs.size(), 2U);
    for (const Job& job : plan.jobs) {
      const std::string problem = job.subject->cannot_run(*job.scenario).value_or("");
      EXPECT_EQ(problem.starts_with("cgo needs a C compiler"), job.scenario->name == "cgo" && !has_compiler)
          << problem;
    }
  }
  unsetenv("CC");
}

}  // namespace
}  // namespace probes
