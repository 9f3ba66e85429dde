// Which lines wake which, and from that, the lines whose costs one change would remove together.
#pragma once

#include "probes/profile/estimate/finding.hpp"
#include "probes/profile/observed/observations.hpp"

namespace profile {

class HandOffs {
 public:
  HandOffs(const Observations& seen, Sites& sites);

  // The lines that were seen to wake goroutines at this one.
  [[nodiscard]] Ranking wakers_of(const Site* site) const;
  // The same for all lines that belong together.
  [[nodiscard]] const Site* group_of(const Site* site) const;

 private:
  void unite(const Site* one, const Site* other);

  std::map<const Site*, Ranking> wakers_;
  std::map<const Site*, const Site*> parents_;
};

}  // namespace profile
