// Reads the counters that the runtime keeps anyway, while it runs.
#pragma once

#include <optional>
#include <vector>

#include "probes/profile/binary/go_binary.hpp"
#include "probes/profile/observations.hpp"
#include "probes/profile/watch/proc.hpp"

namespace profile {

class CounterReader {
 public:
  // With `from_start`, all that the process has done so far counts; without, what follows the first reading.
  CounterReader(const GoBinary& binary, Address shift, bool from_start);

  // Adds what has happened since the last reading. Fails before the runtime has started, and after its end.
  bool read(const Descriptor& memory, Counts& counts);

 private:
  struct Reading {
    std::vector<std::uint64_t> waits;
    std::vector<std::uint32_t> system_calls;  // of each P
    std::uint64_t created = 0;
    std::uint64_t allocated = 0;
  };

  bool find_slices(MemoryView& view);
  std::optional<Reading> take(const Descriptor& memory);

  const GoBinary& binary_;
  Address shift_;
  Address processors_ = 0;
  Address goroutines_ = 0;
  std::optional<Reading> last_;
};

}  // namespace profile
