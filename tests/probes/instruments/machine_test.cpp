#include "probes/instruments/machine/machine.hpp"

#include <gtest/gtest.h>
#include <sched.h>
#include <sys/resource.h>

#include <cstdlib>

#include "probes/instruments/machine/machine_arch.hpp"
#include "probes/instruments/machine/machine_files.hpp"
#include "probes/instruments/machine/transfer.hpp"
#include "tests/probes/instruments/fake_root.hpp"

namespace instruments {
namespace {

TEST(Machine, ReadsTheKernelsCpuLists) {
  EXPECT_EQ(parse_cpu_list("0-2,8,10-11"), (std::vector{0, 1, 2, 8, 10, 11}));
  EXPECT_EQ(parse_cpu_list("5"), std::vector{5});
  EXPECT_TRUE(parse_cpu_list("").empty());
}

TEST(Machine, NamesArmCoresWhateverTheirRevision) {
  EXPECT_EQ(name_of_midr(0x413fd0c1), "Arm Neoverse N1");
  EXPECT_EQ(name_of_midr(0x411fd401), "Arm Neoverse V1");
  EXPECT_EQ(name_of_midr(0x611f0230), "Apple (implementer 0x61 part 0x023)");
  EXPECT_EQ(name_of_midr(0x000f0510), "arm64 (implementer 0x00 part 0x051)");
}

TEST(Machine, TheTightestCgroupAboveLimitsMemory) {
  const FakeRoot root;
  root.write("/proc/self/cgroup", "0::/jobs/mine");
  root.write("/sys/fs/cgroup/jobs/mine/memory.max", "max");
  EXPECT_EQ(cgroup_headroom(root.path()), std::nullopt);
  root.write("/sys/fs/cgroup/memory.max", "5000");
  root.write("/sys/fs/cgroup/jobs/memory.max", "1000");
  root.write("/sys/fs/cgroup/jobs/memory.current", "700");
  root.write("/sys/fs/cgroup/jobs/memory.stat", "anon 500\ninactive_file 200");
  EXPECT_EQ(cgroup_headroom(root.path()), 500);
}

TEST(Machine, FindsAVersionOneLimitAtTheTopOfAContainersMount) {
  const FakeRoot root;
  root.write("/proc/self/cgroup", "5:cpu:/docker/1\n4:memory:/docker/1");
  root.write("/sys/fs/cgroup/memory/memory.limit_in_bytes", "1000");
  root.write("/sys/fs/cgroup/memory/memory.usage_in_bytes", "1200");
  EXPECT_EQ(cgroup_headroom(root.path()), 0);
}

TEST(Machine, ListsOnlyTheVulnerabilitiesThatApply) {
  const FakeRoot root;
  EXPECT_EQ(mitigations(root.path()), std::nullopt);
  root.write("/sys/devices/system/cpu/vulnerabilities/mds", "Not affected");
  root.write("/sys/devices/system/cpu/vulnerabilities/tsa", "Vulnerable");
  root.write("/sys/devices/system/cpu/vulnerabilities/meltdown", "Mitigation: PTI");
  EXPECT_EQ(mitigations(root.path()), "meltdown: Mitigation: PTI | tsa: Vulnerable");
}

TEST(Machine, RecordsThePageSizeAndTheStoreBypass) {
  const FakeRoot root;
  root.write("/proc/self/status", "Seccomp:\t2");
  EXPECT_EQ(store_bypass(root.path()), std::nullopt);
  root.write("/proc/self/status", "Seccomp:\t2\nSpeculation_Store_Bypass:\tthread force mitigated\nCpus:\t3");
  EXPECT_EQ(store_bypass(root.path()), "thread force mitigated");
  EXPECT_EQ(machine_facts(0).at("page_size"), std::to_string(getpagesize() / 1024) + " KiB");
}

TEST(Machine, TellsQemusTranslatorFromKvmAndFromHardware) {
  constexpr std::uint64_t kMax = 0x000f0510;
  constexpr std::uint64_t kCortexA57 = 0x411fd070;
  const FakeRoot root;
  EXPECT_TRUE(is_translated_by_qemu(root.path(), kMax, 1'000'000'000));
  EXPECT_FALSE(is_translated_by_qemu(root.path(), kCortexA57, 62'500'000));
  root.write("/sys/firmware/devicetree/base/compatible", "linux,dummy-virt");
  EXPECT_TRUE(is_translated_by_qemu(root.path(), kCortexA57, 62'500'000));
  EXPECT_FALSE(is_translated_by_qemu(root.path(), kCortexA57, 50'000'000));
}

TEST(Machine, AnAddressSpaceLimitCapsAvailableMemory) {
  if (user_mode_emulation()) GTEST_SKIP() << "qemu-user ignores memory rlimits";
  constexpr std::uint64_t kRoom = 64 << 20;
  rlimit before{};
  ASSERT_EQ(getrlimit(RLIMIT_AS, &before), 0);
  const rlimit tight{number_in("/proc/self/status", "VmSize:").value() * 1024 + kRoom, before.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &tight), 0);
  const std::uint64_t available = available_memory();
  ASSERT_EQ(setrlimit(RLIMIT_AS, &before), 0);
  EXPECT_NEAR(available, kRoom, kRoom / 8.0);
}

TEST(Machine, PinsToExactlyTheCpusAskedFor) {
  const std::vector<int> all = allowed_cpus();
  const int last = all.back();
  pin_to(std::vector{last});
  EXPECT_EQ(sched_getcpu(), last);
  EXPECT_THROW(pin_to(std::vector{last, 8000}), std::runtime_error);
  EXPECT_THROW(pin_to(std::vector{-1}), std::runtime_error);
  pin_to(all);
  EXPECT_EQ(allowed_cpus(), all);
}

TEST(Machine, GaugesTwoCpusAndGivesUpWhereBothSidesCannotRunAtOnce) {
  const std::vector<int> all = allowed_cpus();
  EXPECT_EQ(transfer_ns(all.back(), all.back()), std::nullopt);
  std::optional<double> ns;
  for (int tries = 0; all.size() > 1 && !ns && tries < 2000; ++tries)
    ns = transfer_ns(all.front(), all.back());
  pin_to(all);
  if (all.size() == 1) GTEST_SKIP() << "the rest needs two CPUs";
  EXPECT_GT(ns, 1);
}

TEST(Machine, NoticesQemuUserAndTheMarker) {
  EXPECT_EQ(user_mode_emulation(), CROSS_BUILT != 0);
  EXPECT_EQ(emulation().has_value(), CROSS_BUILT != 0);
  setenv("GMPBENCH_EMULATED", "1", 1);
  EXPECT_TRUE(emulation());
  EXPECT_EQ(user_mode_emulation(), CROSS_BUILT != 0);
  unsetenv("GMPBENCH_EMULATED");
}

TEST(Machine, TheModelTellsGenerationsApart) {
  if (native_arch() != "amd64" || user_mode_emulation()) GTEST_SKIP() << "needs an amd64 /proc/cpuinfo";
  std::ifstream info("/proc/cpuinfo");
  std::map<std::string, std::string> fields;
  for (std::string line; std::getline(info, line) && !line.empty();) {
    fields[line.substr(0, line.find('\t'))] = line.substr(line.find(':') + 1);
  }
  EXPECT_TRUE(core_model(0).ends_with("(family" + fields["cpu family"] + " model" + fields["model"] + ")"));
}

}  // namespace
}  // namespace instruments
