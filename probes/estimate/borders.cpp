#include "probes/estimate/borders.hpp"

#include <algorithm>

namespace probes {
namespace {

using instruments::Symbol;

bool holds(const Borders::Functions& functions, std::uint64_t pc) {
  return std::ranges::any_of(functions, [&](const Symbol& function) { return function.holds(pc); });
}

bool starts_at(const Borders::Functions& functions, std::uint64_t pc) {
  return std::ranges::any_of(functions, [&](const Symbol& function) { return function.address == pc; });
}

}  // namespace

bool Borders::leaves(std::uint64_t pc) const { return holds(leaving, pc); }

bool Borders::resumes(std::uint64_t pc) const { return holds(resuming, pc); }

std::span<const std::uint64_t> Borders::within(Phase phase, std::span<const std::uint64_t> stack) const {
  const auto first = [&](const Functions& functions) {
    return std::ranges::find_if(stack, [&](std::uint64_t pc) { return holds(functions, pc); });
  };
  auto start = stack.end();
  if (phase == kGToG0) {
    start = std::min(first(preempting), first(leaving));
  } else if (phase == kG0ToG) {
    start = first(resuming);
  } else if (phase == kSchedule) {
    start = std::find_if(stack.rbegin(), stack.rend(), [&](std::uint64_t pc) {
              return holds(leaving, pc) || holds(starting, pc);
            }).base();
  }
  return start == stack.end() ? stack : stack.subspan(start - stack.begin());
}

// A function such as casgstatus runs in more than one phase, so what decides is whether g0 was entered
// by mcall, and not by systemstack.
Phase Borders::phase_of(std::span<const std::uint64_t> stack) const {
  while (stack.size() > 1 && holds(helping, stack.back())) {
    stack = stack.first(stack.size() - 1);
  }
  const std::uint64_t pc = stack.back();
  // A signal that was held up by the preemption's own arrives at the injected call's first instruction.
  if (holds(leaving, pc) || (holds(preempting, pc) && !starts_at(preempting, pc))) {
    return kGToG0;
  }
  if (holds(resuming, pc)) {
    return kG0ToG;
  }
  if (holds(touching, pc)) {
    return kTouch;
  }
  const auto enters_scheduler = [&](std::uint64_t call) {
    return holds(leaving, call) || holds(starting, call);
  };
  return std::ranges::any_of(stack, enters_scheduler) ? kSchedule : kOutside;
}

Phase PhaseTracker::next(std::uint64_t pc) {
  if (holds(borders_.helping, pc)) {
    return phase_;
  }
  if (holds(borders_.leaving, pc)) {
    saving_ = true;
    phase_ = kGToG0;
  } else if (starts_at(borders_.preempting, pc)) {
    phase_ = kGToG0;
  } else if (holds(borders_.resuming, pc)) {
    phase_ = kG0ToG;
  } else if (saving_) {
    saving_ = false;
    phase_ = kSchedule;
  } else if (phase_ != kGToG0 && phase_ != kSchedule) {
    phase_ = holds(borders_.touching, pc) ? kTouch : kOutside;
  }
  return phase_;
}

}  // namespace probes
