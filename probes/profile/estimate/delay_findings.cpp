#include "probes/profile/estimate/delay_findings.hpp"

#include <fmt/format.h>

#include <cmath>

#include "probes/profile/estimate/policy.hpp"
#include "probes/profile/estimate/shares.hpp"
#include "results/model/profile_names.hpp"
#include "results/model/text.hpp"

namespace profile {
namespace {

using results::count_text;
using results::Estimate;
using results::time_text;

constexpr ByLayer<std::string_view> kEffects{"throttling",
                                             "a stopped world",
                                             "waits for a CPU",
                                             "a late poll of the network",
                                             "waits in the run queue",
                                             "late timers"};

std::string limits_text(const Limits& limits) {
  return fmt::format("GOMAXPROCS is {}, with {} allowed and {}", limits.procs,
                     results::counted(limits.cpus, "CPU"),
                     limits.quota > 0 ? fmt::format("a quota of {:.3g}", limits.quota) : "no quota");
}

bool has_too_many_procs(const Limits& limits) {
  return limits.procs > limits.cpus ||
         (limits.quota > 0 && limits.procs > std::max(2.0, std::ceil(limits.quota)));
}

class Writer {
 public:
  Writer(const Observations& seen, const Waits& waits) : seen_(seen), waits_(waits) {
    for (const auto& [layers, seconds] : seen.delays.held) {
      const std::optional<Layer> root = waits.root_of(layers);
      for (int layer = 0; root && layer < kLayerCount; ++layer)
        held_[*root][layer] += (layers >> layer & 1) != 0 ? seconds : 0;
    }
  }

  [[nodiscard]] double root_seconds(Layer layer) const {
    return layer == kRunQueue ? std::min(held_[layer][layer], waits_.harmful_seconds()) : held_[layer][layer];
  }

  // What is left of a layer beside a larger stall is the edge of that stall.
  [[nodiscard]] bool is_finding(Layer layer) const {
    // What a late poll wakes then waits behind the same goroutines.
    if (layer == kRunQueue && is_finding(kPoll) && own_holder(kPoll) == own_holder(kRunQueue)) return false;
    double as_effect = 0;
    for (int root = 0; root < layer; ++root)
      as_effect += is_finding(static_cast<Layer>(root)) ? held_[root][layer] : 0;
    return waits_.seconds(layer).value() &&
           root_seconds(layer) >= policy::kTellingShare * waits_.wall_seconds() &&
           root_seconds(layer) > as_effect;
  }

  [[nodiscard]] Finding finding(Layer layer) const {
    const double look = waits_.wall_seconds() / static_cast<double>(seen_.delays.looks);
    const double seconds = root_seconds(layer);
    const Estimate share =
        share_of({{0, seconds, seconds * look}}, {0, waits_.wall_seconds(), waits_.wall_seconds() * look});
    const std::string size = share_text(share) + " of the time" + up_to(layer, ", for up to ");
    Finding found{results::kLayerNames[layer],
                  nullptr,
                  share,
                  {},
                  "the delay " + std::string(results::kLayerNames[layer])};
    const auto [what, advice] = describe(layer, size, found.site);
    found.text = what + effects_text(layer) + " " + advice;
    return found;
  }

  [[nodiscard]] bool queue_is_long() const {
    return held_[kRunQueue][kRunQueue] + held_[kTimers][kRunQueue] >=
           policy::kTellingShare * waits_.wall_seconds();
  }

 private:
  using Sentences = std::pair<std::string, std::string>;

  [[nodiscard]] std::string up_to(Layer layer, std::string_view lead_in) const {
    const auto ns = waits_.p99(layer).value();
    return ns ? fmt::format("{}{} (p99)", lead_in, time_text(*ns)) : "";
  }

  [[nodiscard]] std::string effects_text(Layer root) const {
    std::vector<std::string> effects;
    for (int layer = root + 1; layer < kLayerCount; ++layer) {
      const double longest = waits_.p99(root).value().value_or(HUGE_VAL) * policy::kLongestEffect;
      if (waits_.p99(static_cast<Layer>(layer)).value() > longest) continue;
      if (held_[root][layer] >= policy::kNamedShare * held_[root][root] && waits_.root_of(1U << layer))
        effects.push_back(std::string(kEffects[layer]) + up_to(static_cast<Layer>(layer), " of up to "));
    }
    return effects.empty() ? "" : " That also causes " + listed(effects) + ".";
  }

  [[nodiscard]] std::string behind_text(Layer layer) const {
    const std::string holders = waits_.holders(layer).text(true);
    const std::string inner = waits_.held_in(layer).text(true);
    if (holders.empty()) return ", behind many different goroutines";
    return ", behind " + holders + (inner.empty() || inner == holders ? "" : ", mostly in " + inner);
  }

  [[nodiscard]] std::string holder_advice(Layer layer) const {
    if (const std::string stuck = waits_.unpreemptible(layer).text(true); !stuck.empty())
      return "Nothing could preempt " + stuck +
             ". Look for assembly, a very large copy or GODEBUG=asyncpreemptoff, and split that work.";
    return fmt::format(
        "{}Let fewer goroutines do that work than there are Ps, or give the program more CPUs ({}).",
        waits_.is_saturated() ? "The program is short of CPU. " : "", limits_text(seen_.limits));
  }

  [[nodiscard]] const Site* own_holder(Layer layer) const {
    const Site* const holder = waits_.holders(layer).leader(policy::kNamedShare);
    return holder != nullptr && holder->is_own ? holder : nullptr;
  }

  // Goroutines that wait behind their own kind were woken together, and then the waker is the one to change.
  [[nodiscard]] Sentences describe_queue(const std::string& size, const Site*& site) const {
    const std::string wakers = waits_.wakers().text();
    const std::string waiters = waits_.waiters().text();
    const std::string what =
        fmt::format("Ready goroutines wait in the run queue for {}, {} in all. They stand{}{}.{}", size,
                    time_text(1e9 * waits_.seconds(kRunQueue).value().value_or(0)),
                    waiters.empty() ? "" : " at " + waiters, behind_text(kRunQueue),
                    wakers.empty() ? "" : " They were made ready by " + wakers + ".");
    const Site* const holder = waits_.holders(kRunQueue).leader(0.5);
    const Site* const job = waits_.waiters_jobs().leader(0.5);
    const bool behind_others = holder != nullptr && holder->is_own && job != nullptr &&
                               job->place != nullptr && job->place->function != holder->place->function;
    if (waits_.is_saturated() || behind_others) {
      site = own_holder(kRunQueue);
      return {what, holder_advice(kRunQueue)};
    }
    const Site* const waker = waits_.wakers().leader(policy::kNamedShare);
    site = waker != nullptr && waker->is_own ? waker : nullptr;
    if (waker != nullptr && waker->name == kNetworkWaker)
      return {what, "More arrives at once than its Ps can take, so give it more CPUs or less to do (" +
                        limits_text(seen_.limits) + ")."};
    return {what, "Make fewer ready at once: spread them over time, or give the work to a pool of a few."};
  }

  [[nodiscard]] Sentences describe(Layer layer, const std::string& size, const Site*& site) const {
    const Limits& limits = seen_.limits;
    switch (layer) {
      case kThrottled:
        return {fmt::format("The CPU quota stops the program for {}, in {} of {} periods.", size,
                            count_text(limits.throttled_periods), count_text(limits.periods)),
                limits_text(limits) + (limits.procs > std::ceil(limits.quota)
                                           ? ". Lower GOMAXPROCS toward the quota, or raise the quota."
                                           : ". Raise the quota, or use less CPU time.")};
      case kKernelQueue:
        return {
            fmt::format("The program's threads wait for a CPU for {}.", size),
            limits_text(limits) + (limits.procs > limits.cpus ? ". Lower GOMAXPROCS to the CPUs allowed."
                                                              : ". Other processes, or its own threads in C, "
                                                                "use those CPUs; give it CPUs of its own.")};
      case kStoppedWorld: {
        site = own_holder(layer);
        const std::string by = waits_.holders(layer).text();
        return {fmt::format("The world is stopped for {}{}.", size, by.empty() ? "" : ", by " + by),
                !waits_.unpreemptible(layer).text().empty() ? holder_advice(layer)
                : site != nullptr
                    ? "Make that call less often; runtime/metrics reads the same figures as ReadMemStats "
                      "with no stop."
                    : "If that is the collector, allocate less, or give it room with GOGC or GOMEMLIMIT."};
      }
      case kPoll:
        site = own_holder(layer);
        return {fmt::format("No thread polls the network for {}, so its goroutines are woken late{}.", size,
                            behind_text(layer)),
                "A P polls only when it runs out of work, and otherwise sysmon does so every 10 ms. " +
                    holder_advice(layer)};
      case kRunQueue:
        return describe_queue(size, site);
      default:
        site = own_holder(layer);
        return {fmt::format("Timers are overdue for {}{}.", size, behind_text(layer)), holder_advice(layer)};
    }
  }

  const Observations& seen_;
  const Waits& waits_;
  ByLayer<ByLayer<double>> held_{};  // by the root, the time in which each layer held work up
};

}  // namespace

void add_delay_findings(Findings& findings, const Observations& seen, const Waits& waits) {
  if (seen.delays.looks == 0) return;
  const Writer writer(seen, waits);
  bool names_limits = false;
  for (int index = 0; index < kLayerCount; ++index) {
    const auto layer = static_cast<Layer>(index);
    if (!writer.is_finding(layer)) continue;
    findings.list.push_back(writer.finding(layer));
    names_limits = names_limits || layer == kThrottled || layer == kKernelQueue;
  }
  if (findings.list.empty() && writer.queue_is_long() && waits.is_saturated()) {
    findings.remarks.push_back(
        fmt::format("Every P is busy, as in a batch job, so goroutines wait their turn. No timer or "
                    "connection waits with them, and only more "
                    "CPUs would finish the work sooner ({}).",
                    limits_text(seen.limits)));
  }
  if (!names_limits && has_too_many_procs(seen.limits))
    findings.remarks.push_back(limits_text(seen.limits) +
                               ". That is more Ps than can run at once, which may stall it under load.");
}

}  // namespace profile
