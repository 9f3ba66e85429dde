// Puts a stamp at each phase border of a user's own Go runtime. It edits text, and touches no file.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace probes {

// The source has no place where a stamp is known to be right. The message says what is missing.
class UnknownRuntime : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// From the text of runtime/asm_ARCH.s, one that stamps mcall, morestack and gogo. With `known_answer`, each
// phase also begins with a number of cycles that the worker sets.
std::string stamped_assembly(const std::string& source, std::string_view arch, bool known_answer);

// From the text of runtime/proc.go, one that stamps the places where a thread sleeps for lack of work.
std::string stamped_scheduler(const std::string& source);

}  // namespace probes
