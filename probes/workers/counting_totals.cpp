// Counts events on all threads over many rounds of the probe-free path.

#include "probes/workers/counting.hpp"

#include <algorithm>
#include <exception>

namespace {

using namespace std::chrono_literals;

// Long enough that the two reads come to under 0.01% of any count.
constexpr auto kLength = 20ms;

void count_totals(const worker::Request& request, std::span<const instruments::Event> events) {
  // Only threads that start later inherit a group.
  const instruments::CounterGroup group(events, instruments::Counted::this_and_later_threads);
  std::vector<std::uint64_t> counts;
  std::uint64_t units = 0;
  std::exception_ptr failure;  // kept until the scenario has been torn down
  request.host({}, [&](workloads::Workload& workload) {
    try {
      const std::uint64_t rounds = worker::rounds_lasting(workload, kLength);
      workload.run(rounds / 2);  // sysmon wakes often in its first milliseconds
      group.start();
      const std::uint64_t units_before = workload.units();
      const std::vector<std::uint64_t> before = group.read();
      run_in_batches(workload, rounds);
      counts = group.read();
      units = workload.units() - units_before;
      std::ranges::transform(counts, before, counts.begin(), std::minus());
    } catch (const instruments::CannotCount&) {
      failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
  worker::print_number(protocol::kUnits, units);
  for (const std::uint64_t count : counts) worker::print_number(protocol::kCounts, count);
}

}  // namespace

int main(int argc, char** argv) { return worker::serve_events(argc, argv, count_totals); }
