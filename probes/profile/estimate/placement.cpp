// The timer's samples tell how much time went to each kind of the scheduler's work, but not for which
// goroutine. Stops tell that. So each kind's time is divided among the stops that found the same kind, which
// also takes out any bias of the stops toward one kind.
#include "probes/profile/estimate/placement.hpp"

#include <algorithm>
#include <map>

#include "probes/profile/runtime_names.hpp"
#include "results/model/profile.hpp"

namespace profile {
namespace {

// The reason for the stop as the thread's stack tells it, and the activity.
using Kind = std::pair<std::string_view, std::string_view>;

class Placer {
 public:
  explicit Placer(const FunctionTable& functions) : functions_(functions) {}

  std::vector<Frame> frames_of(const Stack& stack) {
    std::vector<Frame> frames;
    for (const Address pc : stack) frames.insert(frames.end(), at(pc).begin(), at(pc).end());
    return frames;
  }

  // The work of `thread`, for the goroutine that `stop` found.
  Slice slice_of(const Sample& thread, const Sample& stop, const Tally& time) {
    const std::vector<Frame> frames = frames_of(thread.thread);
    Slice slice{work_of(frames), {}, {}, {}, time};
    append(slice, thread.thread);
    if (!slice.work) return slice;

    const bool on_own_stack = slice.work->phase == results::kOutside;
    const std::vector<Frame> goroutine = on_own_stack ? frames : frames_of(stop.goroutine);
    const bool is_stack = on_own_stack ? frames.back().function != kSystemStack : stop.trail == Trail::parked;
    slice.reason =
        reason_of(work_of(frames_of(stop.thread)).value_or(*slice.work), is_stack ? goroutine : Frames());
    if (const Frame* site = site_of(goroutine)) slice.site = site_name(*site);
    if (!on_own_stack) {
      if (stop.trail == Trail::resumed) {
        if (!slice.site.empty()) slice.site = results::resumed_site(slice.site);
        slice.frames.push_back({"(resumed elsewhere)"});
      }
      if (stop.trail == Trail::exited) slice.frames.push_back({"(exited)"});
      if (stop.trail == Trail::none) slice.frames.push_back({std::string(results::not_placed)});
      append(slice, stop.goroutine);
    }
    if (slice.reason.empty()) slice.reason = results::not_placed;
    if (slice.site.empty()) slice.site = results::not_placed;
    return slice;
  }

 private:
  const std::vector<Frame>& at(Address pc) {
    const auto [entry, is_new] = known_.try_emplace(pc);
    if (is_new) entry->second = functions_.frames_at(pc);
    return entry->second;
  }

  void append(Slice& slice, const Stack& stack) {
    for (const Address pc : stack) {
      const std::vector<Frame>& frames = at(pc);
      if (frames.empty()) slice.frames.push_back({"(not Go code)"});
      for (const Frame& frame : frames) {
        if (frame.function == "runtime.goexit") continue;  // every goroutine's stack ends in it
        slice.frames.push_back({std::string(frame.function), std::string(frame.file),
                                static_cast<std::uint32_t>(frame.line), &frame != &frames.back()});
      }
    }
  }

  const FunctionTable& functions_;
  std::map<Address, std::vector<Frame>> known_;
};

// The samples that shares are taken from. A timer that cannot see the kernel leaves that part to the stops.
Samples timed_samples(const Observations& seen) {
  Samples samples = seen.ticks;
  for (const auto& [sample, tally] : seen.stops) {
    if (seen.timer == Timer::none || (seen.timer == Timer::user && sample.in_kernel))
      samples[sample] += tally;
  }
  return samples;
}

// Absent where the sample's own stack tells whose work it is.
std::optional<Kind> kind_to_divide(const std::optional<Work>& work, Frames frames) {
  if (!work) return std::nullopt;
  if (work->phase == results::kSchedule) return Kind{work->entry, work->activity};
  return frames.back().function == kSystemStack ? std::optional(Kind{kSystemStack, work->activity})
                                                : std::nullopt;
}

struct Stops {
  std::vector<const Samples::value_type*> members;
  double seconds = 0;

  void add(const Samples::value_type& stop) {
    members.push_back(&stop);
    seconds += stop.second.seconds;
  }
};

}  // namespace

Placement place(const Observations& seen, const FunctionTable& functions) {
  Placer placer(functions);
  Placement placement;
  std::map<Kind, Stops> stops;
  Stops once_a_switch;
  for (const auto& stop : seen.stops) {
    const std::vector<Frame> frames = placer.frames_of(stop.first.thread);
    const auto work = work_of(frames);
    if (work && work->phase == results::kOutside &&
        std::ranges::count(frames, kSystemStack, &Frame::function) != 0) {
      stops[{kSystemStack, work->activity}].add(stop);
    }
    if (!work || work->phase != results::kSchedule) continue;
    stops[{work->entry, work->activity}].add(stop);
    if (work->activity == kRunQueue) once_a_switch.add(stop);
  }

  const auto divide = [&](const Tally& time, const Stops& among, const Sample* thread) {
    for (const auto* member : among.members) {
      const auto& [stop, tally] = *member;
      const double part = tally.seconds / among.seconds;
      placement.slices.push_back(placer.slice_of(thread != nullptr ? *thread : stop, stop,
                                                 {0, part * time.seconds, part * time.squares}));
      placement.slices.back().stop_squares = tally.scaled(time.seconds / among.seconds).squares;
    }
  };

  std::map<Kind, Tally> times;
  std::map<results::Phase, std::pair<Sample, Tally>> registers;
  for (const auto& [sample, tally] : timed_samples(seen)) {
    const std::vector<Frame> frames = placer.frames_of(sample.thread);
    const auto work = work_of(frames);
    placement.all += tally;
    if (!work) placement.false_arrivals += tally.scaled(false_arrival_rate(frames));
    if (work && (work->phase == results::kGToG0 || work->phase == results::kG0ToG)) {
      // Halfway through mcall or gogo neither stack can be trusted. Each runs once for each switch.
      auto& [leaf, time] = registers[work->phase];
      leaf.thread = {
          *std::find_if(sample.thread.begin(), sample.thread.end(), [](Address pc) { return pc != 0; })};
      time += tally;
    } else if (const auto kind = kind_to_divide(work, frames);
               kind && seen.timer != Timer::none && stops.contains(*kind)) {
      times[*kind] += tally;
    } else {
      placement.slices.push_back(placer.slice_of(sample, sample, tally));
    }
  }
  for (const auto& [kind, time] : times) divide(time, stops.at(kind), nullptr);
  for (const auto& entry : registers) {
    const auto& [leaf, time] = entry.second;
    if (once_a_switch.members.empty()) placement.slices.push_back(placer.slice_of(leaf, leaf, time));
    divide(time, once_a_switch, &leaf);
  }
  return placement;
}

}  // namespace profile
