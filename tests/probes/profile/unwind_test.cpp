#include <gmock/gmock.h>

#include "probes/profile/watch/latest_calls.hpp"
#include "tests/probes/profile/made_up_process.hpp"
#include "tests/results/property.hpp"

namespace profile {
namespace {

using testing::ElementsAre;
using tests::address_of;
using tests::return_into;

class Unwind : public testing::Test, public tests::MadeUpProcess {
 protected:
  // Of a thread that is in these functions on a stack of its own, with `argument` where mcall or the
  // outermost has it.
  Sample sample_in(const std::vector<Name>& stack, Address argument, Address current = 0) {
    const Address top = memory.allocate(kStackSize) + kStackSize - kFrame;
    const Address fp = lay_frames(top, stack);
    memory.put(top - kFrame + 16, argument);
    return unwinder.sample_of(unwinder.capture_of({address_of(stack[0]), fp - 16, fp}, thread(current)));
  }

  Unwinder unwinder{code, memory};
};

TEST_F(Unwind, TheSchedulerIsFollowedToTheGoroutineThatStopped) {
  const Address g = goroutine({gopark, chanrecv, worker}, go::Status::waiting);
  const Sample sample = sample_in({schedule, park_m, mcall}, g);
  EXPECT_THAT(names_of(sample.thread), ElementsAre("runtime.schedule", "runtime.park_m", "runtime.mcall"));
  EXPECT_EQ(sample.goroutine.trail, Trail::parked);
  EXPECT_THAT(names_of(sample.goroutine.stack),
              ElementsAre("runtime.gopark", "runtime.chanrecv", "main.worker", "runtime.goexit"));
  EXPECT_THAT(names_of(sample.goroutine.creator), ElementsAre("main.starter"));
}

TEST_F(Unwind, OfOneThatRunsAgainOnlyTheGoStatementIsTaken) {
  const Address running = goroutine({gopark, chanrecv, worker}, go::Status::running);
  // This one's frames are not of one moment: main.worker does not call gopark.
  const Address torn = goroutine({gopark, worker}, go::Status::waiting);
  for (const Address g : {running, torn}) {
    const Goroutine found = sample_in({schedule, park_m, mcall}, g).goroutine;
    EXPECT_EQ(found.trail, Trail::resumed);
    EXPECT_THAT(names_of(found.stack), ElementsAre());
    EXPECT_THAT(names_of(found.creator), ElementsAre("main.starter"));
  }
  EXPECT_EQ(sample_in({schedule, park_m, mcall}, running + 8).goroutine.trail, Trail::none);
}

TEST_F(Unwind, GrowthKeepsTheFunctionThatHasNoFrameYetAndItsCaller) {
  const Address g = goroutine({handler, worker}, go::Status::copying_stack);
  memory.put(g + kG.saved_pc, address_of(leaf, 3));
  memory.put(memory.word(g + kG.saved_sp), return_into(handler));
  EXPECT_THAT(names_of(sample_in({newstack, morestack}, 0, g).thread),
              ElementsAre("runtime.newstack", "runtime.morestack", "main.leaf", "main.handler", "main.worker",
                          "runtime.goexit"));
}

TEST_F(Unwind, APreemptionAtAFunctionsFirstInstructionKeepsThatFunctionAndItsCaller) {
  const Address g = goroutine({gopark, preempt, handler, worker}, go::Status::runnable);
  const Address injected = memory.word(memory.word(g + kG.saved_fp));
  memory.put(injected + 8, address_of(leaf, 0));
  memory.put(injected + 16, return_into(handler));
  EXPECT_THAT(names_of(unwinder.goroutine_at(g).stack),
              ElementsAre("runtime.gopark", "runtime.asyncPreempt", "main.leaf", "main.handler",
                          "main.worker", "runtime.goexit"));
}

TEST_F(Unwind, AWakerNamesTheGoroutineThatItWakes) {
  const Address g = goroutine({gopark, chanrecv, worker}, go::Status::runnable);
  EXPECT_THAT(names_of(sample_in({leaf, ready, handler}, g).woken), testing::Contains("main.worker"));
}

TEST_F(Unwind, AStackThatIsTooDeepIsMarked) {
  const Stack stack =
      unwinder.goroutine_at(goroutine(std::vector(600, handler), go::Status::waiting, 32 << 10)).stack;
  EXPECT_EQ(stack.size(), CAPTURE_DEPTH + 2);
  EXPECT_EQ(names_of(stack).back(), kCut);
}

TEST_F(Unwind, TheLatestCallsEndWhereALaterCallHasOverwrittenAnEarlierOne) {
  const Address g = goroutine({gopark, chanrecv, worker, handler}, go::Status::running);
  const auto latest = [&] { return names_of(latest_calls_of(code, memory, memory.bytes(g, kG.size))); };
  EXPECT_THAT(latest(), ElementsAre("runtime.gopark", "runtime.chanrecv", "main.worker", "main.handler",
                                    "runtime.goexit"));
  // main.handler has since called park_m, whose callee is not the function that left the next frame.
  memory.put(memory.word(g + kG.stack_high) - 3 * kFrame + 8, return_into(park_m));
  EXPECT_THAT(latest(), ElementsAre("runtime.schedule", "runtime.park_m", "main.handler", "runtime.goexit"));
}

TEST_F(Unwind, AnyMemoryIsReadInBoundedTime) {
  const Address g = goroutine({gopark, chanrecv, worker}, go::Status::waiting);
  const Address span = kG.size + kStackSize;
  tests::expect_property([&](const std::vector<std::pair<std::uint16_t, std::uint16_t>>& changes) {
    for (const auto& [place, value] : changes)
      memory.put(g + (place % 2 == 0 ? place % kG.size : span - 1 - place % 160) / 8 * 8,
                 value % 3 == 0 ? return_into(value % leaf) : g + value % span / 8 * 8);
    memory.put(g + kG.self, g);
    memory.reads = 0;
    RC_ASSERT(unwinder.goroutine_at(g).stack.size() <= 2U * CAPTURE_DEPTH + 3);
    latest_calls_of(code, memory, memory.bytes(g, kG.size));
    RC_ASSERT(memory.reads < 10U);
  });
}

TEST(ProcessMemory, ReadsOnPastAPieceThatIsNotThere) {
  const std::string text = "goroutine";
  Batch batch;
  batch.add(reinterpret_cast<Address>(text.data()), 2);
  batch.add(8, 3);
  batch.add(reinterpret_cast<Address>(text.data()) + 2, 7);
  EXPECT_FALSE(batch.read(ProcessMemory(getpid())));
  EXPECT_THAT((std::array{batch[0], batch[1], batch[2]}), ElementsAre("go", std::string(3, '\0'), "routine"));
}

}  // namespace
}  // namespace profile
