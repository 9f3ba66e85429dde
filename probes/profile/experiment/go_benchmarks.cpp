// Go prints only a benchmark's last round. Before it come rounds of 1, 100, 10,000 and so on, each at most
// 100 times the one before, but none with b.Loop and only the first with -benchtime=Nx. The time that the run
// took tells these apart, and checks the count.
#include "probes/profile/experiment/go_benchmarks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "results/model/measurement.hpp"

namespace profile {
namespace {

constexpr double kGrowth = 100;
// The count is in doubt if the run's time is further than this from what its iterations should take.
constexpr double kTolerance = 0.1;

struct Printed {
  std::vector<std::string> names;
  double results = 0;
  double iterations = 0;  // of the last rounds
  double seconds = 0;
  double warm_up_iterations = 0;
  double warm_up_seconds = 0;
  double test_seconds = 0;  // as `go test` gives it, without the build
};

void add_result(Printed& printed, double iterations, double ns) {
  printed.results += 1;
  printed.iterations += iterations;
  printed.seconds += iterations * ns / 1e9;
  for (std::uint64_t round = 1; round < iterations; round *= kGrowth) {
    printed.warm_up_iterations += round;
    printed.warm_up_seconds += round * ns / 1e9;
  }
}

Printed printed_in(std::string_view output) {
  Printed printed;
  std::istringstream lines{std::string(output)};
  std::string name;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string word;
    // What a benchmark prints comes between its name and its figures.
    if (line.starts_with("Benchmark")) words >> name;
    double iterations = 0;
    double figure = 0;
    if (line.starts_with("ok ") && words >> word >> word >> figure) {
      printed.test_seconds += figure;
    } else if (words >> iterations >> figure >> word && word == "ns/op" && !name.empty() && iterations >= 1 &&
               iterations <= 1e15 && figure > 0) {
      add_result(printed, iterations, figure);
      if (std::ranges::count(printed.names, name) == 0) printed.names.push_back(name);
    }
  }
  return printed;
}

// b.Loop does all of its iterations in the call that otherwise does only the first.
bool uses_loop(const results::Profile& profile) {
  const results::Name first_round("testing.(*B).run1.func1");
  const results::Name later_rounds("testing.(*B).launch");
  double lead = 0;
  for (const results::Stack& stack : profile.stacks) {
    for (const results::Frame& frame : stack.frames) {
      if (frame.function == first_round) lead += stack.values.front();
      if (frame.function == later_rounds) lead -= stack.values.front();
    }
  }
  return lead > 0;
}

}  // namespace

std::optional<Iterations> iterations_in(std::string_view output, const results::Profile& profile) {
  Printed printed = printed_in(output);
  if (printed.results == 0) return std::nullopt;
  const double seconds = printed.test_seconds > 0
                             ? printed.test_seconds
                             : results::fact_number(profile.sampling, "wall_seconds").value_or(0);
  const double spare = seconds - printed.seconds;
  const bool warms_up = spare > printed.warm_up_seconds / 3 && !uses_loop(profile);
  const double count = printed.iterations + (warms_up ? printed.warm_up_iterations : 0);
  const double unexplained = (spare - (warms_up ? printed.warm_up_seconds : 0)) / seconds;
  const double by_time = count / (1 - unexplained);
  const auto reading = results::Reading::measured(
      results::metrics::ops,
      warms_up ? results::Estimate{count, std::min(count, by_time), std::max(count, by_time)}
               : results::Estimate{count, {}, {}});
  if (std::abs(unexplained) <= kTolerance) return Iterations{reading, std::move(printed.names)};
  return Iterations{
      reading.disturbed(
          "the benchmarks' iterations do not fit the time that the run took, as when Go repeats a "
          "round or tests run too; use -run='^$' and a fixed -benchtime, such as 1000000x"),
      std::move(printed.names)};
}

}  // namespace profile
