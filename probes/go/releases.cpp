#include "probes/go/releases.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace go {
namespace {

constexpr std::string_view kPrefix = "go1.";

}  // namespace

double Histogram::start_ns(std::size_t bucket) const {
  const int doubling = static_cast<int>(bucket >> sub_bits);
  const double within = std::ldexp(static_cast<double>(bucket % (1U << sub_bits)), -sub_bits);
  return doubling == 0 ? std::ldexp(within, linear_bits) : std::ldexp(1 + within, linear_bits + doubling - 1);
}

const Release& release(int minor) { return kReleases[std::clamp(minor, kOldest, kNewest) - kOldest]; }

std::string_view version_in(std::string_view text) {
  text.remove_prefix(std::min(text.find(kPrefix), text.size()));
  return text.substr(0, text.find(' '));
}

std::optional<int> minor_of(std::string_view text) {
  text = version_in(text);
  text.remove_prefix(std::min(kPrefix.size(), text.size()));
  int minor = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), minor).ec != std::errc()) return std::nullopt;
  return minor;
}

}  // namespace go
