// Stamps on simulated machines: a coarse clock, and phases that leak into each other.
#include <gtest/gtest.h>

#include "probes/estimate/lr_save.hpp"
#include "probes/estimate/memory.hpp"
#include "tests/probes/estimate/simulated.hpp"

namespace probes {
namespace {

using results::Status;

// Takes the stamps as the hooks do. A switch lasts `period_ns` with them.
struct StampedWork {
  void stamp(int next) {
    const std::uint64_t now = Simulated::ticks();
    instruments::SpanTotal& total = batches[batch].spans[current];
    total = {total.ticks + now - last, total.kept + 1, total.seen + 1};
    last = now;
    current = next;
  }
  void begin(std::size_t index) {
    batch = index;
    batches.resize(index + 2);
    batches[index].lengthened = known_answer ? static_cast<int>(index % (SPAN_OUTSIDE + 1)) : SPAN_NONE;
    stamp(SPAN_OUTSIDE);
  }
  void end() {
    stamp(SPAN_NONE);
    for (int check = 0; known_answer && check < ZERO_CHECKS; ++check) {
      stamp(SPAN_TOUCH);
      Simulated::pass((ZERO_CHECK_CYCLES + zero_error) * Simulated::world.cycle);
      stamp(SPAN_NONE);
    }
  }
  void run(std::uint64_t rounds) {
    const int lengthened = batches[batch].lengthened;
    for (done += rounds; rounds > 0; --rounds) {
      for (const auto& [span, ns] : {std::pair{SPAN_G_TO_G0, phase_ns},
                                     {SPAN_SCHEDULE, 30},
                                     {SPAN_EMPTY, 0},
                                     {SPAN_G0_TO_G, 0},
                                     {SPAN_OUTSIDE, period_ns - 130 - phase_ns}}) {
        stamp(span);
        const double added = span == lengthened ? gain * instruments::stamps::kAddedCycles : 0;
        const double leaked = span == SPAN_OUTSIDE && lengthened == SPAN_G0_TO_G ? leak : 0;
        Simulated::pass(ns + (added + leaked) * Simulated::world.cycle);
      }
    }
  }
  [[nodiscard]] std::uint64_t units() const { return done; }

  double phase_ns = 5;
  double period_ns = 250;
  bool known_answer = false;
  double gain = 1;
  double leak = 0;  // cycles
  double zero_error = 0;
  std::vector<StampedWorker::Batch> batches{};
  std::size_t batch = 0;
  std::uint64_t last = 0;
  std::uint64_t done = 0;
  int current = SPAN_NONE;
};

std::vector<StampedWorker> workers_of(const instruments::Clock& clock, const StampedWork& model, int count) {
  std::vector<StampedWorker> workers;
  while (std::ssize(workers) < count) {
    StampedWork work = model;
    instruments::SeriesPlan plan = stamped_series_plan(clock, {});
    plan.rounds = batch_plan(clock, {}).batch_ticks / model.period_ns;
    Series series = Simulated::series(clock, plan, work, work);

    workers.push_back({std::move(series), work.batches});
  }
  return workers;
}

std::optional<KnownAnswers> answers_of(double gain, double leak, int workers = 5) {
  const instruments::Clock clock = Simulated::start({.step = 1});
  return KnownAnswers::of(workers_of(clock, {.known_answer = true, .gain = gain, .leak = leak}, workers),
                          {clock, {}});
}

KnownAnswers right_answers() {
  KnownAnswers::Moves moves{};
  for (int phase = 0; phase < KnownAnswers::kPhases; ++phase)
    moves[phase][phase] = instruments::stamps::kAddedCycles;
  return KnownAnswers(moves);
}

TEST(KnownAnswer, PassesOnlyWhereTheStampsAreRight) {
  EXPECT_TRUE(answers_of(1, 0).value().passed());
  EXPECT_FALSE(answers_of(0.9, 0).value().passed());
  const KnownAnswers leaky = answers_of(1, 15).value();
  EXPECT_FALSE(leaky.passed());
  EXPECT_NEAR(leaky.moved(kG0ToG, kOutside), 15, 0.5);
  EXPECT_TRUE(leaky.is_right(kGToG0, kOutside));
  EXPECT_FALSE(answers_of(1, 0, 4).has_value());
}

TEST(Alone, HasTheCrossTalkInItsIntervalAndIsNotOkUnchecked) {
  const std::optional<KnownAnswers> leaky = answers_of(1, 15);
  const instruments::Clock clock = Simulated::start({.step = 1});
  const std::vector<StampedWorker> workers = workers_of(clock, {}, 4);
  const auto reading = [&](const std::optional<KnownAnswers>& answers, Phase phase) {
    return alone_reading(workers, {clock, {}}, answers, phase, metrics::alone_cycles);
  };
  EXPECT_NEAR(reading(leaky, kSchedule).value().value_or(0), 120, 0.5);
  EXPECT_LT(reading(leaky, kSchedule).high().value_or(999), 122);
  const Reading outside = reading(leaky, kOutside);
  EXPECT_NEAR(outside.high().value_or(0) - outside.value().value_or(0), 15, 2);
  EXPECT_EQ(outside.status(), Status::ok);
  EXPECT_EQ(reading(std::nullopt, kSchedule).status(), Status::disturbed);
  EXPECT_EQ(reading(leaky, kG0ToG).status(), Status::unresolved);  // it takes no time
}

TEST(Alone, HasTheErrorOfTheStampsZeroInItsInterval) {
  const instruments::Clock clock = Simulated::start({.step = 1});
  const auto answers =
      KnownAnswers::of(workers_of(clock, {.known_answer = true, .zero_error = -4}, 5), {clock, {}});
  EXPECT_NEAR(answers.value().zero_error().value_or(0), -4, 0.2);
  const Reading reading =
      alone_reading(workers_of(clock, {}, 4), {clock, {}}, answers, kGToG0, metrics::alone_cycles);
  EXPECT_NEAR(reading.value().value_or(0), 20, 0.5);
  EXPECT_NEAR(reading.high().value_or(0), 24, 1);
}

// The last four loops last a whole number of steps, so that only the batches' random starts save them.
TEST(CoarseClock, RecoversThreeNanosecondsWithStepsOf42OrSaysUnresolved) {
  int resolved = 0;
  for (const double period_ns : {200.0, 233.3, 271.9, 317.0, 4 * 41.7, 5 * 41.7, 6 * 41.7, 8 * 41.7}) {
    const instruments::Clock clock = Simulated::start({.step = 41.7});
    const Reading reading = alone_reading(workers_of(clock, {3, period_ns}, 16), {clock, {}}, right_answers(),
                                          kGToG0, metrics::alone_ns);
    EXPECT_EQ(reading.status(), reading.value() ? Status::ok : Status::unresolved);
    EXPECT_NEAR(reading.value().value_or(3), 3, 0.3) << period_ns;
    resolved += reading.value() ? 1 : 0;
  }
  EXPECT_GE(resolved, 3);
}

TEST(CoarseClock, DoesNotTakeOneStrayWorkerForRounding) {
  const instruments::Clock clock = Simulated::start({.step = 10});
  std::vector<StampedWorker> workers = workers_of(clock, {3, 233.3}, 10);
  workers.push_back(workers_of(clock, {5, 233.3}, 1).front());
  const Reading reading = alone_reading(workers, {clock, {}}, right_answers(), kGToG0, metrics::alone_ns);
  EXPECT_EQ(reading.status(), Status::ok);
  EXPECT_NEAR(reading.value().value_or(0), 3, 0.1);
}

TEST(LrSave, MustStandClearOfTheSameCodeInAnotherLayout) {
  const auto reading = [](const std::vector<double>& with, const std::vector<double>& without) {
    return lr_save_reading(metrics::alone_ns, with, without);
  };
  const std::vector<double> without = {10.0, 10.1, 10.0, 10.1};
  EXPECT_NEAR(reading({11.0, 11.1, 11.1, 11.0}, without).value().value_or(0), 1, 1e-9);
  EXPECT_EQ(reading({10.5, 12.5, 11.5, 10.6}, {10.0, 12.0, 11.0, 10.1}).status(), Status::unresolved);
  EXPECT_EQ(reading(without, without).status(), Status::unresolved);
  EXPECT_EQ(reading({9.0, 9.1, 9.0, 9.1}, without).status(), Status::unresolved);
}

TEST(ResidentBytes, DoNotDependOnWhatAProcessHoldsAnyway) {
  for (const std::uint64_t goroutines : {52, 257, 10'000}) {
    const Weighing sizes = weighing_for(goroutines, 2, 5120).value();
    const auto held = [](double count, double fixed) { return std::vector(3, fixed + 4600 * count); };
    // A second thread starts only at the larger size.
    const Figure figure = resident_figure(sizes, held(sizes.fewer, 1e6), held(sizes.more, 1.09e6));
    EXPECT_NEAR(figure.reading.value().value_or(0), 4600, 30) << goroutines;
    EXPECT_EQ(figure.per, "goroutine");
  }
  EXPECT_FALSE(weighing_for(51, 2, 5120).has_value());
  EXPECT_EQ(weighing_for(52, 2, std::uint64_t{1} << 30).value().more, 52U);
}

}  // namespace
}  // namespace probes
