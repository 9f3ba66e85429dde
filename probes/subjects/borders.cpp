#include "probes/subjects/borders.hpp"

#include <algorithm>
#include <string>

#include "probes/go/functions.hpp"
#include "probes/go/names.hpp"

namespace probes {
namespace {

using instruments::Symbol;

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

bool is_scenario(std::string_view function) {
  return starts_with_any(function, {"main.", "workloads::", "worker::"});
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
  borders.is_scenario = is_scenario;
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

bool is_spinning(std::string_view function) {
  return go::function_named(function).role == go::Role::spinning || function == "gmp::steal_work";
}

bool is_primitive(std::string_view function) {
  return go::is_atomic(function) ||
         starts_with_any(function,
                         {"std::", "__gnu_cxx::", "gmp::Atomic::", "gmp::GoAtomics::", "gmp::Relaxed::"});
}

}  // namespace probes
