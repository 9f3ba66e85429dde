// From made-up streams of instructions to counts by phase and by function.
#include "probes/estimate/stepping.hpp"

#include <gmock/gmock.h>

#include <random>

#include "probes/estimate/periods.hpp"

namespace probes {
namespace {

using instruments::Flow;
using testing::Pair;

// Each function takes 0x100 bytes.
enum Start : std::uint64_t {
  kMcall = 0x100,
  kGogo = 0x200,
  kLoop = 0x300,
  kSend = 0x400,
  kLock = 0x500,
  kPark = 0x600
};

const std::vector<results::Frame>& frames_at(std::uint64_t address) {
  static const std::vector<std::vector<results::Frame>> all = {
      {{"?"}}, {{"mcall"}}, {{"gogo"}}, {{"main.loop"}}, {{"send"}}, {{"lock", "lock.go", 7}}, {{"park"}}};
  return all.at(address >> 8);
}

Borders borders() {
  Borders made;
  made.leaving = {{"mcall", kMcall, 0x100}};
  made.resuming = {{"gogo", kGogo, 0x100}};
  made.is_scenario = [](std::string_view function) { return function.starts_with("main."); };
  return made;
}

// It resumes in lock, returns to the loop through send, and goes the same way down again.
Path one_switch() {
  return {{kLock + 0x25, false, Flow::back},
          {kSend + 5, false, Flow::back},
          {kLoop + 5},
          {kLoop, false, Flow::call},
          {kSend, false, Flow::call},
          {kLock, true},
          {kLock + 0x20, false, Flow::call},
          {kMcall, false, Flow::call},
          {kPark, false, Flow::call},
          {kLock, true},
          {kLock + 9, false, Flow::back},
          {kPark + 5, false, Flow::call},
          {kGogo, false, Flow::indirect_jump}};
}

std::map<std::string, std::vector<double>> instructions_by_path(const Stepped& stepped) {
  const Borders map = borders();
  const results::FunctionCalls calls = counted_calls(stepped, sites_of(stepped, map), {map, frames_at, true});
  std::vector<std::string> paths;
  std::map<std::string, std::vector<double>> counts;
  for (const results::FunctionCall& call : calls) {
    paths.push_back((call.caller ? paths[*call.caller] : call.phase) + " " + call.function);
    counts[paths.back()] = call.instructions;
  }
  return counts;
}

TEST(SteppedCalls, FindAResumedGoroutinesCallersByWhereItReturns) {
  const auto is = [](double count) { return testing::ElementsAre(count); };
  EXPECT_THAT(instructions_by_path({{one_switch()}, {{{0, 4}}}, 4}),
              testing::UnorderedElementsAre(Pair("outside main.loop", is(2)), Pair("outside send", is(2)),
                                            Pair("outside send lock", is(3)), Pair("g_to_g0 mcall", is(1)),
                                            Pair("schedule park", is(2)), Pair("schedule park lock", is(2)),
                                            Pair("g0_to_g gogo", is(1))));
}

TEST(SteppedCalls, NameTheLinesThatLock) {
  const Borders map = borders();
  const Stepped stepped{{one_switch()}, {{{0, 1}}}, 8};
  const auto calls = counted_calls(stepped, sites_of(stepped, map), {map, frames_at, true});
  const auto lock = std::ranges::find(calls, "lock", &results::FunctionCall::function);
  EXPECT_THAT(lock->locked_at, testing::ElementsAre(Pair("lock.go:7", 0.125)));
}

TEST(SteppedCalls, AddUpToTheirPhaseWhateverTheStreamDoes) {
  std::mt19937 random(1);
  const Borders map = borders();
  for (int tries = 0; tries < 50; ++tries) {
    Stepped stepped{{{}, {}}, {{{0, 3}, {1, 5}}}, 8};
    for (int length = 0; length < 400; ++length) {
      stepped.paths[length % 2].push_back(
          {0x100 * (1 + random() % 6) + random() % 8, false, Flow(random() % 4)});
    }
    const std::vector<Site> sites = sites_of(stepped, map);
    std::map<std::string, double> sums;
    for (const auto& call : counted_calls(stepped, sites, {map, frames_at, true})) {
      sums[call.phase] += call.instructions.empty() ? 0 : call.instructions[0];
    }
    for (const Phase phase : {kGToG0, kSchedule, kG0ToG, kOutside}) {
      EXPECT_EQ(sums[std::string(name_of(phase))],
                count_figure(stepped, sites, map, phase, metrics::instructions).reading.value());
    }
    EXPECT_EQ(count_figure(stepped, sites, map, kTotal, metrics::instructions).reading.value(), 200);
  }
}

TEST(SteppedCounts, AreExactOnlyIfEveryStretchRanAlike) {
  const auto method_of = [](std::int64_t second) {
    const Stepped stepped{{one_switch()}, {{{0, 4}}, {{0, second}}}, 4};
    return count_figure(stepped, sites_of(stepped, borders()), borders(), kTotal, metrics::locked_ops).method;
  };
  EXPECT_EQ(method_of(4), "stepped");
  EXPECT_EQ(method_of(5), "stepped-partial");
}

std::vector<std::uint32_t> switches(std::size_t length, const std::function<int(std::size_t)>& path) {
  std::vector<std::uint32_t> series(length);
  for (std::size_t index = 0; index < length; ++index) series[index] = path(index);
  return series;
}

TEST(Period, SpansEveryCycleWhereverTheWindowStarts) {
  std::mt19937 random(1);
  for (int tries = 0; tries < 10; ++tries) {
    const std::size_t start = random() % 1000;
    const auto path = [&](std::size_t index) {
      return ((start + index) % 8 == 0 ? 1 : 0) + ((start + index) % 61 == 0 ? 2 : 0) + (index < 5 ? 4 : 0);
    };
    EXPECT_EQ(period_of(switches(2 * 488, path), 144), std::nullopt);
    EXPECT_EQ(period_of(switches(2 * 488 + 5, path), 144), 488U);
  }
}

TEST(Period, IsNotClaimedBeforeEveryGoroutineHasBeenTracked) {
  const auto path = [](std::size_t index) { return index / 50 % 8 == 7 ? 1 : 0; };
  EXPECT_EQ(period_of(switches(300, path), 8 * 50 + 128), std::nullopt);
  EXPECT_EQ(period_of(switches(800, path), 8 * 50 + 128), 400U);
}

TEST(Period, IsNotMadeOfAnEventThatHappenedOnce) {
  EXPECT_EQ(period_of(switches(2000, [](std::size_t index) { return index == 900 ? 1 : 0; }), 2000),
            std::nullopt);
}

}  // namespace
}  // namespace probes
