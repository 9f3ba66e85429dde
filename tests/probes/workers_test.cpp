// The probed workers, judged by what they count and not by time, so that they are also tested under an
// emulator.
#include <gtest/gtest.h>

#include "probes/collect/lr_save.hpp"
#include "probes/collect/stamping.hpp"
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
  for (const bool known_answer : {false, true}) {
    const StampedWorker worker = run_stamped_worker(job_for("chan-pingpong", 128), clock, known_answer);
    EXPECT_EQ(worker.threads, 1U);
    for (std::size_t index = 0; index < worker.batches.size(); ++index) {
      const Series::Entry& entry = worker.series.entries()[index];
      const instruments::SpanTotals& spans = worker.batches[index].spans;
      for (const int span : {SPAN_G_TO_G0, SPAN_SCHEDULE, SPAN_EMPTY, SPAN_G0_TO_G}) {
        ASSERT_EQ(spans[span].seen, entry.units) << span;
      }
      // A preemption is a switch with no touch.
      ASSERT_GT(spans[SPAN_TOUCH].seen, 0U);
      ASSERT_LE(spans[SPAN_TOUCH].seen, entry.units);
      ASSERT_EQ(spans[SPAN_OUTSIDE].seen, entry.units + spans[SPAN_TOUCH].seen + 1);
      ASSERT_EQ(spans[SPAN_IDLE].seen, 0U);
    }
  }
}

// Nearly all of a yield is the scheduler, and none of it goes through systemstack.
TEST(SampledWorker, FindsTheSchedulerBelowMcall) {
  const Job job = job_for("yield");
  const instruments::Clock clock = instruments::calibrate_clock();
  const Borders borders =
      borders_of(instruments::Program(job.program(Probe::none)), job.subject->border_names());
  double scheduling = 0;
  double all = 0;
  for (int workers = 0; all < 300 && workers < 500; ++workers) {
    for (const instruments::Sample& sample :
         run_timed_worker(job, clock, true, job.program(Probe::none)).samples) {
      scheduling += borders.phase_of(sample) == kSchedule ? 1 : 0;
      ++all;
    }
  }
  EXPECT_GT(scheduling, 0.6 * all);
}

TEST(LrSave, RunsItsVariantsOnArm64) {
  if (instruments::native_arch() != "arm64") {
    GTEST_SKIP() << "amd64 has no link register";
  }
  QuietFloor floor(std::nullopt);
  const std::vector<Figure> figures = time_lr_save(job_for("yield"), instruments::calibrate_clock(), floor);
  ASSERT_EQ(figures.size(), 2U);
  EXPECT_EQ(figures[1].metric, "alone_cycles");
  EXPECT_EQ(figures[1].reading.estimate().has_value(), figures[1].reading.status() == results::Status::ok);
}

}  // namespace
}  // namespace probes
