#include "probes/instruments/stepper/stepper.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <ctime>

#include "probes/instruments/stepper/tracee.hpp"

namespace instruments {
namespace {

[[gnu::noinline]] void mark() { asm volatile(""); }

// Runs `work` between two marks in a child, and returns what the stepper saw between them.
template <typename Work>
std::optional<std::vector<Executed>> stepped(Work work) {
  const pid_t child = fork();
  if (child == 0) {
    work();  // binds its symbols
    raise(SIGSTOP);
    mark();
    work();
    mark();
    while (true) {
      mark();
    }
  }
  std::optional<std::vector<Executed>> between;
  try {
    const auto stepper = ptrace_stepper(child, child);
    const auto is_mark = [](const Executed& one) { return one.pc == reinterpret_cast<std::uint64_t>(&mark); };
    std::vector<Executed> all;
    for (std::size_t marks = 0; marks < 2;) {
      const std::size_t before = all.size();
      stepper->advance(all);
      marks += std::count_if(all.begin() + before, all.end(), is_mark);
    }
    const auto first = std::ranges::find_if(all, is_mark);
    between.emplace(first, std::find_if(first + 1, all.end(), is_mark));
  } catch (const CannotStep& error) {
    EXPECT_TRUE(std::string_view(error.what()).starts_with("ptrace is refused")) << error.what();
  }
  kill(child, SIGKILL);
  waitpid(child, nullptr, __WALL);
  return between;
}

long locked_in(const std::vector<Executed>& executed) {
  return std::ranges::count(executed, true, &Executed::locked);
}

std::atomic<int> counter;

TEST(Stepper, CountsEveryTurnOfALoopAndItsLockedOperations) {
  std::vector<std::vector<Executed>> runs;
  for (const int turns : {100, 200, 300}) {
    const auto executed = stepped([turns] {
      for (int turn = 0; turn < turns; ++turn) {
        if (turn % 4 == 0) {
          ++counter;
        }
      }
    });
    if (!executed) {
      GTEST_SKIP() << "ptrace is refused";
    }
    EXPECT_EQ(locked_in(*executed), turns / 4);
    runs.push_back(*executed);
  }
  EXPECT_GT(runs[1].size() - runs[0].size(), 300U);
  EXPECT_EQ(runs[1].size() - runs[0].size(), runs[2].size() - runs[1].size());
}

// The stepper may take jumps for the thread. A wrong one would leave the numbers out of order.
TEST(Stepper, LeavesWhatTheProgramComputesUnchanged) {
  const auto executed = stepped([] {
    std::array<int, 40> numbers{};
    for (int index = 0; index < 40; ++index) {
      numbers[index] = index * 17 % 40 - 20;
    }
    std::sort(numbers.begin(), numbers.end());
    for (int index = 0; index < 40; ++index) {
      if (numbers[index] == index - 20) {
        ++counter;
      }
    }
  });
  if (!executed) {
    GTEST_SKIP() << "ptrace is refused";
  }
  EXPECT_EQ(locked_in(*executed), 40);
}

TEST(Stepper, FollowsTheProgramsOwnSignalsAndAnswersItsClock) {
  const auto executed = stepped([] {
    std::signal(SIGURG, [](int) { ++counter; });
    timespec before{};
    timespec after{};
    clock_gettime(CLOCK_MONOTONIC, &before);
    for (int signals = 0; signals < 5; ++signals) {
      kill(getpid(), SIGURG);
    }
    clock_gettime(CLOCK_MONOTONIC, &after);
    if (after.tv_nsec != before.tv_nsec) {
      ++counter;
    }
  });
  if (!executed) {
    GTEST_SKIP() << "ptrace is refused";
  }
  EXPECT_EQ(locked_in(*executed), 6);
}

}  // namespace
}  // namespace instruments
