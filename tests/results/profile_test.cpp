#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "results/model/text.hpp"
#include "results/profile_writers.hpp"
#include "tests/results/profile_example.hpp"
#include "tests/results/property.hpp"

namespace results {
namespace {

using testing::HasSubstr;
using testing::Not;
using tests::example_profile;

Profile stored_again(const Profile& profile) { return read_profiles(write_profile_json(profile, {})).at(0); }

std::string fixture(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(FIXTURES "/" + name).rdbuf();
  return text.str();
}

TEST(Profile, EverythingIsReadBack) {
  const Profile profile = example_profile();
  ASSERT_TRUE(is_profile(write_profile_json(profile, {})));
  const Profile read = stored_again(profile);
  EXPECT_EQ(read.rows, profile.rows);
  EXPECT_EQ(read.findings, profile.findings);
  EXPECT_EQ(read.verdict, profile.verdict);
  EXPECT_EQ(read.timeline, profile.timeline);
  EXPECT_EQ(read.moments, profile.moments);
  EXPECT_EQ(read.sampling, profile.sampling);
  EXPECT_EQ(read.waits.at(0).frames, profile.waits.at(0).frames);
  EXPECT_EQ(write_profile_html(read, {}), write_profile_html(profile, {}));
  EXPECT_EQ(write_profile_pprof(read, {}), write_profile_pprof(profile, {}));
  EXPECT_THAT(write_profile_json(profile, {}), HasSubstr(R"({"cause":"run_queue","text":"Gor)"));
}

TEST(Profile, OneOfTheLastReleaseOpensWithItsVerdict) {
  const Profile old = stored_again(read_profiles(fixture("profile-0.2.0.json")).at(0));
  EXPECT_EQ(old.total("switches").value(), 2'936'888);
  double ns = 0;
  for (const Stack& stack : old.stacks) ns += stack.values.at(0);
  EXPECT_NEAR(ns, 900'688'919, 1000);
  EXPECT_THAT(write_profile_table(old, {}),
              HasSubstr("\nLook first at main.main main.go:17, which causes 28%."));
  EXPECT_THAT(write_profile_html(old, {}), HasSubstr(R"(id="switching")"));
}

TEST(Profile, ATimeThatMayBeZeroIsWithdrawnAndKept) {
  std::string text = fixture("profile-0.2.0.json");
  const std::string bound = R"("low":192,)";
  text.replace(text.find(bound), bound.size(), R"("low":0,)");
  const Profile old = stored_again(read_profiles(text).at(0));
  const ProfileRow& row = *old.group("total", "wait_p50_ns").at(0);
  EXPECT_EQ(row.reading.status(), Status::unresolved);
  EXPECT_EQ(row.withdrawn, (Estimate{216.31362254558073, 0, 256}));
}

TEST(Profile, TheTableLeadsWithFindingsAndExplainsItsNames) {
  const std::string table = write_profile_table(example_profile(), {});
  EXPECT_THAT(table, HasSubstr("GOMAXPROCS 8, CPUs allowed 2, CPU quota 0.5\n\nFindings\n"
                               "1. Hand-offs at pool.(*Pool).Get pool.go:41 take 10% of the CPU time.\n"
                               "2. Goroutines wait up to 50 ms for a P.\nAnother sentence.\n"));
  for (const char* text : {" pool.(*Pool).Get pool.go:41\n", "(resumed; started by b.c c.go:1)",
                           "it is not known", "put the stopped goroutine aside", "on a goroutine's stack",
                           "(not placed): ", "200.0  main.refresh", "5.00 s  50.0 ms  run_queue"}) {
    EXPECT_THAT(table, HasSubstr(text));
  }
  EXPECT_THAT(table, Not(HasSubstr("long enough")));
  EXPECT_THAT(
      write_profiles_csv(std::vector{example_profile()}, {}),
      testing::StartsWith("run_id,label,program,runtime_version,group,name,metric,value,low,high,status"));
}

TEST(Profile, TheTableNeverShortensAFunctionOrAFile) {
  tests::expect_property([] {
    const std::string function =
        "p." +
        *rc::gen::container<std::string>(*rc::gen::inRange(1, 200), rc::gen::elementOf(std::string("ab.")));
    Profile profile = example_profile();
    profile.rows = {{"site", "example.com/" + function + " long_name.go:7", "cpu_share", tests::figure(1)}};
    std::istringstream lines(write_profile_table(profile, {}));
    std::string letters;
    for (std::string line; std::getline(lines, line); letters += line) RC_ASSERT(display_width(line) <= 80U);
    std::erase(letters, ' ');
    RC_ASSERT(letters.find("%" + function + "long_name.go:7") != std::string::npos);
  });
}

TEST(Profile, NamesStayTextInThePage) {
  const std::string page = write_profile_html(example_profile(), {});
  EXPECT_THAT(page, HasSubstr("main.&#60;script&#62;"));
  EXPECT_THAT(page, Not(HasSubstr("<b>server")));
  EXPECT_THAT(page, HasSubstr("<title>at 5.00 s: 50.0 ms</title>"));
}

TEST(Profile, ThePageQuotesOnlyAGoSource) {
  namespace fs = std::filesystem;
  std::string folder = fs::temp_directory_path() / "sources-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  for (const char* name : {"/a.go", "/a.txt"})
    std::ofstream(folder + name) << "1\n2\n3\n4\n\tc <- \"</pre>\"\r\n";
  fs::create_symlink("a.txt", folder + "/link.go");
  fs::create_directory(folder + "/folder.go");
  const auto page = [&](const char* name, std::uint32_t line) {
    Profile profile = example_profile();
    profile.findings = {{"waking", "main.f a.go:5", "Text.", folder + name, line}};
    return write_profile_html(profile, {});
  };
  EXPECT_THAT(page("/a.go", 5),
              HasSubstr("<mark><i>    5 </i>     c &#60;- &#34;&#60;/pre&#62;&#34;</mark>"));
  EXPECT_THAT(page("/a.go", 5), Not(HasSubstr("<i>    1 </i>")));
  EXPECT_THAT(page("/a.go", 6), Not(HasSubstr("<pre")));
  for (const char* name : {"/a.txt", "/link.go", "/folder.go", "/absent.go"})
    EXPECT_THAT(page(name, 5), Not(HasSubstr("<pre"))) << name;
  fs::remove_all(folder);
}

TEST(Profile, ADamagedFileIsRefusedOrCanBeWritten) {
  const std::string json = write_profile_json(example_profile(), {});
  int refused = 0;
  tests::expect_property([&] {
    std::string text = json;
    text[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()))] =
        *rc::gen::elementOf(std::string("-9e\"[{ x"));
    try {
      const std::vector<Profile> read = read_profiles(text);
      for (const auto& format : profiles_formats) RC_ASSERT(!format.write(read, {}).empty());
    } catch (const std::invalid_argument&) {
      ++refused;
    }
  });
  EXPECT_GT(refused, 10);
  EXPECT_THAT([] { read_profiles(R"({"kind": "profile", "a": )" + std::string(100'000, '[')); },
              testing::ThrowsMessage<std::invalid_argument>(HasSubstr("nested deeper")));
  EXPECT_FALSE(is_profile(R"({"tool": {"kind": "profile"}})"));
}

}  // namespace
}  // namespace results
