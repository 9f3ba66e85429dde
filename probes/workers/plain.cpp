// The worker whose switch holds no probe. It is timed, sampled and stepped.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <stdexcept>

#include "probes/instruments/sampler/sampler.hpp"
#include "probes/workers/sampled.hpp"

// The stepper splits the stream of instructions at this function.
extern "C" [[gnu::noinline]] void gmpbench_step_mark() { asm volatile(""); }

namespace worker {
namespace {

using workloads::Workload;

void print_resident_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (std::uint64_t kibibytes = 0; word == "RssAnon:" && status >> kibibytes) {
      print_number(protocol::kResidentBytes, kibibytes * 1024);
    }
  }
}

// A thread that has been woken may have to wait until the kernel next looks at the running one, and reading
// the accounts makes it look. A quarter of sysmon's spells began there, unseen. So that look is made first,
// and timed.
struct AccountsAfterALook : instruments::Accounts {
  [[nodiscard]] instruments::Stretch close() const {
    timespec ignored{};
    const std::uint64_t start = instruments::Hardware::ticks();
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &ignored);
    looks.push_back(instruments::Hardware::ticks() - start);
    return Accounts::close();
  }

  static inline std::vector<std::uint64_t> looks;
};

// In a long worker, the look's time is the `work` of the batch that ends its stretch.
instruments::RawSeries timed_series(const instruments::BatchPlan& plan, const instruments::SeriesPlan& series,
                                    Workload& workload) {
  instruments::NoHooks none;
  instruments::RawSeries raw =
      instruments::run_series<instruments::Hardware, AccountsAfterALook>(plan, series, workload, none);
  std::size_t end = 0;
  for (std::size_t stretch = 0; series.gauged_batches != 0 && stretch < raw.stretches.size(); ++stretch) {
    end += raw.stretches[stretch].batches;
    raw.batches[end - 1].work = AccountsAfterALook::looks[stretch];
  }
  return raw;
}

void time_batches(const Request& request, Workload& workload) {
  print_resident_bytes();
  const instruments::SeriesPlan series = request.series_plan(workload);
  take_samples(request, workload, series.rounds);
  const std::optional<std::uint64_t> late_before = workload.late_ns();
  const instruments::RawSeries raw = timed_series(request.read(protocol::kBatchPlan), series, workload);
  if (late_before) print_number(protocol::kLateNs, workload.late_ns().value_or(0) - *late_before);
  print(protocol::kTimed, raw);
  print_number(protocol::kRounds, series.rounds);
}

// Never returns: the stepper ends the process when it has seen enough.
void be_stepped(const Request& request, Workload& workload) {
  const std::uint64_t rounds = request.number("rounds");
  const auto units_in = [&](std::uint64_t count) {
    const std::uint64_t before = workload.units();
    workload.run(count);
    return workload.units() - before;
  };
  units_in(2);
  const std::uint64_t shorter = units_in(rounds);
  const std::uint64_t longer = units_in(2 * rounds);
  print(protocol::kStepStart, {{static_cast<std::uint64_t>(gettid()), longer - shorter}});
  std::fflush(stdout);
  if (request.number("stop") != 0) {
    raise(SIGSTOP);
  }
  for (std::uint64_t segment = 1; segment <= request.number("segments"); ++segment) {
    gmpbench_step_mark();
    workload.run(segment * rounds);
    gmpbench_step_mark();
  }
  gmpbench_step_mark();
  workload.run(std::uint64_t{1} << 30);
}

void observe_turns(const Request& request, Workload& workload) {
  const instruments::Accounts accounts;
  const workloads::Observation seen = workload.observe(std::chrono::nanoseconds(request.number("ns")));
  print(protocol::kObservedStretch, {accounts.close()});
  print_number(protocol::kUnits, seen.switches);
  if (seen.moves) print_number(protocol::kMoves, *seen.moves);
  std::vector<protocol::Number> latencies;
  for (const std::uint64_t ns : seen.latencies_ns) latencies.push_back({ns});
  print(protocol::kLatencies, latencies);
}

void run_rounds(const Request& request, Workload& workload) {
  const std::uint64_t before = workload.units();
  run_in_batches(workload, request.number("rounds"));
  print_number(protocol::kUnits, workload.units() - before);
  print_resident_bytes();
}

void work(const Request& request) {
  const std::string& mode = request.text("mode");
  workloads::Environment environment;
  environment.stepped = mode == "step";
  environment.on_thread_start = [](workloads::SchedulerStack) { instruments::sampler::add_thread(); };
  const auto drive = mode == "time"      ? time_batches
                     : mode == "step"    ? be_stepped
                     : mode == "observe" ? observe_turns
                                         : run_rounds;
  request.host(environment, [&](Workload& workload) { drive(request, workload); });
}

}  // namespace
}  // namespace worker

int main(int argc, char** argv) { return worker::serve(argc, argv, worker::work); }
