#include "probes/instruments/counters/counters.hpp"

#include <gmock/gmock.h>
#include <sys/mman.h>

#include <thread>

#include "probes/instruments/counters/counters_rules.hpp"
#include "tests/probes/instruments/fake_root.hpp"

namespace instruments {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

TEST(CounterRules, SignExtendsTheHardwareCounter) {
  // The kernel starts a counter at minus its period, so that it interrupts on reaching zero.
  EXPECT_EQ(full_count(0xffff'ffff'fff6, 48, 110), 100);
  EXPECT_EQ(full_count(0x8000'0001, 32, 0x7fff'ffff), 0);
  EXPECT_EQ(full_count(5, 32, 110), 115);
  EXPECT_EQ(full_count(0xabcd'0000'0005, 32, 0), 5);
  EXPECT_EQ(full_count(UINT64_MAX, 64, 1), 0);
}

TEST(CounterRules, NeverScalesAMultiplexedCount) {
  using Reply = std::vector<std::uint64_t>;
  EXPECT_THAT(whole_counts(Reply{2, 900, 900, 7, 0}), Optional(ElementsAre(7, 0)));
  EXPECT_EQ(whole_counts(Reply{2, 900, 899, 7, 8}), std::nullopt);
  EXPECT_EQ(whole_counts(Reply{2, 900, 0, 0, 0}), std::nullopt);
  EXPECT_EQ(whole_counts(Reply{2, 900, 900, 7}), std::nullopt);
  EXPECT_EQ(whole_counts(Reply{}), std::nullopt);
}

TEST(CounterRules, SplitsTooManyEventsOverPasses) {
  const auto two_counters = [](const Pass& pass) { return pass.size() <= 2; };
  EXPECT_THAT(plan_passes(5, two_counters), ElementsAre(Pass{0, 1}, Pass{2, 3}, Pass{4}));
  const auto one_kind = [](const Pass& pass) { return pass.front() % 2 == pass.back() % 2; };
  EXPECT_THAT(plan_passes(5, one_kind), ElementsAre(Pass{0, 2, 4}, Pass{1, 3}));
}

TEST(CounterRules, TakesOffTheReadsAndGivesEachBranchToItsPhase) {
  // Ten switches of 22, 400, 14 and 800 instructions. A read costs 50, border 0 is passed twice in each
  // switch, and the kernel broke into one pass of the scheduler.
  BorderSums measured{.passed = {20, 10, 10, 10},
                      .kept = {20, 9, 10, 10},
                      .counts = {200 + 1000, 3618 + 450, 120 + 500, 8020 + 500}};
  const BorderSums control{.kept = {100, 100, 100, 100}, .counts = {5000, 5100, 5100, 5400}};
  EXPECT_THAT(net_counts(measured, control), Optional(ElementsAre(220, 4000, 140, 8000)));
  measured.kept[2] = 0;
  EXPECT_EQ(net_counts(measured, control), std::nullopt);
}

TEST(CounterRules, FindsThePmuOfThePinnedCore) {
  const FakeRoot root;
  const std::string devices = "/sys/bus/event_source/devices/";
  root.write(devices + "uncore_imc/cpumask", "0");
  root.write(devices + "cpu_core/cpus", "0-11");
  root.write(devices + "cpu_core/type", "4");
  EXPECT_EQ(hybrid_pmu_type(root.path(), 3), std::nullopt);
  root.write(devices + "cpu_atom/cpus", "12-19");
  root.write(devices + "cpu_atom/type", "10");
  EXPECT_EQ(hybrid_pmu_type(root.path(), 3), 4);
  EXPECT_EQ(hybrid_pmu_type(root.path(), 12), 10);
}

TEST(CounterRules, NamesTheRealCause) {
  const auto why = [](int error, std::optional<std::int64_t> paranoid, auto... facts) {
    Refusal refusal{.error = error, .paranoid = paranoid};
    ((refusal.*facts = true), ...);
    return explain(refusal);
  };
  EXPECT_THAT(why(EACCES, 4), HasSubstr("is 4; run `sudo sysctl kernel.perf_event_paranoid=2`"));
  EXPECT_THAT(why(EACCES, 2, &Refusal::counts_kernel), HasSubstr("paranoid=1"));
  EXPECT_THAT(why(EACCES, 3, &Refusal::seccomp), HasSubstr("paranoid=2"));
  EXPECT_THAT(why(EPERM, 3, &Refusal::seccomp), HasSubstr("seccomp"));
  EXPECT_THAT(why(ENOSYS, 2, &Refusal::seccomp), HasSubstr("seccomp"));
  EXPECT_THAT(why(EACCES, 3, &Refusal::privileged), HasSubstr("security policy"));
  EXPECT_THAT(why(ENOSYS, 2, &Refusal::user_mode_emulation), HasSubstr("qemu-user"));
  EXPECT_THAT(why(ENOSYS, std::nullopt), HasSubstr("CONFIG_PERF_EVENTS"));
  EXPECT_THAT(why(ENOENT, 2, &Refusal::virtual_machine), HasSubstr("virtual machine has no PMU"));
  EXPECT_THAT(why(ENOENT, 2, &Refusal::has_pmu), HasSubstr("cannot count that event"));
  EXPECT_THAT(why(EMFILE, 2), HasSubstr("Too many open files"));
}

class Events : public testing::Test {
  void SetUp() override {
    if (!kernel_has_events()) GTEST_SKIP() << "this kernel has no perf events";
  }
};

TEST_F(Events, AreNamedInAnyCaseAndCountedInUserSpace) {
  const Event event = encode_event("l1-DCACHE-load-misses", 0);
  EXPECT_EQ(event.name, "L1-dcache-load-misses");
  EXPECT_EQ(event.attributes.type, PERF_TYPE_HW_CACHE);
  EXPECT_TRUE(event.attributes.exclude_kernel);
  EXPECT_FALSE(encode_event("cpu-migrations", 0).attributes.exclude_kernel);
  EXPECT_THROW(encode_event("no-such-event", 0), std::invalid_argument);
  EXPECT_THROW(encode_event("", 0), std::invalid_argument);
  for (const char* name : {"page-faults", "cycles", "branch-misses", "L1-dcache-load-misses"}) {
    EXPECT_THAT(event_names(), testing::Contains(testing::Field(&EventName::name, name)));
  }
}

void fault_in(std::size_t pages) {
  const std::size_t page = getpagesize();
  void* memory = mmap(nullptr, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(memory, pages * page, MADV_NOHUGEPAGE);
  for (std::size_t index = 0; index < pages; ++index) static_cast<volatile char*>(memory)[index * page] = 1;
  munmap(memory, pages * page);
}

TEST_F(Events, OfSoftwareNeedNoPmu) {
  const std::vector events{encode_event("page-faults", 0)};
  if (const auto problem = event_problem(events[0])) GTEST_SKIP() << *problem;
  const CounterGroup mine(events, Counted::this_thread);
  const CounterGroup all(events, Counted::this_and_later_threads);
  mine.start();
  all.start();
  const CounterReader reader = mine.cheapest_reader().reader;
  std::uint64_t before = 0;
  std::uint64_t after = 0;
  ASSERT_TRUE(read_counters(reader, &before));
  fault_in(200);
  std::thread(fault_in, 1000).join();
  ASSERT_TRUE(read_counters(reader, &after));
  EXPECT_NEAR(after - before, 250, 50);
  EXPECT_NEAR(all.read()[0], 1250, 50);
}

TEST_F(Events, BeyondOneGroupTakeAnotherPass) {
  const std::vector events(kMostInGroup + 1, encode_event("page-faults", 0));
  if (const auto problem = event_problem(events[0])) GTEST_SKIP() << *problem;
  EXPECT_THAT(plan_counting(events, 0).passes,
              ElementsAre(testing::SizeIs(kMostInGroup), testing::SizeIs(1)));
}

}  // namespace
}  // namespace instruments
