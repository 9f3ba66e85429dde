#include "probes/estimate/call_tree.hpp"

#include <algorithm>

namespace probes {

CallTree::CallTree(const Borders& borders, FramesAt frames_at, bool has_phases, results::FunctionCalls calls)
    : borders_(borders), frames_at_(std::move(frames_at)), has_phases_(has_phases), calls_(std::move(calls)) {
  for (std::size_t index = 0; index < calls_.size(); ++index) {
    places_[{calls_[index].caller, calls_[index].function, calls_[index].phase}] = index;
  }
}

std::vector<const results::Frame*> CallTree::frames_of(Phase phase,
                                                       std::span<const std::uint64_t> stack) const {
  std::vector<const results::Frame*> path;
  for (const std::uint64_t address : borders_.within(phase, stack)) {
    for (const results::Frame& frame : frames_at_(address)) {
      if (borders_.is_scenario(frame.function) ||
          (!path.empty() && borders_.is_scenario(path.back()->function)))
        path.clear();
      // Recursion and Go's wrappers between calling conventions repeat a name.
      if (path.empty() || path.back()->function != frame.function) path.push_back(&frame);
    }
  }
  path.resize(std::min(path.size(), results::deepest_call));
  return path;
}

results::FunctionCall& CallTree::call_at(Phase phase, std::span<const std::uint64_t> stack) {
  const std::string_view phase_name = name_of(has_phases_ ? phase : kTotal);
  std::optional<std::size_t> call;
  for (const results::Frame* frame : frames_of(phase, stack)) {
    auto place = places_.find(Key(call, frame->function.str(), phase_name));
    if (place == places_.end()) {
      if (call && calls_.size() >= results::most_calls / 2) break;  // the rest is left for new outermost ones
      place =
          places_.try_emplace({call, frame->function.str(), std::string(phase_name)}, calls_.size()).first;
      calls_.push_back(
          {std::string(phase_name), frame->function.str(), call, frame->file.str(), call && frame->inlined});
    }
    call = place->second;
  }
  return calls_.at(call.value_or(calls_.size()));
}

std::string CallTree::line_at(std::uint64_t address) const {
  const results::Frame& frame = frames_at_(address).back();
  return frame.line == 0 ? "?" : frame.file.str() + ':' + std::to_string(frame.line);
}

}  // namespace probes
