// Which phase an instruction or a sample belongs to.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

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

Borders borders() {
  Borders made;
  made.leaving = {{"mcall", kMcall, 0x10}};
  made.preempting = {{"preempt", kPreempt, 0x10}};
  made.resuming = {{"gogo", kGogo, 0x10}};
  made.helping = {{"save_g", kSaveG, 0x10}};
  made.touching = {{"touch", kTouching, 0x10}};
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

TEST(Samples, OnG0BelongToScheduleOnlyBelowMcall) {
  EXPECT_EQ(borders().phase_of({0, 0, kOther, kMcall + 8}), kSchedule);
  EXPECT_EQ(borders().phase_of({0, 0, kOther, kSystemstack + 8}), kOutside);
  EXPECT_EQ(borders().phase_of({0, 0, kOther, 0}), kOutside);
  EXPECT_EQ(borders().phase_of({0, 0, kGogo, kMcall + 8}), kG0ToG);
}

TEST(Samples, APIsIdleWhileNoThreadIsAwakeForIt) {
  SampledWorker worker{
      {{std::vector<instruments::Batch>(2, {100, 1000, 10, 5000, 5}), {{2}}}, {1, 1, 1, 1}, {1e9}, 2}};
  for (std::uint64_t moment = 0; moment < 100; ++moment) {
    worker.samples.push_back({0, 0, kOutside});
    worker.samples.push_back({0, 1, moment >= 40 ? kIdle : kSchedule});
    worker.samples.push_back({0, 2, kIdle});
  }
  const Shares shares = shares_of({&worker, 1}, {}, 2);
  EXPECT_THAT(shares[kOutside], ElementsAre(0.5));
  EXPECT_THAT(shares[kSchedule], ElementsAre(0.2));
  EXPECT_THAT(shares[kIdle], ElementsAre(0.3));
}

TEST(Samples, APhaseTakesItsShareAndItsStatusFromTheTotal) {
  const Figure total(kTotal, metrics::ns, "timed",
                     Reading::measured(metrics::ns, {200, 199, 201}).disturbed("busy"));
  const Figure part = part_of(total, 0, kSchedule, std::vector{0.24, 0.26, 0.25, 0.25});
  EXPECT_DOUBLE_EQ(part.reading.estimate().value_or(results::Estimate{}).value, 50);
  EXPECT_EQ(part.reading.status(), results::Status::disturbed);
  EXPECT_EQ(part_of(total, 0, kGToG0, std::vector{0.0, 0.0, 0.01, 0.0}).reading.status(),
            results::Status::unresolved);
}

}  // namespace
}  // namespace probes
