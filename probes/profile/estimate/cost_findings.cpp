#include "probes/profile/estimate/cost_findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "probes/go/names.hpp"
#include "probes/profile/estimate/policy.hpp"
#include "results/model/profile_names.hpp"
#include "results/model/text.hpp"

namespace profile {
namespace {

using results::Estimate;
using results::percent_text;

struct Wording {
  std::string_view key;  // an activity, a reason or a row of the rest
  std::string_view subject;
  std::string_view advice;
};

// For an activity that is a cause by itself, whatever made the goroutine stop.
constexpr Wording kByActivity[] = {
    {activity::stack_growth, "Growing the stacks of new goroutines",
     "Do that work in goroutines that live on, or without a goroutine, or make its frames smaller."},
    {activity::profiling, "Go's own block or mutex profiler",
     "Sample less, with runtime.SetBlockProfileRate or runtime.SetMutexProfileFraction."},
    {activity::lock_wait, "Waiting for the runtime's locks",
     "Spread the goroutines over several channels, or pass batches."},
    {activity::syscall_entry, "Entering and leaving system calls",
     "Make fewer and larger calls, as with bufio."}};

constexpr Wording kHandOff{{},
                           "Handing work between goroutines",
                           "Pass batches, give the channel a buffer, or call the function directly."};
constexpr Wording kByReason[] = {
    {"cgo", "Crossing into C and back", "Do more in each call of C."},
    {"timer", "Setting and running timers",
     "Stop tickers that are no longer needed, and set fewer timers and deadlines."},
    {go::reason::creation, "Starting and ending goroutines",
     "Do small jobs in the caller, or give several to each goroutine."},
    {go::reason::exit, "Starting and ending goroutines",
     "Do small jobs in the caller, or give several to each goroutine."},
    {go::reason::yield, "Yielding", "Wait on a channel or a sync.Cond, and do not poll."},
    {go::reason::sleep, "Sleeping and waking", "Wait for the event itself, or sleep for longer."},
    {go::reason::mutex, "Waiting for a mutex", "Hold it for less long, or split what it guards."},
    {go::reason::network, "Waiting for the network",
     "Carry more in each read and write, or on each connection."},
    {go::reason::system_call, "Returning from calls that block their thread",
     "Let fewer goroutines make that call at once, or wait in Go and not in C."},
    {go::reason::preempted, "Preemption", "Run no more busy goroutines than there are Ps."},
    {"coroutine", "Switching to and from iter.Pull", "Range over the iterator, or pull batches."}};

constexpr Wording kByRest[] = {
    {rest::channel_ops, "Channel code that neither stops nor wakes a goroutine",
     "That is no switching. Send batches, or use a slice where one goroutine has both ends."},
    {rest::gc, "The garbage collector", "Allocate less, or give it room with GOGC or GOMEMLIMIT."},
    {rest::allocation, "Allocating memory", "Reuse buffers, and size slices and maps in advance."},
    {rest::c_code, "C code that waits in the kernel", "Let fewer goroutines make that call at once."}};

const Wording* wording_for(std::span<const Wording> table, std::string_view key) {
  const auto found = std::ranges::find(table, key, &Wording::key);
  return found == table.end() ? nullptr : &*found;
}

using Seconds = std::map<std::string_view, double>;

std::string_view largest_of(const Seconds& parts) {
  return std::ranges::max_element(parts, {}, &Seconds::value_type::second)->first;
}

// The slices that one change would remove.
struct Group {
  std::vector<const Slice*> slices;
  Ranking lines;
  Seconds activities, reasons;

  void add(const Slice& slice) {
    slices.push_back(&slice);
    lines.add(slice.site, slice.time.seconds);
    // As a cause, the run queue's name would be taken for the delay.
    activities[slice.work.name == activity::run_queue ? activity::parking : slice.work.name] +=
        slice.time.seconds;
    reasons[slice.reason] += slice.time.seconds;
  }
};

class Writer {
 public:
  Writer(Findings& findings, const Observations& seen, const Costs& costs, Sites& sites)
      : findings_(findings),
        seen_(seen),
        costs_(costs),
        sites_(sites),
        cpus_(seen.cpu_seconds / seen.wall_seconds) {}

  [[nodiscard]] bool is_idle() const { return cpus_ < policy::kIdleCpus; }

  // Returns whether timers are what keeps it awake.
  bool add_polling() {
    Estimate all{0, 0, 0};
    Ranking owners;
    std::vector<std::string> parts;
    for (const TimerOwner& owner : costs_.owners()) {
      all = {all.value + owner.rate.value, *all.low + *owner.rate.low, *all.high + *owner.rate.high};
      owners.add(owner.site, owner.rate.value);
    }
    const double switches = costs_.switches() ? costs_.switches()->switches.value / seen_.wall_seconds : 0;
    if (*all.low < policy::kTellingWakeUps || all.value < switches / 4) return false;
    const auto whole = [](double rate) { return results::count_text(std::round(rate)); };
    for (const auto& [site, rate] : owners.all()) {
      if (parts.empty() || rate >= policy::kNamedShare * all.value)
        parts.push_back(fmt::format("{} from {}", whole(rate), site->brief()));
    }
    findings_.list.push_back(
        {activity::timers,
         owners.leader(0),
         {cpus_, cpus_, cpus_},
         fmt::format("The program is nearly idle, yet its timers fire {} times a second ({} to {}): {}. It "
                     "uses {} of a core. Wait for "
                     "the event itself, sleep for longer, and stop tickers that are no longer needed.",
                     whole(all.value), whole(*all.low), whole(*all.high), listed(parts), percent_text(cpus_)),
         "the timers"});
    return true;
  }

  void add_switching(const HandOffs& hand_offs) {
    const auto name_of = [&](const Slice& slice, const Work& work) {
      return work.phase ? std::string_view(hand_offs.group_of(slice.site)->name) : "";
    };
    std::map<std::string_view, Group> groups;
    for (const Slice& slice : costs_.slices()) {
      if (slice.work.phase) groups[name_of(slice, slice.work)].add(slice);
    }
    const double least = costs_.switching_share().value >= policy::kMuchSwitching ? policy::kTellingPart
                                                                                  : policy::kTellingShare;
    for (const auto& [name, part] : costs_.parts_by(name_of)) {
      const Estimate share = costs_.share_of_line(part);
      if (is_telling(share, least)) add_group(groups[name], share);
    }
  }

  void add_rest() {
    const auto name_of = [](const Slice& slice, const Work& work) {
      return work.phase || (work.name == rest::c_code && !slice.sample->in_kernel) ? "" : work.name;
    };
    for (auto [name, part] : costs_.parts_by(name_of)) {
      part.is_switching = false;
      const Estimate share = share_of(part, costs_.whole(), costs_.bias());
      const Wording* const wording = wording_for(kByRest, name);
      if (wording == nullptr || !is_telling(share, policy::kTellingRestShare)) continue;
      // The collector works for the lines that allocate.
      const std::string_view culprit = name == rest::gc ? rest::allocation : name;
      Ranking lines;
      for (const Slice& slice : costs_.slices()) {
        if (name_of(slice, slice.work) == culprit)
          lines.add(slice.site->is_own ? slice.site : nullptr, slice.time.seconds);
      }
      const std::string where = lines.text();
      const std::string_view lead_in = name == rest::gc ? ", for what is allocated at " : ", at ";
      add(name, lines.leader(policy::kNamedShare), share, *wording,
          where.empty() ? "." : std::string(lead_in) + where + ".");
    }
  }

 private:
  static bool is_telling(const Estimate& share, double least) {
    return share.value >= least && *share.low >= least / 4;
  }

  void add(std::string_view cause, const Site* site, const Estimate& share, const Wording& wording,
           const std::string& where) {
    const double scale = std::min(1.0, cpus_);
    findings_.list.push_back({cause,
                              site,
                              {share.value * scale, *share.low * scale, *share.high * scale},
                              fmt::format("{} takes {} of the CPU time{} {}", wording.subject,
                                          share_text(share), where, wording.advice),
                              site != nullptr ? site->brief() : std::string(cause)});
  }

  void add_group(const Group& group, const Estimate& share) {
    std::string_view cause = largest_of(group.activities);
    const std::string_view reason = largest_of(group.reasons);
    const Wording* wording = wording_for(kByReason, reason);
    if (reason == "timer") cause = activity::timers;
    for (const Wording& special : kByActivity) {
      const auto seconds = group.activities.find(special.key);
      if (seconds == group.activities.end() || seconds->second < group.lines.sum() / 3) continue;
      cause = special.key;
      wording = &special;
      break;
    }
    if (wording == nullptr) wording = &kHandOff;
    const Site* const site = site_to_change(group, cause);
    if (site == nullptr) {
      const Site* const leader = group.lines.leader(0);
      if (leader->place != nullptr && reason != go::reason::collector) {
        findings_.remarks.push_back(
            fmt::format("{} takes {} of the CPU time, at {} in the standard library, where no line of the "
                        "program causes it.",
                        wording->subject, share_text(share), leader->brief()));
      }
    } else if (reason != go::reason::network || cpus_ >= policy::kBusyCpus) {
      add(cause, site, share, *wording, where_text(group, site, cause));
    }
  }

  // The program's own line with the most time, and a go statement before any other. Timers may have no line.
  static const Site* site_to_change(const Group& group, std::string_view cause) {
    Ranking starts;
    for (const Slice* slice : group.slices) {
      const bool is_start = slice->reason == go::reason::creation || slice->reason == go::reason::exit ||
                            slice->work.name == activity::stack_growth;
      starts.add(is_start && slice->site->is_own ? slice->site : nullptr, slice->time.seconds);
    }
    if (const Site* const start = starts.leader(policy::kNamedShare)) return start;
    for (const auto& [site, seconds] : group.lines.all()) {
      if (site->is_own || (cause == activity::timers && site->place == nullptr)) return site;
    }
    return nullptr;
  }

  std::string where_text(const Group& group, const Site* site, std::string_view cause) {
    std::string text = (site->place != nullptr ? ", at " : ", for ") + site->brief();
    std::vector<std::string> others;
    for (const auto& [line, seconds] : group.lines.all()) {
      if (line != site && seconds >= policy::kNamedShare / 2 * group.lines.sum())
        others.push_back(line->brief());
    }
    text += others.empty() ? "." : ", together with " + listed(others) + ".";
    Ranking deep;
    std::map<const Site*, Ranking> callers;
    std::map<std::string, double> below;
    for (const Slice* slice : group.slices) {
      if (slice->work.name == activity::stack_growth && !slice->work.follows_stop)
        deep.add(sites_.site_of(slice->stack()), slice->time.seconds);
      if (slice->stack().empty() || slice->work.name == activity::stack_growth) continue;
      callers[slice->site].add(sites_.caller_of(slice->site, slice->stack()), slice->time.seconds);
      if (const Place* const call = slice->site == site ? sites_.waiter_below(site, slice->stack()) : nullptr)
        below[call->function] += slice->time.seconds;
    }
    if (cause == activity::stack_growth && !deep.text(true).empty())
      text += " The stacks run out in " + deep.text(true) + ".";
    for (const auto& [function, seconds] : below) {
      if (seconds > callers[site].sum() / 2) text += " The call that waits is " + function + ".";
    }
    // A helper has several callers, or is another module's.
    for (const auto& [line, seconds] : group.lines.all()) {
      const Ranking& from = callers[line];
      if (!line->is_own || from.text().empty() ||
          (from.leader(1 - policy::kNamedShare) != nullptr && !go::is_dependency(line->place->file)))
        continue;
      return text +
             fmt::format(" {} is called from {}.", results::brief_site(line->place->function), from.text());
    }
    return text;
  }

  Findings& findings_;
  const Observations& seen_;
  const Costs& costs_;
  Sites& sites_;
  double cpus_;
};

}  // namespace

void add_cost_findings(Findings& findings, const Observations& seen, const Costs& costs,
                       const HandOffs& hand_offs, Sites& sites) {
  if (seen.wall_seconds <= 0) return;
  Writer writer(findings, seen, costs, sites);
  if ((writer.is_idle() && writer.add_polling()) || costs.why_no_shares()) return;
  if (seen.unreadable.empty()) writer.add_switching(hand_offs);
  writer.add_rest();
}

}  // namespace profile
