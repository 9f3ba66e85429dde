#include "probes/plan/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "probes/instruments/machine/machine.hpp"
#include "tests/probes/instruments/fake_sysfs.hpp"

namespace probes {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const Resources kMachine{{5, 3}, std::uint64_t{1} << 30};

std::vector<std::string> names_of(const Plan& plan) {
  std::vector<std::string> names;
  names.reserve(plan.jobs.size());
  for (const Job& job : plan.jobs) {
    names.push_back(fmt::format("{} {} {}/{}", job.scenario->name, job.subject->runtime().name,
                                job.sizes.goroutines, job.sizes.procs));
  }
  return names;
}

void expect_refusal(const Wishes& wishes, const std::string& words) {
  EXPECT_THAT([&] { make_plan(wishes, kMachine); }, ThrowsMessage<std::invalid_argument>(HasSubstr(words)));
}

TEST(Plan, DefaultsToOneJobOnTheBestCpu) {
  const Plan plan = make_plan({}, kMachine);
  EXPECT_THAT(names_of(plan), ElementsAre("chan-pingpong gmp 2/1"));
  EXPECT_THAT(plan.jobs.at(0).cpus, ElementsAre(5));
  EXPECT_EQ(plan.jobs.at(0).subject->arch(), instruments::native_arch());
}

TEST(Plan, PutsJobsOfOneSizeSideBySideAndNotesWhatItSkips) {
  Wishes wishes;
  wishes.runtimes = {"GMP", "threads", "gmp"};
  wishes.goroutines = {100, 2, 100};
  wishes.procs = {1, 2};
  const Plan plan = make_plan(wishes, kMachine);
  EXPECT_THAT(names_of(plan),
              ElementsAre("chan-pingpong gmp 100/1", "chan-pingpong gmp 100/2", "chan-pingpong gmp 2/1",
                          "chan-pingpong threads 2/1", "chan-pingpong gmp 2/2", "chan-pingpong threads 2/2"));
  EXPECT_THAT(plan.notes, ElementsAre("chan-pingpong on threads takes --goroutines 2 only"));
}

TEST(Plan, GivesEveryRuntimeAScenarioByDefault) {
  Wishes wishes;
  wishes.runtimes = {"gmp", "boost"};
  const Plan plan = make_plan(wishes, kMachine);
  EXPECT_THAT(names_of(plan), ElementsAre("chan-pingpong gmp 2/1", "bare gmp 1/1", "bare boost 1/1"));
  EXPECT_TRUE(plan.notes.empty());
}

TEST(Plan, AliasesOfOneArchitectureMakeOneJob) {
  Wishes wishes;
  wishes.archs = {"native", "X86_64", "amd64", "aarch64", "arm64"};
  EXPECT_EQ(make_plan(wishes, kMachine).jobs.size(), 2U);
}

TEST(Plan, SkipsWhatNeedsMoreCpusByDefault) {
  Wishes wishes;
  wishes.scenarios = {"steal", "starvation"};
  wishes.pin = {3};
  const Plan plan = make_plan(wishes, kMachine);
  EXPECT_EQ(plan.jobs.size(), 3U);
  EXPECT_TRUE(plan.jobs.at(0).spare_cpus.empty());
  EXPECT_THAT(plan.notes, ElementsAre(HasSubstr("2 Ps need as many CPUs")));
}

std::vector<std::string> places_on(const FakeSysfs& machine, const Wishes& wishes) {
  std::vector<std::string> places;
  for (const Job& job : make_plan(wishes, {machine.best_first(), kMachine.memory, machine.topology()}).jobs) {
    places.push_back(fmt::format("{} {} {}", job.scenario_name(), job.cpus, job.spare_cpus));
  }
  return places;
}

TEST(Plan, KeepsAJobOnTheFastestKindOfCoreThatHasRoom) {
  FakeSysfs machine;
  machine.add(3, 1, {{"cpu_capacity", "400"}}).add(2, 1, {{"cpu_capacity", "1024"}});
  Wishes wishes;
  wishes.procs = {1, 2, 3};
  EXPECT_THAT(places_on(machine, wishes),
              ElementsAre("chan-pingpong [3] [4]", "chan-pingpong [3, 4] []", "chan-pingpong [1, 2, 0] []"));
  wishes.procs = {4};
  EXPECT_THAT([&] { places_on(machine, wishes); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("of one kind")));
  wishes.procs = {2};
  wishes.pin = {2, 3, 4};
  EXPECT_THAT(places_on(machine, wishes), ElementsAre("chan-pingpong [3, 4] []"));
  wishes.pin = {2, 3};
  EXPECT_THAT(places_on(machine, wishes), ElementsAre("chan-pingpong [2, 3] []"));
}

TEST(Plan, NamesTheKindOfPairOnlyWhereARunHasSeveral) {
  FakeSysfs machine;
  Wishes wishes;
  wishes.each_pair = true;
  machine.add(1, 2);
  EXPECT_THAT(places_on(machine, wishes), ElementsAre("chan-pingpong [1, 0] []"));
  EXPECT_EQ(make_plan(wishes, {{0, 1}, kMachine.memory, machine.topology()}).jobs.at(0).pair_kind,
            "same-core");

  machine.add(2, 1).add(1, 1, {{"topology/physical_package_id", "1"}});
  wishes.procs = {1, 2};
  EXPECT_THAT(places_on(machine, wishes),
              ElementsAre("chan-pingpong [1] [2, 3, 4]", "chan-pingpong/same-core [1, 0] []",
                          "chan-pingpong/same-cache [2, 3] []", "chan-pingpong/cross-cache [1, 2] []",
                          "chan-pingpong/cross-socket [1, 4] []"));
  expect_refusal(wishes, "name two CPUs");
}

TEST(Plan, RefusesWithTheChoicesOrTheLimit) {
  const auto with = [](auto Wishes::*member, auto... values) {
    Wishes wishes;
    (wishes.*member) = {static_cast<typename std::decay_t<decltype(wishes.*member)>::value_type>(values)...};
    return wishes;
  };
  expect_refusal(with(&Wishes::scenarios, "pingpong"), "choose from bare, chan-pingpong");
  expect_refusal(with(&Wishes::runtimes, "tokio"), "gmp, go, threads, ucontext, boost");
  expect_refusal(with(&Wishes::archs, "riscv"), "native, amd64, arm64");
  expect_refusal(with(&Wishes::pin, 4), "choose from 3,5");
  expect_refusal(with(&Wishes::procs, 3), "allowed only 2");
  expect_refusal(with(&Wishes::goroutines, 1), "--goroutines 2 to 10000000");
  expect_refusal(with(&Wishes::goroutines, 1'000'000), "and 1024 MiB is available");

  Wishes many;
  for (std::uint64_t size = 2; size < 100; ++size) {
    many.goroutines.push_back(size);
    many.working_sets.push_back(size);
  }
  expect_refusal(many, "more than 2000 measurements");
}

}  // namespace
}  // namespace probes
