#include "probes/plan/job.hpp"

#include <fmt/format.h>

#include <utility>

namespace probes {

// With several Ps, a Go program cannot see which of its operations parked.
std::string_view Job::per() const { return runtime == "go" && sizes.procs > 1 ? "operation" : scenario->per; }

std::string Job::description() const {
  std::string text = fmt::format("{} on {}", scenario->name, runtime);
  if (sizes.goroutines != scenario->goroutines.usual) {
    text += fmt::format(", {} goroutines", sizes.goroutines);
  }
  if (sizes.procs != scenario->procs.usual) {
    text += fmt::format(", {} Ps", sizes.procs);
  }
  return text;
}

Figure Figure::measured(std::string_view phase, std::string_view metric, std::string_view method,
                        const results::Estimate& estimate, std::vector<double> samples) {
  Figure figure = absent(phase, metric, method, results::Status::ok, "");
  figure.estimate = estimate;
  figure.samples = std::move(samples);
  return figure;
}

Figure Figure::exact(std::string_view phase, std::string_view metric, std::string_view method, double value) {
  return measured(phase, metric, method, {value, value, value});
}

Figure Figure::absent(std::string_view phase, std::string_view metric, std::string_view method,
                      results::Status status, std::string_view reason) {
  Figure figure;
  figure.phase = phase;
  figure.metric = metric;
  figure.method = method;
  figure.status = status;
  figure.reason = reason;
  return figure;
}

}  // namespace probes
