// The probed workers, judged by what they count and not by time, so that they are also tested under an
// emulator.
#include <gtest/gtest.h>

#include "probes/collect/observations.hpp"
#include "probes/collect/side_jobs.hpp"
#include "probes/collect/timing.hpp"
#include "probes/instruments/machine/machine.hpp"
#include "probes/plan/plan.hpp"

namespace probes {
namespace {

Job job_for(const std::string& scenario, std::uint64_t working_set = 0) {
  static const Resources resources = resources_here();
  Wishes wishes;
  wishes.scenarios = {scenario};
  wishes.working_sets = {working_set};
  return make_plan(wishes, resources).jobs.at(0);
}

TEST(StampedWorker, StampsEveryPhaseOfEverySwitch) {
  const instruments::Clock clock = instruments::calibrate_clock();
  for (const Probe probe : {Probe::stamps, Probe::known_answer}) {
    const StampedWorker worker = stamped_worker_of(
        protocol::Records(run_stamped_worker(job_for("chan-pingpong", 128), clock, probe)), clock, 1);
    EXPECT_EQ(worker.threads, 1U);
    for (const Series::Entry& entry : worker.series.entries()) {
      const instruments::SpanTotals& spans = worker.batches[entry.row].spans;
      for (const int span : {SPAN_G_TO_G0, SPAN_SCHEDULE, SPAN_EMPTY, SPAN_G0_TO_G}) {
        ASSERT_EQ(spans[span].seen, entry.units) << span;
      }
      // A preemption is a switch with no touch.
      const std::uint64_t touches = spans[SPAN_TOUCH].seen - (probe == Probe::known_answer ? ZERO_CHECKS : 0);
      ASSERT_GT(touches, 0U);
      ASSERT_LE(touches, entry.units);
      ASSERT_EQ(spans[SPAN_OUTSIDE].seen, entry.units + touches + 1);
      ASSERT_EQ(spans[SPAN_IDLE].seen, 0U);
    }
  }
}

// Nearly all of a yield is the scheduler, and none of it goes through systemstack.
TEST(SampledWorker, FindsTheSchedulerBelowMcall) {
  const Job job = job_for("yield");
  const instruments::Clock clock = instruments::calibrate_clock();
  Sampling sampling(job, clock);
  double scheduling = 0;
  double all = 0;
  for (int workers = 0; all < 300 && workers < 500; ++workers) {
    const std::filesystem::path program = job.program(Probe::none);
    const protocol::Records records(
        run_timed_worker(job, clock, {.program = program, .sampling = sampling.arguments()}));
    for (const SampledWorker::Sample& sample : sampling.worker_of(records, program).samples) {
      scheduling += sample.phase == kSchedule ? 1 : 0;
      ++all;
    }
  }
  EXPECT_GT(scheduling, 0.6 * all);
}

TEST(LrSave, RunsItsVariantsOnArm64) {
  if (instruments::native_arch() != "arm64") {
    GTEST_SKIP() << "amd64 has no link register";
  }
  const Job job = job_for("yield");
  Bench bench(job.cpus.front());
  const std::vector<LrLayout> layouts = run_lr_layouts(job, bench);
  ASSERT_EQ(layouts.size(), 4U);
  for (const LrLayout& layout : layouts) {
    EXPECT_EQ(layout.with.size(), layout.without.size());
    EXPECT_TRUE(Filter()
                    .usual_cost(layout.without.at(0).series.entries(), results::Unit::ns, bench.clock)
                    .has_value());
  }
}

}  // namespace
}  // namespace probes
