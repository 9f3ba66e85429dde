// Which toolchain is found, among mocks that answer `version` and `env` as go does.
#include "probes/subjects/go_toolchain.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

#include "tests/probes/instruments/fake_root.hpp"

namespace probes {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Optional;
using testing::ThrowsMessage;

// Like go, it hands over to the toolchain that GOTOOLCHAIN or else go.mod names, unless GOTOOLCHAIN is local.
constexpr std::string_view kGo = R"sh(#!/bin/sh
wanted=$GOTOOLCHAIN
[ "$wanted" ] || [ ! -f go.mod ] || read -r wanted <go.mod
[ "${{wanted:-local}}" = local ] || GOTOOLCHAIN=local GOROOT= exec "{0}/$wanted/bin/go" "$@"
[ "$1" = version ] && echo go version {1} linux/amd64 && exit
shift
GOROOT=${{GOROOT:-{0}/{1}}}
for name; do eval "echo \"\$$name\""; done)sh";

class Toolchains : public testing::Test {
 protected:
  Toolchains() {
    for (const char* version : {"go1.21.0", "go1.26.3"}) {
      write_script(fmt::format("/{}/bin/go", version), fmt::format(kGo, root_.path(), version));
    }
    fs::create_directory(at("project"));
    fs::create_directory(at("build"));
    fs::current_path(at("project"));
    for (const char* name : {"GOROOT", "GOTOOLCHAIN", "GOEXPERIMENT"}) set(name, "");
    set("PATH", at("bin") + ":" + at("go1.21.0/bin"));
  }

  ~Toolchains() override {
    fs::current_path(folder_before_);
    for (const auto& [name, value] : before_)
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }

  [[nodiscard]] std::string at(const std::string& name) const { return root_.path() + "/" + name; }

  void set(const char* name, const std::string& value) {
    const char* old = std::getenv(name);
    before_.try_emplace(name, old != nullptr ? std::optional<std::string>(old) : std::nullopt);
    setenv(name, value.c_str(), 1);
  }

  void write_script(const std::string& name, const std::string& text) const {
    root_.write(name, text);
    fs::permissions(root_.path() + name, fs::perms::owner_all);
  }

  [[nodiscard]] GoToolchain find(const std::string& name = "") const {
    return find_go_toolchain(name, at("build"));
  }

  // The version and the tree that a build would use.
  static std::string used_by(const GoToolchain& toolchain) {
    const auto output_of = [&](std::initializer_list<std::string> arguments) {
      Command go = toolchain.go;
      go.argv.insert(go.argv.end(), arguments);
      return Process(go, std::chrono::seconds(60)).finish();
    };
    return output_of({"version"}) + output_of({"env", "GOROOT"});
  }

  [[nodiscard]] std::string all_of(const std::string& version) const {
    return fmt::format("go version {} linux/amd64\n{}\n", version, at(version));
  }

  FakeRoot root_;

 private:
  fs::path folder_before_ = fs::current_path();
  std::map<std::string, std::optional<std::string>> before_;
};

TEST_F(Toolchains, TheDefaultIsGoOnThePath) {
  const GoToolchain toolchain = find();
  EXPECT_EQ(used_by(toolchain), all_of("go1.21.0"));
  EXPECT_EQ(toolchain.minor, 21);
  EXPECT_FALSE(toolchain.note);
  EXPECT_FALSE(toolchain.has_overlay);
}

TEST_F(Toolchains, GotoolchainIsFollowed) {
  set("GOTOOLCHAIN", "go1.26.3");
  EXPECT_EQ(used_by(find()), all_of("go1.26.3"));
}

TEST_F(Toolchains, AGoModThatAsksForANewerGoIsFollowedUnlessOneIsNamed) {
  root_.write("/project/go.mod", "go1.26.3");
  EXPECT_EQ(used_by(find()), all_of("go1.26.3"));
  EXPECT_EQ(find().minor, 26);
  EXPECT_EQ(used_by(find(at("go1.21.0"))), all_of("go1.21.0"));
}

TEST_F(Toolchains, AShimIsAskedInTheUsersFolder) {
  root_.write("/project/.tool-versions", "go1.26.3");
  for (const char* elsewhere : {"version=go1.21.0", "exit 126"}) {
    write_script("/bin/go", fmt::format(R"(#!/bin/sh
if [ -f .tool-versions ]; then read -r version <.tool-versions; export GOEXPERIMENT=mine; else {}; fi
exec "{}/$version/bin/go" "$@")",
                                        elsewhere, root_.path()));
    for (const std::string& name : {std::string(), at("bin/go")}) {
      const GoToolchain toolchain = find(name);
      EXPECT_EQ(used_by(toolchain), all_of("go1.26.3")) << elsewhere;
      EXPECT_THAT(toolchain.go.environment.at("GOEXPERIMENT"), Optional(std::string("mine")));
    }
  }
}

TEST_F(Toolchains, AScriptThatWorksInAnyFolderDoesTheBuilding) {
  write_script("/bin/go",
               fmt::format("#!/bin/sh\nGOFLAGS=-overlay=mine.json exec {} \"$@\"", at("go1.26.3/bin/go")));
  const GoToolchain toolchain = find();
  EXPECT_EQ(toolchain.go.argv.front(), at("bin/go"));
  EXPECT_TRUE(toolchain.has_overlay);
}

TEST_F(Toolchains, TheGorootOfAnotherVersionIsNamedAndPassedOver) {
  set("GOROOT", at("go1.26.3"));
  const GoToolchain toolchain = find();
  EXPECT_EQ(used_by(toolchain), all_of("go1.21.0"));
  EXPECT_THAT(toolchain.note,
              Optional(AllOf(HasSubstr("GOROOT is " + at("go1.26.3")), HasSubstr("go1.21.0"))));
  EXPECT_FALSE(find(at("go1.21.0")).note);
}

TEST_F(Toolchains, AGorootOfTheSameVersionIsTheTreeThatIsMeasured) {
  fs::copy(at("go1.21.0"), at("patched"), fs::copy_options::recursive);
  set("GOROOT", at("patched"));
  EXPECT_EQ(find().root, at("patched"));
  EXPECT_THAT(used_by(find()), HasSubstr(at("patched")));
}

TEST_F(Toolchains, AWrongGorootThatCannotBeUnsetIsRefused) {
  write_script("/bin/go",
               fmt::format("#!/bin/sh\nGOROOT={} exec {} \"$@\"", at("go1.26.3"), at("go1.21.0/bin/go")));
  EXPECT_THAT([&] { static_cast<void>(find()); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("GOROOT is")));
}

}  // namespace
}  // namespace probes
