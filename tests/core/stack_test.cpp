#include <csignal>
#include <map>

#include "core/scheduler.hpp"
#include "tests/core/goroutines.hpp"

namespace tests {
namespace {

// Uses `bytes` of stack, a little at a time.
[[gnu::noinline]] void descend(std::uintptr_t bytes, bool checked) {
  if (checked) gmp::stack_check();
  std::array<volatile char, 256> frame;
  for (volatile char& byte : frame) byte = 1;
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  if (gmp::getg()->stack.high - here < bytes) descend(bytes, checked);
  frame[0] = 0;
}

void on_new_goroutine(const std::function<void()>& body) {
  in_parallel(1, [&](int /*number*/) { body(); });
}

// Leaves the next stack without a guard page, and with an unused one below it to run into.
void use_up_guard_pages() {
  const std::size_t size = gmp::sched->config.stack_bytes;
  while (gmp::sched->stacks.reserve(size).guarded) continue;
}

TEST(Stacks, StartAt2KiBAndDouble) {
  if (gmp::sanitizers::kAddress) GTEST_SKIP() << "instrumented frames outgrow the first stack";
  run_in_order([] {
    on_new_goroutine([] {
      EXPECT_EQ(gmp::getg()->stack.size(), 2048);
      const std::uint64_t before = gmp::counts().stack_growths;
      descend(20'000, true);
      EXPECT_EQ(gmp::getg()->stack.size(), 32768);
      EXPECT_EQ(gmp::counts().stack_growths - before, 4);
    });
    settle();
    on_new_goroutine([] { EXPECT_EQ(gmp::getg()->stack.size(), 2048) << "a reused one starts small again"; });
  });
}

TEST(Stacks, WithoutGuardPagesStillHoldTheirWholeSize) {
  run_in_order([] {
    use_up_guard_pages();
    in_parallel(3, [](int /*number*/) {
      EXPECT_FALSE(gmp::getg()->reserved.guarded);
      descend(58'000, true);
    });
  });
}

class PageSizes : public testing::TestWithParam<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(Stacks, PageSizes, testing::Values(4096, 16384, 65536),
                         testing::PrintToStringParamName());

TEST_P(PageSizes, TopsFallEvenlyAtEvery2KiBOfAPageAndLeaveTheWholeStack) {
  const std::size_t page = GetParam();
  if (page < gmp::page_size()) GTEST_SKIP() << "this kernel cannot guard so small a page";
  constexpr std::size_t kBytes = 16384;
  constexpr std::size_t kStacks = 128;
  gmp::StackArena arena(page);
  std::map<std::size_t, std::size_t> stacks_by_top;
  for (std::size_t number = 0; number < kStacks; ++number) {
    const gmp::Stack range = arena.reserve(kBytes).range;
    EXPECT_GE(range.size(), kBytes - 2048 - 16);
    ++stacks_by_top[range.size() % page];  // a range starts on a page
    std::fill_n(reinterpret_cast<volatile char*>(range.low), range.size(), 1);
  }
  EXPECT_EQ(stacks_by_top.size(), page / 2048);
  for (const auto& [top, stacks] : stacks_by_top) EXPECT_EQ(stacks, kStacks * 2048 / page) << top;
}

constexpr const char* kOverflow = "fatal error: stack overflow: goroutine 2 needs more than its [0-9]+ KiB";

TEST(StacksDeathTest, AStackCheckReportsOverflow) {
  EXPECT_FATAL(run_in_order([] {
                 use_up_guard_pages();
                 on_new_goroutine([] { descend(UINTPTR_MAX, true); });
               }),
               kOverflow);
}

TEST(StacksDeathTest, AGuardPageReportsOverflowInUncheckedCode) {
  EXPECT_FATAL(run_in_order([] { on_new_goroutine([] { descend(UINTPTR_MAX, false); }); }), kOverflow);
}

TEST(StacksDeathTest, ACanaryReportsOverflowInUncheckedCode) {
  const auto overflow = [] {
    const gmp::Stack range = gmp::getg()->reserved.range;
    std::fill_n(reinterpret_cast<volatile char*>(range.low - gmp::page_size() - 8), 64, 0);
  };
  EXPECT_FATAL(run_in_order([&] {
                 use_up_guard_pages();
                 on_new_goroutine(overflow);
                 settle();
               }),
               kOverflow);
}

TEST(StacksDeathTest, AnotherFaultIsNotCalledAnOverflow) {
  const auto not_gos_status = [](int status) { return status != 0 && !testing::ExitedWithCode(2)(status); };
  const auto write_to_guard_page = [] {
    *reinterpret_cast<volatile char*>(gmp::getg()->reserved.range.low - 1) = 1;
  };
  EXPECT_EXIT(run_in_order(write_to_guard_page), not_gos_status, "");
}

}  // namespace
}  // namespace tests
