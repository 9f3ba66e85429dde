// What the instruments see of a scenario, whichever runtime it runs on.
#pragma once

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
};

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
  // The path taken depends on the clock or on other threads even with one P, so stepping would change it.
  bool timing_dependent = false;
  // A round mostly waits for the clock, so its cost is no number of core cycles.
  bool waits = false;

  // Sets the scenario up, calls the driver, tears it down, and throws if the outcome was wrong.
  void (*host)(const Sizes&, const Environment&, const Driver&) = nullptr;
  // An upper estimate of the resident bytes needed.
  std::uint64_t (*memory)(const Sizes&) = nullptr;
};

}  // namespace workloads
