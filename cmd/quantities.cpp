#include "cmd/quantities.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <stdexcept>

#include "results/model/text.hpp"

namespace cmd {
namespace {

using Units = std::map<std::string, double>;

// Far above any size that a scenario takes, and exact in a double.
constexpr double kLargest = 1e15;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::optional<double> scaled(std::string_view text, const Units& units) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const auto unit = units.find(results::lower_case(trimmed(text.substr(end - text.data()))));
  return error != std::errc() || unit == units.end() ? std::nullopt : std::optional(number * unit->second);
}

[[noreturn]] void refuse(std::string_view flag, std::string_view text, std::string_view wanted) {
  throw std::invalid_argument(fmt::format("{}: '{}' is not {}", flag, results::shortened(text, 60), wanted));
}

std::uint64_t whole(std::string_view flag, std::string_view text, const Units& units, double least,
                    double most, std::string_view wanted) {
  const std::optional<double> value = scaled(text, units);
  if (!(value && *value >= least && *value <= most && std::abs(*value - std::round(*value)) < 1e-6)) {
    refuse(flag, text, wanted);
  }
  return std::llround(*value);
}

}  // namespace

std::vector<std::string> items_of(std::string_view flag, const std::vector<std::string>& lists) {
  std::vector<std::string> items;
  for (const std::string_view list : lists) {
    for (std::size_t start = 0; start <= list.size();) {
      const std::size_t end = std::min(list.find(',', start), list.size());
      if (items.emplace_back(trimmed(list.substr(start, end - start))).empty()) {
        refuse(flag, list, "a value or a comma list of values: an item is empty");
      }
      start = end + 1;
    }
  }
  return items;
}

std::uint64_t parse_count(std::string_view flag, std::string_view text, std::uint64_t least) {
  if (text.size() > 1 && text[0] == '0') {
    refuse(flag, text, "a count: commas separate a list's items, so write 10000 or 10k, not 10,000");
  }
  return whole(flag, text, {{"", 1}, {"k", 1e3}, {"m", 1e6}}, least, kLargest,
               fmt::format("a whole number from {} up to the limit that `gmpbench list` shows", least));
}

std::uint64_t parse_bytes(std::string_view flag, std::string_view text) {
  const Units units = {{"", 1},       {"b", 1},        {"k", 0x1p10},   {"kib", 0x1p10},
                       {"kb", 1e3},   {"m", 0x1p20},   {"mib", 0x1p20}, {"mb", 1e6},
                       {"g", 0x1p30}, {"gib", 0x1p30}, {"gb", 1e9}};
  return whole(flag, text, units, 0, kLargest,
               "a size such as 0, 4096 or 64KiB, up to the limit that `gmpbench list` shows");
}

std::chrono::nanoseconds parse_duration(std::string_view flag, std::string_view text) {
  const std::optional<double> seconds =
      scaled(text, {{"", 1}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}});
  if (!(seconds && *seconds >= 1e-3 && *seconds <= 3600)) {
    refuse(flag, text, "a duration from 1ms to 1h, such as 500ms or 30s");
  }
  return std::chrono::nanoseconds(std::llround(*seconds * 1e9));
}

std::chrono::nanoseconds parse_sleep(std::string_view flag, std::string_view text) {
  const std::optional<double> ns =
      scaled(text, {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}});
  if (!(ns && *ns >= 1e3 && *ns <= 1e8)) {
    refuse(flag, text, "a duration from 1us to 100ms, such as 100us or 1.5ms");
  }
  return std::chrono::nanoseconds(std::llround(*ns));
}

std::vector<int> parse_cpus(std::string_view flag, const std::vector<std::string>& items) {
  constexpr int kLastCpu = 8191;
  const auto cpu = [&](std::string_view item, std::string_view part, int least) {
    const std::optional<double> number = scaled(part, {{"", 1}});
    if (!(number && *number >= least && *number <= kLastCpu && *number == std::round(*number))) {
      refuse(flag, item, fmt::format("a CPU or a range of CPUs up to {}, such as 3 or 2-5", kLastCpu));
    }
    return static_cast<int>(*number);
  };
  std::vector<int> cpus;
  for (const std::string_view item : items) {
    const std::size_t dash = item.find('-');
    const int first = cpu(item, item.substr(0, dash), 0);
    const int last = dash == std::string_view::npos ? first : cpu(item, item.substr(dash + 1), first);
    for (int one = first; one <= last; ++one) {
      cpus.push_back(one);
    }
  }
  return cpus;
}

}  // namespace cmd
