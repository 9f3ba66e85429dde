#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "probes/profile/estimate/attribution.hpp"
#include "probes/profile/estimate/figures.hpp"
#include "probes/profile/estimate/shares.hpp"
#include "probes/profile/estimate/switches.hpp"
#include "tests/probes/profile/made_up_binary.hpp"

namespace {

using namespace profile;  // NOLINT(google-build-using-namespace)
using results::Status;

std::vector<Frame> stack(std::initializer_list<std::string_view> functions) {
  std::vector<Frame> frames;
  for (const std::string_view function : functions) frames.push_back({function, "/src/file.go", 5});
  return frames;
}

// As "phase activity".
std::string work(std::initializer_list<std::string_view> functions) {
  const auto found = work_of(stack(functions));
  return found ? std::string(name_of(found->phase)) + " " + std::string(found->activity) : "none";
}

TEST(Attribution, TellsSwitchingFromOtherWork) {
  EXPECT_EQ(work({"runtime.mcall", "runtime.gopark", "main.f"}), "g_to_g0 registers");
  EXPECT_EQ(work({"gogo", "runtime.execute", "runtime.schedule"}), "g0_to_g registers");
  EXPECT_EQ(work({"runtime.save_g", "runtime.mcall"}), "g_to_g0 registers");
  EXPECT_EQ(work({"runtime.save_g", "gogo", "runtime.execute", "runtime.schedule"}), "g0_to_g registers");
  EXPECT_EQ(work({"runtime.casgstatus", "runtime.park_m", "runtime.mcall"}), "schedule parking");
  EXPECT_EQ(work({"runtime.futex", "runtime.stopm", "runtime.schedule", "runtime.mcall"}),
            "schedule thread_sleep");
  EXPECT_EQ(work({"runtime.(*timers).check", "runtime.stealWork", "runtime.schedule"}), "schedule timers");
  EXPECT_EQ(work({"runtime.startm", "runtime.ready", "runtime.chansend", "main.f"}), "outside thread_wake");
  EXPECT_EQ(work({"runtime.chanrecv", "runtime.selectnbrecv", "main.f"}), "none");
  EXPECT_EQ(work({"runtime.gcAssistAlloc", "runtime.mallocgc", "runtime.newproc1", "main.f"}), "none");
  EXPECT_EQ(work({"runtime.netpoll", "runtime.sysmon", "runtime.mstart"}), "none");
  EXPECT_EQ(work({"main.compute", "main.main"}), "none");
}

TEST(Attribution, NamesTheReasonForWhatTheProgramCalled) {
  const Work parked{results::kSchedule, kRunQueue, ""};
  EXPECT_EQ(
      reason_of(parked, stack({"runtime.gopark", "runtime.semacquire1", "sync.(*Mutex).Lock", "main.f"})),
      "mutex");
  EXPECT_EQ(
      reason_of(parked, stack({"runtime.gopark", "runtime.netpollblock", "net.(*conn).Read", "main.f"})),
      "IO wait");
  EXPECT_EQ(reason_of(parked, {}), "");
  EXPECT_EQ(reason_of({results::kSchedule, kRunQueue, "preempted"}, stack({"runtime.chansend", "main.f"})),
            "preempted");
}

TEST(Attribution, PrefersTheProgramsOwnLine) {
  const auto site = [](std::initializer_list<std::string_view> functions) {
    const std::vector<Frame> frames = stack(functions);
    return site_name(*site_of(frames));
  };
  EXPECT_EQ(site({"runtime.gopark", "net/http.(*Client).Do", "shop/cart.fetch", "main.main"}),
            "shop/cart.fetch file.go:5");
  EXPECT_EQ(site({"runtime.gopark", "go.uber.org/zap.sync[go.shape.int]"}),
            "go.uber.org/zap.sync[go.shape.int] file.go:5");
  EXPECT_EQ(site({"runtime.gopark", "bufio.(*Reader).Peek", "net/http.(*conn).serve"}),
            "net/http.(*conn).serve file.go:5");
  EXPECT_EQ(site({"runtime.gopark", "runtime.bgsweep", "runtime.goexit"}), "runtime.bgsweep file.go:5");
}

TEST(Shares, TheIntervalHoldsTheTruthNineteenTimesInTwenty) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (const double truth : {0.02, 0.3}) {
    int held = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      Weight part;
      Weight whole;
      for (int sample = 0; sample < 400; ++sample) {
        const double weight = sample % 4 == 0 ? 3 : 1;
        for (Weight* sum : {&whole, std::bernoulli_distribution(truth)(random) ? &part : nullptr}) {
          if (sum != nullptr) *sum = {sum->seconds + weight, sum->squares + weight * weight};
        }
      }
      const results::Estimate share = share_of(part, whole);
      held += *share.low <= truth && truth <= *share.high ? 1 : 0;
    }
    EXPECT_GT(held, 935) << truth;
    EXPECT_LT(held, 990) << truth;
  }
}

TEST(Shares, MissedTimeMayAllBeThePartsOrNoneOfIt) {
  const results::Estimate share = share_of({1e9, 1e9}, {1e10, 1e10}, {.missed = 0.2});
  EXPECT_NEAR(*share.low, 0.08, 1e-4);
  EXPECT_NEAR(*share.high, 0.28, 1e-4);
  EXPECT_NEAR(*share_of({1e9, 1e9}, {1e10, 1e10}, {.missed = 0.2}, 0).high, 0.1, 1e-4);
}

Counts counts_of(int release, const std::map<std::size_t, std::uint64_t>& buckets) {
  Counts counts{std::vector<std::uint64_t>(wait_buckets(release))};
  for (const auto& [bucket, count] : buckets) counts.waits[bucket] = count;
  return counts;
}

TEST(Switches, SystemCallsAreLeftOutWhereTheRuntimeRecordsThem) {
  Counts counts = counts_of(24, {{0, 3000}, {8, 1000}});
  counts.system_calls = 24'000;
  EXPECT_EQ(switch_figures(counts, 24, {}).switches.value, 8000);
  EXPECT_EQ(switch_figures(counts, 24, {}).median_wait, (results::Estimate{576, 512, 640}));
  EXPECT_EQ(switch_figures(counts, 26, {}).switches.value, 32'000);
}

// Each round makes three calls and one switch, and the runtime tracks the same one of them in every round.
TEST(Switches, ALoopThatIsAlwaysTrackedAtTheSamePlaceIsCountedRight) {
  constexpr std::uint64_t kRounds = 80'000;
  for (const int release : {19, 24}) {
    for (const std::uint64_t at_a_call : {0, 20'000, 30'000, 35'000, 40'000}) {
      SCOPED_TRACE(testing::Message() << release << ' ' << at_a_call);
      Counts counts = counts_of(release, {{0, at_a_call}, {70, kRounds / 2 - at_a_call}});
      counts.system_calls = 3 * kRounds;
      const SwitchFigures figures = switch_figures(counts, release, {});
      EXPECT_EQ(figures.switches.value, kRounds);
      if (at_a_call == kRounds / 2) {
        EXPECT_EQ(figures.median_wait, std::nullopt);
      } else {
        EXPECT_GT(figures.median_wait.value_or(results::Estimate{}).value, 64);
      }
    }
  }
}

TEST(Switches, TheShortestWaitsAreSwitchesUnlessOtherWorkCouldHaveMadeThem) {
  const Counts counts = counts_of(26, {{0, 1000}, {8, 1000}});
  EXPECT_EQ(switch_figures(counts, 26, {0, 100}).switches.value, 16'000);
  const results::Estimate doubtful = switch_figures(counts, 26, {1e6, 1e6}).switches;
  EXPECT_EQ(doubtful.value, 8000);
  EXPECT_GT(*doubtful.high, 16'000);
}

TEST(Switches, AReusedGoroutineIsTrackedTooOften) {
  Counts counts = counts_of(26, {{8, 15'000}});
  counts.created = 64'010;
  counts.allocated = 10;
  EXPECT_EQ(switch_figures(counts, 26, {}).switches.value, 64'000);
}

TEST(Switches, Go119HasFinerBuckets) {
  EXPECT_EQ(switch_figures(counts_of(19, {{16 * 3 + 4, 2000}}), 19, {}).median_wait,
            (results::Estimate{82, 80, 84}));
}

class Figures : public testing::Test {
 protected:
  enum Name { mcall, schedule, park, stopm, gopark, chanrecv, first, second, ready, systemstack };

  static Stack at(std::initializer_list<Name> names) {
    Stack stack;
    for (const Name name : names) stack.push_back(tests::address_of(name));
    return stack;
  }

  static Tally times(double count, double weight) {
    return {static_cast<std::uint64_t>(count), count * weight, count * weight * weight};
  }

  static results::Profile profile_of(const Observations& seen, bool known_layout = true) {
    GoBinary binary(
        Image(tests::made_up_binary({"runtime.mcall", "runtime.schedule", "runtime.park_m", "runtime.stopm",
                                     "runtime.gopark", "runtime.chanrecv", "main.first", "main.second",
                                     "runtime.ready", "runtime.systemstack"})),
        "go1.24.1", 24);
    if (known_layout) binary.goroutines.emplace();
    results::Profile profile;
    add_figures(profile, seen, binary);
    return profile;
  }

  // A tenth of the time picks a goroutine, and a tenth sleeps. The stops found sleeping far too rarely.
  static Observations biased_stops() {
    Observations seen;
    seen.timer = Timer::user_and_kernel;
    seen.cpu_seconds = 10;
    seen.ticks = {{{at({first})}, times(7900, 1e-3)},
                  {{at({mcall})}, times(100, 1e-3)},
                  {{at({schedule, park, mcall})}, times(1000, 1e-3)},
                  {{at({stopm, schedule, park, mcall})}, times(1000, 1e-3)}};
    seen.stops = {
        {{at({schedule, park, mcall}), false, Trail::parked, at({gopark, chanrecv, first})},
         times(900, 1e-2)},
        {{at({stopm, schedule, park, mcall}), true, Trail::parked, at({gopark, chanrecv, second})},
         times(30, 1e-2)},
        {{at({stopm, schedule, park, mcall}), true, Trail::resumed, at({second})}, times(10, 1e-2)}};
    return seen;
  }
};

TEST_F(Figures, StopsDivideTheTimersTimeAndEachGroupAddsUp) {
  const results::Profile profile = profile_of(biased_stops());
  std::vector<std::pair<std::string, long>> sites;
  for (const auto* row : profile.group("site"))
    sites.emplace_back(row->name, std::lround(1000 * *row->reading.value()));
  EXPECT_EQ(sites, (decltype(sites){{"main.first made.go:70", 110},
                                    {"main.second made.go:80", 75},
                                    {"(resumed; started by main.second made.go:80)", 25},
                                    {"(not placed)", 0}}));
  for (const char* group : {"total", "phase", "activity", "reason", "site"}) {
    double sum = 0;
    for (const auto* row : profile.group(group)) sum += *row->reading.value();
    EXPECT_NEAR(sum, 0.21, 1e-9) << group;
  }
  // Forty stops cannot tell a line as closely as a thousand ticks tell an activity.
  const results::Reading second_line = profile.group("site")[1]->reading;
  EXPECT_GT(*second_line.high() - *second_line.low(), 0.025);
}

TEST_F(Figures, TicksThatEndAtTheSystemStackGoToTheLinesThatStopsFoundThere) {
  Observations seen = biased_stops();
  seen.ticks = {{{at({first})}, times(8000, 1e-3)}, {{at({ready, systemstack})}, times(2000, 1e-3)}};
  seen.stops = {{{at({ready, systemstack, first})}, times(30, 1e-2)},
                {{at({ready, systemstack, second})}, times(10, 1e-2)}};
  const results::Profile profile = profile_of(seen);
  EXPECT_EQ(profile.group("site")[0]->name, "main.first made.go:70");
  EXPECT_NEAR(*profile.group("site")[0]->reading.value(), 0.15, 1e-9);
  EXPECT_NEAR(*profile.group("site")[1]->reading.value(), 0.05, 1e-9);

  seen.stops = {};
  EXPECT_EQ(profile_of(seen).group("reason")[0]->name, "(not placed)");
}

TEST_F(Figures, TheSchedulersFramesHangUnderTheStackThatParked) {
  std::vector<std::string> stacks;
  for (const results::Stack& one : profile_of(biased_stops()).stacks) {
    stacks.emplace_back();
    for (const results::Frame& frame : one.frames) stacks.back() += frame.function.str() + " ";
  }
  EXPECT_THAT(stacks,
              testing::Contains("main.second runtime.chanrecv runtime.gopark runtime.mcall runtime.park_m "
                                "runtime.schedule runtime.stopm "));
}

TEST_F(Figures, AnUnknownLayoutKeepsTheSharesAndExplainsTheRest) {
  const results::Profile profile = profile_of(biased_stops(), false);
  EXPECT_EQ(profile.total("cpu_share").status(), Status::ok);
  EXPECT_EQ(profile.total("switches").status(), Status::unavailable);
  EXPECT_THAT(profile.group("site").front()->reading.reason(), testing::HasSubstr("layout"));
}

TEST_F(Figures, AShortRunIsUnresolved) {
  Observations seen;
  seen.cpu_seconds = 0.01;
  seen.stops[{at({schedule, mcall})}] = times(9, 1e-3);
  for (const results::ProfileRow& row : profile_of(seen).rows)
    EXPECT_EQ(row.reading.value().has_value(), row.metric == "cpu_seconds");
}

}  // namespace
