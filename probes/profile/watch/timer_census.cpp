#include "probes/profile/watch/timer_census.hpp"

#include <algorithm>

namespace profile {
namespace {

constexpr std::size_t kHeapsRead = 4;
// The timers at the top of a heap fire soonest, and are all read. The rest are sampled.
constexpr std::size_t kTopTimers = 24, kOtherTimers = 8, kLargestHeap = 1 << 28;
// A goroutine counts its stops up to 255, which at 1,000 a second is enough for this long.
constexpr double kOpenSeconds = 0.1;
// A timer that is so near its time is taken to fire. Most timeouts are stopped long before.
constexpr double kImminentSeconds = 2e-3;
constexpr std::size_t kChannelWords = 12, kMostKinds = 1000;

}  // namespace

TimerCensus::TimerCensus(Code& code, const Memory& memory, Unwinder& unwinder, Observations& seen)
    : code_(code), layout_(*code.binary().layout), memory_(memory), unwinder_(unwinder), seen_(seen) {}

void TimerCensus::begin(const RuntimeState& state, double now) {
  std::vector<Processor> with_timers = state.processors;
  std::erase_if(with_timers, [](const Processor& p) { return p.earliest_timer == 0; });
  std::shuffle(with_timers.begin(), with_timers.end(), random_);
  const std::size_t count = std::min(with_timers.size(), kHeapsRead);
  entries_.clear();
  for (std::size_t index = 0; index < count; ++index)
    add_heap(with_timers[index], static_cast<double>(with_timers.size()) / static_cast<double>(count), now);
  began_ = now;
}

void TimerCensus::add_heap(const Processor& p, double weight, double now) {
  const TimerFields& at = *layout_.timers;
  const std::string slice = memory_.bytes(p.address + at.heap, 16);
  const auto heap = read_at<Address>(slice, 0);
  const auto length = read_at<std::size_t>(slice, 8);
  if (length > kLargestHeap) return;
  const std::size_t top = std::min(length, kTopTimers);
  const std::size_t others = std::min(length - top, kOtherTimers);
  const std::size_t start = others > 0 ? random_() % (length - top) : 0;
  Batch pointers;
  for (std::size_t index = 0; index < top; ++index) pointers.add(heap + index * at.stride, 8);
  for (std::size_t index = 0; index < others; ++index)
    pointers.add(heap + (top + (start + index * (length - top) / others) % (length - top)) * at.stride, 8);
  pointers.read(memory_);
  Batch timers;
  for (std::size_t index = 0; index < top + others; ++index)
    timers.add(read_at<Address>(pointers[index], 0), at.size);
  timers.read(memory_);
  for (std::size_t index = 0; index < top + others; ++index)
    add_timer(timers[index],
              index < top ? weight : weight * static_cast<double>(length - top) / static_cast<double>(others),
              now);
}

// A channel's record is not described. Its queue of receivers is the one pointer in it that leads to a
// goroutine.
Address TimerCensus::receiver_on(Address channel) const {
  const std::string record = memory_.bytes(channel, 8 * kChannelWords);
  const Address text_end = code_.binary().functions.end() + code_.shift();
  for (std::size_t index = 0; index + 1 < kChannelWords; ++index) {
    // With one receiver, the queue's first and last are the same.
    const auto first = read_at<Address>(record, 8 * index);
    if (first <= text_end || first != read_at<Address>(record, 8 * index + 8)) continue;
    if (const Address g = memory_.word(first); g != 0 && memory_.word(g + layout_.g.self) == g) return g;
  }
  return 0;
}

void TimerCensus::add_timer(std::string_view timer, double weight, double now) {
  const TimerFields& at = *layout_.timers;
  const auto seconds = [&](Offset field) {
    return 1e-9 * static_cast<double>(read_at<std::int64_t>(timer, field));
  };
  const bool is_live = at.state_is_bits ? go::is_live_timer_state(read_at<std::uint8_t>(timer, at.state))
                                        : go::is_live_timer_status(read_at<std::uint32_t>(timer, at.state));
  Entry entry{{}, {.timers = weight, .longest = std::max(0.0, seconds(at.when) - now)}};
  if (!is_live || !unwinder_.push(entry.kind.stack, memory_.word(read_at<Address>(timer, at.function))))
    return;

  const go::Role role = code_.places().known(entry.kind.stack.back()).role;
  const auto argument = read_at<Address>(timer, at.argument + 8);  // after its type
  const Address g = role == go::Role::wakes_sleeper ? argument
                    : role == go::Role::sends_time  ? receiver_on(argument)
                                                    : 0;
  if (role != go::Role::none) entry.kind.stack = g != 0 ? unwinder_.goroutine_at(g).stack : Stack();
  if (role == go::Role::starts_callback) unwinder_.push(entry.kind.stack, memory_.word(argument));
  entry.kind.wakes = g != 0 || role == go::Role::starts_callback;
  if (seconds(at.period) > 0) {
    entry.kind.period = to_two_digits(seconds(at.period));  // periods with some jitter are one kind
    entry.use.rate = weight / seconds(at.period);
  } else if (entry.kind.stack.empty()) {
    return;  // its goroutine runs, or nothing waits for it
  } else if (g != 0) {
    entry.sleeper = g;
    entry.stops = memory_.word(g + layout_.g.stops);
  } else if (entry.use.longest > 0 && entry.use.longest < kImminentSeconds) {
    entry.use.rate = weight / kImminentSeconds;
  }
  entries_.push_back(std::move(entry));
}

void TimerCensus::end_if_due(double now) {
  if (!began_ || now - *began_ < kOpenSeconds) return;
  std::map<TimerKind, TimerUse> found;
  for (Entry& entry : entries_) {
    if (entry.sleeper != 0) {
      const std::uint8_t stops = memory_.word(entry.sleeper + layout_.g.stops) - entry.stops;
      entry.use.rate = entry.use.timers * stops / (now - *began_);
    }
    TimerUse& use = found[entry.kind];
    use = {use.timers + entry.use.timers, use.rate + entry.use.rate, 0,
           std::max(use.longest, entry.use.longest)};
  }
  for (const auto& [kind, one] : found) {
    if (seen_.timers.size() >= kMostKinds && !seen_.timers.contains(kind)) continue;
    TimerUse& use = seen_.timers[kind];
    use = {use.timers + one.timers, use.rate + one.rate, use.squares + one.rate * one.rate,
           std::max(use.longest, one.longest)};
  }
  ++seen_.censuses;
  began_.reset();
}

}  // namespace profile
