#include "probes/profile/estimate/hand_offs.hpp"

#include <algorithm>

#include "probes/go/names.hpp"

namespace profile {

HandOffs::HandOffs(const Observations& seen, Sites& sites) {
  std::map<const Site*, Ranking> woken_by;
  const auto add = [&](const auto& samples) {
    for (const auto& [sample, time] : samples) {
      // In the scheduler, a timer or the network is what wakes.
      if (sample.woken.empty() || sites.has(sample.thread, go::Role::scheduling) ||
          sites.has(sample.thread, go::Role::monitoring))
        continue;
      const Site* const waker = sites.site_of(sample.thread, sample.goroutine.creator);
      const Site* const woken = sites.site_of(sample.woken);
      if (waker->place == nullptr || woken->place == nullptr) continue;
      wakers_[woken].add(waker, time.seconds);
      woken_by[waker].add(woken, time.seconds);
      // A function that starts goroutines and waits for them.
      const Site* const start = sites.site_of({}, sample.goroutine.creator);
      if (start->is_own && sites.reason_of(sample.woken) == "WaitGroup") unite(start, woken);
      if (start->is_own && start->place->function == woken->place->function &&
          go::enclosing_function(waker->place->function) == start->place->function)
        unite(start, woken);
    }
  };
  add(seen.samples);
  add(seen.wakings);

  // A line belongs with the one that it mostly wakes, and a request with the reply between the same
  // functions.
  std::map<std::pair<std::string_view, std::string_view>, const Site*> between;
  for (const auto& [waker, ranking] : woken_by) {
    const Site* const woken = ranking.leader(0.5);
    if (woken == nullptr) continue;
    unite(waker, woken);
    unite(waker,
          between
              .try_emplace(std::minmax<std::string_view>({waker->place->function, woken->place->function}),
                           waker)
              .first->second);
  }
}

Ranking HandOffs::wakers_of(const Site* site) const {
  const auto found = wakers_.find(site);
  return found == wakers_.end() ? Ranking() : found->second;
}

const Site* HandOffs::group_of(const Site* site) const {
  for (auto parent = parents_.find(site); parent != parents_.end(); parent = parents_.find(site))
    site = parent->second;
  return site;
}

void HandOffs::unite(const Site* one, const Site* other) {
  one = group_of(one);
  other = group_of(other);
  if (one->name < other->name) std::swap(one, other);
  if (one != other) parents_[one] = other;
}

}  // namespace profile
