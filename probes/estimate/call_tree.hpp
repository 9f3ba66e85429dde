// Turns stacks of addresses into a tree of named functions, in the same way for steps and for samples.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <tuple>

#include "probes/estimate/borders.hpp"
#include "results/model/calls.hpp"
#include "results/model/stacks.hpp"

namespace probes {

// The function at an address, then those inlined into it. There is always one.
using FramesAt = std::function<const std::vector<results::Frame>&(std::uint64_t)>;

// A path starts where its phase does. On a goroutine that is where the scenario calls the runtime, so that
// goroutines which do the same share one tree. The scenario's own functions stand beside it.
class CallTree {
 public:
  // Without `has_phases`, every call is in `total`. `calls` are those found so far.
  CallTree(const Borders& borders, FramesAt frames_at, bool has_phases, results::FunctionCalls calls = {});

  // The innermost function of a stack that has its outermost address first. Valid until the next call.
  results::FunctionCall& call_at(Phase phase, std::span<const std::uint64_t> stack);

  // FILE:LINE
  [[nodiscard]] std::string line_at(std::uint64_t address) const;

  results::FunctionCalls calls() && { return std::move(calls_); }

 private:
  using Key = std::tuple<std::optional<std::size_t>, std::string, std::string>;  // caller, function, phase

  [[nodiscard]] std::vector<const results::Frame*> frames_of(Phase phase,
                                                             std::span<const std::uint64_t> stack) const;

  const Borders& borders_;
  FramesAt frames_at_;
  bool has_phases_;
  results::FunctionCalls calls_;
  std::map<Key, std::size_t> places_;
};

}  // namespace probes
