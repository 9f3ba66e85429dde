#include "results/formats/profile_formats.hpp"
#include "tests/cmd/stored.hpp"
#include "tests/results/profile_example.hpp"

namespace {

using testing::HasSubstr;
using tests::joined;
using tests::run_of;

class Page : public tests::Stored {
 protected:
  void SetUp() override {
    if (tests::emulated || shell("command -v chromium").code != 0)
      GTEST_SKIP() << "needs a native build and chromium";
  }

  // What the probe sees. Chromium's sandbox does not work as root or in most containers.
  std::string browse(const std::string& command, const std::string& flags = "",
                     const std::string& probe = "page_probe.js") {
    const auto outcome = shell(
        "{ gmpbench " + command + " --format html && echo '<script>' && cat " +
        tests::shell_word(tests::source_path("tests/cmd/" + probe)) +
        " && echo '</script>'; } >page.html && HOME=$PWD chromium --headless --no-sandbox --disable-gpu "
        "--disable-dev-shm-usage "
        "--disable-background-networking --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' "
        "--enable-logging=stderr --dump-dom " +
        flags + " \"file://$PWD/page.html\"");
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("CONSOLE")));
    return outcome.out.substr(outcome.out.find("<body>"), 20'000);
  }
};

TEST_F(Page, DrawsEachFigureWhereItBelongs) {
  results::Run run =
      joined(run_of(), run_of({.runtime = "go", .runtime_version = "go1.26.3", .schedule = 140}));
  run = joined(run, run_of({.goroutines = 1000, .schedule = 500}));
  run = joined(run, run_of({.working_set = 4096, .schedule = 7700}));
  run = joined(run,
               run_of({.runtime = "go", .runtime_version = "go1.26.3", .goroutines = 50, .schedule = 300}));
  store("all.json", joined(run, run_of({.scenario = "bare", .per = "round_trip", .schedule = 20})));
  const std::string seen = browse("report all.json");
  for (const std::string line :
       {"gmp | schedule | 25", "go1.26.3 | schedule | 35", "go1.26.3 | outside | 70",            // phases
        "bare (per round trip) | gmp | 80", "chan-pingpong, 50 G, 0B touched | go1.26.3 | 150",  // ranking
        "1,000 G | chan-pingpong, 0B touched, gmp | 200",
        "4KiB touched | chan-pingpong, 2 G, gmp | 2000",  // scaling
        "cycles:", "go1.26.3 | schedule | 140", "paper rgb(255, 255, 255)"}) {
    EXPECT_THAT(seen, HasSubstr("\n" + line + "\n"));
  }
}

TEST_F(Page, PlotsLatenciesAndHoldsFiveToolchains) {
  results::Run run;
  for (const char* version : {"go1.19.8", "go1.20.14", "go1.22.12", "go1.24.13", "go1.26.3"}) {
    run = joined(run, tests::with_latencies(
                          tests::with_stamps(run_of({.runtime = "go", .runtime_version = version}))));
  }
  store("five.json", run);
  const std::string seen = browse("report five.json", "--window-size=800,600");
  for (const std::string line :
       {"0.30 | chan-pingpong, go1.26.3 | 60000", "2.00 | chan-pingpong, go1.19.8 | 90000",
        "tables that scroll 0", "go1.26.3 | g → g0 | 6", "go1.26.3 | outside | 80",
        "go1.26.3 | overlap | -19"}) {
    EXPECT_THAT(seen, HasSubstr("\n" + line + "\n"));
  }
}

TEST_F(Page, FitsANarrowDarkScreenAndKeepsALabelText) {
  store("other.json", run_of({.label = "</script><img src=x>" + std::string(200, 'w'), .schedule = 200}));
  const std::string seen = browse("compare --by label base.json other.json",
                                  "--window-size=390,800 --blink-settings=preferredColorScheme=0");
  EXPECT_THAT(seen, testing::ContainsRegex("\n&lt;/script&gt;&lt;img src=x&gt;w+ \\| schedule \\| 50\n"));
  EXPECT_THAT(seen, HasSubstr("\nimages 0\npaper rgb(20, 24, 29)\noverflows false\n"));
}

TEST_F(Page, LeadsFromAProfilesRowsToTheirBarsAndSearchesThem) {
  results::Profile profile = tests::example_profile();
  profile.findings.front().file = "example.com/shop/pool.go";
  write("profile.json", results::write_profile_json(profile, {}));
  write("go.mod", "module example.com/shop\n");
  write("pool.go", std::string(40, '\n') + "take(pool)\n");
  const std::string seen = browse("report profile.json", "--window-size=500,600", "profile_probe.js");
  for (const std::string line :
       {"findings first true", "source 41  take(pool)", "line switching example.com/shop/pool.(*Pool).Get",
        "in view true", "zoomed true", "tooltip pool.go:41", "parking switching runtime.park_m",
        "gc cpu runtime.gcDrain", "waiter waits main.refresh",
        "Drawn bars that match: 40.0% of switching, 0.0% of waiting, 10.0% of all CPU time", "rows 1",
        "cleared [] 7", "lanes 4", "overflows false"}) {
    EXPECT_THAT(seen, HasSubstr("\n" + line + "\n"));
  }
}

}  // namespace
