// From made-up observations to rows and findings.
#include <gmock/gmock.h>

#include <sstream>

#include "probes/profile/estimate/figures.hpp"
#include "probes/profile/observed/recording.hpp"
#include "probes/profile/watch/delay_log.hpp"
#include "tests/results/property.hpp"

namespace profile {
namespace {

using results::Status;
using testing::HasSubstr;

constexpr double kPeriod = 0.001;
constexpr std::string_view kScheduling = "runtime.schedule runtime.park_m runtime.mcall";

class Estimates : public testing::Test {
 protected:
  Estimates() {
    seen.minor = 27;
    seen.wall_seconds = 10;
    seen.limits = {2, 2};
  }

  // "runtime.gopark main.worker:12", the innermost first.
  Stack stack(std::string_view text) {
    Stack found;
    std::istringstream words{std::string(text)};
    for (std::string word; words >> word;) {
      const std::size_t colon = word.find(':');
      const Place place{
          word.substr(0, colon), "/src/made.go",
          colon == std::string::npos ? 1U : static_cast<std::uint32_t>(std::stoi(word.substr(colon + 1)))};
      found.push_back(std::ranges::find(seen.places, place) - seen.places.begin());
      if (found.back() == seen.places.size()) seen.places.push_back(place);
    }
    return found;
  }

  Goroutine parked(const std::string& at) {
    return {Trail::parked, stack("runtime.gopark " + at + " runtime.goexit"), stack("main.start:5")};
  }

  void spend(double seconds, const Sample& sample) {
    seen.samples.add(sample, {static_cast<std::uint64_t>(seconds / kPeriod), seconds, seconds * kPeriod});
    seen.cpu_seconds += seconds;
  }
  void spend(double seconds, std::string_view thread) { spend(seconds, {stack(thread)}); }
  void stop_at(double seconds, const std::string& at) {
    spend(seconds, {.thread = stack(kScheduling), .goroutine = parked(at)});
  }

  // Ten seconds of looks, in the first `share` of each tenth of which these layers have this age.
  void hold(std::initializer_list<std::pair<Layer, double>> ages, double share, bool all_busy) {
    DelayLog log(seen.delays);
    for (int step = 0; step < 1000; ++step) {
      Look look{step * 0.01, 0.01, 0, 2, all_busy};
      for (const auto& [layer, age] : ages) {
        if (step % 10 >= 10 * share) break;
        look.ages[layer] = {age, age};
        look.held[layer] = true;
        look.ready += layer == kRunQueue ? 100 : 0;
      }
      log.add(look);
    }
    log.finish();
  }

  const results::Profile& profile() {
    answered = estimate(made = {}, seen);
    return made;
  }

  results::Reading row(std::string_view group, std::string_view name, std::string_view metric = "cpu_share") {
    for (const results::ProfileRow* found : profile().group(group, metric)) {
      if (found->name == name) return found->reading;
    }
    return results::Reading::unavailable("there is no such row");
  }
  double share(std::string_view group, std::string_view name) { return row(group, name).value().value_or(0); }

  Observations seen;
  results::Profile made;
  bool answered = false;
};

TEST_F(Estimates, EachGroupAddsUpToTheTotalAndWithTheRestToOne) {
  const std::vector<std::string> names{"runtime.mcall",
                                       "runtime.schedule",
                                       "runtime.newstack",
                                       "runtime.chansend",
                                       "runtime.goready",
                                       "runtime.runtimer",
                                       "runtime.mallocgc",
                                       "runtime.gcDrain",
                                       "runtime.cgocall",
                                       "runtime.sysmon",
                                       "gogo",
                                       "main.one",
                                       "main.other:2"};
  tests::expect_property([&](const std::vector<std::array<std::uint8_t, 5>>& samples) {
    seen.samples = {};
    seen.cpu_seconds = 0;
    spend(1, "main.one");
    for (const auto& [leaf, caller, outer, trail, weight] : samples) {
      const auto name = [&](int index) { return names[index % names.size()] + ' '; };
      spend(0.01 * (1 + weight), {stack(name(leaf) + name(caller) + name(outer)),
                                  weight % 2 == 0,
                                  weight % 5 == 0,
                                  {static_cast<Trail>(trail % 5),
                                   trail % 5 == 1 ? stack(name(trail)) : Stack(), stack("main.start")}});
    }
    const auto sum = [&](std::string_view group) {
      double all = 0;
      for (const results::ProfileRow* one : made.group(group)) all += one->reading.value().value_or(0);
      return all;
    };
    const double total = profile().total("cpu_share").value().value_or(-1);
    for (const char* group : {"phase", "activity", "reason", "site"})
      RC_ASSERT(std::abs(sum(group) - total) < 1e-9);
    RC_ASSERT(std::abs(sum("rest") + total - 1) < 1e-9);
    for (const results::ProfileRow* one : made.group("site"))
      RC_ASSERT(
          std::ranges::is_sorted(std::array{one->reading.low(), one->reading.value(), one->reading.high()}));
  });
}

TEST_F(Estimates, ChannelCodeIsSwitchingOnlyAsFarAsItsLineSwitches) {
  spend(6, "runtime.chansend main.never:1");
  spend(1, "runtime.chanrecv main.always:2");
  stop_at(3, "runtime.chanrecv main.always:2");
  EXPECT_NEAR(share("rest", "channel_ops"), 0.6, 1e-9);
  EXPECT_NEAR(share("site", "main.always made.go:2"), 0.4, 1e-9);
  EXPECT_EQ(profile().findings.at(0).cause, "channel_ops");
}

TEST_F(Estimates, AResumedGoroutineIsPlacedAsThoseOfItsGoStatementAre) {
  stop_at(3, "runtime.chanrecv main.often:1");
  stop_at(1, "runtime.chanrecv main.seldom:2");
  spend(4, {.thread = stack(kScheduling), .goroutine = {Trail::resumed, {}, stack("main.start:5")}});
  spend(2, {.thread = stack(kScheduling), .goroutine = {Trail::resumed, {}, stack("main.elsewhere:9")}});
  EXPECT_NEAR(share("site", "main.often made.go:1"), 0.6, 1e-9);
  EXPECT_NEAR(share("site", "(resumed; started by main.elsewhere made.go:9)"), 0.2, 1e-9);
}

TEST_F(Estimates, TimersBelongToTheirOwnerAndNotToWhoeverSleptLast) {
  spend(3, {.thread = stack("runtime.runtimer " + std::string(kScheduling)),
            .goroutine = parked("time.Sleep main.innocent:3")});
  spend(2, {.thread = stack("runtime.netpoll " + std::string(kScheduling)),
            .goroutine = parked("time.Sleep main.innocent:3")});
  seen.censuses = 10;
  seen.timers[{{}, false, 0.01}] = {30'000, 3e6, 9e11, 0.01};
  seen.counts.waits.resize(160);
  seen.counts.waits[20] = 25;
  EXPECT_LT(share("site", "main.innocent made.go:3"), 0.001);
  EXPECT_EQ(profile().findings.at(0).cause, "timers");
  EXPECT_EQ(made.findings[0].site, "");
  EXPECT_THAT(made.findings[0].text, HasSubstr("about 3,000 timers with a period of 10"));
}

TEST_F(Estimates, AHandOffIsOneFindingThoughNoneOfItsLinesIsTheLargest) {
  stop_at(1, "runtime.chanrecv main.submit:11");
  stop_at(1, "runtime.chanrecv main.worker:20");
  spend(0.5, {.thread = stack("runtime.ready runtime.chansend main.submit:10"),
              .woken = parked("runtime.chanrecv main.worker:20").stack});
  spend(0.5, {.thread = stack("runtime.ready runtime.chansend main.worker:21"),
              .woken = parked("runtime.chanrecv main.submit:11").stack});
  stop_at(2, "runtime.selectgo main.other:30");
  spend(5, "main.compute");
  ASSERT_EQ(profile().findings.size(), 2);
  EXPECT_THAT(made.findings[0].text,
              testing::AllOf(HasSubstr("takes 30%"), HasSubstr("main.worker made.go:20"),
                             testing::Not(HasSubstr("cannot tell"))));
}

TEST_F(Estimates, ATieIsCalledOneAndALibrarysLineDoesNotLead) {
  stop_at(4, "runtime.selectgo net/http.(*persistConn).readLoop:1");
  stop_at(1.51, "runtime.chanrecv main.one:1");
  stop_at(1.49, "runtime.chanrecv main.other:2");
  Tallies<Sample, 1'000'000> started_by_library;
  for (auto [sample, time] : seen.samples)
    started_by_library.add({sample.thread, false, false, {Trail::parked, sample.goroutine.stack}}, time);
  seen.samples = started_by_library;
  ASSERT_EQ(profile().findings.size(), 2);
  EXPECT_THAT(made.findings[0].text,
              HasSubstr("cannot tell whether it matters more than main.other made.go:2"));
  EXPECT_THAT(made.verdict.back(), HasSubstr("in the standard library"));
}

TEST_F(Estimates, TooLittleIsNoAnswerAndNothingIsSaidPlainly) {
  spend(0.01, "main.compute");
  EXPECT_THAT(profile().verdict.at(0), HasSubstr("No verdict"));
  EXPECT_FALSE(answered);
  spend(5, "main.compute");
  EXPECT_THAT(profile().verdict.at(0), HasSubstr("Not every delay could be watched"));
  hold({}, 0, false);
  EXPECT_THAT(profile().verdict.at(0), HasSubstr("Nothing here matters"));
  EXPECT_TRUE(answered && made.findings.empty());
}

TEST_F(Estimates, ARenamedFunctionOfALaterReleaseLeavesOnlyTheSafeFigures) {
  stop_at(5, "runtime.chanrecv main.one:1");
  seen.minor = 99;
  seen.missing_functions = {"runtime.stealWork"};
  EXPECT_EQ(share("phase", "schedule"), 1);
  EXPECT_THAT(row("activity", "(not placed)").reason(), HasSubstr("no runtime.stealWork"));
  EXPECT_TRUE(made.findings.empty());
}

TEST_F(Estimates, ProcessesThatEndedUnseenAreCovered) {
  stop_at(1, "runtime.chanrecv main.one:1");
  seen.counts = {std::vector<std::uint64_t>(160), 0, 0, 0, 1, 1000};
  seen.counts.waits[20] = 1000;
  EXPECT_EQ(profile().total("switches").status(), Status::ok);
  seen.unwatched_seconds = 9;
  EXPECT_EQ(profile().total("switches").status(), Status::disturbed);
  EXPECT_EQ(made.total("switches").value(), 8000);
  EXPECT_GT(made.total("switches").high(), 80'000);
}

TEST_F(Estimates, WaitsThatGoTimedAreNotBelievedAgainstTheLooks) {
  spend(1, "main.compute");
  seen.counts = {std::vector<std::uint64_t>(160), 0, 0, 0, 1};
  hold({{kRunQueue, 0.003}}, 0.1, false);  // 100 s of waiting
  seen.counts.waits[2] = 1'000'000;        // 128 to 192 ns
  EXPECT_EQ(profile().total("wait_p99_ns").status(), Status::unresolved);
  seen.counts.waits[26] = std::exchange(seen.counts.waits[2], 0);  // 12 to 14 µs
  EXPECT_EQ(profile().total("wait_p99_ns").status(), Status::ok);
}

TEST_F(Estimates, NoWaitIsOkWithABoundOfZero) {
  spend(1, "main.compute");
  seen.counts = {std::vector<std::uint64_t>(160), 0, 0, 0, 1};
  seen.counts.waits[0] = 1'000'000;
  hold({}, 0, false);
  EXPECT_EQ(profile().total("wait_p50_ns").status(), Status::unresolved);
}

TEST_F(Estimates, TheRootOfAStallIsNamedAndTheOtherLayersAsItsEffects) {
  hold({{kStoppedWorld, 0.02}, {kRunQueue, 0.02}, {kTimers, 0.02}}, 0.3, false);
  seen.delays.waiters.add(parked("time.Sleep main.victim:1"), 300);
  seen.delays.holders.add(
      {kStoppedWorld, stack("runtime.ReadMemStats main.report:7 main.loop runtime.goexit")}, 3);
  ASSERT_EQ(profile().findings.size(), 1);
  EXPECT_EQ(made.findings[0].cause, "stopped_world");
  EXPECT_EQ(made.findings[0].site, "main.report made.go:7");
  EXPECT_THAT(made.findings[0].text, HasSubstr("also causes waits in the run queue"));
  EXPECT_NEAR(row("delay", "timers", "p99_ns").value().value_or(0), 2e7, 2e6);
  EXPECT_NEAR(row("delay", "run_queue", "seconds").value().value_or(0), 300, 1e-6);
}

TEST_F(Estimates, ShortWaitsForACpuAreNotTheRootOfALongQueue) {
  hold({{kKernelQueue, 0.003}, {kRunQueue, 0.05}}, 0.3, false);
  seen.delays.layers[kKernelQueue].least.seconds[AgeHistogram::bucket_of(0.003)] = 3;
  seen.delays.waiters.add(parked("runtime.chanrecv main.member:1"), 300);
  seen.wakings.add({.thread = stack("runtime.goready runtime.chansend main.call:9"),
                    .woken = parked("runtime.chanrecv main.member:1").stack},
                   1);
  EXPECT_EQ(profile().findings.at(0).cause, "run_queue");
  EXPECT_EQ(made.findings[0].site, "main.call made.go:9");
}

TEST_F(Estimates, ABatchJobsQueueAndAPollThatWakesNobodyHarmNobody) {
  spend(20, "main.compute");
  hold({{kPoll, 0.005}, {kRunQueue, 0.05}}, 1, true);
  seen.delays.waiters.add(parked("runtime.chanrecv main.worker:1"), 1000);
  EXPECT_TRUE(profile().findings.empty());
  EXPECT_THAT(made.verdict.back(), HasSubstr("as in a batch job"));
  seen.delays.waiters.add(parked("runtime.netpollblock main.serve:1"), 5);
  EXPECT_THAT(profile().findings.at(0).text, HasSubstr("short of CPU"));
}

TEST_F(Estimates, AHolderThatCouldNotBePreemptedIsCalledThat) {
  hold({{kTimers, 0.05}}, 0.5, true);
  seen.delays.holders.add({kTimers, stack("main.hash:4 runtime.goexit"), true}, 5);
  EXPECT_THAT(profile().findings.at(0).text, HasSubstr("Nothing could preempt main.hash"));
}

TEST_F(Estimates, TimeThatTheReaderSleptThroughIsNoFigure) {
  hold({{kTimers, 0.02}}, 0.3, false);
  seen.delays.unseen = 4;
  const results::Reading timers = row("delay", "timers", "seconds");
  EXPECT_EQ(timers.status(), Status::disturbed);
  EXPECT_NEAR(timers.value().value_or(0), 3, 1e-6);
  EXPECT_GT(timers.high(), 7);
}

TEST_F(Estimates, ARecordingGivesTheSameProfileAndADamagedOneIsRefusedOrHarmless) {
  stop_at(5, "runtime.chanrecv main.one:1");
  hold({{kTimers, 0.02}}, 0.3, false);
  seen.machine = {{"emulated", false}, {"cpu_model", std::string("made up")}};
  const std::string text = recording_of(seen);
  results::Profile again;
  estimate(again, read_recording(text));
  EXPECT_TRUE(again.rows == profile().rows && again.verdict == made.verdict &&
              again.timeline == made.timeline && again.machine == made.machine);
  seen.delays.timeline.resize(2);
  const std::string brief = recording_of(seen);
  int refused = 0;
  tests::expect_property([&](std::uint32_t place, std::uint8_t byte) {
    std::string damaged = brief;
    damaged[place % damaged.size()] = "0123456789-.e[x"[byte % 15];
    try {
      estimate(again = {}, read_recording(damaged));
    } catch (const std::invalid_argument&) {
      ++refused;
    }
  });
  EXPECT_GT(refused, 10);
}

}  // namespace
}  // namespace profile
