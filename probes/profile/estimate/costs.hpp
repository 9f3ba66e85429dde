// Where the CPU time went: the slices, and the shares of any part of them.
#pragma once

#include <functional>

#include "probes/profile/estimate/shares.hpp"
#include "probes/profile/estimate/slices.hpp"
#include "probes/profile/estimate/switches.hpp"
#include "results/model/profile.hpp"

namespace profile {

class Costs {
 public:
  Costs(const Observations& seen, Sites& sites);

  // Absent if there are shares.
  [[nodiscard]] const std::optional<results::Reading>& why_no_shares() const { return why_no_shares_; }
  [[nodiscard]] const std::vector<Slice>& slices() const { return slices_; }
  [[nodiscard]] const std::vector<TimerOwner>& owners() const { return owners_; }
  [[nodiscard]] const std::optional<SwitchFigures>& switches() const { return switches_; }
  [[nodiscard]] const Tally& whole() const { return whole_; }
  [[nodiscard]] const Bias& bias() const { return bias_; }

  // Sums the slices by the names that this gives them, with the work that each is or may be. An empty name is
  // none.
  using Namer = std::function<std::string_view(const Slice&, const Work&)>;
  [[nodiscard]] std::map<std::string_view, Part> parts_by(const Namer& name_of) const;

  // For a part of the switching, of which the missed time is taken to have its share.
  [[nodiscard]] results::Estimate share_of_line(Part part) const;
  [[nodiscard]] results::Estimate switching_share() const { return share_of(switching_, whole_, bias_); }

 private:
  std::vector<TimerOwner> owners_;
  std::optional<SwitchFigures> switches_;
  std::vector<Slice> slices_;
  Tally whole_;
  Part switching_;
  Bias bias_;
  std::optional<results::Reading> why_no_shares_;
};

}  // namespace profile
