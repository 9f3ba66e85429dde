#include <rapidcheck.h>

#include <set>

#include "core/state.hpp"
#include "tests/core/goroutines.hpp"

namespace tests {
namespace {

TEST(FunctionTable, FindsTheLastFunctionAtOrBeforeAnAddress) {
  EXPECT_TRUE(rc::check([] {
    // From so dense that a block holds hundreds, to so sparse that most hold none.
    const std::uintptr_t spread = *rc::gen::element(600, 5000, 100'000);
    const auto address = rc::gen::resize(100, rc::gen::inRange<std::uintptr_t>(4096, 4096 + spread));
    const auto starts = *rc::gen::scale(5, rc::gen::container<std::vector<std::uintptr_t>>(address));
    const std::set<std::uintptr_t> sorted(starts.begin(), starts.end());
    std::deque<gmp::GoFunction> functions;
    for (const std::uintptr_t start : starts)
      functions.push_back({start, "", functions.empty() ? nullptr : &functions.back()});
    const gmp::FunctionTable table(functions.empty() ? nullptr : &functions.back());

    for (const std::uintptr_t start : starts) RC_ASSERT(table.find(start)->entry == start);
    const std::uintptr_t pc = *address;
    if (sorted.empty() || pc < *sorted.begin() || pc > *sorted.rbegin()) {
      RC_ASSERT(table.find(pc) == nullptr);
    } else {
      RC_ASSERT(table.find(pc)->entry == *std::prev(sorted.upper_bound(pc)));
    }
  }));
}

TEST(FunctionTable, TellsTheRuntimesGoroutineFromThePrograms) {
  run_in_order([] {
    EXPECT_TRUE(gmp::is_system_goroutine(gmp::getg()));
    in_parallel(2, [](int /*number*/) {
      const gmp::G* g = gmp::getg();
      const gmp::GoFunction* function = gmp::sched->functions.find(g->start_pc);
      EXPECT_EQ(function->entry, g->start_pc);
      EXPECT_NE(std::string_view(function->name).find("in_parallel"), std::string_view::npos);
      EXPECT_FALSE(gmp::is_system_goroutine(g));
    });
    EXPECT_EQ(gmp::sched->system_goroutines, 1);
  });
}

}  // namespace
}  // namespace tests
