// Prints the cycles of a `bare` round trip in a plain loop. Interruptions only add time, so it takes the
// least.
#include <algorithm>
#include <chrono>
#include <cstdio>

#include "core/scheduler.hpp"

namespace {

constexpr int kRounds = 10'000;

void come_straight_back(gmp::G* g) { gmp::resume(g); }

template <typename Step>
double least_ns(Step step) {
  std::chrono::duration<double, std::nano> least = std::chrono::hours(1);
  for (int tries = 0; tries < 1000; ++tries) {
    const auto start = std::chrono::steady_clock::now();
#pragma GCC unroll 4
    for (int round = 0; round < kRounds; ++round) step();
    least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
  }
  return least.count();
}

}  // namespace

int main() {
  double cycles = 0;
  gmp::run({}, [&] {
    long sum = 1;
    const double hundred_cycles = least_ns([&] {
#pragma GCC unroll 100
      for (int add = 0; add < 100; ++add) asm volatile(ADD : "+r"(sum));
    });
    cycles = 100 * least_ns([] { gmp::mcall(come_straight_back); }) / hundred_cycles;
  });
  std::printf("%.2f\n", cycles);
}
