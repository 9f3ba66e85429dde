// Damages a Go program, the one that FUZZED_BINARY names or else a made-up one, and reads it.
#include <cstdlib>

#include "probes/profile/watch/proc.hpp"
#include "tests/probes/profile/made_up_binary.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const path = std::getenv("FUZZED_BINARY");
  static const std::string whole = path != nullptr ? profile::text_of(path) : tests::made_up_binary();
  tests::read_and_question(tests::patched(whole, {data, size}));
  return 0;
}
