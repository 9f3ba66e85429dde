// A finding before it is ranked, and what both kinds use to describe themselves.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "probes/profile/estimate/sites.hpp"
#include "results/model/statistics.hpp"

namespace profile {

struct Finding {
  std::string_view cause;
  const Site* site;  // may be null
  // The share of the run that it affects: of the wall time for a delay, and for a cost of the CPU time, or of
  // one CPU if the program uses less.
  results::Estimate weight;
  std::string text;
  std::string subject;  // a few words by which another finding can refer to it
};

struct Findings {
  std::vector<Finding> list;
  std::vector<std::string> remarks;  // on what is large, but is nothing to change
};

// "23% (21% to 25%)"
std::string share_text(const results::Estimate& share);

// Seconds by site, of which the largest are named.
class Ranking {
 public:
  void add(const Site* site, double seconds);
  [[nodiscard]] double sum() const { return sum_; }
  // The largest first, and by name where they are equal.
  [[nodiscard]] std::vector<std::pair<const Site*, double>> all() const;
  // Null unless one has at least this share.
  [[nodiscard]] const Site* leader(double share) const;
  // "a (60%) and b (30%)", or "a". Empty if none is large enough. With `as_functions`, without their lines.
  [[nodiscard]] std::string text(bool as_functions = false) const;

 private:
  std::map<const Site*, double> seconds_;
  double sum_ = 0;
};

// "a, b and c"
std::string listed(const std::vector<std::string>& items);

}  // namespace profile
