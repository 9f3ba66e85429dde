#include <elf.h>
#include <gmock/gmock.h>

#include "probes/profile/binary/go_binary.hpp"
#include "tests/probes/profile/made_up_binary.hpp"
#include "tests/results/property.hpp"

namespace {

using profile::Frame;
using profile::GoBinary;
using testing::ElementsAre;
using testing::HasSubstr;
using tests::address_of;
using tests::made_up_binary;

std::vector<std::string> functions() { return {"runtime.mcall", "runtime.schedule", "main.outer"}; }

std::string refusal_of(std::string file) {
  try {
    GoBinary::read(std::move(file));
  } catch (const profile::BadBinary& error) {
    return error.what();
  }
  return "accepted";
}

TEST(GoBinary, NamesFunctionsLinesAndInlinedCallsInBothFormats) {
  for (const char* version : {"go1.19.8", "go1.26.3"}) {
    const auto binary = GoBinary::read(made_up_binary(functions(), version));
    const profile::FunctionTable& table = binary->functions;
    EXPECT_EQ(binary->version, version);
    EXPECT_THAT(table.frames_at(address_of(2, 31)), ElementsAre(Frame{"main.outer", "/src/made.go", 30}));
    EXPECT_THAT(table.frames_at(address_of(2, 32)), ElementsAre(Frame{"main.inlined", "/src/inlined.go", 7},
                                                                Frame{"main.outer", "/src/made.go", 30}));
    EXPECT_EQ(table.frame_size(*table.function_named("main.outer"), address_of(2, 3)), 0);
    EXPECT_EQ(table.frame_size(*table.function_named("main.outer"), address_of(2, 4)), 24);
    EXPECT_THAT(table.frames_at(address_of(3, 0)), ElementsAre());
    EXPECT_THAT(table.frames_at(address_of(0, 0) - 1), ElementsAre());
  }
}

TEST(GoBinary, ALaterReleaseIsNotGuessedAt) {
  const auto binary = GoBinary::read(made_up_binary(functions(), "devel go1.99-abcdef Tue"));
  EXPECT_EQ(binary->version, "go1.99-abcdef");
  EXPECT_FALSE(binary->goroutines || binary->counters);
  EXPECT_EQ(binary->functions.frames_at(address_of(2, 40)).size(), 1);
}

TEST(GoBinary, SaysWhyItRefusesAFile) {
  EXPECT_EQ(GoBinary::read("#!/bin/sh\n"), nullptr);
  EXPECT_THAT(refusal_of(made_up_binary(functions(), "go1.18.10")), HasSubstr("go1.18.10, which is too old"));
  EXPECT_THAT(refusal_of(made_up_binary({"a.b", "runtime.mcall"})),
              HasSubstr("no function runtime.schedule"));
  std::string file = made_up_binary();
  file[EI_CLASS] = ELFCLASS32;
  EXPECT_THAT(refusal_of(file), HasSubstr("32-bit"));
  file = made_up_binary();
  file[offsetof(Elf64_Ehdr, e_machine)] = static_cast<char>(EM_RISCV);
  EXPECT_THAT(refusal_of(file), HasSubstr("another architecture"));
  file = made_up_binary();
  file[file.find("\xf1\xff\xff\xff")] = 0;
  EXPECT_THAT(refusal_of(file), HasSubstr("no function table"));
}

TEST(GoBinary, EveryTruncationIsRefused) {
  const std::string file = made_up_binary();
  ASSERT_TRUE(tests::read_and_question(file));
  for (std::size_t size = 0; size < file.size(); ++size)
    EXPECT_FALSE(tests::read_and_question(file.substr(0, size))) << size;
}

TEST(GoBinary, DamageIsRefusedOrHarmless) {
  const std::string file = made_up_binary();
  int refused = 0;
  int accepted = 0;
  tests::expect_property([&](const std::vector<std::uint8_t>& patches) {
    ++(tests::read_and_question(tests::patched(file, patches)) ? accepted : refused);
  });
  EXPECT_GT(refused, 5);
  EXPECT_GT(accepted, 5);
}

}  // namespace
