#include "probes/profile/watch/runtime_reader.hpp"

#include <algorithm>

namespace profile {
namespace {

constexpr std::uint64_t kMostProcessors = 1 << 12;
constexpr std::size_t kMostThreads = 1 << 17;
constexpr std::uint32_t kMostQueued = 1U << 30;
constexpr std::size_t kPiecesOfProcessor = 3;
// A rate over less CPU time than this says more about the kernel's accounting than about the program.
constexpr double kShortestRateSeconds = 1e-3;

double seconds_at(std::string_view bytes, std::uint64_t offset) {
  return 1e-9 * static_cast<double>(read_at<std::int64_t>(bytes, offset));
}

}  // namespace

RuntimeReader::RuntimeReader(const GoBinary& binary, Address shift, const Memory& memory)
    : binary_(binary), layout_(*binary.layout), shift_(shift), memory_(memory) {}

bool RuntimeReader::find_processors() {
  BlockCache cache(memory_);
  const auto word = [&](Address address) {
    Address value = 0;
    cache.read({reinterpret_cast<char*>(&value), sizeof value}, address);
    return value;
  };
  const auto find = [&](const std::vector<Address>& variables, const auto& holds) -> Address {
    for (const Address variable : variables) {
      // Both functions replace the slice, and so use its length and its capacity too.
      if (std::ranges::count(variables, variable + 8) == 0 ||
          std::ranges::count(variables, variable + 16) == 0)
        continue;
      const Address slice = variable + shift_;
      const std::uint64_t length = word(slice + 8);
      if (length != 0 && length <= word(slice + 16) && holds(word(slice), length)) return slice;
    }
    return 0;
  };
  all_goroutines_ = find(layout_.near_goroutines, [&](Address elements, std::uint64_t /*length*/) {
    const Address g = word(elements);
    return g != 0 && word(g + layout_.g.self) == g;
  });
  // The first P has made the main goroutine, and so holds a batch of numbers for more.
  all_processors_ = find(layout_.near_processors, [&](Address elements, std::uint64_t length) {
    const std::uint64_t next = word(word(elements) + layout_.p.next_number);
    return length <= kMostProcessors && next != 0 &&
           word(word(elements) + layout_.p.last_number) - next <= go::kNumberBatch &&
           static_cast<std::uint32_t>(word(word(elements + 8 * (length - 1)) + layout_.p.id)) == length - 1;
  });
  processors_.clear();
  if (all_goroutines_ == 0 || all_processors_ == 0) return false;
  for (std::uint64_t index = 0; index < word(all_processors_ + 8); ++index)
    processors_.push_back(word(word(all_processors_) + 8 * index));
  return true;
}

std::optional<Processor> RuntimeReader::processor_of(const Batch& batch, std::size_t index) const {
  const ProcessorFields& at = layout_.p;
  const std::string_view record = batch[kPiecesOfProcessor * index];
  const auto number = [&](Offset offset) { return read_at<std::uint32_t>(record, offset); };
  Processor p{processors_[index],
              static_cast<go::ProcessorStatus>(number(at.status)),
              number(at.ticks),
              number(at.system_calls),
              read_at<Address>(record, at.thread),
              number(at.head),
              number(at.tail),
              read_at<Address>(batch[kPiecesOfProcessor * index + 1], 0),
              layout_.timers ? seconds_at(batch[kPiecesOfProcessor * index + 2], 0) : 0};
  if (number(at.id) != index || p.status > go::ProcessorStatus::dead || p.tail - p.head > go::kQueueSize)
    return std::nullopt;
  return p;
}

std::optional<RuntimeState> RuntimeReader::read() {
  if (processors_.empty() && !find_processors()) return std::nullopt;
  const ProcessorFields& at = layout_.p;
  const Offset record_size = 8 + std::max({at.id, at.status, at.ticks, at.system_calls, at.thread,
                                           at.next_number, at.last_number, at.head, at.tail});
  Batch batch;
  for (const Address p : processors_) {
    batch.add(p, record_size);
    batch.add(p + at.next, 8);
    batch.add(p + (layout_.timers ? layout_.timers->earliest : 0), 8);
  }
  const std::optional<SchedulerAddresses>& sched = layout_.scheduler;
  const std::size_t lengths = batch.add(all_processors_ + 8, 8);
  batch.add(all_goroutines_ + 8, 8);
  const std::size_t scheduler =
      sched ? batch.add(sched->last_poll + shift_, sched->last_restart + 8 - sched->last_poll) : 0;
  const std::size_t pollers = layout_.poll_waiters ? batch.add(*layout_.poll_waiters + shift_, 4) : 0;
  const std::size_t waits =
      layout_.waits ? batch.add(*layout_.waits + shift_, 8 * go::release(binary_.minor).waits.buckets) : 0;
  if (!batch.read(memory_) || read_at<std::uint64_t>(batch[lengths], 0) != processors_.size()) {
    processors_.clear();
    return std::nullopt;
  }

  RuntimeState state;
  // Ps take numbers for new goroutines in batches, from one counter.
  std::uint64_t unused = 0;
  for (std::size_t index = 0; index < processors_.size(); ++index) {
    const std::optional<Processor> p = processor_of(batch, index);
    if (!p) return std::nullopt;
    state.processors.push_back(*p);
    const auto last = read_at<std::uint64_t>(batch[kPiecesOfProcessor * index], at.last_number);
    state.created = std::max(state.created, last);
    unused += last - read_at<std::uint64_t>(batch[kPiecesOfProcessor * index], at.next_number);
  }
  state.created -= 1 + unused;
  state.allocated = read_at<std::uint64_t>(batch[lengths + 1], 0);
  if (sched) {
    const std::string_view record = batch[scheduler];
    const std::uint64_t queue = sched->queue - sched->last_poll;
    state.last_poll = seconds_at(record, 0);
    state.queue_first = read_at<Address>(record, queue);
    state.queue_last = read_at<Address>(record, queue + 8);
    state.queued = read_at<std::uint32_t>(record, queue + 16);
    state.stopping = read_at<std::uint8_t>(record, sched->stopping - sched->last_poll) != 0;
    state.last_restart = seconds_at(record, sched->last_restart - sched->last_poll);
    if (state.queued > kMostQueued) return std::nullopt;
  }
  if (layout_.poll_waiters) state.has_poll_waiters = read_at<std::int32_t>(batch[pollers], 0) > 0;
  if (layout_.waits) {
    state.waits.resize(batch[waits].size() / 8);
    std::memcpy(state.waits.data(), batch[waits].data(), batch[waits].size());
  }
  return state;
}

std::map<pid_t, Address> RuntimeReader::thread_records() {
  const ThreadFields& at = layout_.m;
  const auto is_thread = [&](Address m) {
    return m != 0 && memory_.word(memory_.word(m + at.g0) + layout_.g.thread) == m;
  };
  for (auto variable = layout_.near_threads.begin();
       all_threads_ == 0 && variable != layout_.near_threads.end(); ++variable) {
    if (is_thread(memory_.word(*variable + shift_))) all_threads_ = *variable + shift_;
  }
  std::map<pid_t, Address> records;
  Address m = all_threads_ != 0 ? memory_.word(all_threads_) : 0;
  for (std::size_t walked = 0; m != 0 && walked < kMostThreads; ++walked) {
    const std::string record = memory_.bytes(m, 8 + std::max(at.id, at.next));
    records.emplace(read_at<pid_t>(record, at.id), m);
    m = read_at<Address>(record, at.next);
  }
  return records;
}

void CountKeeper::add(const RuntimeState& state, double cpu_seconds, Counts& counts) {
  const bool counts_nothing = !last_ && !from_start_;
  if (!last_) last_ = from_start_ ? RuntimeState() : state;
  last_->waits.resize(state.waits.size());
  counts.waits.resize(state.waits.size());
  std::uint64_t recorded = 0;
  for (std::size_t index = 0; index < state.waits.size(); ++index) {
    counts.waits[index] += state.waits[index] - last_->waits[index];
    recorded += state.waits[index] - last_->waits[index];
  }
  // A P that is taken out of use keeps its count, and may come back with it.
  system_calls_.resize(std::max(system_calls_.size(), state.processors.size()));
  for (std::size_t index = 0; index < state.processors.size(); ++index) {
    const std::uint32_t calls = state.processors[index].system_calls;
    if (!counts_nothing) counts.system_calls += calls - system_calls_[index];
    system_calls_[index] = calls;
  }
  counts.created += state.created - last_->created;
  counts.allocated += state.allocated - last_->allocated;
  const double used = counts_nothing ? 0 : cpu_seconds - cpu_seconds_;
  counts.cpu_seconds += used;
  counts.highest_rate =
      std::max(counts.highest_rate, static_cast<double>(recorded) / std::max(used, kShortestRateSeconds));
  cpu_seconds_ = cpu_seconds;
  last_ = state;
}

}  // namespace profile
