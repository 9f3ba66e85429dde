#include "probes/profile/estimate/shares.hpp"

#include <algorithm>
#include <cmath>

#include "probes/profile/estimate/policy.hpp"

namespace profile {

using policy::kZ;

results::Estimate share_of(const Part& part, const Tally& whole, const Bias& bias) {
  const double share = std::min(1.0, part.time.seconds / whole.seconds);
  const double spread = part.time.squares * (1 - share) * (1 - share) +
                        std::max(0.0, whole.squares - part.time.squares) * share * share;
  // Wilson's interval, for as many equal samples as would spread as much. A small part may have missed the
  // heavy samples by chance, so its own spread is believed only where it is the wider.
  const double all = whole.seconds * whole.seconds;
  double samples = all / whole.squares;
  if (share > 1e-9 && share < 1 - 1e-9 && spread > 0)
    samples = std::min(samples, share * (1 - share) * all / spread);
  const double pull = kZ * kZ / samples;
  const double centre = (share + pull / 2) / (1 + pull);
  const double margin = std::sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull);
  const double more =
      part.perhaps_more / whole.seconds + part.exposure * (part.is_switching ? bias.unseen : bias.overseen);
  const double less =
      part.perhaps_less / whole.seconds + part.exposure * (part.is_switching ? bias.overseen : bias.unseen);
  const double low = (centre - margin - less) * (1 - bias.missed) / (1 + bias.excess);
  const double high = (centre + margin + more) * (1 + bias.excess);
  return {share, std::clamp(low, 0.0, share),
          std::clamp(high + bias.missed * std::max(0.0, part.exposure - high), share, 1.0)};
}

results::Estimate seconds_of(const Tally& part, std::uint64_t looks, double seconds_of_a_look) {
  const double variance =
      part.squares - part.seconds * part.seconds / static_cast<double>(std::max<std::uint64_t>(1, looks));
  const double margin = kZ * std::sqrt(std::max(0.0, variance));
  return {part.seconds, std::max(0.0, part.seconds - margin), part.seconds + margin + 3 * seconds_of_a_look};
}

}  // namespace profile
