#include "probes/profile/estimate/cost_rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "probes/profile/estimate/policy.hpp"
#include "results/model/profile_names.hpp"
#include "results/model/text.hpp"

namespace profile {
namespace {

using results::Estimate;
using results::Metric;
using results::Reading;
namespace metrics = results::metrics;

constexpr std::string_view kInferred = "the memory sampler infers it from the latest calls on each stack";

class Rows {
 public:
  Rows(results::Profile& profile, const Observations& seen, const Costs& costs)
      : profile_(profile), seen_(seen), costs_(costs) {}

  void add_totals(const Reading& waiting) {
    const auto total = [&](const Metric& metric, Reading reading) {
      add("total", "all", metric, std::move(reading));
    };
    const double cpu = seen_.cpu_seconds;
    total(metrics::cpu_seconds, cpu <= 0
                                    ? Reading::unresolved("the program used no CPU time while it was watched")
                                : seen_.unwatched_seconds > 0
                                    ? if_all_watched(Reading::measured(
                                          metrics::cpu_seconds, {cpu, cpu, cpu + seen_.unwatched_seconds}))
                                    : Reading::measured(metrics::cpu_seconds, {cpu, {}, {}}));
    const std::optional<Reading> absent = why_no_count();
    const SwitchFigures figures = costs_.switches().value_or(SwitchFigures());
    total(metrics::switches, absent ? *absent : count(figures.switches));
    const Reading share =
        why_no_roles() ? *why_no_roles() : Reading::measured(metrics::cpu_share, costs_.switching_share());
    total(metrics::cpu_share, share);
    const double ns = 1e9 * seen_.counts.cpu_seconds;
    total(metrics::ns_per_switch,
          absent || !share.estimate()
              ? absent.value_or(share)
              : if_all_watched(Reading::measured(
                    metrics::ns_per_switch,
                    {*share.value() * ns / figures.switches.value, *share.low() * ns / *figures.switches.high,
                     *share.high() * ns / *figures.switches.low})));
    const std::optional<Reading> no_waits = absent ? absent : why_no_waits(figures, waiting);
    for (const auto& [metric, wait] : {std::pair(metrics::wait_p50_ns, figures.median_wait),
                                       std::pair(metrics::wait_p99_ns, figures.p99_wait)})
      total(metric, no_waits.value_or(wait ? if_all_watched(Reading::measured(metric, *wait)) : too_few()));
  }

  void add_phases() {
    auto parts = costs_.parts_by(
        [](const Slice&, const Work& work) { return work.phase ? name_of(*work.phase) : ""; });
    for (const results::Phase phase :
         {results::kGToG0, results::kSchedule, results::kG0ToG, results::kOutside}) {
      Part part = parts[name_of(phase)];
      const bool is_brief = results::kPhases[phase].too_short_to_sample;
      part.exposure = is_brief ? 0 : 1;
      std::optional<Reading> absent = phase == results::kOutside ? why_no_roles() : costs_.why_no_shares();
      if (!absent && is_brief && is_inferred())
        absent = Reading::unavailable("only the bpf sampler sees single instructions");
      add("phase", name_of(phase), metrics::cpu_share, absent ? *absent : share(part));
    }
  }

  void add_activities() {
    if (add_absence("activity", why_no_roles())) return;
    const auto parts =
        costs_.parts_by([](const Slice&, const Work& work) { return work.phase ? work.name : ""; });
    for (auto [name, part] : ranked(parts, seconds_of_part)) {
      part.exposure = enters_kernel(name) ? 1 : 0;
      if (part.time.seconds > 0) add("activity", name, metrics::cpu_share, if_exact(share(part)));
    }
  }

  void add_rest() {
    auto parts = costs_.parts_by([](const Slice&, const Work& work) { return work.phase ? "" : work.name; });
    for (const std::string_view name : rest::all) parts[name].is_switching = false;
    for (const auto& [name, part] : ranked(parts, seconds_of_part))
      add("rest", name, metrics::cpu_share, why_no_roles() ? *why_no_roles() : if_exact(share(part)));
  }

  void add_lines(std::string_view group, const std::function<std::string_view(const Slice&)>& name_of) {
    std::optional<Reading> absent = why_no_roles();
    if (!seen_.unreadable.empty()) absent = Reading::unavailable(seen_.unreadable);
    const bool is_site = group == "site";
    if (add_absence(group, absent)) {
      if (is_site) add(group, results::not_placed, metrics::schedule_share, *absent);
      return;
    }
    auto parts = costs_.parts_by(
        [&](const Slice& slice, const Work& work) { return work.phase ? name_of(slice) : ""; });
    auto scheduled = costs_.parts_by([&](const Slice& slice, const Work& work) {
      return work.phase == results::kSchedule ? name_of(slice) : "";
    });
    Tally schedule;
    for (const auto& entry : scheduled) schedule += entry.second.time;
    parts.try_emplace(results::not_placed);
    for (const auto& [name, part] : ranked(parts, seconds_of_part)) {
      if (part.time.seconds == 0 && name != results::not_placed) continue;
      add(group, name, metrics::cpu_share, Reading::measured(metrics::cpu_share, costs_.share_of_line(part)));
      if (!is_site) continue;
      add(group, name, metrics::schedule_share,
          schedule.squares > 0
              ? if_exact(Reading::measured(metrics::schedule_share, share_of(scheduled[name], schedule)))
              : Reading::unresolved("no sample found the scheduler"));
    }
  }

  void add_wake_ups() {
    for (const TimerOwner& owner : costs_.owners())
      add("site", owner.site->name, metrics::wakeups_per_second,
          Reading::measured(metrics::wakeups_per_second, owner.rate));
  }

 private:
  static double seconds_of_part(const Part& part) { return part.time.seconds; }
  static Reading too_few() {
    return Reading::unresolved("too few switches were seen; run it for longer, or under load");
  }

  void add(std::string_view group, std::string_view name, const Metric& metric, Reading reading) {
    profile_.rows.push_back(
        {std::string(group), std::string(name), std::string(metric.name), std::move(reading)});
  }

  bool add_absence(std::string_view group, const std::optional<Reading>& absent) {
    if (absent) add(group, results::not_placed, metrics::cpu_share, *absent);
    return absent.has_value();
  }

  [[nodiscard]] bool is_inferred() const { return seen_.sampler == Sampler::memory; }
  [[nodiscard]] Reading if_exact(const Reading& reading) const {
    return is_inferred() ? reading.disturbed(kInferred) : reading;
  }
  [[nodiscard]] Reading share(const Part& part) const {
    return Reading::measured(metrics::cpu_share, share_of(part, costs_.whole(), costs_.bias()));
  }

  // With a function renamed, its time would fall to another row unnoticed. Only the borders of `schedule` are
  // sure.
  [[nodiscard]] std::optional<Reading> why_no_roles() const {
    if (seen_.missing_functions.empty() || seen_.minor <= go::kNewest) return costs_.why_no_shares();
    return Reading::unavailable(fmt::format("{} has no {}, and gmpbench knows Go only up to 1.{}; update it",
                                            seen_.version, fmt::join(seen_.missing_functions, ", "),
                                            go::kNewest));
  }

  [[nodiscard]] std::optional<Reading> why_no_count() const {
    if (!seen_.uncounted.empty()) return Reading::unavailable(seen_.uncounted);
    const std::optional<SwitchFigures>& figures = costs_.switches();
    if (figures && figures->tracked >= policy::kFewestTracked && *figures->switches.low > 0)
      return std::nullopt;
    return too_few();
  }

  [[nodiscard]] double uncounted_seconds() const {
    return seen_.cpu_seconds - seen_.counts.cpu_seconds + seen_.unwatched_seconds;
  }

  [[nodiscard]] Reading if_all_watched(const Reading& reading) const {
    if (seen_.unwatched_seconds <= policy::kMostUnseen * seen_.cpu_seconds) return reading;
    return reading.disturbed(fmt::format(
        "{} of CPU time went to processes that ended before they could be read; give each more work",
        results::time_text(1e9 * seen_.unwatched_seconds)));
  }

  // What ran after the last reading of a process's counters may have switched as fast as anything did.
  [[nodiscard]] Reading count(Estimate switches) const {
    *switches.high += go::kTrackingPeriod * seen_.counts.highest_rate * std::max(0.0, uncounted_seconds());
    Reading reading = if_all_watched(Reading::measured(metrics::switches, switches));
    if (uncounted_seconds() <= policy::kMostUnseen * seen_.cpu_seconds) return reading;
    return reading.disturbed(
        fmt::format("the counters of a process end with it, and {} of CPU time came after their last "
                    "reading; run it for longer",
                    results::time_text(1e9 * uncounted_seconds())));
  }

  // Go times every eighth stop of a goroutine. If a loop stops four times a round, Go times the same stop
  // each time, and never the other three. Then its waits do not add up to what the looks at the queues saw.
  [[nodiscard]] static std::optional<Reading> why_no_waits(const SwitchFigures& figures,
                                                           const Reading& waiting) {
    if (!waiting.estimate()) return waiting;
    const double unqueued = policy::kUnqueuedSeconds * figures.switches.value;
    if (*waiting.low() <= policy::kWaitsAgree * figures.most_waiting &&
        figures.least_waiting <= policy::kWaitsAgree * *waiting.high() + unqueued)
      return std::nullopt;
    return Reading::unresolved(
        "the waits that Go timed do not add up to those seen in its queues; go by the delay run_queue");
  }

  results::Profile& profile_;
  const Observations& seen_;
  const Costs& costs_;
};

}  // namespace

void add_cost_rows(results::Profile& profile, const Observations& seen, const Costs& costs,
                   const Reading& waiting) {
  Rows rows(profile, seen, costs);
  rows.add_totals(waiting);
  rows.add_phases();
  rows.add_activities();
  rows.add_rest();
  rows.add_lines("reason", [](const Slice& slice) { return slice.reason; });
  rows.add_lines("site", [](const Slice& slice) { return std::string_view(slice.site->name); });
  rows.add_wake_ups();
}

void add_cost_stacks(results::Profile& profile, const Observations& seen, const Costs& costs,
                     const Sites& sites) {
  for (const Slice& slice : costs.slices()) {
    // Scaled so that the stacks add up to the program's CPU time.
    results::Stack stack{{},
                         {std::round(1e9 * seen.cpu_seconds * slice.time.seconds / costs.whole().seconds)}};
    if (stack.values[0] == 0) continue;
    Frames thread = slice.sample->thread;
    if (slice.perhaps) thread = thread.subspan(sites.plumbing_of(thread).size());
    sites.append(stack.frames, thread);
    if (slice.work.follows_stop) {
      const Goroutine& goroutine = slice.sample->goroutine;
      if (slice.above.empty())
        stack.frames.push_back({goroutine.trail == Trail::exited && slice.site->place != nullptr
                                    ? "(exited)"
                                    : slice.site->name});
      sites.append(stack.frames, slice.above.empty() && slice.site->place != nullptr
                                     ? Frames(goroutine.creator)
                                     : slice.above);
    }
    std::ranges::reverse(stack.frames);
    stack.labels = {{"rest", std::string(slice.work.name)}};
    if (slice.work.phase)
      stack.labels = {{"activity", std::string(slice.work.name)},
                      {"phase", std::string(name_of(*slice.work.phase))},
                      {"reason", std::string(slice.reason)}};
    if (!stack.frames.empty()) profile.stacks.push_back(std::move(stack));
  }
}

}  // namespace profile
