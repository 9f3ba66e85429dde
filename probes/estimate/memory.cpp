#include "probes/estimate/memory.hpp"

#include <algorithm>
#include <cmath>

#include "probes/estimate/policy.hpp"
#include "probes/estimate/workers.hpp"

namespace probes {

std::optional<Weighing> weighing_for(std::uint64_t goroutines, std::uint64_t least,
                                     std::uint64_t bytes_each) {
  if (goroutines < least + policy::kFewestWeighed) return std::nullopt;
  const std::uint64_t apart =
      std::max(policy::kWeighedBytes / std::max<std::uint64_t>(bytes_each, 1), policy::kFewestWeighed / 2);
  const std::uint64_t fewer = std::max(least, apart);
  return Weighing{fewer, std::max(goroutines, fewer + apart)};
}

Figure resident_figure(const Weighing& sizes, std::span<const double> fewer, std::span<const double> more) {
  Figure figure(kTotal, metrics::resident_bytes, "resident",
                Reading::unavailable("/proc/self/status gives no RssAnon"));
  figure.per = "goroutine";
  if (fewer.empty() || more.empty()) return figure;
  const double added = sizes.more - sizes.fewer;
  const results::Estimate base = results::mean_estimate(fewer);
  std::vector<double> samples(more.size());
  std::ranges::transform(more, samples.begin(), [&](double bytes) { return (bytes - base.value) / added; });
  const results::Estimate each = results::mean_estimate(samples);
  const double margin = std::hypot(margin_of(each), margin_of(base) / added);
  figure.reading = Reading::measured(metrics::resident_bytes,
                                     {each.value, each.value - margin, each.value + margin}, samples);
  return figure;
}

}  // namespace probes
