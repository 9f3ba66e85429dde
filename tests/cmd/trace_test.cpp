#include <regex>

#include "tests/cmd/program.hpp"

namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using Trace = tests::Program;

// The hexadecimal numbers that follow a label, in order.
std::vector<std::uint64_t> values_of(const std::string& label, const std::string& story) {
  const std::regex line("\n   " + label + " +0x([0-9a-f]+)");
  std::vector<std::uint64_t> values;
  for (auto match = std::sregex_iterator(story.begin(), story.end(), line); match != std::sregex_iterator();
       ++match) {
    values.push_back(std::stoull(match->str(1), nullptr, 16));
  }
  return values;
}

TEST_F(Trace, FollowsAChannelSwitchFromOneStackThroughG0ToAnother) {
  const tests::Outcome outcome = gmpbench("trace");
  ASSERT_EQ(outcome.code, 0) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr("1. Goroutine 1 blocks: chan receive."));
  EXPECT_THAT(outcome.out, HasSubstr("about to call gmp::park_m"));
  EXPECT_THAT(outcome.out, HasSubstr("goroutine 2 is next, from runnext"));
  EXPECT_THAT(outcome.out, ContainsRegex("pc +0x[0-9a-f]+  gmp::gopark"));
  EXPECT_THAT(outcome.out, ContainsRegex("5\\. Goroutine 2 .*gmp::chanrecv.* gmp_goexit\\+0x[0-9a-f]+\n$"));

  const std::vector<std::uint64_t> stacks = values_of("stack", outcome.out);
  const std::vector<std::uint64_t> sps = values_of("sp", outcome.out);
  ASSERT_TRUE(stacks.size() == 2 && sps.size() == 2) << outcome;
  EXPECT_NE(stacks[0], stacks[1]);
  for (const int which : {0, 1}) EXPECT_LT(sps[which] - stacks[which], 4096);
  EXPECT_GT(values_of("sp now", outcome.out).at(0), values_of("g0 stack", outcome.out).at(0));
}

TEST_F(Trace, ShowsTheKindOfSwitchThatEachScenarioIsAbout) {
  const std::pair<std::string, const char*> expected[] = {
      {"bare", "no queue is looked at"},
      {"YIELD", "yields.*is next, from the global queue"},
      {"spawn", "starts, as if goexit had called it"},
      {"global-queue", "from the global queue.*and [0-9]+ more"},
      {"mutex", "blocks: sync.Mutex.Lock"},
      {"sleep", "blocks: sleep"},
      {"stack-growth", "too small.*2048 bytes.*morestack fills.*4096 bytes"},
      {"preempt-call", "asked to stop.*from this P's ring"},
      {"preempt-signal", "preempted by SIGURG"},
  };
  for (const auto& [scenario, pattern] : expected) {
    const std::string story = gmpbench("trace --scenario " + scenario).out;
    EXPECT_THAT(story, ContainsRegex(pattern));
    EXPECT_THAT(story, testing::Not(HasSubstr("?+0x"))) << "every address has a function";
  }
}

TEST_F(Trace, ShowsALiveLinkRegisterOnlyOnArm64) {
  const std::string story = gmpbench("trace --scenario spawn").out;
  const bool arm64 = story.find(" on arm64") != std::string::npos;
  EXPECT_THAT(story, ContainsRegex(arm64 ? "lr +0x0  not live.*lr +0x[0-9a-f]+  gmp_goexit"
                                         : "lr +0x0  unused.*lr +0x0  unused"));
}

TEST_F(Trace, RefusesAScenarioThatIsUnknownOrMakesNoSwitch) {
  for (const auto& [scenario, message] :
       {std::pair{"nope", "chan-pingpong"}, {"syscall", "makes no switch"}}) {
    const tests::Outcome outcome = gmpbench(std::string("trace --scenario ") + scenario);
    EXPECT_EQ(outcome.code, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace
