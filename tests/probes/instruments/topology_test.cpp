#include "probes/instruments/machine/topology.hpp"

#include <gtest/gtest.h>

#include "tests/probes/instruments/fake_sysfs.hpp"

namespace instruments {
namespace {

constexpr char kTopSpeed[] = "cpufreq/cpuinfo_max_freq";
constexpr char kMidr[] = "regs/identification/midr_el1";

TEST(Topology, OnOneKindOfCoreSiblingsAndCpuZeroComeLast) {
  FakeSysfs machine;
  machine.add(3, 2);
  EXPECT_EQ(machine.best_first(), (std::vector{1, 2, 4, 3, 5, 0}));
  EXPECT_EQ(machine.topology().kind_name(1), "");
}

TEST(Topology, ApplesPerformanceCoresComeFirst) {
  FakeSysfs machine;
  machine.add(2, 1, {{kMidr, "0x00000000611f0220"}, {"cpu_capacity", "459"}})
      .add(2, 1, {{kMidr, "0x00000000611f0230"}, {"cpu_capacity", "1024"}});
  EXPECT_EQ(machine.best_first(), (std::vector{2, 3, 1, 0}));
  EXPECT_EQ(machine.topology().kind_of(1), 1);
  EXPECT_EQ(machine.topology().kind_name(1), "") << "the model tells them apart";
}

TEST(Topology, IntelsKindsAreNamedAndAFavouredCoreIsNoKind) {
  FakeSysfs machine;
  machine.add(1, 2, {{kTopSpeed, "5000000"}}).add(1, 2, {{kTopSpeed, "5200000"}});
  machine.add(2, 1, {{kTopSpeed, "4600000"}});
  machine.root.write("/sys/devices/cpu_core/cpus", "0-3");
  machine.root.write("/sys/devices/cpu_atom/cpus", "4-5");
  const Topology cpus = machine.topology();
  EXPECT_EQ(machine.best_first(), (std::vector{1, 2, 3, 0, 4, 5}));
  EXPECT_EQ(cpus.kind_of(0), cpus.kind_of(2));
  EXPECT_EQ(cpus.kind_name(0), "P-core");
  EXPECT_EQ(cpus.kind_name(4), "E-core");
}

TEST(Topology, CoresOfOneModelAreToldApartBySpeedAndCache) {
  FakeSysfs machine;
  machine.add(2, 1, {{kTopSpeed, "3300000"}, {"cache/index1/size", "8192K"}})
      .add(2, 1, {{kTopSpeed, "5100000"}, {"cache/index1/size", "16384K"}});
  EXPECT_EQ(machine.best_first().front(), 2);
  EXPECT_EQ(machine.topology().kind_name(0), "3.3 GHz, 8 MiB cache");
  EXPECT_EQ(machine.topology().kind_name(2), "5.1 GHz, 16 MiB cache");
}

TEST(Topology, FindsOnePairOfEachKind) {
  FakeSysfs machine;
  machine.add(2, 2).add(2, 2).add(2, 2, {{"topology/physical_package_id", "1"}});
  const Topology cpus = machine.topology();
  const auto pairs = cpus.one_pair_of_each_kind(machine.best_first());
  ASSERT_EQ(pairs, (std::vector<std::vector<int>>{{1, 0}, {1, 2}, {1, 4}, {1, 8}}));
  EXPECT_EQ(cpus.pair_kind(1, 0), "same-core");
  EXPECT_EQ(cpus.pair_kind(1, 2), "same-cache");
  EXPECT_EQ(cpus.pair_kind(1, 4), "cross-cache");
  EXPECT_EQ(cpus.pair_kind(1, 8), "cross-socket");
}

TEST(Topology, APairNeverMixesKindsOfCore) {
  FakeSysfs machine;
  machine.add(2, 1, {{"cpu_capacity", "400"}}).add(2, 1, {{"cpu_capacity", "1024"}});
  EXPECT_EQ(machine.topology().one_pair_of_each_kind(machine.best_first()),
            (std::vector<std::vector<int>>{{2, 3}}));
}

TEST(Topology, WithoutSysfsAllCpusAreAlikeAndNoPairHasAKind) {
  const Topology cpus = FakeSysfs().topology();
  EXPECT_EQ(cpus.best_first({0, 1, 2}), (std::vector{1, 2, 0}));
  EXPECT_EQ(cpus.pair_kind(0, 1), std::nullopt);
  EXPECT_TRUE(cpus.one_pair_of_each_kind(std::vector{0, 1}).empty());
}

}  // namespace
}  // namespace instruments
