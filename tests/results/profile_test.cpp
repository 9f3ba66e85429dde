#include <gmock/gmock.h>

#include "results/profile_writers.hpp"
#include "tests/results/property.hpp"

namespace {

using results::Profile;
using results::Reading;
using testing::HasSubstr;
using testing::Not;

Reading share(double value, double low, double high) {
  return Reading::measured({"cpu_share"}, {value, low, high});
}

Profile example(const Reading& total = share(0.25, 0.24, 0.26)) {
  const std::string site = "example.com/shop/pool.(*Pool).Get pool.go:41";
  return {"run",
          "=label",
          "<b>server",
          "go1.26.3",
          {{"version", "0.2.0"}},
          {{"cpu_model", "CPU"}, {"emulated", false}},
          {{"sampler", "perf"}, {"samples", 4000.0}, {"wall_seconds", 10.0}},
          {"A note."},
          {{"total", "all", "cpu_share", total},
           {"total", "all", "switches", Reading::unavailable("it is not known")},
           {"site", "(resumed; started by a/b.c c.go:1)", "cpu_share", share(0.15, 0.14, 0.16)},
           {"site", site, "cpu_share", share(0.1, 0.09, 0.11)}},
          {{{{"main.<script>", "/src/pool.go", 41}, {"runtime.Gosched", "proc.go", 9, true}},
            {1e9},
            {{"phase", "schedule"}}}}};
}

TEST(Profile, TheVerdictFollowsTheInterval) {
  EXPECT_THAT(verdict_of(example()),
              testing::ElementsAre(HasSubstr("matters here: it takes 25%"), HasSubstr("at most 26%"),
                                   HasSubstr("Get pool.go:41")));
  EXPECT_THAT(verdict_of(example(share(0.03, 0.02, 0.049))).front(), HasSubstr("does not matter"));
  EXPECT_THAT(verdict_of(example(share(0.03, 0.02, 0.06))).front(), HasSubstr("may matter"));
  EXPECT_THAT(verdict_of(example(Reading::unresolved("too short"))),
              testing::ElementsAre("No verdict: too short."));
}

TEST(Profile, EveryFormatIsTheSameAfterReadingTheJsonBack) {
  const std::string json = write_profile_json(example(), {});
  ASSERT_TRUE(results::is_profile(json));
  for (const auto& format : results::profile_formats) {
    EXPECT_EQ(format.write(results::read_profile(json), {}), format.write(example(), {})) << format.name;
  }
}

TEST(Profile, TheTableKeepsTheLineAndGivesReasons) {
  const std::string table = write_profile_table(example(), {});
  EXPECT_THAT(table, HasSubstr("\npool.(*Pool).Get pool.go:41 "));
  EXPECT_THAT(table, HasSubstr("(resumed; started by b.c c.go:1)"));
  EXPECT_THAT(table, HasSubstr("it is not known"));
  EXPECT_THAT(
      write_profile_csv(example(), {}),
      testing::StartsWith("run_id,label,program,runtime_version,group,name,metric,value,low,high,status"));
}

TEST(Profile, NamesStayTextInThePage) {
  const std::string page = write_profile_html(example(), {});
  EXPECT_THAT(page, HasSubstr("main.&#60;script&#62;"));
  EXPECT_THAT(page, Not(HasSubstr("<b>server")));
}

TEST(Profile, ADamagedFileIsRefusedOrCanBeWritten) {
  const std::string json = write_profile_json(example(), {});
  int refused = 0;
  tests::expect_property([&] {
    std::string text = json;
    text[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()))] =
        *rc::gen::elementOf(std::string("-9e\"[{ x"));
    try {
      const Profile profile = results::read_profile(text);
      for (const auto& format : results::profile_formats) RC_ASSERT(!format.write(profile, {}).empty());
    } catch (const std::invalid_argument&) {
      ++refused;
    }
  });
  EXPECT_GT(refused, 10);
  EXPECT_THROW(results::read_profile(R"({"kind": "profile", "a": )" + std::string(100'000, '[')),
               std::invalid_argument);
  EXPECT_FALSE(results::is_profile(R"({"tool": {"kind": "profile"}})"));
}

}  // namespace
