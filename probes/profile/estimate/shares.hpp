// Sums of samples as estimates, with intervals that cover both chance and the time that no sample saw.
#pragma once

#include "probes/profile/observed/tally.hpp"
#include "results/model/statistics.hpp"

namespace profile {

// How far the samples may be from the truth, as fractions of the CPU time.
struct Bias {
  double missed = 0;  // the kernel counted more than the samples did
  double excess = 0;
  double unseen = 0;  // it may be the scheduler's, and was given to the rest
  double overseen = 0;
};

struct Part {
  Tally time{};
  double perhaps_more = 0;  // seconds of other parts that may be this one's
  double perhaps_less = 0;
  // The most of each bias that can fall to this part, from 0 to 1.
  double exposure = 1;
  bool is_switching = true;
};

results::Estimate share_of(const Part& part, const Tally& whole, const Bias& bias = {});

// The seconds of a part of the looks. By chance, as much as three looks stand for may have gone unseen.
results::Estimate seconds_of(const Tally& part, std::uint64_t looks, double seconds_of_a_look);

}  // namespace profile
