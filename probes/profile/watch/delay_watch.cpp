#include "probes/profile/watch/delay_watch.hpp"

#include <algorithm>
#include <numeric>

#include "probes/profile/watch/latest_calls.hpp"

namespace profile {
namespace {

using go::ProcessorStatus;

// sysmon asks a goroutine to stop after 10 ms, and looks every 10 ms at the least.
constexpr double kOverdueSliceSeconds = 25e-3;
// A P that begins time slices more often than this may be polling between them, which leaves no trace.
constexpr double kRareSlicesPerSecond = 300;
constexpr std::size_t kQueuesRead = 2, kPlacesRead = 8;
// A time further back than this is garbage.
constexpr double kOldestSeconds = 1e6;

double age_since(double time, ReadTime now) {
  return time > 0 && now.before - time < kOldestSeconds ? std::max(0.0, now.before - time) : 0;
}

}  // namespace

DelayWatch::DelayWatch(Code& code, const Memory& memory, Unwinder& unwinder, Observations& seen)
    : code_(code), layout_(*code.binary().layout), memory_(memory), unwinder_(unwinder), seen_(seen) {}

Look DelayWatch::look(const RuntimeState& state, ReadTime now, double seconds) {
  remember(state, now);
  Look look{0, seconds, static_cast<double>(state.queued)};
  for (const Processor& p : state.processors) {
    look.ready += p.ready();
    look.busy += p.status == ProcessorStatus::running || p.status == ProcessorStatus::system_call ? 1 : 0;
  }
  look.all_busy = look.busy == static_cast<double>(state.processors.size());
  look_at_stop(state, now, look);
  if (look.ready == 0) {
    sightings_.clear();
  } else {
    pick_waker(state, seconds);
    look.ages[kRunQueue] = queue_age(state, now);
    look.held[kRunQueue] = look.ages[kRunQueue].least >= kNoticeableSeconds;
    pick_waiter(state, look);
  }
  look_at_timers(state, now, look);
  look_at_poll(state, now, look);
  last_ = now;
  return look;
}

void DelayWatch::remember(const RuntimeState& state, ReadTime now) {
  const double previous = last_.value_or(now).before;
  if (state.queued == 0 || !last_) global_queue_empty_ = now.before;
  const std::uint64_t recorded = std::accumulate(state.waits.begin(), state.waits.end(), std::uint64_t{0});
  few_switches_ =
      !state.waits.empty() && go::kTrackingPeriod * static_cast<double>(recorded - recorded_) < UINT8_MAX;
  recorded_ = recorded;
  histories_.resize(state.processors.size());
  for (std::size_t index = 0; index < histories_.size(); ++index) {
    const Processor& p = state.processors[index];
    History& history = histories_[index];
    // The counters wrap, so they are compared by their distance.
    std::erase_if(history.growth,
                  [&](const History::Growth& one) { return one.tail - p.head - 1 >= p.tail - p.head; });
    if (p.tail != p.head && (history.growth.empty() || history.growth.back().tail != p.tail))
      history.growth.push_back({p.tail, previous, now.after});
    history.new_slices_are_rare =
        p.ticks - history.ticks <= 1 + kRareSlicesPerSecond * (now.before - previous);
    if (p.ticks != history.ticks || p.status != ProcessorStatus::running || !last_)
      history.same_slice_since = now.after;
    history.ticks = p.ticks;
  }
}

// A P's queue tells when its first goroutine came, to within two looks. The goroutines themselves may tell
// more.
Age DelayWatch::queue_age(const RuntimeState& state, ReadTime now) {
  Age age{0, now.after - (state.queued > 0 ? global_queue_empty_ : last_.value_or(now).before)};
  std::vector<const Processor*> waited_on;
  for (std::size_t index = 0; index < histories_.size(); ++index) {
    if (state.processors[index].ready() > 0) waited_on.push_back(&state.processors[index]);
    if (histories_[index].growth.empty()) continue;
    age.least = std::max(age.least, now.before - histories_[index].growth.front().by);
    age.most = std::max(age.most, now.after - histories_[index].growth.front().not_before);
  }
  std::shuffle(waited_on.begin(), waited_on.end(), random_);
  waited_on.resize(std::min(waited_on.size(), kQueuesRead));
  std::vector<Address> goroutines{state.queue_first};
  Batch places;
  std::size_t count = 0;
  for (const Processor* p : waited_on) {
    goroutines.push_back(p->next);
    for (std::uint32_t place = p->head; place != p->tail && place - p->head < kPlacesRead; ++place, ++count)
      places.add(p->address + layout_.p.queue + 8 * (place % go::kQueueSize), 8);
  }
  places.read(memory_);
  for (std::size_t index = 0; index < count; ++index)
    goroutines.push_back(read_at<Address>(places[index], 0));
  std::erase(goroutines, 0);
  age.least = std::max(age.least, age_of_waiters(goroutines, now));
  age.most = std::max(age.most, age.least);
  return age;
}

// The runtime stamps one wait in eight. And one that has not stopped since an earlier look has waited since
// then. Its count of stops wraps at 256, so where there are that many switches, one match may be chance.
double DelayWatch::age_of_waiters(const std::vector<Address>& goroutines, ReadTime now) {
  const GoroutineFields& at = layout_.g;
  Batch batch;
  for (const Address g : goroutines) batch.add(g, at.size);
  batch.read(memory_);
  double oldest = 0;
  std::vector<Sighting> sightings;
  for (std::size_t index = 0; index < goroutines.size(); ++index) {
    const std::string_view record = batch[index];
    if (read_at<Address>(record, at.self) != goroutines[index] ||
        go::status_of(read_at<std::uint32_t>(record, at.status)) != go::Status::runnable)
      continue;
    Sighting sighting{goroutines[index], read_at<std::uint8_t>(record, at.stops), now.after, 1};
    const double stamp = 1e-9 * static_cast<double>(read_at<std::int64_t>(record, at.ready_since));
    for (const Sighting& earlier : sightings_) {
      if (earlier.g == sighting.g && earlier.stops == sighting.stops)
        sighting = {earlier.g, earlier.stops, earlier.first_seen, earlier.times + 1};
    }
    const bool is_proven = sighting.times > 2 || (sighting.times == 2 && few_switches_);
    oldest = std::max(oldest, stamp > 0   ? age_since(stamp, now)
                              : is_proven ? now.before - sighting.first_seen
                                          : 0);
    sightings.push_back(sighting);
  }
  sightings_ = std::move(sightings);
  return oldest;
}

void DelayWatch::pick_waiter(const RuntimeState& state, Look& look) {
  std::size_t place = any_of(static_cast<std::size_t>(look.ready));
  std::size_t index = 0;
  for (; index < state.processors.size() && place >= state.processors[index].ready(); ++index)
    place -= state.processors[index].ready();
  Address g = 0;
  if (index == state.processors.size()) {
    // The global queue is a list, of which only the ends are at hand.
    g = place % 2 == 0 ? state.queue_first : state.queue_last;
    index = any_of(state.processors.size());
  } else if (const Processor& p = state.processors[index]; place == p.tail - p.head) {
    g = p.next;
  } else {
    g = memory_.word(p.address + layout_.p.queue + 8 * ((p.head + place) % go::kQueueSize));
  }
  Goroutine waiter = unwinder_.goroutine_at(g);
  if (waiter.trail != Trail::parked && waiter.trail != Trail::fresh) ++seen_.delays.discarded;
  seen_.delays.waiters.add(waiter, look.ready * look.seconds);
  if (!state.stopping) blame(holder_of(state, index, kRunQueue), look.ready * look.seconds, look);
}

// Whoever wakes a goroutine puts it first on its own P.
void DelayWatch::pick_waker(const RuntimeState& state, double seconds) {
  const std::size_t start = any_of(state.processors.size());
  for (std::size_t step = 0; step < state.processors.size(); ++step) {
    const std::size_t index = (start + step) % state.processors.size();
    if (state.processors[index].next == 0) continue;
    const Stack waker = holder_of(state, index, kRunQueue).stack;
    const auto wakes = [&](std::uint32_t frame) {
      return code_.places().known(frame).role == go::Role::waking;
    };
    const Stack woken = std::ranges::any_of(waker, wakes)
                            ? unwinder_.goroutine_at(state.processors[index].next).stack
                            : Stack();
    if (!woken.empty()) seen_.wakings.add({.thread = waker, .woken = woken}, seconds);
    return;
  }
}

bool DelayWatch::first_timer_is_live(const Processor& p) const {
  const TimerFields& at = *layout_.timers;
  const Address timer = memory_.word(memory_.word(p.address + at.heap));
  const auto state = static_cast<std::uint32_t>(memory_.word(timer + at.state));
  return at.state_is_bits ? go::is_live_timer_state(state) : go::is_live_timer_status(state);
}

void DelayWatch::look_at_timers(const RuntimeState& state, ReadTime now, Look& look) {
  const auto overdue = [&](const Processor& p) { return age_since(p.earliest_timer, now); };
  const auto latest = std::ranges::max_element(state.processors, {}, overdue);
  const double age = overdue(*latest);
  if (age >= kNoticeableSeconds && !first_timer_is_live(*latest)) return;
  look.ages[kTimers] = {age, age};
  look.held[kTimers] = age >= kNoticeableSeconds;
  if (look.held[kTimers] && !state.stopping)
    blame(holder_of(state, latest - state.processors.begin(), kTimers), look.seconds, look);
}

// A P polls whenever it runs out of work, but only sysmon and a thread that waits in the poller note the
// time. So that time counts only if no P can have run out since the last look.
void DelayWatch::look_at_poll(const RuntimeState& state, ReadTime now, Look& look) {
  const auto had_work = [&](const History& history) {
    return history.new_slices_are_rare || (!history.growth.empty() && history.growth.front().by < now.after);
  };
  if (!state.has_poll_waiters || !look.all_busy || !std::ranges::all_of(histories_, had_work)) return;
  const double age = age_since(state.last_poll, now);
  look.ages[kPoll] = {age, age};
  look.held[kPoll] = age >= kNoticeableSeconds;
  if (look.held[kPoll]) blame(holder_of(state, any_of(state.processors.size()), kPoll), look.seconds, look);
}

void DelayWatch::look_at_stop(const RuntimeState& state, ReadTime now, Look& look) {
  if (!state.stopping || !last_) world_running_ = now.before;
  if (!state.stopping) return;
  if (state.last_restart != stop_follows_restart_) stop_seen_ = now.after;
  stop_follows_restart_ = state.last_restart;
  look.ages[kStoppedWorld] = {std::max(0.0, now.before - stop_seen_),
                              now.after - std::max(world_running_, state.last_restart)};
  look.held[kStoppedWorld] = true;
  // Every thread lets go of its P, but for the one that stopped them, and any that has yet to stop.
  Holder holder{kStoppedWorld, {}};
  for (std::size_t index = 0; index < state.processors.size(); ++index) {
    const Processor& p = state.processors[index];
    if (p.thread == 0 || holder.unpreemptible) continue;
    if (p.status == ProcessorStatus::stopped && holder.stack.empty()) {
      holder.stack = unwinder_.suspended_stack(goroutine_on(p));
      if (holder.stack.empty()) holder = holder_of(state, index, kStoppedWorld);
    } else if (p.status == ProcessorStatus::running && look.ages[kStoppedWorld].least >= kNoticeableSeconds) {
      if (Holder late = holder_of(state, index, kStoppedWorld); late.unpreemptible) holder = std::move(late);
    }
  }
  blame(holder, look.seconds, look);
}

Address DelayWatch::goroutine_on(const Processor& p) const {
  return p.thread != 0 ? memory_.word(p.thread + layout_.m.current) : 0;
}

Holder DelayWatch::holder_of(const RuntimeState& state, std::size_t index, Layer layer) {
  const Address g = goroutine_on(state.processors[index]);
  if (g == 0) return {layer, {}};
  const std::string record = memory_.bytes(g, layout_.g.size);
  if (read_at<Address>(record, layout_.g.self) != g) {
    ++seen_.delays.discarded;
    return {layer, {}};
  }
  const bool overdue = last_ && last_->before - histories_[index].same_slice_since >= kOverdueSliceSeconds;
  return {layer, latest_calls_of(code_, memory_, record),
          overdue && read_at<std::uint8_t>(record, layout_.g.asked_to_stop) != 0};
}

void DelayWatch::blame(const Holder& holder, double seconds, Look& look) {
  seen_.delays.holders.add(holder, seconds);
  if (look.holder.empty()) look.holder = holder.stack;
}

}  // namespace profile
