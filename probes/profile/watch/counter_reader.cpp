#include "probes/profile/watch/counter_reader.hpp"

#include <algorithm>

namespace profile {
namespace {

constexpr std::uint64_t kMostProcessors = 1 << 16;

}  // namespace

CounterReader::CounterReader(const GoBinary& binary, Address shift, bool from_start)
    : binary_(binary), shift_(shift) {
  if (from_start) last_ = Reading{std::vector<std::uint64_t>(wait_buckets(binary.release)), {}};
}

bool CounterReader::find_slices(MemoryView& view) {
  const CounterLayout& layout = *binary_.counters;
  const auto find = [&](const std::vector<Address>& variables, const auto& holds) -> Address {
    for (const Address variable : variables) {
      // Both functions replace the slice, and so use its length and its capacity too.
      if (!std::ranges::binary_search(variables, variable + 8) ||
          !std::ranges::binary_search(variables, variable + 16))
        continue;
      const Address slice = variable + shift_;
      const std::uint64_t length = view.word(slice + 8);
      if (length != 0 && length <= view.word(slice + 16) && holds(view.word(slice), length)) return slice;
    }
    return 0;
  };
  goroutines_ = find(layout.near_goroutines, [&](Address elements, std::uint64_t length) {
    const Address g = view.word(elements + 8 * (length - 1));
    return g != 0 && view.word(g + binary_.goroutines->self) == g;
  });
  // The first P has made the main goroutine, and so holds a batch of numbers for more.
  processors_ = find(layout.near_processors, [&](Address elements, std::uint64_t length) {
    if (length > kMostProcessors) return false;
    const Address first = view.word(elements);
    const std::uint64_t next = view.word(first + layout.next_id);
    return next != 0 && view.word(first + layout.last_id) - next <= 16 &&
           view.half_word(view.word(elements + 8 * (length - 1)) + layout.id) == length - 1;
  });
  return goroutines_ != 0 && processors_ != 0;
}

std::optional<CounterReader::Reading> CounterReader::take(const Descriptor& memory) {
  MemoryView view(memory);
  if (!binary_.counters || ((processors_ == 0 || goroutines_ == 0) && !find_slices(view)))
    return std::nullopt;
  const CounterLayout& layout = *binary_.counters;
  Reading reading;
  reading.allocated = view.word(goroutines_ + 8);
  // Ps take numbers for new goroutines in batches, from one counter.
  std::uint64_t highest = 0;
  std::uint64_t unused = 0;
  for (std::uint64_t index = 0; index < std::min(view.word(processors_ + 8), kMostProcessors); ++index) {
    MemoryView own(memory);
    const Address p = view.word(view.word(processors_) + 8 * index);
    if (p == 0) return std::nullopt;  // GOMAXPROCS is being changed
    reading.system_calls.push_back(own.half_word(p + layout.system_calls));
    const std::uint64_t last = own.word(p + layout.last_id);
    highest = std::max(highest, last);
    unused += last - own.word(p + layout.next_id);
  }
  reading.created = highest - 1 - unused;
  // Last, so that its success shows that the process was there for all of the above.
  reading.waits.resize(wait_buckets(binary_.release));
  const std::span bytes(reinterpret_cast<char*>(reading.waits.data()), 8 * reading.waits.size());
  if (memory.read(bytes, layout.waits + shift_).size() != bytes.size()) return std::nullopt;
  return reading;
}

bool CounterReader::read(const Descriptor& memory, Counts& counts) {
  std::optional<Reading> now = take(memory);
  if (!now) return false;
  if (!last_) last_ = now;
  counts.waits.resize(now->waits.size());
  for (std::size_t index = 0; index < now->waits.size(); ++index) {
    counts.waits[index] += now->waits[index] - last_->waits[index];
  }
  // A P that is taken out of use keeps its count, and may come back with it.
  std::vector<std::uint32_t>& calls = last_->system_calls;
  calls.resize(std::max(calls.size(), now->system_calls.size()));
  for (std::size_t index = 0; index < now->system_calls.size(); ++index) {
    counts.system_calls += now->system_calls[index] - calls[index];
    calls[index] = now->system_calls[index];
  }
  now->system_calls = std::move(calls);
  counts.created += now->created - last_->created;
  counts.allocated += now->allocated - last_->allocated;
  last_ = std::move(now);
  return true;
}

}  // namespace profile
