#include <elf.h>
#include <gmock/gmock.h>

#include "probes/profile/binary/go_binary.hpp"
#include "tests/probes/profile/made_up_binary.hpp"
#include "tests/results/property.hpp"

namespace {

using profile::Frame;
using testing::ElementsAre;
using testing::HasSubstr;
using tests::address_of;
using tests::made_up_binary;
using tests::read_binary;

std::vector<std::string> functions() { return {"runtime.mcall", "runtime.schedule", "main.outer"}; }

std::string refusal_of(const std::string& file) {
  try {
    read_binary(file);
  } catch (const profile::BadBinary& error) {
    return error.what();
  }
  return "accepted";
}

TEST(GoBinary, NamesFunctionsLinesAndInlinedCallsInBothFormats) {
  for (const char* version : {"go1.19.8", "go1.26.3"}) {
    const auto binary = read_binary(made_up_binary(functions(), version));
    const profile::FunctionTable& table = binary->functions;
    const Frame outer{"main.outer", "/src/made.go", 30, binary->minor == 19 ? 30 : 0};
    EXPECT_EQ(binary->version, version);
    EXPECT_THAT(table.frames_at(address_of(2, 31)), ElementsAre(outer));
    EXPECT_THAT(table.frames_at(address_of(2, 32)),
                ElementsAre(Frame{"main.inlined", "/src/inlined.go", 7}, outer));
    EXPECT_EQ(table.frame_size(*table.function_at(address_of(2)), address_of(2, 3)), 0);
    EXPECT_EQ(table.frame_size(*table.function_at(address_of(2)), address_of(2, 4)), 24);
    EXPECT_THAT(table.frames_at(address_of(3, 0)), ElementsAre());
    EXPECT_THAT(table.frames_at(address_of(0, 0) - 1), ElementsAre());
  }
}

TEST(GoBinary, OfALaterReleaseOnlyWhatPassesItsCheckIsUsed) {
  std::string file = made_up_binary(functions(), "devel go1.99-abcdef Tue");
  const auto binary = read_binary(file);
  EXPECT_EQ(binary->version, "go1.99-abcdef");
  EXPECT_EQ(binary->functions.frames_at(address_of(2, 40)).size(), 2);
  EXPECT_FALSE(binary->layout);
  EXPECT_THAT(binary->missing_functions, testing::Contains("runtime.stealWork"));

  const std::uint32_t inlined_call[] = {0, 11, 4};
  file[file.find(std::string_view(reinterpret_cast<const char*>(inlined_call), sizeof inlined_call)) + 4] =
      12;  // within a name
  EXPECT_FALSE(read_binary(file)->functions.knows_inlining());
  EXPECT_EQ(read_binary(file)->functions.frames_at(address_of(2, 40)).size(), 1);
}

TEST(GoBinary, SaysWhyItRefusesAFile) {
  EXPECT_EQ(read_binary("#!/bin/sh\n"), nullptr);
  EXPECT_THAT(refusal_of(made_up_binary(functions(), "go1.18.10")), HasSubstr("go1.18.10, which is too old"));
  EXPECT_THAT(refusal_of(made_up_binary({"a.b", "runtime.mcall"})),
              HasSubstr("no function runtime.schedule"));
  std::string file = made_up_binary();
  file[EI_CLASS] = ELFCLASS32;
  EXPECT_THAT(refusal_of(file), HasSubstr("32-bit"));
  file = made_up_binary();
  file[offsetof(Elf64_Ehdr, e_machine)] = static_cast<char>(EM_RISCV);
  EXPECT_THAT(refusal_of(file), HasSubstr("neither amd64 nor arm64"));
  file = made_up_binary();
  file[file.find("\xf1\xff\xff\xff")] = 0;
  EXPECT_THAT(refusal_of(file), HasSubstr("no function table"));
  EXPECT_THAT(refusal_of(made_up_binary(functions(), "unknown")), HasSubstr("garble"));
  EXPECT_THAT(refusal_of(made_up_binary().replace(200, 4, "UPX!")), HasSubstr("upx -d"));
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
