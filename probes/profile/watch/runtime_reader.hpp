// Reads the scheduler's state and the counters that the runtime keeps anyway, in one system call.
#pragma once

#include <map>
#include <optional>

#include "probes/profile/binary/go_binary.hpp"
#include "probes/profile/observed/observations.hpp"
#include "probes/profile/watch/memory.hpp"

namespace profile {

struct Processor {
  Address address = 0;
  go::ProcessorStatus status{};
  std::uint32_t ticks = 0;  // one for each time slice that it began
  std::uint32_t system_calls = 0;
  Address thread = 0;
  std::uint32_t head = 0, tail = 0;
  Address next = 0;           // the goroutine that runs before its queue
  double earliest_timer = 0;  // on the program's clock; 0 if it has none

  [[nodiscard]] std::uint32_t ready() const { return tail - head + (next != 0 ? 1 : 0); }
};

struct RuntimeState {
  std::vector<Processor> processors;
  Address queue_first = 0, queue_last = 0;  // of the global queue
  std::uint32_t queued = 0;
  bool stopping = false;  // the world
  double last_restart = 0;
  double last_poll = 0;  // 0 while a thread waits in the poller
  bool has_poll_waiters = false;

  std::vector<std::uint64_t> waits;
  std::uint64_t created = 0, allocated = 0;
};

class RuntimeReader {
 public:
  // The binary must have a layout.
  RuntimeReader(const GoBinary& binary, Address shift, const Memory& memory);

  // Fails before the runtime has started, after its end, and while GOMAXPROCS changes.
  std::optional<RuntimeState> read();

  // The record of each thread, by its ID in the program's own namespace.
  std::map<pid_t, Address> thread_records();

 private:
  bool find_processors();
  [[nodiscard]] std::optional<Processor> processor_of(const Batch& batch, std::size_t index) const;

  const GoBinary& binary_;
  const Layout& layout_;
  Address shift_;
  const Memory& memory_;
  Address all_processors_ = 0, all_goroutines_ = 0, all_threads_ = 0;
  std::vector<Address> processors_;
};

// Adds up what the counters have gained.
class CountKeeper {
 public:
  // With `from_start`, all that the process has done so far counts; without, what follows the first state.
  CountKeeper(bool from_start, double cpu_seconds) : from_start_(from_start), cpu_seconds_(cpu_seconds) {}

  void add(const RuntimeState& state, double cpu_seconds, Counts& counts);

 private:
  bool from_start_;
  double cpu_seconds_;
  std::optional<RuntimeState> last_;
  std::vector<std::uint32_t> system_calls_;
};

}  // namespace profile
