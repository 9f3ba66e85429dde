#include "probes/profile/experiment/work.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <regex>
#include <sstream>
#include <stdexcept>

#include "probes/profile/experiment/go_benchmarks.hpp"
#include "results/model/measurement.hpp"
#include "results/model/text.hpp"

namespace profile {
namespace {

using results::Reading;
namespace metrics = results::metrics;

// std::regex recurses for each character.
constexpr std::size_t kLongestLine = 4096;
constexpr std::size_t kLongestPattern = 1000;

std::regex compiled(const std::string& pattern) {
  if (pattern.empty() || pattern.size() > kLongestPattern)
    throw std::invalid_argument(
        fmt::format("--ops-from takes a pattern of 1 to {} characters", kLongestPattern));
  try {
    return std::regex(pattern);
  } catch (const std::regex_error& error) {
    throw std::invalid_argument(
        fmt::format("--ops-from '{}' is no regular expression ({}); write one as for JavaScript, such as "
                    "'(\\d+) requests'",
                    pattern, error.what()));
  }
}

// Throws std::runtime_error unless the match is a whole number in its line, as 1234, 1,234 or 12.5.
double count_in(const std::string& line, const std::smatch& match) {
  const std::ssub_match& found = match[match.size() > 1 ? 1 : 0];
  const std::regex number(R"(\d{1,3}(,\d{3})+(\.\d+)?|\d+(\.\d+)?([eE]\+?\d+)?)");
  const std::regex digits_before(R"(\d\.?$|(^|[^\d,.])\d{1,3}(,\d{3})*,$)");
  const std::regex digits_after(R"(^(\.?\d|,\d{3}(?!\d)|[kKMG]\b))");
  std::string digits = found.str();
  if (!std::regex_match(digits, number) || std::regex_search(line.begin(), found.first, digits_before) ||
      std::regex_search(found.second, line.end(), digits_after)) {
    throw std::runtime_error(
        fmt::format("--ops-from found '{}' in '{}', which is not the whole of a number; put the count, with "
                    "any commas, in the "
                    "first ( )",
                    results::shortened(digits, 40), results::shortened(line, 100)));
  }
  std::erase(digits, ',');
  double count = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), count);
  if (count > 0 && count <= 1e18) return count;
  throw std::runtime_error(
      fmt::format("--ops-from found a count of {}, so no work can be counted", found.str()));
}

double count_by_pattern(const std::string& pattern, Outcome& outcome) {
  const std::regex expression = compiled(pattern);
  for (const std::string* output : {&outcome.load_output, &outcome.command_output}) {
    std::vector<std::string> matching;
    std::istringstream lines(*output);
    for (std::string line; std::getline(lines, line);) {
      if (line.ends_with('\r')) line.pop_back();
      if (line.size() <= kLongestLine && std::regex_search(line, expression)) matching.push_back(line);
    }
    if (matching.empty()) continue;
    if (matching.size() > 1)
      outcome.profile.notes.emplace_back(
          "--ops-from matches several lines, and the last one gave the count.");
    std::smatch match;
    std::regex_search(matching.back(), match, expression);
    return count_in(matching.back(), match);
  }
  throw std::runtime_error(
      fmt::format("--ops-from '{}' matches no line that the load or the command printed; only standard "
                  "output is read, so "
                  "add 2>&1 if the count goes to standard error",
                  pattern));
}

// Why the profile covers other work than a count does; empty if it covers the same.
std::string mismatch(const Work& work, const Request& request, const Outcome& outcome) {
  if (outcome.interrupted) return "the run was interrupted, so its work is not known";
  if (!outcome.failure.empty()) return "the run failed, so its work is not known";
  if (!work.units && request.load.empty() && request.delay_seconds > 0)
    return "the command's count includes the work of --delay, which was not profiled";
  const double wall = results::fact_number(outcome.profile.sampling, "wall_seconds").value_or(0);
  const bool cut_short = request.seconds && wall >= 0.99 * *request.seconds;
  return cut_short && (work.units ? !request.load.empty() : !work.pattern)
             ? "--duration ended the run, so its work is not known"
             : "";
}

std::optional<Reading> count_of(const Work& work, const Request& request, Outcome& outcome) {
  auto iterations =
      iterations_in(request.load.empty() ? outcome.command_output : outcome.load_output, outcome.profile);
  if (!work.units && !work.pattern && !iterations) return std::nullopt;
  if (const std::string reason = mismatch(work, request, outcome); !reason.empty())
    return Reading::unavailable(reason);
  if (!work.units && !work.pattern) {
    if (const auto& names = iterations->benchmarks; names.size() > 1) {
      outcome.profile.notes.push_back(
          fmt::format("The figures blend {} benchmarks ({}), and a unit is an iteration of any of them. "
                      "Choose one with -bench.",
                      names.size(), results::shortened(fmt::format("{}", fmt::join(names, ", ")), 120)));
    }
    return iterations->count;
  }
  try {
    return Reading::measured(metrics::ops,
                             {work.units ? *work.units : count_by_pattern(*work.pattern, outcome), {}, {}});
  } catch (const std::runtime_error& error) {
    outcome.failure = error.what();
    return Reading::unavailable("--ops-from gave no count");
  }
}

// factor * above / below. The bounds hold whatever the two intervals allow.
Reading quotient(const results::Metric& metric, double factor, const Reading& above, const Reading& below) {
  if (!below.value() || !above.value()) return below.value() ? above : below;
  results::Estimate estimate{factor * *above.value() / *below.value(), {}, {}};
  if (above.low() || below.low()) {
    estimate.low = factor * above.low().value_or(*above.value()) / below.high().value_or(*below.value());
    estimate.high = factor * above.high().value_or(*above.value()) / below.low().value_or(*below.value());
  }
  const Reading reading = Reading::measured(metric, estimate);
  const std::string& doubt = below.reason().empty() ? above.reason() : below.reason();
  return doubt.empty() ? reading : reading.disturbed(doubt);
}

}  // namespace

void prepare_count(const Work& work, Request& request) {
  if (work.units && work.pattern) throw std::invalid_argument("give --ops or --ops-from, not both");
  if (work.pattern) {
    compiled(*work.pattern);
    if (request.load.empty() && request.command.empty())
      throw std::invalid_argument("with --pid, --ops-from reads what the load prints; add --load");
    if (request.load.empty() && request.delay_seconds > 0) {
      throw std::invalid_argument(
          "the command's count would include the work of --delay, which is not profiled; leave --delay out, "
          "or "
          "add --load");
    }
  }
  // Any other command keeps its output to itself, and so does not depend on gmpbench to read it.
  const auto names_benchmark = [](const std::string& word) {
    return word.find("bench") != std::string::npos;
  };
  request.keeps_output = work.pattern || (!work.units && request.load.empty() &&
                                          std::ranges::any_of(request.command, names_benchmark));
}

void add_unit_rows(const Work& work, const Request& request, Outcome& outcome) {
  const std::optional<Reading> units = count_of(work, request, outcome);
  if (!units) return;
  results::Profile& profile = outcome.profile;
  const Reading cpu = profile.total(metrics::cpu_seconds.name);
  const Reading wall = Reading::measured(
      metrics::seconds, {results::fact_number(profile.sampling, "wall_seconds").value_or(0), {}, {}});
  const auto row = [](const results::Metric& metric, const Reading& reading) {
    return results::ProfileRow{"total", "all", std::string(metric.name), reading};
  };
  const auto per = [&](const results::Metric& metric, double factor, const Reading& above) {
    return row(metric, quotient(metric, factor, above, *units));
  };
  profile.rows.insert(profile.rows.begin(),
                      {row(metrics::ops, *units), per(metrics::cpu_ns_per_op, 1e9, cpu),
                       per(metrics::switching_ns_per_op, 1e9 * cpu.value().value_or(0),
                           profile.total(metrics::cpu_share.name)),
                       per(metrics::switches_per_op, 1, profile.total(metrics::switches.name)),
                       row(metrics::ops_per_second, quotient(metrics::ops_per_second, 1, *units, wall))});
}

}  // namespace profile
