#include "probes/workloads/gmp/scenarios.hpp"

#include <gtest/gtest.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <fstream>
#include <numeric>
#include <set>

#include "core/os.hpp"
#include "core/state.hpp"
#include "probes/workloads/gmp/audit.hpp"

namespace {

std::set<void*> touched;
bool noting_touches = false;
std::atomic<int> idle_waits = 0;

}  // namespace

extern "C" {
void __real_gmp_touch(void* memory, std::size_t size);
void __real_gmp_idle_wait(gmp::Note* note, std::int64_t deadline);

void __wrap_gmp_touch(void* memory, std::size_t size) {
  if (noting_touches) touched.insert(memory);
  __real_gmp_touch(memory, size);
}

void __wrap_gmp_idle_wait(gmp::Note* note, std::int64_t deadline) {
  ++idle_waits;
  __real_gmp_idle_wait(note, deadline);
}
}

namespace workloads {
namespace {

const Scenario& named(std::string_view name) {
  return *std::ranges::find(gmp_scenarios(), name, &Scenario::name);
}

Sizes usual(const Scenario& scenario) {
  return {scenario.goroutines.usual, scenario.procs.usual, scenario.buffer.usual, scenario.working_set.usual};
}

Environment stepped() {
  Environment environment;
  environment.stepped = true;
  return environment;
}

std::uint64_t units_of(std::uint64_t rounds, const Scenario& scenario, const Sizes& sizes,
                       const Environment& environment = {}) {
  std::uint64_t units = 0;
  scenario.host(sizes, environment, [&](Workload& workload) {
    const std::uint64_t before = workload.units();
    workload.run(rounds);
    units = workload.units() - before;
  });
  return units;
}

class EveryScenario : public testing::TestWithParam<std::size_t> {
 protected:
  const Scenario& scenario_ = gmp_scenarios()[GetParam()];
  const std::uint64_t rounds_ = scenario_.waits ? 3 : 50;
};
INSTANTIATE_TEST_SUITE_P(Gmp, EveryScenario, testing::Range(std::size_t{0}, gmp_scenarios().size()),
                         [](const auto& each) {
                           std::string name(gmp_scenarios()[each.param].name);
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

// Each scenario throws if its outcome is wrong.
TEST_P(EveryScenario, WorksAtItsLeastAndAtLargerSizes) {
  const auto larger = [](SizeRange range, std::uint64_t size) {
    return std::clamp(size, range.least, range.most);
  };
  const Sizes least{scenario_.goroutines.least, scenario_.procs.least, scenario_.buffer.least, 0};
  const Sizes large{larger(scenario_.goroutines, 700), larger(scenario_.procs, 3),
                    larger(scenario_.buffer, 100), larger(scenario_.working_set, 100)};
  EXPECT_GT(units_of(rounds_, scenario_, least), 0);
  EXPECT_GT(units_of(std::min<std::uint64_t>(rounds_, 10), scenario_, large), 0);
}

TEST_P(EveryScenario, SurvivesAStormOfSignals) {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) {};
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGALRM, &action, nullptr);
  itimerval timer{{0, 200}, {0, 200}};
  setitimer(ITIMER_REAL, &timer, nullptr);
  EXPECT_GT(units_of(rounds_, scenario_, usual(scenario_)), 0);
  timer = {};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

TEST(GmpScenarios, CountExactlyTheSwitchesOfTheirShape) {
  const std::pair<const char*, int> expected[] = {
      {"bare", 1},  {"chan-pingpong", 2}, {"chan-buffered", 2}, {"select", 2},        {"mutex", 2},
      {"spawn", 2}, {"stack-growth", 7},  {"syscall", 1},       {"global-queue", 300}};
  for (const auto& [name, each] : expected) {
    EXPECT_EQ(units_of(100, named(name), usual(named(name)), stepped()), 100 * each) << name;
  }
  EXPECT_EQ(units_of(100, named("chan-pingpong"), {.goroutines = 7}, stepped()), 700);
  // At every 61st tick a goroutine that goes through the global queue may overtake the other.
  for (const char* name : {"yield", "preempt-call", "preempt-signal"}) {
    EXPECT_NEAR(units_of(610, named(name), usual(named(name)), stepped()), 1220, 21) << name;
  }
}

// The pair is left as after a preemption between the first goroutine's send and its receive.
TEST(GmpScenarios, ParkWhereTheyShouldAfterAPreemption) {
  for (const char* name : {"chan-pingpong", "select", "mutex"}) {
    for (const std::uint64_t goroutines : {2, 3, 4}) {
      named(name).host({.goroutines = goroutines}, stepped(), [&](Workload& workload) {
        gmp::request_preemption();
        workload.run(9);
        const std::uint64_t before = workload.units();
        workload.run(100);
        EXPECT_NEAR(workload.units() - before, 100 * goroutines, 2) << name;
      });
    }
  }
}

TEST(GmpScenarios, QuickSystemCallsStartANewTimeSliceNowAndThen) {
  named("syscall").host({}, stepped(), [](Workload& workload) {
    const std::uint64_t before = gmp::getg()->m->p->schedtick;
    for (int batch = 0; batch < 100; ++batch) workload.run(128);
    EXPECT_EQ(gmp::getg()->m->p->schedtick - before, 12);
  });
}

TEST(RunInBatches, DoesEveryRoundInEvenBatchesWhoseNumberIsFixed) {
  struct Recorder : Workload {
    void run(std::uint64_t rounds) override { batches.push_back(rounds); }
    [[nodiscard]] std::uint64_t units() const override { return std::reduce(batches.begin(), batches.end()); }
    std::vector<std::uint64_t> batches;
  };
  for (const std::uint64_t rounds : {0UL, 1UL, 127UL, 128UL, 129UL, 1'000'003UL, ~0UL}) {
    Recorder recorder;
    run_in_batches(recorder, rounds);
    EXPECT_EQ(recorder.units(), rounds);
    EXPECT_EQ(recorder.batches.size(), std::min(rounds, 128UL));
    for (const std::uint64_t batch : recorder.batches) EXPECT_LE(batch - recorder.batches.front(), 1);
  }
}

// Only the first goroutine takes turns, and calls `between` before each.
template <typename Between>
void audit_first(const Shape& shape, std::uint64_t goroutines, Between between) {
  gmp::run({}, [&] {
    TurnLog log(goroutines, shape);
    for (int round = 0; round < 40; ++round) {
      between();
      log.note_turn(0);
    }
    log.judge(40, 0, true);
  });
}

TEST(GmpAudit, RefusesTheWrongPlaceTheWrongCountAndAStarvedGoroutine) {
  const auto sleep = [] { gmp::sleep(std::chrono::nanoseconds(1)); };
  const Reasons asleep = reasons(gmp::WaitReason::sleep);
  EXPECT_NO_THROW(audit_first({asleep, 1}, 1, sleep));
  EXPECT_THROW(audit_first({kChannel, 0}, 1, sleep), std::runtime_error);
  EXPECT_THROW(audit_first({asleep, 2}, 1, sleep), std::runtime_error);
  EXPECT_THROW(audit_first({asleep, 1}, 1, [] {}), std::runtime_error);
  EXPECT_THROW(audit_first({asleep, 1}, 2, sleep), std::runtime_error);
}

TEST_P(EveryScenario, ObservesLatenciesIfItHasThemAndMovesOnSeveralPs) {
  Sizes sizes = usual(scenario_);
  sizes.procs = std::min<std::uint64_t>(2, scenario_.procs.most);
  if (sizes.procs == 1 && !scenario_.latency) return;
  scenario_.host(sizes, {}, [&](Workload& workload) {
    const Observation seen = workload.observe(std::chrono::milliseconds(1));
    EXPECT_EQ(seen.latencies_ns.empty(), !scenario_.latency);
    EXPECT_GT(seen.switches, 0);
    EXPECT_TRUE(seen.moves.has_value());
  });
}

TEST(GmpScenarios, GiveEachGoroutineItsOwnWorkingSet) {
  noting_touches = true;
  for (const char* name : {"chan-pingpong", "yield", "spawn", "select", "mutex", "preempt-call"}) {
    touched.clear();
    units_of(3, named(name), {.goroutines = 5, .working_set = 4096}, stepped());
    EXPECT_EQ(touched.size(), 5) << name;
  }
  noting_touches = false;
}

gmp::Counts counts_after(std::string_view name, bool (*enough)(const gmp::Counts&)) {
  gmp::Counts counts;
  named(name).host(usual(named(name)), {}, [&](Workload& workload) {
    for (int round = 0; round < 200 && !enough(counts = gmp::counts()); ++round) workload.run(1);
  });
  return counts;
}

#define EXPECT_HAPPENS(name, field) \
  EXPECT_GT(counts_after(name, [](const gmp::Counts& counts) { return counts.field > 0; }).field, 0)

TEST(GmpScenarios, ReallyUseTheirMechanisms) {
  EXPECT_HAPPENS("steal", steals);
  EXPECT_HAPPENS("global-queue", overflows);
  EXPECT_HAPPENS("syscall-handoff", handoffs);
  EXPECT_HAPPENS("starvation-call", call_preemptions);
  EXPECT_HAPPENS("starvation-signal", signal_preemptions);
}

TEST(GmpScenarios, SleepWaitsIdlyAndReportsLateness) {
  named("sleep").host({}, {}, [](Workload& workload) {
    for (idle_waits = 0; idle_waits == 0;) workload.run(1);
    EXPECT_GT(workload.late_ns().value_or(0), 0);
  });
}

std::uint64_t resident_bytes() {
  std::uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * gmp::page_size();
}

TEST(GmpScenarios, ARingPastTheLimitOnMappingsTakesAPageAnd1KiBForEachGoroutine) {
  constexpr std::uint64_t kGoroutines = 70'000;
  const std::uint64_t before = resident_bytes();
  named("chan-pingpong").host({.goroutines = kGoroutines}, {}, [&](Workload& workload) {
    workload.run(2);
    EXPECT_LE((resident_bytes() - before) / kGoroutines, gmp::page_size() + 1024);
  });
}

}  // namespace
}  // namespace workloads
