#include "probes/profile/estimate/shares.hpp"

#include <algorithm>
#include <cmath>

namespace profile {
namespace {

constexpr double kZ = 1.96;

// Of a weighted count, in which the samples of the part have these squares among all.
double variance(double share, double part_squares, double all_squares) {
  return part_squares * (1 - share) * (1 - share) + (all_squares - part_squares) * share * share;
}

}  // namespace

results::Estimate share_of(const Weight& part, const Weight& whole, Bias bias, double exposure) {
  const double share = std::min(1.0, part.seconds / whole.seconds);
  double spread = variance(share, part.squares, whole.squares);
  if (whole.divided_seconds > 0) {
    spread += variance(part.divided_seconds / whole.divided_seconds, part.stop_squares, whole.stop_squares);
  }
  // Wilson's interval, for as many equal samples as would spread as much. A small part may have missed the
  // heavy samples by chance, so its own spread is believed only where it is the wider.
  const double all = whole.seconds * whole.seconds;
  double samples = all / whole.squares;
  if (share < 1e-9 || share > 1 - 1e-9) {
    samples = all / (whole.squares + whole.stop_squares);
  } else if (spread > 0) {
    samples = std::min(samples, share * (1 - share) * all / spread);
  }
  const double pull = kZ * kZ / samples;
  const double centre = (share + pull / 2) / (1 + pull);
  const double margin = std::sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull);
  const double low = (centre - margin) * (1 - bias.missed) / (1 + bias.excess);
  const double high = (centre + margin) * (1 + bias.excess);
  return {share, std::clamp(low, 0.0, share),
          std::clamp(high + bias.missed * std::max(0.0, exposure - high), share, 1.0)};
}

}  // namespace profile
