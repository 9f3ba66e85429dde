#include "probes/profile/estimate/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "probes/profile/estimate/placement.hpp"
#include "probes/profile/estimate/shares.hpp"
#include "probes/profile/estimate/switches.hpp"
#include "results/model/text.hpp"

namespace profile {
namespace {

using results::Estimate;
using results::Reading;

constexpr std::uint64_t kFewestSamples = 100;
constexpr double kFewestTracked = 30;
// The CPU time of one sleep of a thread and of waking it; about 4 µs was measured in a virtual machine.
constexpr double kMostSleepSeconds = 8e-6;

std::uint64_t count_of(const Samples& samples) {
  Tally all;
  for (const auto& entry : samples) all += entry.second;
  return all.count;
}

Reading measured(const Estimate& estimate) { return Reading::measured({"figure"}, estimate); }

// `by_line` is for the groups whose rows depend on what the stops found.
void add(Weight& weight, const Slice& slice, bool by_line) {
  weight.seconds += slice.time.seconds;
  weight.squares += slice.time.squares;
  if (by_line && slice.stop_squares > 0) {
    weight.divided_seconds += slice.time.seconds;
    weight.stop_squares += slice.stop_squares;
  }
}

Bias bias_of(const Observations& seen, double sampled) {
  if (seen.cpu_seconds <= 0) return {};
  const double ratio = sampled / seen.cpu_seconds;
  // Stops may miss a thread's way into sleep and out of it altogether, while an excess elsewhere hides that.
  const double sleeping = seen.timer == Timer::user_and_kernel
                              ? 0
                              : kMostSleepSeconds * static_cast<double>(seen.sleeps) / seen.cpu_seconds;
  return {std::clamp(std::max(1 - ratio, sleeping), 0.0, 1.0), std::max(0.0, ratio - 1)};
}

class Figures {
 public:
  Figures(results::Profile& profile, const Observations& seen, const GoBinary& binary)
      : profile_(profile),
        seen_(seen),
        binary_(binary),
        placement_(place(seen, binary.functions)),
        bias_(bias_of(seen, placement_.all.seconds)) {}

  void add_rows() {
    add_totals(share_where(true, [](const Slice& slice) { return slice.work.has_value(); }));
    for (const results::Phase phase :
         {results::kGToG0, results::kSchedule, results::kG0ToG, results::kOutside}) {
      add_row("phase", name_of(phase), "cpu_share",
              share_where(phase == results::kSchedule || phase == results::kOutside,
                          [&](const Slice& slice) { return slice.work && slice.work->phase == phase; }));
    }
    add_group("activity", false, [](const Slice& slice) { return std::string(slice.work->activity); });
    add_group("reason", true, [](const Slice& slice) { return slice.reason; });
    add_group("site", true, [](const Slice& slice) { return slice.site; });
  }

  void add_stacks() {
    std::map<std::string, results::Stack> stacks;
    for (const Slice& slice : placement_.slices) {
      results::Stack stack{{slice.frames.rbegin(), slice.frames.rend()}, {0}};
      if (slice.work) {
        stack.labels = {{"activity", std::string(slice.work->activity)},
                        {"phase", std::string(name_of(slice.work->phase))},
                        {"reason", slice.reason}};
      }
      std::string key = slice.reason;
      for (const results::Frame& frame : stack.frames)
        key += fmt::format("\n{}:{}", frame.function.str(), frame.line);
      // Scaled so that the stacks add up to the program's CPU time.
      stacks.try_emplace(key, std::move(stack)).first->second.values[0] +=
          std::round(1e9 * seen_.cpu_seconds * slice.time.seconds / placement_.all.seconds);
    }
    for (auto& entry : stacks) profile_.stacks.push_back(std::move(entry.second));
  }

  void add_facts() {
    constexpr const char* samplers[] = {"ptrace", "perf-user", "perf"};
    profile_.sampling = {{"sampler", samplers[static_cast<int>(seen_.timer)]},
                         {"samples", static_cast<double>(placement_.all.count)},
                         {"stops", static_cast<double>(count_of(seen_.stops))},
                         {"sampled_seconds", placement_.all.seconds},
                         {"missed_share", bias_.missed},
                         {"wall_seconds", seen_.wall_seconds}};
  }

 private:
  void add_row(std::string_view group, std::string_view name, std::string_view metric, Reading reading) {
    profile_.rows.push_back({std::string(group), std::string(name), std::string(metric), std::move(reading)});
  }

  [[nodiscard]] std::optional<Reading> why_no_shares() const {
    if (placement_.all.count >= kFewestSamples) return std::nullopt;
    if (seen_.timer == Timer::none && !seen_.stops_refused.empty()) return stops_refused();
    return Reading::unresolved(
        fmt::format("the run gave {}, and {} are needed; run it for longer, or under load",
                    results::counted(placement_.all.count, "sample"), kFewestSamples));
  }

  [[nodiscard]] Reading stops_refused() const {
    return Reading::unavailable("the program could not be stopped or read: " + seen_.stops_refused);
  }

  [[nodiscard]] Reading unknown_layout() const {
    return Reading::unavailable(fmt::format(
        "the runtime's layout in this {} binary is not one that gmpbench knows; it knows Go 1.{} to 1.{}",
        binary_.version, kOldestRelease, kNewestRelease));
  }

  [[nodiscard]] std::optional<Reading> why_no_lines() const {
    if (!binary_.goroutines) return unknown_layout();
    if (seen_.stops.empty() && !seen_.stops_refused.empty()) return stops_refused();
    return why_no_shares();
  }

  template <typename Test>
  [[nodiscard]] Reading share_where(bool exposed, Test is_part) const {
    if (const auto absent = why_no_shares()) return *absent;
    Weight part;
    Weight whole;
    for (const Slice& slice : placement_.slices) {
      add(whole, slice, false);
      if (is_part(slice)) add(part, slice, false);
    }
    return measured(share_of(part, whole, bias_, exposed ? 1 : 0));
  }

  void add_totals(const Reading& share) {
    const auto total = [&](std::string_view metric, Reading reading) {
      add_row("total", "all", metric, std::move(reading));
    };
    total("cpu_seconds", seen_.cpu_seconds > 0
                             ? measured({seen_.cpu_seconds, {}, {}})
                             : Reading::unresolved("the program used no CPU time while it was watched"));
    std::optional<Reading> absent;
    SwitchFigures figures;
    if (!binary_.counters) {
      absent = unknown_layout();
    } else if (!seen_.counts.waits.empty()) {
      figures = switch_figures(seen_.counts, binary_.release, false_arrivals());
    } else if (!seen_.stops_refused.empty()) {
      absent = stops_refused();
    }
    const Reading too_few =
        Reading::unresolved("too few switches were seen; run it for longer, or under load");
    if (!absent && (figures.tracked < kFewestTracked || *figures.switches.low <= 0)) absent = too_few;

    // What ran after the last reading of the counters may have switched at the same rate.
    Estimate switches = figures.switches;
    const double counted = seen_.counts.cpu_seconds;
    if (!absent && counted > 0) *switches.high *= std::max(1.0, seen_.cpu_seconds / counted);
    total("switches", absent.value_or(measured(switches)));
    total("cpu_share", share);
    if (absent || !share.estimate()) {
      total("ns_per_switch", absent.value_or(share));
    } else {
      const double ns = 1e9 * counted;
      total("ns_per_switch",
            Reading::measured(results::metrics::ns, {*share.value() * ns / switches.value,
                                                     *share.low() * ns / *figures.switches.high,
                                                     *share.high() * ns / *switches.low}));
    }
    total("wait_p50_ns", absent.value_or(figures.median_wait ? measured(*figures.median_wait) : too_few));
    total("wait_p99_ns", absent.value_or(figures.p99_wait ? measured(*figures.p99_wait) : too_few));
  }

  // Four samples' worth may have gone unseen.
  [[nodiscard]] FalseArrivals false_arrivals() const {
    const Tally& seen = placement_.false_arrivals;
    const double sample = seen_.cpu_seconds / std::max(1.0, static_cast<double>(placement_.all.count));
    return {seen.seconds, seen.seconds + 2 * std::sqrt(seen.squares) + 4 * sample * kHighestFalseArrivalRate};
  }

  template <typename Name>
  void add_group(std::string_view group, bool by_line, Name name_of_slice) {
    const bool is_site = group == "site";
    if (const auto absent = by_line ? why_no_lines() : why_no_shares()) {
      add_row(group, results::not_placed, "cpu_share", *absent);
      if (is_site) add_row(group, results::not_placed, "schedule_share", *absent);
      return;
    }
    struct Weights {
      Weight all, schedule;
    };
    Weights whole;
    Weight switching;
    std::map<std::string, Weights> parts;
    if (by_line) parts.try_emplace(std::string(results::not_placed));
    for (const Slice& slice : placement_.slices) {
      add(whole.all, slice, by_line);
      if (!slice.work) continue;
      Weights& part = parts[name_of_slice(slice)];
      add(part.all, slice, by_line);
      add(switching, slice, by_line);
      if (slice.work->phase != results::kSchedule) continue;
      add(whole.schedule, slice, by_line);
      add(part.schedule, slice, by_line);
    }
    std::vector<std::pair<std::string, Weights>> ranked(parts.begin(), parts.end());
    std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) {
      return a.second.all.seconds > b.second.all.seconds;
    });
    for (const auto& [name, part] : ranked) {
      // Missed time falls to the activities that sleep or wake, and to each line as its other switching does.
      double exposure = enters_kernel(name) ? 1 : 0;
      if (by_line) exposure = switching.seconds > 0 ? *share_of(part.all, switching).high : 1;
      add_row(group, name, "cpu_share", measured(share_of(part.all, whole.all, bias_, exposure)));
      if (!is_site) continue;
      add_row(group, name, "schedule_share",
              whole.schedule.seconds > 0 ? measured(share_of(part.schedule, whole.schedule))
                                         : Reading::unresolved("no sample found the scheduler"));
    }
  }

  results::Profile& profile_;
  const Observations& seen_;
  const GoBinary& binary_;
  Placement placement_;
  Bias bias_;
};

}  // namespace

void add_figures(results::Profile& profile, const Observations& seen, const GoBinary& binary) {
  Figures figures(profile, seen, binary);
  figures.add_rows();
  figures.add_stacks();
  figures.add_facts();
}

}  // namespace profile
