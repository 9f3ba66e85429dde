// Builds the stamped Go worker with each toolchain in GMPBENCH_TEST_GO, and counts its spans.
#include "probes/subjects/go_programs.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <sstream>

#include "probes/instruments/machine/machine.hpp"
#include "probes/instruments/stamps/stamp_layout.hpp"
#include "probes/workers/wire.hpp"
#include "tests/probes/instruments/fake_root.hpp"

#include "tests/probes/toolchains.hpp"

namespace probes {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Optional;

struct Counts {
  double units = 0;
  std::array<double, SPAN_COUNT> seen{};
  std::array<double, SPAN_COUNT> kept{};
};

// `emulator` is empty for a program that needs none.
Counts spans_of(const fs::path& emulator, const fs::path& program, const std::vector<std::string>& workload) {
  Command worker{"the stamped worker", {program}, {{"GOMAXPROCS", "1"}}, {}};
  if (!emulator.empty()) worker.argv.insert(worker.argv.begin(), emulator);
  const std::vector<int> allowed = instruments::allowed_cpus();
  worker.argv.insert(worker.argv.end(),
                     {"goroutines=2", "procs=1", "buffer=0", "working_set=0", "batch_ticks=200000",
                      "chain_turns=1", "check_turns=1", "dither_turns=1", "ticks=4000000", "rounds=0",
                      "warm_up_ticks=1000000", "stretch_ticks=4000000", "gauged_batches=0", "known_answer=1",
                      "interrupted_ticks=1000000000000", fmt::format("cpus={}", allowed.front())});
  worker.argv.insert(worker.argv.end(), workload.begin(), workload.end());
  instruments::pin_to(std::span(allowed).first(1));
  const protocol::Records records(Process(worker, std::chrono::seconds(120)).finish());
  instruments::pin_to(allowed);

  Counts counts;
  for (const auto& batch : records.all(protocol::kTimed.batches)) {
    counts.units += batch.units;
    if (batch.work != 0) counts.seen[SPAN_TOUCH] -= ZERO_CHECKS;
  }
  for (const protocol::Span& span : records.all(protocol::kSpans)) {
    counts.seen.at(span.span) += span.seen;
    counts.kept.at(span.span) += span.kept;
  }
  return counts;
}

// The runtime's own goroutines and its preemptions add a few switches.
void expect_one_of_each_for_a_unit(const Counts& counts) {
  ASSERT_GT(counts.units, 0);
  EXPECT_GE(counts.seen[SPAN_G_TO_G0], counts.units);
  EXPECT_LE(counts.seen[SPAN_G_TO_G0], 1.02 * counts.units + 50);
  for (const int span : {SPAN_SCHEDULE, SPAN_G0_TO_G, SPAN_EMPTY}) {
    EXPECT_NEAR(counts.seen[span], counts.seen[SPAN_G_TO_G0], 10) << "span " << span;
    EXPECT_NEAR(counts.kept[span], counts.seen[span], 10);
  }
}

void expect_stamps_on(const std::string& arch, const std::string& qemu) {
  const fs::path emulator = runs_under_qemu(arch) ? find_program(qemu).value_or("") : "";
  if (runs_under_qemu(arch) && emulator.empty()) GTEST_SKIP() << "needs " << qemu;
  if (toolchains().empty()) GTEST_SKIP() << "needs GMPBENCH_TEST_GO";
  for (const std::string& toolchain : toolchains()) {
    SCOPED_TRACE(toolchain);
    const GoPrograms programs(toolchain, arch);
    ASSERT_EQ(programs.stamps_problem(), std::nullopt);
    for (const Probe probe : {Probe::stamps, Probe::known_answer}) {
      const Counts counts =
          spans_of(emulator, programs.link_orders(probe).back(), {"scenario=chan-pingpong"});
      expect_one_of_each_for_a_unit(counts);
      EXPECT_EQ(counts.seen[SPAN_TOUCH], 0);
    }
    const fs::path stamped = programs.link_orders(Probe::stamps).front();
    const Counts touching = spans_of(emulator, stamped, {"scenario=chan-pingpong", "working_set=4096"});
    EXPECT_EQ(touching.seen[SPAN_TOUCH], touching.units);
    expect_one_of_each_for_a_unit(spans_of(emulator, stamped, {"scenario=stack-growth"}));
  }
}

TEST(GoPrograms, EverySwitchPassesEachStampOnceOnAmd64) { expect_stamps_on("amd64", "qemu-x86_64"); }
TEST(GoPrograms, EverySwitchPassesEachStampOnceOnArm64) { expect_stamps_on("arm64", "qemu-aarch64"); }

class WrappedGo : public testing::Test {
 protected:
  void SetUp() override {
    if (toolchains().empty()) GTEST_SKIP() << "needs GMPBENCH_TEST_GO";
    real_ = find_go_toolchain(toolchains().back(), root_.path()).root;
  }

  // A go command that runs the real one after this line of shell.
  [[nodiscard]] std::string go_after(const std::string& line) const {
    root_.write("/go", fmt::format("#!/bin/sh\n{}\nexec '{}/bin/go' \"$@\"", line, real_.string()));
    fs::permissions(root_.path() + "/go", fs::perms::owner_all);
    return root_.path() + "/go";
  }

  FakeRoot root_;
  fs::path real_;
};

TEST_F(WrappedGo, AToolchainInTheModuleCacheIsStamped) {
  const std::string go =
      go_after(fmt::format("export GOMODCACHE=\"${{GOMODCACHE:-{}}}\"", real_.parent_path().string()));
  EXPECT_EQ(GoPrograms(go, std::string(instruments::native_arch())).stamps_problem(), std::nullopt);
}

TEST_F(WrappedGo, AStampedBuildThatFailsLeavesThePlainOne) {
  const GoPrograms programs(
      go_after(R"(case "$*" in *-overlay*) echo no such instruction >&2; exit 1; esac)"),
      std::string(instruments::native_arch()));
  EXPECT_THAT(programs.stamps_problem(), Optional(HasSubstr("no such instruction")));
  EXPECT_TRUE(fs::exists(programs.link_orders(Probe::none).front()));
}

}  // namespace
}  // namespace probes
