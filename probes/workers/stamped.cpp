// The worker with a stamp at each phase border. Linked with the known-answer hooks, it also adds cycles
// there.
#include <cstddef>

#include "probes/instruments/stamps/stamps.hpp"
#include "probes/workers/request.hpp"

// The linker sends the runtime's calls of these two through the wrappers.
extern "C" {
void __real_gmp_touch(void* memory, std::size_t size);
void __wrap_gmp_touch(void* memory, std::size_t size) {
  gmpbench_stamp_touch();
  __real_gmp_touch(memory, size);
  gmpbench_stamp_outside();
}

void __real_gmp_idle_wait(void* note, std::int64_t deadline);
void __wrap_gmp_idle_wait(void* note, std::int64_t deadline) {
  gmpbench_stamp_idle();
  __real_gmp_idle_wait(note, deadline);
  gmpbench_stamp_schedule();
}
}

namespace worker {
namespace {

using instruments::SpanTotals;

class SpanHooks {
 public:
  struct Entry {
    std::uint64_t lengthened = SPAN_NONE;
    SpanTotals before;
    SpanTotals after;
  };

  SpanHooks(std::size_t most_batches, bool known_answer)
      : entries_(most_batches), known_answer_(known_answer) {}

  void begin(std::size_t batch) {
    entry_ = &entries_[batch];
    if (known_answer_) {
      // Each setting lasts a few batches, so that the branch predictor's relearning does not show.
      entry_->lengthened = batch / 4 % (SPAN_OUTSIDE + 1);
      for (int span = SPAN_G_TO_G0; span <= SPAN_OUTSIDE; ++span) {
        instruments::stamps::set_added(
            span, span == static_cast<int>(entry_->lengthened) ? ADDED_LENGTHENED : ADDED_USUAL);
      }
    }
    entry_->before = instruments::stamps::totals();
    gmpbench_stamp_outside();
  }

  void end() {
    gmpbench_stamp_none();
    for (int check = 0; known_answer_ && check < ZERO_CHECKS; ++check) gmpbench_stamp_zero_check();
    entry_->after = instruments::stamps::totals();
  }

  void print_spans(std::size_t batches) const {
    std::vector<protocol::Number> lengthened;
    std::vector<protocol::Span> spans;
    for (std::uint64_t batch = 0; batch < batches; ++batch) {
      lengthened.push_back({entries_[batch].lengthened});
      for (std::uint64_t span = 0; span < SPAN_COUNT; ++span) {
        const instruments::SpanTotal& before = entries_[batch].before[span];
        const instruments::SpanTotal& after = entries_[batch].after[span];
        if (after.seen != before.seen) {
          spans.push_back(
              {batch, span, after.ticks - before.ticks, after.kept - before.kept, after.seen - before.seen});
        }
      }
    }
    print(protocol::kLengthened, lengthened);
    print(protocol::kSpans, spans);
  }

 private:
  std::vector<Entry> entries_;
  Entry* entry_ = nullptr;
  bool known_answer_;
};

void work(const Request& request) {
  const std::uint64_t interrupted_ticks = request.number("interrupted_ticks");
  workloads::Environment environment;
  environment.on_thread_start = [=](workloads::SchedulerStack) {
    instruments::stamps::add_thread(interrupted_ticks);
  };
  request.host(environment, [&](workloads::Workload& workload) {
    const instruments::BatchPlan plan = request.read(protocol::kBatchPlan);
    const instruments::SeriesPlan series = request.series_plan(workload);
    const instruments::SeriesPlan warm_up{.rounds = series.rounds, .stretch_ticks = series.warm_up_ticks};
    const bool known_answer = request.number("known_answer") != 0;
    // A batch that only closes a stretch has no spans, and must not inherit those of the warm-up.
    SpanHooks warming(most_batches(plan, warm_up), known_answer);
    SpanHooks hooks(most_batches(plan, series), known_answer);
    if (series.rounds > 1) run_series(plan, warm_up, workload, warming);
    const instruments::RawSeries raw = run_series(plan, series, workload, hooks);
    print(protocol::kTimed, raw);
    hooks.print_spans(raw.batches.size());
    print_number(protocol::kThreadsThatSwitched, instruments::stamps::threads_that_switched());
  });
}

}  // namespace
}  // namespace worker

int main(int argc, char** argv) { return worker::serve(argc, argv, worker::work); }
