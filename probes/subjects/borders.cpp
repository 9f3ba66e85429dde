#include "probes/subjects/borders.hpp"

#include <algorithm>

#include <string>

namespace probes {
namespace {

using instruments::Symbol;

bool holds(const Borders::Functions& functions, std::uint64_t pc) {
  return std::ranges::any_of(functions, [&](const Symbol& function) { return function.holds(pc); });
}

bool starts_at(const Borders::Functions& functions, std::uint64_t pc) {
  return std::ranges::any_of(functions, [&](const Symbol& function) { return function.address == pc; });
}

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

// Go gives its assembly the suffix .abi0 where a wrapper has the plain name.
Borders::Functions functions_named(const instruments::Program& program,
                                   const std::vector<std::string>& names) {
  const auto symbols = program.symbols();
  Borders::Functions functions;
  for (const std::string& name : names) {
    auto found = std::ranges::find(symbols, name + ".abi0", &Symbol::name);
    if (found == symbols.end()) {
      found = std::ranges::find(symbols, name, &Symbol::name);
    }
    if (found != symbols.end()) {
      functions.push_back(*found);
    }
  }
  return functions;
}

}  // namespace

Borders borders_of(const instruments::Program& program, const BorderNames& names) {
  Borders borders;
  borders.leaving = functions_named(program, names.leaving);
  borders.preempting = functions_named(program, names.preempting);
  borders.resuming = functions_named(program, names.resuming);
  borders.helping = functions_named(program, names.helping);
  borders.touching = functions_named(program, names.touching);
  borders.starting = functions_named(program, names.starting);
  for (const Symbol& mark : functions_named(program, {names.mark})) {
    borders.mark = mark.address;
  }
  for (const Symbol& symbol : program.symbols()) {
    if (symbol.name.starts_with("gmp_lr_move_")) {
      borders.lr_moves.push_back(symbol.address);
    }
  }
  return borders;
}

bool Borders::leaves(std::uint64_t pc) const { return holds(leaving, pc); }

bool Borders::resumes(std::uint64_t pc) const { return holds(resuming, pc); }

bool is_scenario(std::string_view function) {
  return starts_with_any(function, {"main.", "workloads::", "worker::"});
}

bool is_spinning(std::string_view function) {
  return function == "runtime.stealWork" || function == "gmp::steal_work";
}

bool is_primitive(std::string_view function) {
  return starts_with_any(function,
                         {"internal/runtime/atomic.", "runtime/internal/atomic.", "sync/atomic.",
                          "std::", "__gnu_cxx::", "gmp::Atomic::", "gmp::GoAtomics::", "gmp::Relaxed::"});
}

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
