// Counts events from border to border, on a variant of the switch that reads the counters at each.
#include <algorithm>
#include <bit>

#include "probes/workers/counting.hpp"
#include "probes/workers/counting_borders.hpp"

namespace {

using namespace std::chrono_literals;
using instruments::CannotCount;

// The reads make a switch 3 to 300 times as slow, so a turn is short and there is a limit to them all.
constexpr auto kTurnWithoutReads = 250us;
constexpr auto kEnough = 40ms;
constexpr int kMostTurns = 8;
constexpr int kControlsATurn = 256;
// The scheduler times 1 run in 8, and looks at the global queue on 1 tick in 61.
constexpr std::uint64_t kSchedulerPeriod = 8 * 61;

void print_sums(const protocol::Table<protocol::BorderCount>& table, const instruments::BorderSums& sums) {
  for (std::size_t border = 0; border < instruments::kBorders; ++border) {
    worker::print(table, {{sums.passed[border], sums.kept[border], sums.counts[border]}});
  }
}

void count_on_this_thread(workloads::Workload& workload, std::span<const instruments::Event> events) {
  const std::uint64_t rounds =
      std::min(kSchedulerPeriod, std::bit_ceil(worker::rounds_lasting(workload, kTurnWithoutReads)));

  const instruments::CounterGroup group(events, instruments::Counted::this_thread);
  group.start();
  const auto [reader, enters_kernel] = group.cheapest_reader();
  worker::BorderTally measured;
  worker::BorderTally control;
  const std::uint64_t units_before = workload.units();
  const auto start = std::chrono::steady_clock::now();
  for (int turn = 0; turn < kMostTurns && (turn == 0 || std::chrono::steady_clock::now() - start < kEnough);
       ++turn) {
    begin_tally(reader, control);
    for (int pass = 0; pass < kControlsATurn; ++pass) worker::gmpbench_empty_phases();
    worker::end_tally();
    begin_tally(reader, measured);
    workload.run(rounds);
    worker::end_tally();
  }
  static_cast<void>(group.read());  // throws if the group was multiplexed
  if (measured.other_thread || control.other_thread) throw CannotCount("the phases ran on several threads");
  if (measured.failed_reads + control.failed_reads > 0) {
    throw CannotCount("the event was off the PMU at a phase border; stop other profilers");
  }
  worker::print_number(protocol::kUnits, workload.units() - units_before);
  worker::print(protocol::kCounterReads, {{reader.in_user_space, enters_kernel}});
  for (std::size_t event = 0; event < events.size(); ++event) {
    print_sums(protocol::kMeasuredBorders, measured.sums(event));
    print_sums(protocol::kControlBorders, control.sums(event));
  }
}

void count_phases(const worker::Request& request, std::span<const instruments::Event> events) {
  workloads::Environment environment;
  environment.stepped = request.number("preempt") == 0;  // else the slow switches would use up time slices
  request.host(environment, [&](workloads::Workload& workload) { count_on_this_thread(workload, events); });
}

}  // namespace

int main(int argc, char** argv) { return worker::serve_events(argc, argv, count_phases); }
