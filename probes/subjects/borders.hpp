// Finds the phases' borders in a subject's program, and knows its functions by their names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "probes/estimate/borders.hpp"

namespace probes {

constexpr std::string_view kNoBorders = "the worker's symbols do not name mcall and gogo";

// The symbols by which a subject's programs name the members of Borders.
struct BorderNames {
  std::vector<std::string> leaving;
  std::vector<std::string> preempting;
  std::vector<std::string> resuming;
  std::vector<std::string> helping;
  std::vector<std::string> touching;
  std::string mark;
  std::vector<std::string> starting;
};

// Whether a function is the search of other Ps' queues, which a spinning thread makes.
bool is_spinning(std::string_view function);
// Whether it is an atomic, or one of the language's containers. Inlined, that counts as its caller's own
// code.
bool is_primitive(std::string_view function);

Borders borders_of(const instruments::Program& program, const BorderNames& names);

}  // namespace probes
