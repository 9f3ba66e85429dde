#include "probes/estimate/slow_paths.hpp"

#include <algorithm>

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
    for (const Series::Entry& entry : entries) {
      if (!filter_.began_quiet(entry)) continue;
      const double work = usual_cost * entry.units;
      const double usual = work + entry.in(unit_, entry.usual_chain, clock_);
      const double excess = entry.in(unit_, entry.ticks + entry.chain, clock_) - usual;
      pieces.push_back({excess, usual, work, filter_.is_quiet(entry), excess > most_from_a_sibling});
    }
  };
  add_all(work_, series.entries(), *usual_work);
  if (const auto usual = filter_.usual_cost(series.control(), unit_, clock_))
    add_all(control_, series.control(), *usual);
}

// Length over usual length. A piece that a sibling may have lengthened counts only if it also ended quiet. A
// longer one counts however it ended, since the longer it is, the less likely it is to end quiet.
double SlowPaths::ratio_of(std::span<const Piece> pieces) {
  double near = 0;
  double near_usual = 0;
  double far = 0;
  double far_usual = 0;
  for (const Piece& piece : pieces) {
    far_usual += piece.usual;
    near_usual += piece.ended_quiet ? piece.usual : 0;
    if (piece.beyond_a_sibling || piece.ended_quiet) (piece.beyond_a_sibling ? far : near) += piece.excess;
  }
  return 1 + (near_usual > 0 ? near / near_usual : 0) + (far_usual > 0 ? far / far_usual : 0);
}

// What is left over the control belongs to the work alone, and not to its chains.
double SlowPaths::factor_of(std::span<const Piece> work, std::span<const Piece> control) {
  double usual = 0;
  double usual_work = 0;
  for (const Piece& piece : work) {
    usual += piece.usual;
    usual_work += piece.usual_work;
  }
  return usual_work > 0 ? 1 + (ratio_of(work) / ratio_of(control) - 1) * usual / usual_work : 1;
}

results::Estimate SlowPaths::factor(bool with_control) const {
  const std::span<const Piece> control = with_control ? control_ : std::span<const Piece>();
  std::vector<double> factors(std::clamp<std::size_t>(work_.size(), 1, policy::kSlices));
  for (std::size_t slice = 0; slice < factors.size(); ++slice) {
    const auto slice_of = [&](std::span<const Piece> pieces) {
      const std::size_t first = pieces.size() * slice / factors.size();
      return pieces.subspan(first, pieces.size() * (slice + 1) / factors.size() - first);
    };
    factors[slice] = factor_of(slice_of(work_), slice_of(control));
  }
  const double factor = factor_of(work_, control);
  const double margin = margin_of(results::mean_estimate(factors));
  return {factor, factor - margin, factor + margin};
}

}  // namespace probes
