#include "probes/estimate/counts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace probes {

Reading count_reading(std::vector<double> samples, const Counting& how) {
  if (how.emulation && !how.architectural) return Reading::emulated(*how.emulation);
  const results::Estimate estimate = results::mean_estimate(samples);
  if (estimate.low <= 0.0 && std::ranges::any_of(samples, [](double sample) { return sample != 0; })) {
    // A power of ten, so that rows share their reason.
    const double reach = std::max(-estimate.low.value_or(0), estimate.high.value_or(0));
    return Reading::unresolved(fmt::format("{}; it is under {:g}",
                                           how.by_phase
                                               ? "not told apart from the cost of reading the counter"
                                               : "too rare to be told apart from zero",
                                           std::pow(10, std::ceil(std::log10(reach)))));
  }
  Reading reading = Reading::measured(Metric{}, estimate, std::move(samples));
  if (!how.reads_enter_kernel || how.architectural) return reading;
  return reading.disturbed(
      "each read at a phase border enters the kernel or the hypervisor, which cools the caches and "
      "predictors, so the phases count too much; the total is not affected");
}

}  // namespace probes
