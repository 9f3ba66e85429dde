// Which phase an instruction or a sample belongs to.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "probes/estimate/policy.hpp"
#include "probes/estimate/sampling.hpp"
#include "probes/subjects/borders.hpp"

namespace probes {
namespace {

using testing::ElementsAre;

constexpr std::uint64_t kMcall = 0x100;
constexpr std::uint64_t kPreempt = 0x200;
constexpr std::uint64_t kGogo = 0x300;
constexpr std::uint64_t kSaveG = 0x400;
constexpr std::uint64_t kTouching = 0x500;
constexpr std::uint64_t kSystemstack = 0x600;
constexpr std::uint64_t kOther = 0x700;
constexpr std::uint64_t kStart = 0x800;

Borders borders() {
  Borders made;
  made.leaving = {{"mcall", kMcall, 0x10}};
  made.preempting = {{"preempt", kPreempt, 0x10}};
  made.resuming = {{"gogo", kGogo, 0x10}};
  made.helping = {{"save_g", kSaveG, 0x10}};
  made.touching = {{"touch", kTouching, 0x10}};
  made.starting = {{"mstart", kStart, 0x10}};
  return made;
}

std::vector<Phase> phases_of(std::initializer_list<std::uint64_t> pcs) {
  const Borders map = borders();
  PhaseTracker tracker(map);
  std::vector<Phase> phases;
  for (const std::uint64_t pc : pcs) {
    phases.push_back(tracker.next(pc));
  }
  return phases;
}

TEST(PhaseTracker, PlacesSharedCodeByHowItWasReached) {
  EXPECT_THAT(phases_of({kOther, kMcall, kSaveG, kMcall + 4, kOther, kOther, kGogo, kSaveG, kGogo + 4, kOther,
                         kTouching, kOther}),
              ElementsAre(kOutside, kGToG0, kGToG0, kGToG0, kSchedule, kSchedule, kG0ToG, kG0ToG, kG0ToG,
                          kOutside, kTouch, kOutside));
}

TEST(PhaseTracker, StartsAPreemptionAtTheInjectedCall) {
  EXPECT_THAT(phases_of({kPreempt, kOther, kMcall, kOther, kGogo, kPreempt + 8}),
              ElementsAre(kGToG0, kGToG0, kGToG0, kSchedule, kG0ToG, kOutside));
}

Phase phase_of(const std::vector<std::uint64_t>& stack) { return borders().phase_of(stack); }

TEST(Samples, OnG0BelongToScheduleOnlyBelowMcallOrTheThreadsStart) {
  EXPECT_EQ(phase_of({kMcall + 8, kOther, kOther}), kSchedule);
  EXPECT_EQ(phase_of({kStart + 8, kOther}), kSchedule);
  EXPECT_EQ(phase_of({kOther, kSystemstack + 8, kOther}), kOutside);
  EXPECT_EQ(phase_of({kOther}), kOutside);
  EXPECT_EQ(phase_of({kMcall + 8, kOther, kGogo}), kG0ToG);
}

TEST(Samples, InSaveGBelongToItsCaller) {
  EXPECT_EQ(phase_of({kOther, kMcall + 4, kSaveG}), kGToG0);
  EXPECT_EQ(phase_of({kMcall + 8, kOther, kGogo + 4, kSaveG}), kG0ToG);
  EXPECT_EQ(phase_of({kOther, kSystemstack + 4, kSaveG}), kOutside);
}

// Three alike workers, with these samples at each of 100 moments.
std::vector<SampledWorker> workers_with(const std::function<std::vector<SampledWorker::Sample>(int)>& at) {
  SampledWorker worker{
      Series({std::vector<instruments::Batch>(2, {100, 1000, 10, 5000, 5}), {{2}}}, {1, 1, 1, 1}, {1e9}, 2)};
  for (int moment = 0; moment < 100; ++moment)
    std::ranges::copy(at(moment), std::back_inserter(worker.samples));
  return {3, worker};
}

TEST(Samples, IdleIsWhatCpuTimeLeavesAndSleepersGetTheKernelsPart) {
  const auto workers = workers_with([](int moment) -> std::vector<SampledWorker::Sample> {
    return {{0, 0, kOutside}, {0, 1, kSchedule, moment >= 20, moment < 10}, {0, 2, kSchedule, true}};
  });
  const SampledTime time(workers, {.cpus = 2}, {}, {0.7, 0.7});
  EXPECT_NEAR(results::mean(time.shares(kOutside)), 0.5, 1e-9);
  EXPECT_NEAR(results::mean(time.shares(kSchedule)), 0.2, 1e-9);
  EXPECT_NEAR(results::mean(time.shares(kSpinning)), 0.05, 1e-9);
  EXPECT_NEAR(results::mean(time.shares(kIdle)), 0.3, 1e-9);
}

TEST(Samples, PhasesAddUpAndTheirIntervalsCoverTheSkid) {
  const auto workers = workers_with([](int moment) -> std::vector<SampledWorker::Sample> {
    return {{0, 0, moment < 1 ? kGToG0 : moment < 26 ? kSchedule : kOutside}};
  });
  Figure total(kTotal, metrics::cycles, "timed", Reading::measured(metrics::cycles, {400, 400, 400}));
  const Figures parts = SampledTime(workers, {}, {}, {}).figures(total, 0, 1);
  ASSERT_EQ(parts.size(), 4U);
  EXPECT_NEAR(parts[kGToG0].reading.value().value_or(0), 4, 1e-9);
  EXPECT_NEAR(parts[kGToG0].reading.high().value_or(0), 4 + policy::kSkidCycles, 1e-6);
  EXPECT_NEAR(parts[kSchedule].reading.value().value_or(0), 100, 1e-9);
  EXPECT_LT(parts[kSchedule].reading.low(), 95);
  EXPECT_EQ(parts[kG0ToG].reading.status(), results::Status::unresolved);

  total.reading = total.reading.disturbed("busy");
  EXPECT_EQ(SampledTime(workers, {}, {}, {}).figures(total, 0, 1)[kSchedule].reading.reason(), "busy");
}

}  // namespace
}  // namespace probes
