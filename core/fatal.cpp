#include "core/fatal.hpp"

#include <unistd.h>

#include <cstdlib>
#include <exception>

#include "core/runtime.hpp"

namespace gmp {
namespace {

void print_line(std::string_view prefix, std::string_view message) {
  for (const std::string_view part : {prefix, message, std::string_view("\n")}) {
    if (write(STDERR_FILENO, part.data(), part.size()) < 0) return;
  }
}

constexpr int kGoExitStatus = 2;

}  // namespace

void fatal(std::string_view message) {
  print_line("fatal error: ", message);
  _exit(kGoExitStatus);
}

void bug(const char* message) {
  print_line("bug in the gmp runtime: ", message);
  std::abort();
}

void die_of_current_exception() {
  try {
    throw;
  } catch (const std::exception& error) {
    print_line("panic: ", error.what());
  } catch (...) {
    print_line("panic: ", "an exception of unknown type");
  }
  _exit(kGoExitStatus);
}

extern "C" void gmp_bad_switch() { bug("g0 tried to leave its own stack, or a callback returned"); }

}  // namespace gmp
