#include "probes/workloads/gmp/audit.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

#include "core/state.hpp"

namespace workloads {
namespace {

constexpr std::uint64_t kUsualRounds = 64;
constexpr std::int64_t kUsualNs = 2'000'000;
constexpr std::int64_t kPatienceNs = 20'000'000'000;
constexpr std::int64_t kTimeSliceNs = 10'000'000;

// A few goroutines get a cache line each, so that logging those on two Ps does not make them meet.
std::uint64_t stride_for(std::uint64_t goroutines) { return goroutines <= 4096 ? 4 : 1; }

}  // namespace

void went_wrong(std::string_view what) {
  throw std::runtime_error("the scenario went wrong: it is not true that " + std::string(what));
}

bool audit_goes_on(std::uint64_t rounds, std::int64_t ns, bool all_had_a_turn) {
  return rounds == 0 || (rounds < kUsualRounds && ns < kUsualNs) || (!all_had_a_turn && ns < kPatienceNs);
}

TurnLog::TurnLog(std::uint64_t goroutines, const Shape& shape)
    : shape_(shape), stride_(stride_for(goroutines)), seen_((goroutines - shape.bystanders) * stride_) {}

void TurnLog::note_turn(std::uint64_t number) {
  gmp::G* g = gmp::getg();
  Seen& own = seen_[number * stride_];
  const std::uint32_t here = g->m->p->id + 1;
  const std::uint32_t before = shape_.set_going_by_first ? seen_.front().p : own.p;
  own.turns += 1;
  if (before != 0 && before != here && (number != 0 || !shape_.first_stays_busy)) own.moves += 1;
  own.p = here;

  const gmp::WaitReason reason = std::exchange(g->wait_reason, gmp::WaitReason::none);
  if ((shape_.parks & reasons(reason)) != 0) {
    own.parks += 1;
  } else if (reason != gmp::WaitReason::none && own.turns > 1) {
    stray_reason_ = reason;
    ++stray_parks_;
  }
}

std::uint64_t TurnLog::sum(gmp::Relaxed<std::uint32_t> Seen::*field) const {
  std::uint64_t total = 0;
  for (const Seen& one : seen_) total += one.*field;
  return total;
}

void TurnLog::forget_parks() { forgotten_parks_ = sum(&Seen::parks); }

std::uint64_t TurnLog::moves() const { return sum(&Seen::moves); }

std::uint64_t TurnLog::fewest_turns() const {
  std::uint32_t fewest = UINT32_MAX;
  for (std::size_t index = 0; index < seen_.size(); index += stride_) {
    fewest = std::min<std::uint32_t>(fewest, seen_[index].turns);
  }
  return fewest;
}

void TurnLog::judge(std::uint64_t rounds, std::int64_t ns, bool exact) const {
  // A preemption takes a park or two away, or puts them elsewhere.
  const std::uint64_t slack = 3 * (2 + ns / kTimeSliceNs);
  expect(stray_parks_ <= slack, "goroutines parked only where they should: " + std::to_string(stray_parks_) +
                                    " parks were in " + std::string(gmp::describe(stray_reason_)));
  // The global queue lets one goroutine overtake others at every 61st tick.
  expect(fewest_turns() > (exact ? rounds / 4 : 0), "every goroutine took its turn");
  if (exact) {
    const std::uint64_t due = rounds * shape_.parks_a_round.value_or(0);
    const std::uint64_t parks = sum(&Seen::parks) - forgotten_parks_;
    expect(std::max(parks, due) - std::min(parks, due) <= slack + due / 50,
           std::to_string(rounds) + " rounds had " + std::to_string(due) + " parks: they had " +
               std::to_string(parks));
  }
}

}  // namespace workloads
