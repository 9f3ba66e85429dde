// Where ready work waited: the layers' figures, who waited behind whom, and when.
#pragma once

#include "probes/profile/estimate/hand_offs.hpp"
#include "results/model/profile.hpp"

namespace profile {

inline constexpr const char* kNetworkWaker = "(the network)";

class Waits {
 public:
  Waits(const Observations& seen, const HandOffs& hand_offs, Sites& sites);

  [[nodiscard]] results::Reading seconds(Layer layer) const;
  [[nodiscard]] results::Reading p99(Layer layer) const;

  // The layer that the others are effects of, among those that held work up together; a bit for each. Layers
  // whose waiting harms nobody are passed over.
  [[nodiscard]] std::optional<Layer> root_of(unsigned layers) const;
  // Whether no P was idle for most of the time.
  [[nodiscard]] bool is_saturated() const;
  // The seconds that goroutines waited in the run queue although something had just woken them. If every P is
  // busy, only a timer or the network counts, since work that the program made for itself must wait anyway.
  [[nodiscard]] double harmful_seconds() const { return is_saturated() ? woken_from_outside_ : woken_; }
  // All the time that the shares of it are taken from.
  [[nodiscard]] double wall_seconds() const { return delays_.seen + delays_.unseen; }

  [[nodiscard]] const Ranking& waiters() const { return waiters_; }
  [[nodiscard]] const Ranking& waiters_jobs() const { return waiters_jobs_; }
  [[nodiscard]] const Ranking& wakers() const { return wakers_; }
  [[nodiscard]] const Ranking& holders(Layer layer) const { return holders_[layer]; }
  // The innermost of the program's functions, where `holders` has the outermost.
  [[nodiscard]] const Ranking& held_in(Layer layer) const { return held_in_[layer]; }
  [[nodiscard]] const Ranking& unpreemptible(Layer layer) const { return unpreemptible_[layer]; }

  void add_to(results::Profile& profile) const;

 private:
  void add_waiter(const Goroutine& waiter, const Tally& time, const HandOffs& hand_offs);
  const Site* holder_site(Layer layer, Frames stack) const;
  [[nodiscard]] std::optional<results::Reading> obstacle(Layer layer) const;
  [[nodiscard]] results::Reading if_seen(Layer layer, const results::Reading& reading) const;
  [[nodiscard]] double usual_longest(Layer layer) const;
  void add_rows(results::Profile& profile, std::string_view group,
                const std::map<std::string, Tally>& parts) const;
  void add_timeline(results::Profile& profile) const;

  const Observations& seen_;
  const Delays& delays_;
  Sites& sites_;
  Ranking waiters_, waiters_jobs_, wakers_;
  ByLayer<Ranking> holders_, held_in_, unpreemptible_;
  std::map<std::string, Tally> waiter_rows_, holder_rows_, waker_rows_;
  double woken_ = 0, woken_from_outside_ = 0, woken_by_network_ = 0;
};

}  // namespace profile
