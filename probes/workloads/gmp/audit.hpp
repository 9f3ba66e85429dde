// Logs turns, outside any timing, to see that a scenario does what it names. The Go worker's audit.go has
// the same rules.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/g.hpp"

namespace workloads {

// Throws, saying that `what` is not true.
[[noreturn]] void went_wrong(std::string_view what);
inline void expect(bool outcome, std::string_view what) {
  if (!outcome) went_wrong(what);
}

// A set of places to park.
using Reasons = std::uint64_t;

template <typename... Reason>
constexpr Reasons reasons(Reason... each) {
  return ((Reasons{1} << static_cast<unsigned>(each)) | ...);
}

constexpr Reasons kChannel = reasons(gmp::WaitReason::chan_receive, gmp::WaitReason::chan_send);

struct Shape {
  Reasons parks = 0;
  std::optional<std::uint64_t> parks_a_round;  // with one P, unless that depends on the clock
  // A goroutine has moved if it is not on the P of goroutine 0, rather than not on that of its own last turn.
  bool set_going_by_first = false;
  std::uint64_t bystanders = 0;   // the last goroutines, which take no turns
  bool first_stays_busy = false;  // so its moves are none of the scenario's switches
};

constexpr Shape kNeverParks{0, 0};

// Whether an audit needs another round. Beside other threads or the clock, a turn can be long in coming.
bool audit_goes_on(std::uint64_t rounds, std::int64_t ns, bool all_had_a_turn);

class TurnLog {
 public:
  TurnLog(std::uint64_t goroutines, const Shape& shape);

  // Called by that goroutine.
  void note_turn(std::uint64_t number);

  void forget_parks();
  [[nodiscard]] std::uint64_t fewest_turns() const;
  [[nodiscard]] std::uint64_t moves() const;

  // Throws unless the rounds since forget_parks() had the shape. Only `exact` ones are held to its counts.
  void judge(std::uint64_t rounds, std::int64_t ns, bool exact) const;

 private:
  struct Seen {
    gmp::Relaxed<std::uint32_t> turns;
    gmp::Relaxed<std::uint32_t> moves;
    gmp::Relaxed<std::uint32_t> parks;
    gmp::Relaxed<std::uint32_t> p;  // one more than its number; 0 before the first turn
  };

  [[nodiscard]] std::uint64_t sum(gmp::Relaxed<std::uint32_t> Seen::*field) const;

  Shape shape_;
  std::uint64_t stride_;
  std::vector<Seen> seen_;
  std::uint64_t forgotten_parks_ = 0;
  std::atomic<std::uint64_t> stray_parks_{0};
  std::atomic<gmp::WaitReason> stray_reason_{};
};

}  // namespace workloads
