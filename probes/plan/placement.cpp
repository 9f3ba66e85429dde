#include "probes/plan/placement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "probes/plan/names.hpp"

namespace probes {
namespace {

constexpr std::size_t kMostSpareCpus = 3;

}  // namespace

Placer::Placer(const Wishes& wishes, const Resources& resources)
    : topology_(resources.topology),
      pinned_(!wishes.pin.empty()),
      cpus_(pinned_ ? distinct(wishes.pin) : resources.cpus) {
  const std::set<int> allowed(resources.cpus.begin(), resources.cpus.end());
  for (const int cpu : cpus_) {
    if (!allowed.contains(cpu)) {
      throw std::invalid_argument(fmt::format("--pin: this process may not run on CPU {}; choose from {}",
                                              cpu, fmt::join(allowed, ",")));
    }
  }
  if (!wishes.each_pair) return;
  pairs_ = topology_.one_pair_of_each_kind(cpus_);
  if (pairs_.empty()) {
    throw std::invalid_argument(fmt::format(
        "--pin pairs: {}",
        cpus_.size() < 2 ? too_few_cpus(2)
                         : "the kernel tells of no pair of like cores; name two CPUs, as in --pin 0,1"));
  }
}

std::vector<Placement> Placer::places_for(std::uint64_t procs) const {
  if (procs == 2 && !pairs_.empty()) {
    std::vector<Placement> places;
    std::ranges::transform(pairs_, std::back_inserter(places),
                           [&](const auto& pair) { return on_first_of(pair, 2); });
    return places;
  }
  std::set<int> tried;
  for (const int first : cpus_) {
    const int kind = topology_.kind_of(first);
    if (!tried.insert(kind).second) continue;
    std::vector<int> alike = cpus_;
    std::erase_if(alike, [&](int cpu) { return topology_.kind_of(cpu) != kind; });
    if (alike.size() >= procs) return {on_first_of(alike, procs)};
  }
  // Only the user's own list can ask for a mix of kinds.
  if (pinned_ && cpus_.size() >= procs) return {on_first_of(cpus_, procs)};
  return {};
}

std::string Placer::too_few_cpus(std::uint64_t procs) const {
  if (cpus_.size() >= procs) {
    return fmt::format("{} Ps need as many CPUs of one kind; to mix kinds, name them with --pin", procs);
  }
  return fmt::format("{} Ps need as many CPUs, and {} only {}", procs,
                     pinned_ ? "--pin names" : "this process is allowed", cpus_.size());
}

Placement Placer::on_first_of(std::vector<int> cpus, std::uint64_t procs) const {
  Placement place;
  if (procs == 1) {
    place.spare_cpus.assign(cpus.begin() + 1, cpus.end());
    place.spare_cpus.resize(std::min(place.spare_cpus.size(), kMostSpareCpus));
  } else if (procs == 2) {
    place.pair_kind = topology_.pair_kind(cpus[0], cpus[1]).value_or("");
  }
  cpus.resize(procs);
  place.cpus = std::move(cpus);
  return place;
}

}  // namespace probes
