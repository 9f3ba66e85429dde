// The worker whose switch holds no probe. It is timed, sampled and stepped.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <fstream>
#include <stdexcept>

#include "probes/instruments/sampler/sampler.hpp"
#include "probes/workers/request.hpp"

// The stepper splits the stream of instructions at this function.
extern "C" [[gnu::noinline]] void gmpbench_step_mark() { asm volatile(""); }

namespace worker {
namespace {

using workloads::Workload;

struct NoWork {
  void run(std::uint64_t /*rounds*/) {}
  static std::uint64_t units() { return 0; }
};

void print_resident_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (std::uint64_t kibibytes = 0; word == "RssAnon:" && status >> kibibytes) {
      print_number(protocol::kResidentBytes, kibibytes * 1024);
    }
  }
}

void take_samples(const Request& request, Workload& workload, std::uint64_t rounds) {
  const instruments::BatchPlan plan = request.read(protocol::kBatchPlan);
  const std::uint64_t period_ns = request.number("sample_period_ns");
  const int error = period_ns == 0 ? 0
                                   : instruments::sampler::start(period_ns, request.number("procs"),
                                                                 request.number("most_samples"));
  instruments::sampler::Watcher watcher;
  const auto batches = run_batches(plan, rounds, request.number("sampled_ticks"), workload, watcher);
  print(protocol::kSamples, instruments::sampler::stop());
  print(protocol::kSampledBatches, batches);
  if (error != 0) {
    print_number(protocol::kSamplerError, error);
  }
}

void time_batches(const Request& request, Workload& workload) {
  const instruments::BatchPlan plan = request.read(protocol::kBatchPlan);
  const std::uint64_t rounds = instruments::rounds_per_batch(plan, workload);
  print_resident_bytes();
  // Longer batches, where they are short, leave fewer signals to land in the gauges.
  take_samples(request, workload, rounds > 1 ? 4 * rounds : 1);
  const std::optional<std::uint64_t> late_before = workload.late_ns();
  instruments::NoWatcher unwatched;
  const auto batches = run_batches(plan, rounds, request.number("ticks"), workload, unwatched);
  if (late_before) {
    print_number(protocol::kLateNs, workload.late_ns().value_or(0) - *late_before);
  }
  print(protocol::kBatches, batches);
  // A few long batches would not show the quiet check's floor.
  if (constexpr std::size_t kEnough = 100; batches.size() < kEnough) {
    NoWork nothing;
    print(protocol::kSpareBatches, run_batches(plan, 0, kEnough * plan.batch_ticks, nothing, unwatched));
  }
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

void run_rounds(const Request& request, Workload& workload) {
  const std::uint64_t before = workload.units();
  workload.run(request.number("rounds"));
  print_number(protocol::kUnits, workload.units() - before);
  print_resident_bytes();
}

void work(const Request& request) {
  const std::string& mode = request.text("mode");
  workloads::Environment environment;
  environment.stepped = mode == "step";
  environment.on_thread_start = [](workloads::SchedulerStack stack) {
    instruments::sampler::add_thread(stack.low, stack.high);
  };
  const auto drive = mode == "time" ? time_batches : mode == "step" ? be_stepped : run_rounds;
  request.host(environment, [&](Workload& workload) { drive(request, workload); });
}

}  // namespace
}  // namespace worker

int main(int argc, char** argv) { return worker::serve(argc, argv, worker::work); }
