#include "probes/profile/watch/memory_sampler.hpp"

#include <algorithm>

#include "probes/go/names.hpp"
#include "probes/profile/watch/latest_calls.hpp"

namespace profile {
namespace {

constexpr std::size_t kThreadsRead = 6;
constexpr std::size_t kG0Bytes = 3072;  // the poller's frame has half of that
// The most CPU time that a thread's sleep and its waking take, in a slow virtual machine.
constexpr double kMostSleepSeconds = 50e-6;
// A thread's record still names its goroutine when the scheduler begins, and names the next before it ends.
// In a tight loop of switches, those ends were measured to take up to 0.9 times as long as the part between.
constexpr double kMostForEnds = 1.5;
// Fewer looks would leave the time awake too uncertain to be set against the CPU time.
constexpr std::uint64_t kLooksSettledTogether = 1000;

Tally sum_of(const std::map<Sample, Tally>& samples) {
  Tally all;
  for (const auto& entry : samples) all += entry.second;
  return all;
}

}  // namespace

void settle(const ThreadLooks& looks, Observations& seen) {
  const Tally awake = sum_of(looks.awake);
  const Tally in_calls = sum_of(looks.in_calls);
  const Tally asleep = sum_of(looks.asleep);
  const double wall = awake.seconds + in_calls.seconds + asleep.seconds;
  const Accounts& used = looks.used;
  if (wall == 0 || used.ran <= 0) return;
  const double most_for_sleeps = used.arrivals * kMostSleepSeconds;
  const double for_awake = std::min(awake.seconds, used.ran);
  const double left = used.ran - for_awake;
  // Both a sleep in the scheduler and one in a call have their cost, and a call may also compute.
  const double sleeps_share = asleep.count == 0 ? 0 : asleep.seconds / (asleep.seconds + in_calls.seconds);
  const double for_asleep = std::min({left, most_for_sleeps, asleep.seconds}) * sleeps_share;
  const double for_calls = std::min(left - for_asleep, in_calls.seconds);

  const auto give = [&](const std::map<Sample, Tally>& samples, const Tally& all, double seconds,
                        double more_squares) {
    for (const auto& [sample, tally] : samples) {
      if (seconds <= 0) return;
      Tally part = tally.scaled(seconds / all.seconds);
      part.squares += more_squares * tally.seconds / all.seconds;
      seen.samples.add(sample, part);
    }
  };
  // What is left is as uncertain as the time awake.
  const double chance = awake.squares * (1 - awake.seconds / wall);
  give(looks.awake, awake, for_awake, 0);
  give(looks.in_calls, in_calls, for_calls, chance * (1 - sleeps_share));
  give(looks.asleep, asleep, for_asleep, chance * sleeps_share);

  // A thread that looked awake may have been waiting for a CPU, or blocked in a call.
  const double scheduler =
      for_asleep + (awake.seconds > 0 ? looks.scheduling * for_awake / awake.seconds : 0);
  const double late = looks.late * used.ran / wall;
  const double off_cpu = used.waited + looks.may_sleep + late;
  const double most =
      (1 + kMostForEnds) * looks.scheduling +
      std::clamp(used.ran - awake.seconds + off_cpu, 0.0, looks.can_schedule ? most_for_sleeps : 0);
  const double least = std::max(0.0, looks.scheduling - used.waited) +
                       std::clamp(left - in_calls.seconds - late, 0.0, for_asleep);
  seen.unseen_seconds += std::max(0.0, std::min(most, used.ran) - scheduler);
  seen.overseen_seconds += std::max(0.0, scheduler - least);
}

MemorySampler::MemorySampler(Code& code, const Memory& memory, Unwinder& unwinder, Observations& seen)
    : code_(code), layout_(*code.binary().layout), memory_(memory), unwinder_(unwinder), seen_(seen) {}

Sample MemorySampler::named(std::initializer_list<std::string_view> functions) {
  Sample sample;
  for (const std::string_view function : functions) sample.thread.push_back(code_.places().named(function));
  return sample;
}

MemorySampler::Watched& MemorySampler::watched(const Thread& thread) {
  Watched& one = threads_[thread.id];
  if (one.record == thread.record && (one.g0_top != 0 || one.record == 0)) return one;
  one.record = thread.record;
  one.g0_top = memory_.word(memory_.word(thread.record + layout_.m.g0) + layout_.g.saved_sp);
  const Code::Instruction* const start =
      code_.at(memory_.word(memory_.word(thread.record + layout_.m.start)));
  one.is_sysmon = start != nullptr && code_.places().known(start->places.back()).role == go::Role::monitoring;
  return one;
}

void MemorySampler::look(const std::vector<Thread*>& threads, double seconds, bool is_late) {
  std::vector<Thread*> chosen;
  std::sample(threads.begin(), threads.end(), std::back_inserter(chosen), kThreadsRead, random_);
  if (chosen.empty()) return;
  seconds *= static_cast<double>(threads.size()) / static_cast<double>(chosen.size());
  std::vector<Watched*> scheduled;
  for (const Thread* thread : chosen) {
    Watched& one = watched(*thread);
    ++one.looks.count;
    one.looks.can_schedule = one.record != 0 && !one.is_sysmon;
    if (one.looks.can_schedule) {
      one.looks.late += is_late ? seconds : 0;
      scheduled.push_back(&one);
    } else {
      one.looks.awake[named({one.is_sysmon ? go::name::sysmon : kNotGo})].add(seconds);
    }
  }
  look_at(scheduled, seconds);
}

// Each read depends on the one before, and they follow each other at once, since the goroutines move on.
void MemorySampler::look_at(const std::vector<Watched*>& threads, double seconds) {
  const ThreadFields& at = layout_.m;
  const Offset m_bytes =
      8 + std::max({at.current, at.processor, at.last_processor, at.allocating, at.locks, at.in_c});
  const std::size_t count = threads.size();
  Batch records;
  for (const Watched* thread : threads) records.add(thread->g0_top - kG0Bytes, kG0Bytes);
  for (const Watched* thread : threads) records.add(thread->record, m_bytes);
  if (!records.read(memory_)) ++seen_.delays.discarded;
  Batch goroutines;
  for (std::size_t index = 0; index < count; ++index) {
    const auto g = read_at<Address>(records[count + index], at.current);
    goroutines.add(g, g != 0 ? layout_.g.size : 0);
  }
  goroutines.read(memory_);
  Batch stacks;
  for (std::size_t index = 0; index < count; ++index) {
    const std::optional<StackPart> part =
        goroutines[index].empty() ? std::nullopt : std::optional(StackPart(layout_.g, goroutines[index]));
    stacks.add(part ? part->low : 0, part ? part->size : 0);
  }
  stacks.read(memory_);
  for (std::size_t index = 0; index < count; ++index)
    add(*threads[index], {records[count + index], records[index], goroutines[index], stacks[index]}, seconds);
}

// Before Go 1.26 a thread lets go of its P for a call, and then the P's status tells whether it may come
// back.
bool MemorySampler::has_lost_processor(std::string_view m) const {
  if (read_at<Address>(m, layout_.m.processor) != 0) return false;
  const auto p = read_at<Address>(m, layout_.m.last_processor);
  return p == 0 ||
         static_cast<go::ProcessorStatus>(memory_.word(p + layout_.p.status)) == go::ProcessorStatus::idle;
}

void MemorySampler::add(Watched& thread, const Copies& copies, double seconds) {
  const auto [m, g0, g, stack] = copies;
  if (read_at<Address>(m, layout_.m.g0) == 0) return;  // it could not be read
  if (!g.empty()) {
    const Sample sample = in_goroutine(copies);
    const bool in_call = sample.in_kernel || read_at<std::uint8_t>(m, layout_.m.in_c) != 0;
    const bool is_long = in_call && has_lost_processor(m);
    const auto is_socket = [&](std::uint32_t place) {
      return go::package_of(code_.places()[place].function) == "net";
    };
    if (in_call && !is_long && std::ranges::none_of(sample.thread, is_socket))
      thread.looks.may_sleep += seconds;
    (is_long ? thread.looks.in_calls : thread.looks.awake)[sample].add(seconds);
    return;
  }
  if (read_at<Address>(m, layout_.m.processor) != 0) {
    const Sample sample = in_scheduler(g0, thread.g0_top);
    // A thief keeps its P while it sleeps to let a goroutine's own P take it.
    const bool sleeps = std::ranges::any_of(sample.thread, [&](std::uint32_t place) {
      return code_.places().known(place).name == go::name::sleeps_briefly;
    });
    (sleeps ? thread.looks.asleep : thread.looks.awake)[sample].add(seconds);
    thread.looks.scheduling += sleeps ? 0 : seconds;
    return;
  }
  if (thread.g0_asleep != g0) {
    thread.g0_asleep = g0;
    thread.sample_asleep = in_scheduler(g0, thread.g0_top);
    thread.sample_asleep.in_kernel = true;
  }
  thread.looks.asleep[thread.sample_asleep].add(seconds);
}

Sample MemorySampler::in_scheduler(std::string_view g0, Address g0_top) {
  LatestCalls calls = latest_calls(code_, g0, g0_top - g0.size());
  const auto has = [&](const auto& is_wanted) {
    return std::ranges::any_of(calls.stack,
                               [&](std::uint32_t place) { return is_wanted(code_.places().known(place)); });
  };
  // A thread that has yet to run a goroutine has no frame of mcall.
  if (!has([](const go::Function& one) { return one.role == go::Role::parking; }))
    return named({go::name::schedule});
  const bool exits = has([](const go::Function& one) { return one.reason == go::reason::exit; });
  // It still has no goroutine, so a call that enters one is left over from the switch before.
  while (code_.places().known(calls.stack.front()).role == go::Role::resuming)
    calls.stack.erase(calls.stack.begin());
  return {.thread = std::move(calls.stack), .goroutine = unwinder_.goroutine_at(calls.stopped, exits)};
}

Sample MemorySampler::in_goroutine(const Copies& copies) {
  const std::string_view m = copies.m;
  const std::string_view g = copies.g;
  const go::Status status = go::status_of(read_at<std::uint32_t>(g, layout_.g.status));
  const bool in_c = read_at<std::uint8_t>(m, layout_.m.in_c) != 0;
  const bool in_call = status == go::Status::system_call || in_c;
  // A goroutine that runs has saved its registers only while its thread works for it on g0.
  const bool on_g0 = status == go::Status::running && read_at<Address>(g, layout_.g.saved_sp) != 0;
  const Code::Instruction* const left_at = code_.at(read_at<Address>(g, layout_.g.saved_pc));
  const bool grows = status == go::Status::copying_stack ||
                     (on_g0 && left_at != nullptr && left_at->frame_size == 0 &&
                      code_.places().known(left_at->places.back()).role != go::Role::borrowing);
  Stack calls = latest_calls_of(code_, g, copies.stack);
  const auto role_at = [&](std::uint32_t place) { return code_.places().known(place).role; };
  const bool collects = std::ranges::count(calls, go::Role::collecting, role_at) != 0;
  const bool has_stopped = !in_call && !grows && !collects && status != go::Status::running;
  // The thread had a goroutine, so the calls that left it, and that entered the kernel, had returned.
  calls.erase(calls.begin(), std::find_if(calls.rbegin(), calls.rend(), [&](std::uint32_t place) {
                               return role_at(place) == go::Role::leaving ||
                                      (in_call && role_at(place) == go::Role::entering_kernel);
                             }).base());
  Sample sample;
  if (grows) {
    sample = named({go::name::newstack});
  } else if (in_c) {
    sample = named({kNotGo, go::name::cgocall});
  } else if (read_at<std::int32_t>(m, layout_.m.allocating) != 0) {
    sample = named({go::name::mallocgc});
  } else if (has_stopped) {
    // It has stopped between the reads, so it may already have been on its way.
    sample = named({status == go::Status::dead ? go::name::exits : go::name::parks});
    if (status == go::Status::dead) calls.clear();
  }
  sample.thread.insert(sample.thread.end(), calls.begin(), calls.end());
  sample.in_kernel = in_call && !in_c;
  const bool is_in_runtime = on_g0 || grows || read_at<std::int32_t>(m, layout_.m.locks) != 0 ||
                             (collects && status == go::Status::waiting);
  sample.may_have_returned = !in_call && !is_in_runtime;
  unwinder_.push(sample.goroutine.creator, read_at<Address>(g, layout_.g.creator) - 1);
  return sample;
}

void MemorySampler::account(const Thread& thread, const Accounts& used, bool stays_active) {
  ThreadLooks& looks = threads_[thread.id].looks;
  looks.used = {looks.used.ran + used.ran, looks.used.waited + used.waited,
                looks.used.arrivals + used.arrivals};
  if (stays_active && looks.count < kLooksSettledTogether) return;
  settle(std::exchange(looks, {}), seen_);
  if (!stays_active) threads_.erase(thread.id);
}

void MemorySampler::finish() {
  for (const auto& [id, thread] : std::exchange(threads_, {})) settle(thread.looks, seen_);
}

}  // namespace profile
