#include "probes/profile/estimate/slices.hpp"

#include <algorithm>

#include "probes/profile/estimate/policy.hpp"
#include "results/model/profile.hpp"

namespace profile {
namespace {

using go::Role;

constexpr std::string_view kTimerReason = "timer";

std::string_view reason_of(const Slice& slice, const Sites& sites) {
  if (slice.work.name == activity::sysmon || slice.work.name == activity::cgo) return slice.work.name;
  if (slice.work.name == activity::stack_growth) return "stack growth";
  const std::string_view own = sites.reason_of(slice.stack());
  // The collector's goroutines yield too, and that is no call of the program's.
  for (const std::uint32_t frame :
       slice.work.follows_stop&& own != go::reason::collector ? slice.sample->thread : Stack()) {
    if (sites.known(frame).role == Role::parking && !sites.known(frame).reason.empty())
      return sites.known(frame).reason;
  }
  if (!own.empty()) return own;
  if (sites.has(slice.stack(), Role::entering_kernel)) return go::reason::system_call;
  if (slice.work.name == activity::timers && !slice.work.follows_stop) return kTimerReason;
  return slice.stack().empty() ? results::not_placed : "other";
}

Slice slice_of(const Sample& sample, const Tally& time, Sites& sites) {
  Slice slice{&sample, work_of(sample, sites), std::nullopt, time, {}, nullptr, sample.goroutine.stack};
  const Frames creator = sample.goroutine.creator;
  if (slice.work.follows_stop) {
    slice.site = sites.site_of(sample.goroutine);
  } else if (slice.work.name == activity::sysmon) {
    slice.site = sites.named("(sysmon)");
  } else {
    // A stack grows because a new goroutine starts with a small one.
    const bool grows = slice.work.name == activity::stack_growth && sites.site_of({}, creator)->is_own;
    slice.site = sites.site_of(grows ? Frames() : Frames(sample.thread), creator);
  }
  if (slice.work.phase) slice.reason = reason_of(slice, sites);
  // A goroutine of the collector does nothing else.
  if (sample.may_have_returned && slice.work.name != rest::program &&
      (slice.work.name != rest::gc || slice.site->is_own))
    slice.perhaps = std::exchange(slice.work, {std::nullopt, rest::program});
  return slice;
}

// Who gets a share of some time that belongs to none of them for certain.
struct Heir {
  const Site* site;
  std::string_view reason;
  Frames above;
  double weight = 0;
  double heaviest = 0;
};

class Heirs {
 public:
  void add(const Site* site, std::string_view reason, Frames above, double weight) {
    auto heir = std::ranges::find_if(
        heirs_, [&](const Heir& one) { return one.site == site && one.reason == reason; });
    if (heir == heirs_.end()) heir = heirs_.insert(heir, {site, reason, above});
    if (weight > heir->heaviest) *heir = {site, reason, above, heir->weight, weight};
    heir->weight += weight;
    weight_ += weight;
  }

  [[nodiscard]] double weight() const { return weight_; }

  // Moves this share of the slice to them. A division that rests on samples adds their spread.
  void inherit(Slice& slice, double share, std::vector<Slice>& into, double spread = 1) const {
    if (weight_ <= 0 || share <= 0) return;
    for (const Heir& heir : heirs_) {
      Slice& part = into.emplace_back(slice);
      part = {slice.sample, slice.work, slice.perhaps, slice.time.part(share * heir.weight / weight_),
              heir.reason,  heir.site,  heir.above};
      part.time.squares *= heirs_.size() > 1 ? spread : 1;
    }
    slice.time = slice.time.part(1 - share);
  }

 private:
  std::vector<Heir> heirs_;
  double weight_ = 0;
};

void join(std::vector<Slice>& slices, const std::vector<Slice>& more) {
  slices.insert(slices.end(), more.begin(), more.end());
  std::erase_if(slices, [](const Slice& slice) { return slice.time.seconds <= 0; });
}

// A goroutine that has resumed on another thread had stopped where those of its go statement are found
// stopped.
void place_resumed(std::vector<Slice>& slices) {
  std::map<Stack, Heirs> parked;
  std::map<Stack, double> resumed;
  for (const Slice& slice : slices) {
    const Goroutine& goroutine = slice.sample->goroutine;
    if (!slice.work.follows_stop) continue;
    if (goroutine.trail == Trail::parked)
      parked[goroutine.creator].add(slice.site, slice.reason, slice.above, slice.time.seconds);
    if (goroutine.trail == Trail::resumed) resumed[goroutine.creator] += slice.time.seconds;
  }
  std::vector<Slice> placed;
  for (Slice& slice : slices) {
    const Goroutine& goroutine = slice.sample->goroutine;
    const auto heirs = parked.find(goroutine.creator);
    if (!slice.work.follows_stop || goroutine.trail != Trail::resumed || heirs == parked.end()) continue;
    const std::string_view known_reason = slice.reason;
    const std::size_t first = placed.size();
    heirs->second.inherit(slice, 1, placed, 2 + resumed[goroutine.creator] / heirs->second.weight());
    for (std::size_t index = first; index < placed.size() && known_reason != results::not_placed; ++index)
      placed[index].reason = known_reason;
  }
  join(slices, placed);
}

// Running a timer is for its owner, and clearing stopped ones away is for the lines that set timers. A thread
// that wakes only to run a timer does so for its owner too, whichever goroutine it ran last.
void place_timers(std::vector<Slice>& slices, Sites& sites, const std::vector<TimerOwner>& owners,
                  double seconds, double switches) {
  Heirs firing;
  Heirs idle_firing;
  Heirs setters;
  for (const TimerOwner& owner : owners) {
    firing.add(owner.site, kTimerReason, *owner.stack, owner.rate.value * seconds);
    if (owner.idle_rate > 0)
      idle_firing.add(owner.site, kTimerReason, *owner.stack, owner.idle_rate * seconds);
  }
  const auto runs_timers = [&](const Slice& slice) {
    return slice.work.follows_stop && sites.has(slice.sample->thread, Role::running_timers);
  };
  double running = 0;
  for (const Slice& slice : slices) {
    if (runs_timers(slice)) running += slice.time.seconds;
    if (slice.work.name == activity::timers && !slice.work.follows_stop)
      setters.add(slice.site, kTimerReason, slice.stack(), slice.time.seconds);
  }
  if (setters.weight() == 0) setters.add(sites.named("(timers)"), kTimerReason, {}, 1);
  std::vector<Slice> placed;
  for (Slice& slice : slices) {
    if (runs_timers(slice)) {
      firing.inherit(slice, std::min(1.0, firing.weight() * policy::kDearestFiringSeconds / running), placed);
      setters.inherit(slice, slice.time.seconds > 0 ? 1 : 0, placed);
    } else if (slice.work.follows_stop && sites.has(slice.sample->thread, Role::scheduling) &&
               idle_firing.weight() > policy::kTellingShare * switches) {
      idle_firing.inherit(slice, idle_firing.weight() / (idle_firing.weight() + switches), placed);
    }
  }
  join(slices, placed);
}

// A sample in a channel's code cannot tell whether the operation will stop or wake a goroutine. Where one
// does, that code costs about as much as the stop or the wake-up. So a line's channel code counts as
// switching up to the time of its other switching, and no further.
void set_channel_operations_apart(std::vector<Slice>& slices) {
  struct Times {
    double channels = 0, switching = 0;
  };
  std::map<const Site*, Times> lines;
  const auto is_operation = [](const Slice& slice) { return slice.work.name == activity::channels; };
  for (const Slice& slice : slices) {
    if (is_operation(slice)) lines[slice.site].channels += slice.time.seconds;
    const bool stops_or_wakes = slice.work.phase && slice.reason != go::reason::preempted &&
                                !is_operation(slice) && slice.work.name != activity::lock_wait &&
                                slice.work.name != activity::profiling;
    if (stops_or_wakes) lines[slice.site].switching += slice.time.seconds;
  }
  const Work operation{std::nullopt, rest::channel_ops};
  std::vector<Slice> apart;
  for (Slice& slice : slices) {
    const Times times = lines[slice.site];
    if (times.channels <= times.switching) continue;
    if (slice.perhaps && slice.perhaps->name == activity::channels && times.switching == 0)
      slice.perhaps = operation;
    if (!is_operation(slice)) continue;
    Slice& part = apart.emplace_back(slice);
    part.work = operation;
    part.time = slice.time.part(1 - times.switching / times.channels);
    slice.time = slice.time.part(times.switching / times.channels);
  }
  join(slices, apart);
}

}  // namespace

std::vector<Slice> slices_of(const Observations& seen, Sites& sites, const std::vector<TimerOwner>& owners,
                             double switches) {
  std::vector<Slice> slices;
  for (const auto& [sample, time] : seen.samples) slices.push_back(slice_of(sample, time, sites));
  place_resumed(slices);
  place_timers(slices, sites, owners, seen.wall_seconds, switches);
  set_channel_operations_apart(slices);
  return slices;
}

}  // namespace profile
