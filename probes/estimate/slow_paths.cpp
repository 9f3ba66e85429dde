#include "probes/estimate/slow_paths.hpp"

#include <algorithm>
#include <map>

#include "probes/estimate/policy.hpp"
#include "probes/estimate/workers.hpp"

namespace probes {

void SlowPaths::add(const Series& series) {
  const std::optional<double> usual_work = filter_.usual_cost(series.entries(), unit_, clock_);
  if (!usual_work) return;
  double units = 0;
  for (const Series::Entry& entry : series.entries()) units += entry.units;
  const double most_from_a_sibling =
      (policy::kBeyondASibling - 1) * *usual_work * units / series.entries().size();

  const auto add_all = [&](std::vector<Piece>& pieces, std::span<const Series::Entry> entries,
                           double usual_cost) {
    std::map<std::size_t, std::pair<double, double>> checks;  // failed and all, by stretch
    for (const Series::Entry& entry : entries) {
      checks[entry.stretch].first += filter_.began_quiet(entry) ? 0 : 1;
      ++checks[entry.stretch].second;
    }
    for (const Series::Entry& entry : entries) {
      if (!filter_.began_quiet(entry)) continue;
      const double work = usual_cost * entry.units;
      const double usual = work + entry.in(unit_, entry.usual_chain, clock_);
      const double excess = entry.in(unit_, entry.ticks + entry.chain, clock_) - usual;
      const auto [failed, all] = checks[entry.stretch];
      pieces.push_back(
          {excess, usual, work, failed / all, filter_.is_quiet(entry), excess > most_from_a_sibling});
    }
  };
  add_all(work_, series.entries(), *usual_work);
  if (const auto usual = filter_.usual_cost(series.control(), unit_, clock_))
    add_all(control_, series.control(), *usual);
}

// The more checks fail in a stretch, the more bursts hide between those that pass. So a piece that a sibling
// may have lengthened counts only if it ended quiet, in a calm stretch. A longer one counts however it ended,
// since the longer it is, the less likely it is to end quiet.
SlowPaths::Excess SlowPaths::excess_of(std::span<const Piece> pieces, double most_flicker) {
  Excess sum;
  double near_usual = 0;
  double far_usual = 0;
  for (const Piece& piece : pieces) {
    far_usual += piece.usual;
    if (piece.beyond_a_sibling) sum.far += piece.excess;
    if (!piece.ended_quiet || piece.flicker > most_flicker) continue;
    near_usual += piece.usual;
    sum.flicker += piece.flicker * piece.usual;
    if (!piece.beyond_a_sibling) sum.near += piece.excess;
  }
  const auto share = [](double part, double whole) { return whole > 0 ? part / whole : 0; };
  return {share(sum.near, near_usual), share(sum.far, far_usual), share(sum.flicker, near_usual)};
}

double SlowPaths::median_flicker(std::span<const Piece> pieces) {
  std::vector<double> flickers(pieces.size());
  std::ranges::transform(pieces, flickers.begin(), &Piece::flicker);
  return pieces.empty() ? 0 : results::median(flickers);
}

results::Estimate SlowPaths::factor(bool with_control) const {
  if (work_.empty()) return {1, 1, 1};
  const std::span<const Piece> control = with_control ? control_ : std::span<const Piece>();
  // What is left over the control belongs to the work alone, and not to its chains.
  double usual = 0;
  double usual_work = 0;
  for (const Piece& piece : work_) {
    usual += piece.usual;
    usual_work += piece.usual_work;
  }
  const double scale = usual_work > 0 ? usual / usual_work : 0;
  const auto calmer_half = [](std::span<const Piece> pieces) {
    return excess_of(pieces, median_flicker(pieces));
  };
  const auto factor_of = [&](const Excess& work, const Excess& machine) {
    return 1 + (work.ratio() / machine.ratio() - 1) * scale;
  };

  std::vector<double> factors(std::min(work_.size(), policy::kSlices));
  for (std::size_t slice = 0; slice < factors.size(); ++slice) {
    const auto slice_of = [&](std::span<const Piece> pieces) {
      const std::size_t first = pieces.size() * slice / factors.size();
      return pieces.subspan(first, pieces.size() * (slice + 1) / factors.size() - first);
    };
    factors[slice] = factor_of(calmer_half(slice_of(work_)), calmer_half(slice_of(control)));
  }
  const Excess work = calmer_half(work_);
  const double factor = factor_of(work, calmer_half(control));
  // A sibling can have added no more than the share of the time in which it was seen.
  const double hidden = std::clamp(work.near * scale, 0.0, work.flicker);
  const double margin = margin_of(results::mean_estimate(factors)) + hidden;
  return {factor, factor - margin, factor + margin};
}

}  // namespace probes
