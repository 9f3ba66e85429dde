// The names that users give to architectures, runtimes and scenarios, in any letter case. Each function
// returns the proper names once each, or the default if given none. An unknown name throws
// std::invalid_argument with the choices.
#pragma once

#include <algorithm>
#include <chrono>
#include <span>
#include <string>
#include <vector>

namespace probes {

std::vector<std::string> chosen_archs(const std::vector<std::string>& names);

// A toolchain adds go, and stands for it where no runtime is named.
std::vector<std::string> chosen_runtimes(const std::vector<std::string>& names, bool has_toolchain);

// `all` is what any of the runtimes has. The default is chan-pingpong, and also bare if one of them has only
// that. With `sleeps` it is sleep, which stands for one form for each duration.
std::vector<std::string> chosen_scenarios(const std::vector<std::string>& names,
                                          const std::vector<std::string>& runtimes,
                                          std::span<const std::chrono::nanoseconds> sleeps);

// In their first order.
template <typename Value>
std::vector<Value> distinct(const std::vector<Value>& values) {
  std::vector<Value> once;
  for (const Value& value : values) {
    if (std::ranges::find(once, value) == once.end()) {
      once.push_back(value);
    }
  }
  return once;
}

}  // namespace probes
