// Holds the switches that each workload counts for itself to those that stepping sees.
#include <gtest/gtest.h>

#include "probes/collect/stepping.hpp"
#include "probes/instruments/machine/machine.hpp"
#include "probes/plan/plan.hpp"
#include "tests/probes/toolchains.hpp"

namespace probes {
namespace {

void expect_one_switch_for_each_unit(Wishes wishes) {
  wishes.scenarios = {"all"};
  const Resources resources = resources_here();
  Plan plan = make_plan(wishes, resources);
  prepare_subjects(plan);
  int checked = 0;
  for (const Job& job : plan.jobs) {
    if (job.has_phases() && !job.scenario->timing_dependent && job.sizes.goroutines < 10 &&
        !job.subject->cannot_run(*job.scenario)) {
      // The units are counted in a rehearsal, and the 61st tick can give a yielder an extra turn in either
      // run.
      const bool uneven = job.scenario->name == "yield";
      EXPECT_NEAR(switches_per_unit(job, uneven ? 128 : 2), 1, uneven ? 0.03 : 0)
          << job.description() << " " << job.subject->version();
      ++checked;
    }
  }
  EXPECT_GE(checked, 7);
  instruments::pin_to(resources.cpus);
}

TEST(Units, AreSwitchesInTheBuiltInRuntime) { expect_one_switch_for_each_unit({}); }

TEST(Units, AreSwitchesInGo) {
  if (toolchains().empty() || instruments::user_mode_emulation()) {
    GTEST_SKIP() << "needs GMPBENCH_TEST_GO and no emulator";
  }
  Wishes wishes;
  wishes.toolchains = labelled_toolchains();
  expect_one_switch_for_each_unit(wishes);
}

}  // namespace
}  // namespace probes
