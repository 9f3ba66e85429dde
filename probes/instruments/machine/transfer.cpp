#include "probes/instruments/machine/transfer.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <system_error>
#include <thread>

#include "probes/instruments/machine/machine.hpp"

namespace instruments {
namespace {

using std::chrono::steady_clock;

// Lines live in different parts of the shared cache, and their median also sets interruptions aside.
constexpr std::size_t kLines = 9;
constexpr int kRoundTrips = 50;
constexpr std::chrono::milliseconds kPatience{20};

struct alignas(256) Line {
  std::atomic<int> turn = 0;
};

bool wait_for(const Line& line, int turn, steady_clock::time_point deadline) {
  // A read of the clock takes about as long as a transfer, so they are rare.
  constexpr unsigned kSpinsForEachRead = 1 << 14;
  for (unsigned spins = 1; line.turn.load(std::memory_order_acquire) != turn; ++spins) {
    if (spins % kSpinsForEachRead == 0 && steady_clock::now() > deadline) return false;
  }
  return true;
}

// One side takes the even turns, and the other the odd ones.
bool play(Line& line, int side, steady_clock::time_point deadline) {
  for (int turn = side; turn < 2 * kRoundTrips; turn += 2) {
    if (!wait_for(line, turn, deadline)) return false;
    line.turn.store(turn + 1, std::memory_order_release);
  }
  return wait_for(line, 2 * kRoundTrips, deadline);
}

}  // namespace

std::optional<double> transfer_ns(int first, int second) {
  std::array<Line, kLines> lines;
  const steady_clock::time_point deadline = steady_clock::now() + kPatience;
  std::jthread partner;
  pin_to({&second, 1});  // which the partner inherits
  try {
    partner = std::jthread([&] {
      for (Line& line : lines) {
        if (!play(line, 1, deadline)) return;
      }
    });
  } catch (const std::system_error&) {  // a limit on processes, which the worker will meet and name
    return std::nullopt;
  }
  pin_to({&first, 1});

  std::array<std::chrono::duration<double, std::nano>, kLines> took{};
  for (std::size_t index = 0; index < kLines; ++index) {
    const steady_clock::time_point start = steady_clock::now();
    if (!play(lines[index], 0, deadline)) return std::nullopt;
    took[index] = steady_clock::now() - start;
  }
  std::ranges::sort(took);
  return took[kLines / 2].count() / (2 * kRoundTrips);
}

}  // namespace instruments
