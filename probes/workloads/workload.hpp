// What the instruments see of a scenario, whichever runtime it runs on.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace workloads {

struct Sizes {
  std::uint64_t goroutines = 1;
  std::uint64_t procs = 1;
  std::uint64_t buffer = 0;
  std::uint64_t working_set = 0;  // bytes

  bool operator==(const Sizes&) const = default;
};

// What is seen by observing single turns, which is never done while a batch is timed.
struct Observation {
  std::uint64_t switches = 0;
  // Those after which the goroutine ran on another P. Absent where the runtime has no Ps.
  std::optional<std::uint64_t> moves;
  std::vector<std::uint64_t> latencies_ns;
};

// A scenario that has been set up and is ready to be timed.
class Workload {
 public:
  virtual ~Workload() = default;

  // Does `rounds` rounds on the calling goroutine. A round takes every goroutine through its whole cycle, so
  // any number of rounds has the same mix of work.
  virtual void run(std::uint64_t rounds) = 0;

  // The units of work (Scenario::per) done so far, as counted while they happened.
  [[nodiscard]] virtual std::uint64_t units() const = 0;

  // The sum of how late each wake-up has been, where the scenario has timers.
  [[nodiscard]] virtual std::optional<std::uint64_t> late_ns() const { return std::nullopt; }

  // Does whole rounds for about this long, and observes them.
  virtual Observation observe(std::chrono::nanoseconds /*duration*/) { return {}; }
};

// For long runs that are not timed. A preemption can leave a scenario on another path until its next batch
// starts, so one long batch would be a chance mix of two. Runs of any length have the same number of batches,
// whose cost cancels in a difference.
inline void run_in_batches(Workload& workload, std::uint64_t rounds) {
  for (std::uint64_t batches = std::min<std::uint64_t>(rounds, 128); batches > 0; --batches) {
    const std::uint64_t batch = rounds / batches;
    workload.run(batch);
    rounds -= batch;
  }
}

// The stack on which a thread runs the scheduler.
struct SchedulerStack {
  std::uintptr_t low = 0;
  std::uintptr_t high = 0;
};

struct Environment {
  // The CPUs to run on, one for each P. Empty leaves threads where the kernel puts them.
  std::vector<int> cpus;
  // A stepped switch outlasts a time slice, so nothing may be preempted for running long.
  bool stepped = false;
  // If set, called on each thread that will run goroutines, before it runs any.
  std::function<void(SchedulerStack)> on_thread_start;
};

// Called once, on a goroutine with a stack large enough for ordinary library code.
using Driver = std::function<void(Workload&)>;

// The values that one size may take. A size that the scenario does not have is a range of one value.
struct SizeRange {
  std::uint64_t least = 0;
  std::uint64_t usual = 0;
  std::uint64_t most = 0;
};

// A part of a scenario's latency: what another scenario's median has over the stage before.
struct Stage {
  std::string_view metric;
  std::string_view runtime;  // empty for the same one
  std::string_view scenario;
};

struct Latency {
  // Set if a goroutine's next event begins only this long after its last one has ended. A slow event then
  // keeps others from happening, which the percentiles must make up for.
  std::optional<std::chrono::nanoseconds> pause;
  // Events follow a timetable, so the time of a round says nothing, and the cost of one is its latency.
  bool paced = false;
  std::span<const Stage> stages;  // the last is the scenario itself
};

// What would change the other scenarios, or may not link, is kept to a Go program of its own.
enum class GoBuild { usual, cgo, runtime_internals };

struct Scenario {
  std::string_view name;
  std::string_view summary;  // one line
  std::string_view per = "switch";
  SizeRange goroutines{1, 1, 1};
  SizeRange procs{1, 1, 1};
  SizeRange buffer;
  SizeRange working_set;

  // Why the scenario has no phase split; empty if it has one.
  std::string_view no_phases;
  // Why its phases cannot be timed alone, though it has them.
  std::string_view no_stamps;
  // The path taken depends on the clock or on other threads even with one P, so stepping would change it.
  bool timing_dependent = false;
  // A round mostly waits for the clock, so its cost is no number of core cycles.
  bool waits = false;
  std::optional<Latency> latency;
  // The first release 1.N of Go that has what the scenario uses.
  int oldest_go = 0;
  GoBuild go_build = GoBuild::usual;

  // Sets the scenario up, calls the driver, tears it down, and throws if the outcome was wrong.
  std::function<void(const Sizes&, const Environment&, const Driver&)> host;
  // An upper estimate of the resident bytes needed.
  std::uint64_t (*memory)(const Sizes&) = nullptr;
  // The same scenario for another duration than the usual one, if it has one.
  Scenario (*lasting)(std::chrono::nanoseconds) = nullptr;

  [[nodiscard]] bool paced() const { return latency && latency->paced; }
};

}  // namespace workloads
