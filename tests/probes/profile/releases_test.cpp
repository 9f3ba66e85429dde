// What probes/go says, and what is found in a binary, against real programs of each release.
// GMPBENCH_PROFILE_GO lists the toolchains between colons.
#include <gmock/gmock.h>

#include <sstream>

#include "probes/go/functions.hpp"
#include "probes/go/names.hpp"
#include "probes/instruments/process/process.hpp"
#include "probes/profile/binary/go_binary.hpp"
#include "probes/profile/watch/proc.hpp"
#include "tests/probes/instruments/fake_root.hpp"
#include "tests/probes/toolchains.hpp"

namespace profile {
namespace {

std::vector<std::string> toolchains() {
  const std::vector<std::string> listed = probes::toolchains("GMPBENCH_PROFILE_GO");
  return listed.empty() ? std::vector<std::string>{probes::find_program("go").value_or("go")} : listed;
}

class Release : public testing::TestWithParam<std::string> {
 protected:
  std::string go(std::vector<std::string> arguments, const std::string& arch) {
    arguments.insert(arguments.begin(), GetParam());
    return probes::Process({"go",
                            arguments,
                            {{"GOARCH", arch}, {"CGO_ENABLED", arch.empty() ? "1" : "0"}, {"CC", "cc"}},
                            SUBJECT_FOLDER},
                           std::chrono::minutes(9))
        .finish();
  }

  // For this machine, with cgo, if no architecture is named.
  std::unique_ptr<const GoBinary> build(const std::string& arch) {
    go({"build", "-buildvcs=false", "-o", file_}, arch);
    return GoBinary::read(open_to_read(file_).number());
  }

  // The linker's own table, which the profiler does not use.
  std::map<std::string, std::pair<Address, Address>> symbols() {
    std::map<std::string, std::pair<Address, Address>> found;
    std::istringstream lines(
        probes::Process(
            {"readelf", {probes::find_program("readelf").value_or("readelf"), "-sW", file_}, {}, {}},
            std::chrono::minutes(1))
            .finish());
    for (std::string line; std::getline(lines, line);) {
      std::string number, address, size;
      std::istringstream(line) >> number >> address >> size;
      if (line.find(" OBJECT ") != std::string::npos)
        found[line.substr(line.rfind(' ') + 1)] = {std::stoull(address, nullptr, 16),
                                                   std::stoull(size, nullptr, 0)};
    }
    return found;
  }

  FakeRoot folder_;
  std::string file_ = folder_.path() + "/subject";
};

TEST_P(Release, HasEveryFunctionOfTheTable) {
  const auto native = build("");
  const auto arm64 = build("arm64");
  EXPECT_THAT(native->missing_functions, testing::IsEmpty());
  EXPECT_THAT(arm64->missing_functions, testing::IsEmpty());
  for (const go::Function& known : go::functions()) {
    if (!known.is_in(native->minor) || known.name == go::name::opens_plugin)
      continue;  // profile.bats opens one
    EXPECT_TRUE(native->functions.mentions(known.name) || arm64->functions.mentions(known.name))
        << known.name;
  }
}

TEST_P(Release, HasItsVariablesWhereTheyAreFound) {
  for (const char* arch : {"", "arm64"}) {
    SCOPED_TRACE(arch);
    const auto binary = build(arch);
    auto linked = symbols();
    ASSERT_TRUE(binary->layout && binary->functions.knows_inlining());
    const Layout& layout = *binary->layout;
    ASSERT_TRUE(layout.timers && layout.waits && layout.scheduler);
    const auto [sched, size] = linked["runtime.sched"];
    EXPECT_EQ(layout.scheduler->last_poll, sched + 8);
    EXPECT_LT(*layout.waits + 8 * go::release(binary->minor).waits.buckets, sched + size);
    EXPECT_EQ(layout.poll_waiters, linked["runtime.netpollWaiters"].first);
    EXPECT_EQ(layout.g.size, linked["runtime.g0"].second);
    EXPECT_THAT(layout.near_processors, testing::Contains(linked["runtime.allp"].first));
    EXPECT_THAT(layout.near_goroutines, testing::Contains(linked["runtime.allgs"].first));
    EXPECT_THAT(layout.near_threads, testing::Contains(linked["runtime.allm"].first));
  }
}

INSTANTIATE_TEST_SUITE_P(Go, Release, testing::ValuesIn(toolchains()));

TEST(GoNames, AreTakenApart) {
  EXPECT_EQ(go::shown_name("a/b.(*Pool[go.shape.struct { x []int }]).Get.func1", "b.go"),
            "a/b.(*Pool[...]).Get.func1");
  EXPECT_EQ(go::shown_name("_.goready.func1", "/go/src/runtime/proc.go"), "runtime.goready.func1");
  EXPECT_EQ(go::package_of("example.com/a.b/c.Map[example.com/d.T]"), "example.com/a.b/c");
  EXPECT_EQ(go::function_named("runtime.newproc.func1").role, go::Role::creating);
  EXPECT_EQ(go::function_named("runtime.newproc.funcs").role, go::Role::none);
  EXPECT_EQ(go::minor_of("devel go1.28-abcdef Tue"), 28);
  EXPECT_FALSE(go::is_standard("example.com/net/http.Get"));
}

}  // namespace
}  // namespace profile
