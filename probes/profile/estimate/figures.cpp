#include "probes/profile/estimate/figures.hpp"

#include <fmt/format.h>

#include <cmath>

#include "probes/profile/estimate/cost_findings.hpp"
#include "probes/profile/estimate/cost_rows.hpp"
#include "probes/profile/estimate/delay_findings.hpp"
#include "probes/profile/estimate/policy.hpp"
#include "results/model/profile_names.hpp"

namespace profile {
namespace {

void add_facts(results::Profile& profile, const Observations& seen, const Costs& costs) {
  profile.program = seen.program;
  profile.runtime_version = seen.version;
  profile.machine = seen.machine;
  profile.notes = seen.notes;
  profile.sampling = {{"sampler", std::string(seen.sampler == Sampler::bpf ? "bpf" : "memory")},
                      {"samples", static_cast<double>(costs.whole().count)},
                      {"looks", static_cast<double>(seen.delays.looks)},
                      {"discarded_reads", static_cast<double>(seen.delays.discarded)},
                      {"sampled_seconds", costs.whole().seconds},
                      {"missed_share", costs.bias().missed},
                      {"started_unix_ns", std::round(1e9 * seen.started_unix_seconds)},
                      {"wall_seconds", seen.wall_seconds}};
  if (seen.period > 0) profile.sampling["period_ns"] = std::round(1e9 * seen.period);
  if (seen.limits.procs > 0) profile.sampling["gomaxprocs"] = static_cast<double>(seen.limits.procs);
  if (seen.limits.cpus > 0) profile.sampling["cpus_allowed"] = static_cast<double>(seen.limits.cpus);
  if (seen.limits.quota > 0) profile.sampling["cpu_quota"] = seen.limits.quota;
  if (!seen.knows_inlining)
    profile.notes.emplace_back(
        "The binary's table of inlined calls was not found, so a line is named by the function that it was "
        "inlined into.");
  if (seen.minor > go::kNewest)
    profile.notes.push_back(
        fmt::format("gmpbench knows Go up to 1.{}. It has found and checked the layout of {} in the binary.",
                    go::kNewest, seen.version));
}

bool are_tied(const results::Estimate& first, const results::Estimate& second) {
  return first.value - second.value < std::hypot(first.value - *first.low, *second.high - second.value);
}

void rank(std::vector<Finding>& list) {
  std::ranges::stable_sort(list, std::greater(), [](const Finding& one) { return one.weight.value; });
  if (list.size() > policy::kMostFindings) list.erase(list.begin() + policy::kMostFindings, list.end());
  std::vector<std::string> tied;
  for (std::size_t index = 1; index < list.size(); ++index) {
    if (are_tied(list[0].weight, list[index].weight)) tied.push_back(list[index].subject);
  }
  if (!tied.empty())
    list[0].text += " This run cannot tell whether it matters more than " + listed(tied) + ".";
}

std::string summary_of(const results::Profile& profile, bool has_findings, bool saw_delays) {
  const results::Reading share = profile.total("cpu_share");
  if (!share.estimate())
    return (has_findings ? "The CPU time was not divided: " : "No verdict: ") + share.reason() + ".";
  const std::string taken = share_text(*share.estimate());
  if (has_findings) return fmt::format("All switching together takes {} of the CPU time.", taken);
  if (*share.high() < policy::kTellingShare) {
    return saw_delays
               ? fmt::format(
                     "Nothing here matters: switching takes {} of the CPU time, and no delay stands out.",
                     taken)
               : fmt::format(
                     "Switching does not matter here: it takes {} of the CPU time. Not every delay could be "
                     "watched.",
                     taken);
  }
  const std::vector<const results::ProfileRow*> sites = profile.group("site");
  const auto largest =
      std::ranges::find_if(sites, [](const results::ProfileRow* row) { return results::is_line(row->name); });
  return fmt::format(
      "Switching takes {} of the CPU time, but no line of the program stands out as its cause.{}", taken,
      largest == sites.end()
          ? ""
          : fmt::format(" The largest is {}, with {}.", results::brief_site((*largest)->name),
                        share_text(*(*largest)->reading.estimate())));
}

}  // namespace

bool estimate(results::Profile& profile, const Observations& seen) {
  Sites sites(seen.places);
  const Costs costs(seen, sites);
  const HandOffs hand_offs(seen, sites);
  const Waits waits(seen, hand_offs, sites);
  add_facts(profile, seen, costs);
  add_cost_rows(profile, seen, costs, waits.seconds(kRunQueue));
  add_cost_stacks(profile, seen, costs, sites);
  waits.add_to(profile);

  Findings findings;
  add_delay_findings(findings, seen, waits);
  // With a function renamed, a cost might be put down to the wrong cause.
  if (profile.total("cpu_share").status() != results::Status::unavailable)
    add_cost_findings(findings, seen, costs, hand_offs, sites);
  rank(findings.list);
  for (const Finding& found : findings.list) {
    const Place* const place = found.site != nullptr && found.site->is_own ? found.site->place : nullptr;
    profile.findings.push_back({std::string(found.cause), place != nullptr ? found.site->name : "",
                                found.text, place != nullptr ? place->file : "",
                                place != nullptr ? place->line : 0});
    profile.verdict.push_back(found.text);
  }
  const bool saw_delays = std::ranges::all_of(
      profile.group("delay", "seconds"),
      [](const results::ProfileRow* row) { return row->reading.status() == results::Status::ok; });
  profile.verdict.push_back(summary_of(profile, !findings.list.empty(), saw_delays));
  profile.verdict.insert(profile.verdict.end(), findings.remarks.begin(), findings.remarks.end());
  return !findings.list.empty() || profile.total("cpu_share").value();
}

}  // namespace profile
