// Instructions and locked operations, by phase and by function, from the paths that stepping saw.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "probes/estimate/call_tree.hpp"
#include "probes/estimate/figure.hpp"
#include "probes/instruments/stepper/decode.hpp"

namespace probes {

// What a thread executed, up to the end of the next gogo or to the worker's mark.
using Path = std::vector<instruments::Executed>;

// How often each path ran, by its number. It is negative where one stretch is taken from another.
using Stretch = std::map<std::uint32_t, std::int64_t>;

struct Stepped {
  std::vector<Path> paths;
  std::vector<Stretch> stretches;  // a single one is a whole period, and exact
  double units = 0;                // of work in each stretch
};

// One instruction, reached in one way.
struct Site {
  Phase phase = kOutside;
  std::vector<std::uint64_t> stack;  // an address in each call that led here, and then its own
  bool locked = false;
  std::vector<std::int64_t> times;  // in each stretch
};

std::vector<Site> sites_of(const Stepped& stepped, const Borders& borders);

// Of kTotal, kLrSave or one of the parts.
Figure count_figure(const Stepped& stepped, std::span<const Site> sites, const Borders& borders, Phase phase,
                    const Metric& metric);

results::FunctionCalls counted_calls(const Stepped& stepped, std::span<const Site> sites, CallTree tree);

}  // namespace probes
