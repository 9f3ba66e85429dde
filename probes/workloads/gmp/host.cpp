#include "probes/workloads/gmp/host.hpp"

#include <unistd.h>

namespace workloads {

constexpr std::int64_t kLotNs = 200'000;

GmpWorkload::GmpWorkload(const Sizes& sizes) : sizes_(sizes), memory_(sizes.goroutines * sizes.working_set) {
  stop_turn_log();
}

void GmpWorkload::host(const Environment& environment, const Driver& driver) {
  gmp::Config config;
  config.procs = sizes_.procs;
  config.cpus = environment.cpus;
  config.stack_bytes = std::size_t{16} << 10;  // stacks that lie close together share page tables, as Go's do
  config.sysmon = !environment.stepped;
  if (environment.on_thread_start) {
    config.on_thread_start = [&](gmp::Stack g0) { environment.on_thread_start({g0.low, g0.high}); };
  }
  configure(config);
  gmp::run(config, [&] {
    start();
    run(1);  // so that the driver's first round is like its others
    driver(*this);
    if (const std::optional<Shape> expected = shape()) audit(*expected);
    finish();
    check();
  });
}

[[gnu::noinline]] void GmpWorkload::attend(std::uint64_t number) {
  gmp::stack_check();
  if (const std::size_t size = sizes_.working_set; size != 0) gmp_touch(&memory_[number * size], size);
  if (TurnLog* log = turn_log_; log != nullptr) log->note_turn(number);
}

TurnLog& GmpWorkload::start_turn_log() {
  turn_log_ = &turn_logs_.emplace_back(goroutines(), shape().value_or(Shape()));
  attentive_ = true;
  return *turn_log_;
}

void GmpWorkload::stop_turn_log() {
  attentive_ = sizes_.working_set != 0;
  turn_log_ = nullptr;
}

// Comes last, so that it sees whatever state the timed rounds have drifted into.
void GmpWorkload::audit(const Shape& shape) {
  const std::int64_t start = gmp::nanotime();
  TurnLog& log = start_turn_log();
  run(1);  // each goroutine's first turn reports a park from before the turn log
  log.forget_parks();
  std::uint64_t rounds = 0;
  const bool exact = procs() == 1 && shape.parks_a_round;
  for (; audit_goes_on(rounds, gmp::nanotime() - start, exact || log.fewest_turns() > 0); ++rounds) run(1);
  stop_turn_log();
  log.judge(rounds, gmp::nanotime() - start, exact);
}

Observation GmpWorkload::observe(std::chrono::nanoseconds duration) {
  const gmp::ForeignCall call;
  const auto run_for = [this](std::chrono::nanoseconds length) {
    const std::int64_t end = gmp::nanotime() + length.count();
    // Rounds come in growing lots, so that reading the clock does not change how goroutines meet.
    for (std::uint64_t lot = 1; !latencies_.has_enough();) {
      const std::int64_t start = gmp::nanotime();
      run(lot);
      const std::int64_t now = gmp::nanotime();
      if (now >= end) break;
      if (now - start < kLotNs) lot *= 2;
    }
    finish();
  };
  latencies_.reserve(goroutines());
  const TurnLog* log = procs() > 1 && shape() ? &start_turn_log() : nullptr;
  run_for(kWarmUp);
  const std::uint64_t switches = units();
  const std::uint64_t moves = log != nullptr ? log->moves() : 0;
  latencies_.start();
  run_for(duration);
  Observation seen{units() - switches, {}, {}};
  if (log != nullptr) seen.moves = log->moves() - moves;
  seen.latencies_ns = latencies_.stop();
  stop_turn_log();
  return seen;
}

Scenario fixed(std::string_view name, std::string_view summary, std::uint64_t goroutines) {
  Scenario scenario;
  scenario.name = name;
  scenario.summary = summary;
  scenario.goroutines = {goroutines, goroutines, goroutines};
  return scenario;
}

Scenario switching(std::string_view name, std::string_view summary) {
  Scenario scenario = fixed(name, summary, 2);
  scenario.goroutines.most = 10'000'000;
  scenario.procs.most = gmp::kMaxProcs;
  scenario.working_set.most = std::uint64_t{1} << 30;
  return scenario;
}

// A goroutine has one page of stack. Its G, sudog and channel, and its share of the page tables, fit in 1
// KiB.
std::uint64_t gmp_memory(const Sizes& sizes) {
  constexpr std::uint64_t kProgram = std::uint64_t{16} << 20;
  constexpr std::uint64_t kThread = std::uint64_t{256} << 10;
  const std::uint64_t goroutine = sysconf(_SC_PAGESIZE) + 1024 + sizes.working_set;
  return kProgram + sizes.procs * kThread + sizes.goroutines * goroutine +
         sizes.buffer * sizeof(std::uint64_t);
}

}  // namespace workloads
