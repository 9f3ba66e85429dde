// Helpers for tests that run on goroutines.
#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "core/chan.hpp"
#include "core/runtime.hpp"

namespace tests {

inline void run_on(unsigned procs, const std::function<void()>& main) {
  gmp::Config config;
  config.procs = procs;
  gmp::run(config, main);
}

// One P and no sysmon, so that goroutines run in one exact order however loaded the machine is.
inline void run_in_order(const std::function<void()>& main) {
  gmp::Config config;
  config.sysmon = false;
  gmp::run(config, main);
}

// Under run_in_order, lets the other goroutines run until they block.
inline void settle() {
  for (int turn = 0; turn < 4; ++turn) gmp::gosched();
}

// Runs body(0) to body(count - 1) as goroutines, and waits for them all.
inline void in_parallel(int count, const std::function<void(int)>& body) {
  gmp::Chan<int> done;
  for (int number = 0; number < count; ++number) {
    gmp::go([&, number] {
      body(number);
      done.send(number);
    });
  }
  for (int number = 0; number < count; ++number) done.receive();
}

// The message of the panic that `action` raises.
inline std::string panic_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const gmp::Panic& panic) {
    return panic.what();
  }
  return "no panic";
}

}  // namespace tests

#define EXPECT_FATAL(statement, message) EXPECT_EXIT(statement, testing::ExitedWithCode(2), message)
