#include "probes/profile/estimate/timers.hpp"

#include <fmt/format.h>

#include <cmath>

#include "results/model/profile_names.hpp"
#include "results/model/text.hpp"

namespace profile {

std::vector<TimerOwner> timer_owners(const Observations& seen, Sites& sites) {
  std::vector<TimerOwner> owners;
  if (seen.censuses < 2) return owners;
  std::vector<double> variances;
  for (const auto& [kind, use] : seen.timers) {
    const double timers = use.timers / seen.censuses;
    const double counted = use.rate / seen.censuses;
    // A goroutine that a timer wakes may stop for other reasons too, but sleeps at least as long as it was
    // seen to.
    const bool is_sleeper =
        kind.period == 0 && kind.wakes && use.longest > 0 && sites.has(kind.stack, go::Role::blocking);
    const double rate = is_sleeper ? std::min(counted, timers / use.longest) : counted;
    if (rate <= 0) continue;
    const Site* site = sites.site_of(kind.stack);
    if (site == sites.not_placed() && kind.period > 0) {
      site =
          sites.named(fmt::format("(about {} with a period of {})",
                                  results::counted(std::max(1.0, std::round(to_two_digits(timers))), "timer"),
                                  results::time_text(1e9 * kind.period)));
    }
    const std::size_t index = std::ranges::find(owners, site, &TimerOwner::site) - owners.begin();
    if (index == owners.size()) owners.push_back({site, &kind.stack, {}});
    variances.resize(owners.size());
    owners[index].rate.value += rate;
    owners[index].idle_rate += kind.wakes ? 0 : rate;
    variances[index] += std::max(0.0, use.squares / seen.censuses - counted * counted) / (seen.censuses - 1);
  }
  for (std::size_t index = 0; index < owners.size(); ++index) {
    results::Estimate& rate = owners[index].rate;
    const double margin = results::critical_t(seen.censuses - 1) * std::sqrt(variances[index]);
    rate = {rate.value, std::max(0.0, rate.value - margin), rate.value + margin};
  }
  std::ranges::stable_sort(owners, std::greater(), [](const TimerOwner& one) { return one.rate.value; });
  return owners;
}

}  // namespace profile
