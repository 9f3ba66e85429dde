// Stacks as they were seen, already in terms of functions and lines, so that they can be read without the
// binary.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace profile {

struct Place {
  std::string function;
  std::string file{};
  std::uint32_t line = 0;
  std::uint32_t start_line = 0;
  bool inlined = false;    // into the next place of its stack
  bool generated = false;  // by the compiler

  auto operator<=>(const Place&) const = default;  // NOLINT(modernize-use-nullptr): a fault of Clang 14
};

inline constexpr std::string_view kNotGo = "(not Go code)";
inline constexpr std::string_view kCut = "(deeper frames cut)";

// Indices into Observations::places, the innermost first.
using Stack = std::vector<std::uint32_t>;

// What was found of a goroutine that does not run.
enum class Trail : std::uint8_t {
  none,
  parked,  // only this one has a stack
  fresh,   // it has yet to run
  exited,
  resumed,  // on another thread
};

struct Goroutine {
  Trail trail = Trail::none;
  Stack stack{};
  Stack creator{};  // its go statement

  [[nodiscard]] std::size_t size() const { return stack.size() + creator.size(); }
  auto operator<=>(const Goroutine&) const = default;  // NOLINT(modernize-use-nullptr): a fault of Clang 14
};

// What a thread was doing on a CPU.
struct Sample {
  Stack thread;  // on g0, it goes on into the goroutine that will be returned to
  bool in_kernel = false;
  // The stack was read while the thread ran. It shows the latest calls, and the inner ones may have returned.
  bool may_have_returned = false;
  // In the scheduler, the one that stopped. Elsewhere the one that runs, of which it has only the creator.
  Goroutine goroutine{};
  Stack woken{};  // of a goroutine that the thread is making ready

  [[nodiscard]] std::size_t size() const { return thread.size() + goroutine.size() + woken.size(); }
  auto operator<=>(const Sample&) const = default;  // NOLINT(modernize-use-nullptr): a fault of Clang 14
};

}  // namespace profile
