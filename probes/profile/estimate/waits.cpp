#include "probes/profile/estimate/waits.hpp"

#include <fmt/format.h>

#include <cmath>

#include "probes/profile/estimate/cost_rows.hpp"
#include "probes/profile/estimate/policy.hpp"
#include "results/model/text.hpp"

namespace profile {
namespace {

using results::Reading;
namespace metrics = results::metrics;

constexpr double kTail = 0.01;
constexpr std::size_t kHoldersOfMoment = 3;

bool is_kernels(Layer layer) { return layer == kThrottled || layer == kKernelQueue; }

// The age that was reached or passed for so many seconds; 0 if nothing waited for that long.
double age_for(const AgeHistogram& histogram, double seconds) {
  // NOLINTNEXTLINE(modernize-loop-convert): Clang 14 cannot compile libstdc++'s reverse view
  for (auto bucket = histogram.seconds.rbegin(); bucket != histogram.seconds.rend(); ++bucket) {
    if (bucket->second >= seconds && bucket->second > 0)
      return AgeHistogram::start_of(bucket->first + 1 - seconds / bucket->second);
    seconds -= bucket->second;
  }
  return 0;
}

std::string function_of(const Site* site) {
  return site->place != nullptr ? site->place->function : site->name;
}

}  // namespace

Waits::Waits(const Observations& seen, const HandOffs& hand_offs, Sites& sites)
    : seen_(seen), delays_(seen.delays), sites_(sites) {
  for (const auto& [waiter, time] : delays_.waiters) add_waiter(waiter, time, hand_offs);
  for (const auto& [holder, time] : delays_.holders) {
    if (holder.layer < 0 || holder.layer >= kLayerCount) continue;
    const Site* const site = holder_site(holder.layer, holder.stack);
    holders_[holder.layer].add(site, time.seconds);
    held_in_[holder.layer].add(site->is_own ? sites.site_of(holder.stack) : nullptr, time.seconds);
    unpreemptible_[holder.layer].add(holder.unpreemptible ? site : nullptr, time.seconds);
    if (holder.layer != kPoll || root_of(1U << kPoll)) holder_rows_[function_of(site)] += time;
  }
}

void Waits::add_waiter(const Goroutine& waiter, const Tally& time, const HandOffs& hand_offs) {
  const Site* const site = sites_.site_of(waiter);
  const std::string_view reason = sites_.reason_of(waiter.stack);
  waiters_.add(site, time.seconds);
  waiters_jobs_.add(waiter.stack.empty() ? nullptr : sites_.job_of(waiter.stack), time.seconds);
  waiter_rows_[site->name] += time;

  const bool made_way =
      reason == go::reason::preempted || reason == go::reason::yield || reason == go::reason::collector;
  const bool from_outside = reason == go::reason::network || reason == go::reason::sleep;
  if (!made_way && (waiter.trail == Trail::parked || waiter.trail == Trail::fresh)) woken_ += time.seconds;
  if (from_outside) woken_from_outside_ += time.seconds;
  if (reason == go::reason::network) woken_by_network_ += time.seconds;

  Ranking wakers;
  if (waiter.trail == Trail::fresh || reason == go::reason::yield) {
    wakers.add(site, 1);
  } else if (made_way || from_outside) {
    wakers.add(sites_.named(reason == go::reason::network     ? kNetworkWaker
                            : reason == go::reason::sleep     ? "(a timer)"
                            : reason == go::reason::collector ? "(the collector)"
                                                              : "(preemption)"),
               1);
  } else {
    wakers = hand_offs.wakers_of(site);
  }
  if (const Site* const start = sites_.site_of({}, waiter.creator); wakers.sum() == 0)
    wakers.add(start->is_own ? sites_.named("(an unseen line, for goroutines started at " + start->name + ")")
                             : sites_.not_placed(),
               1);
  for (const auto& [waker, weight] : wakers.all()) {
    wakers_.add(waker, time.seconds * weight / wakers.sum());
    waker_rows_[waker->name] += time.part(weight / wakers.sum());
  }
}

const Site* Waits::holder_site(Layer layer, Frames stack) const {
  if (stack.empty()) return layer == kStoppedWorld ? sites_.not_placed() : sites_.named("(the scheduler)");
  const Frames own = sites_.plumbing_of(stack);
  const bool asked = std::ranges::any_of(
      own, [&](std::uint32_t frame) { return sites_.known(frame).name == go::name::asks_for_collection; });
  if (sites_.has(own, go::Role::collecting) && !asked &&
      (layer == kStoppedWorld || own.size() == stack.size()))
    return sites_.named("(the collector)");
  return layer == kStoppedWorld ? sites_.site_of(stack) : sites_.job_of(stack);
}

bool Waits::is_saturated() const {
  return delays_.seen > 0 && delays_.all_busy >= policy::kSaturated * delays_.seen;
}

std::optional<Reading> Waits::obstacle(Layer layer) const {
  if (!delays_.layers[layer].unavailable.empty())
    return Reading::unavailable(delays_.layers[layer].unavailable);
  if (is_kernels(layer) || delays_.looks >= policy::kFewestLooks) return std::nullopt;
  return Reading::unresolved("the run was too short for its queues to be watched; run it for longer");
}

Reading Waits::if_seen(Layer layer, const Reading& reading) const {
  if (is_kernels(layer) || delays_.unseen <= policy::kMostUnseen * wall_seconds()) return reading;
  return reading.disturbed(
      fmt::format("gmpbench itself could not run for {} of the time; run it outside the program's quota, or "
                  "on a free CPU",
                  results::percent_text(delays_.unseen / wall_seconds())));
}

Reading Waits::seconds(Layer layer) const {
  if (const auto absent = obstacle(layer)) return *absent;
  const LayerRecord& record = delays_.layers[layer];
  const double seconds = record.waiting.seconds;
  if (is_kernels(layer))
    return Reading::measured(metrics::seconds,
                             {seconds, std::max(0.0, seconds - record.doubt), seconds + record.doubt});
  results::Estimate estimate =
      seconds_of(record.waiting, delays_.looks, delays_.seen / static_cast<double>(delays_.looks));
  // The time that went unseen may have been like the rest, or all waiting.
  *estimate.high += delays_.unseen * std::max(1.0, seconds / delays_.seen);
  return if_seen(layer, Reading::measured(metrics::seconds, estimate));
}

Reading Waits::p99(Layer layer) const {
  if (const auto absent = obstacle(layer)) return *absent;
  const LayerRecord& record = delays_.layers[layer];
  const double all = is_kernels(layer) ? std::max(wall_seconds(), seen_.wall_seconds) : delays_.seen;
  const double margin =
      is_kernels(layer) ? 0
                        : policy::kZ * std::sqrt(kTail * (1 - kTail) / static_cast<double>(delays_.looks));
  const double value = age_for(record.least, kTail * all);
  const double bucket = AgeHistogram::start_of(1);
  const double low = age_for(record.least, (kTail + margin) * all) / bucket;
  const double high = std::max(value, age_for(record.most, std::max(0.0, kTail - margin) * all)) * bucket;
  if (low == 0) return Reading::unresolved("too few waits were long enough to be timed");
  return if_seen(layer, Reading::measured(metrics::p99_ns, {1e9 * value, 1e9 * low, 1e9 * high}));
}

// Most stops of the world are too short to be timed, so for them the bound from above stands in.
double Waits::usual_longest(Layer layer) const {
  const LayerRecord& record = delays_.layers[layer];
  double held = 0;
  for (const auto& [layers, seconds] : delays_.held) held += (layers >> layer & 1) != 0 ? seconds : 0;
  return age_for(layer == kStoppedWorld ? record.most : record.least,
                 std::min(kTail * wall_seconds(), held / 2));
}

std::optional<Layer> Waits::root_of(unsigned layers) const {
  const double telling = policy::kTellingShare * wall_seconds();
  // Only the goroutines that a late poll wakes show that the network had work for them.
  if (woken_by_network_ < telling) layers &= ~(1U << kPoll);
  if (harmful_seconds() < telling && layers != 1U << kRunQueue) layers &= ~(1U << kRunQueue);
  std::optional<Layer> root;
  for (int index = kLayerCount; index-- > 0;) {
    const auto layer = static_cast<Layer>(index);
    if ((layers >> layer & 1) != 0 &&
        (!root || usual_longest(*root) <= policy::kLongestEffect * usual_longest(layer)))
      root = layer;
  }
  return root;
}

void Waits::add_rows(results::Profile& profile, std::string_view group,
                     const std::map<std::string, Tally>& parts) const {
  const auto add = [&](std::string_view name, const Reading& reading) {
    profile.rows.push_back(
        {std::string(group), std::string(name), std::string(metrics::seconds.name), reading});
  };
  if (const auto absent = obstacle(kRunQueue)) return add(results::not_placed, *absent);
  for (const auto& [name, time] : ranked(parts, [](const Tally& one) { return one.seconds; })) {
    if (time.seconds > 0)
      add(name, if_seen(kRunQueue,
                        Reading::measured(metrics::seconds,
                                          seconds_of(time, delays_.looks,
                                                     delays_.seen / static_cast<double>(delays_.looks)))));
  }
}

void Waits::add_timeline(results::Profile& profile) const {
  for (std::size_t index = 0; index < delays_.timeline.size(); ++index) {
    const Stretch& stretch = delays_.timeline[index];
    if (stretch.seen <= 0) continue;
    results::Period period{static_cast<double>(index) * delays_.stretch_seconds, delays_.stretch_seconds,
                           stretch.ready / stretch.seen, stretch.busy / stretch.seen};
    std::ranges::transform(stretch.longest, period.longest_ns.begin(),
                           [](double seconds) { return std::round(1e9 * seconds); });
    profile.timeline.push_back(period);
  }
  for (const Spell& spell : delays_.worst) {
    // In one moment, the root is the first layer whose waits are long enough to explain the longest.
    int layer = 0;
    while (layer < kLayerCount && (policy::kLongestEffect * spell.longest[layer] < spell.length ||
                                   (layer == kPoll && !root_of(1U << kPoll))))
      ++layer;
    if (layer == kLayerCount) continue;
    std::map<std::string, double> holders;
    for (const auto& [stack, seconds] : spell.holders)
      holders[function_of(holder_site(static_cast<Layer>(layer), stack))] += seconds;
    results::Moment& moment = profile.moments.emplace_back(
        results::Moment{spell.start, spell.length, std::string(results::kLayerNames[layer]), {}});
    for (const auto& [name, seconds] : ranked(holders, std::identity())) {
      if (moment.holders.size() < kHoldersOfMoment) moment.holders.push_back(name);
    }
  }
}

void Waits::add_to(results::Profile& profile) const {
  for (const Layer layer : {kRunQueue, kPoll, kTimers, kStoppedWorld, kKernelQueue, kThrottled}) {
    const std::string name(results::kLayerNames[layer]);
    profile.rows.push_back({"delay", name, std::string(metrics::seconds.name), seconds(layer)});
    profile.rows.push_back({"delay", name, std::string(metrics::p99_ns.name), p99(layer)});
  }
  add_rows(profile, "waiter", waiter_rows_);
  add_rows(profile, "holder", holder_rows_);
  add_rows(profile, "waker", waker_rows_);
  add_timeline(profile);
  for (const auto& [waiter, time] : delays_.waiters) {
    results::Stack stack{{}, {std::round(1e9 * time.seconds)}};
    if (waiter.stack.empty())
      stack.frames.push_back({waiter.trail == Trail::fresh ? "(not yet started)" : results::not_placed});
    sites_.append(stack.frames, waiter.stack.empty() ? waiter.creator : waiter.stack);
    std::ranges::reverse(stack.frames);
    if (stack.values[0] > 0) profile.waits.push_back(std::move(stack));
  }
}

}  // namespace profile
