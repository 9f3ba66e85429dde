#include "probes/subjects/go_stamps.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace probes {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

// Made-up routines, with only what the edit looks for.
std::string assembly(std::string_view mcall = "\tCALL R12", std::string_view gogo = "\tJMP BX") {
  return fmt::format(
      "TEXT runtime·gogo(SB), NOSPLIT, $0\n\tJMP gogo<>(SB)\n"
      "TEXT gogo<>(SB), NOSPLIT, $0\n{}\n"
      "TEXT runtime·mcall<ABIInternal>(SB), NOSPLIT, $0\n{}\n\tRET\n"
      "TEXT runtime·morestack(SB), NOSPLIT, $0\n\tCALL runtime·newstack(SB)\n"
      "TEXT runtime·other(SB), NOSPLIT, $0\n\tCALL R8\n",
      gogo, mcall);
}

void expect_unknown(const std::string& source, const std::string& words) {
  EXPECT_THAT([&] { stamped_assembly(source, "amd64", false); },
              ThrowsMessage<UnknownRuntime>(HasSubstr(words)));
}

TEST(GoStamps, GoAtTheFourBordersAndNowhereElse) {
  EXPECT_THAT(
      stamped_assembly(assembly(), "amd64", false),
      HasSubstr(
          "TEXT runtime·gogo(SB), NOSPLIT, $0\n\tSTAMP(7); STAMP(3)\n\tJMP gogo<>(SB)\n"
          "TEXT gogo<>(SB), NOSPLIT, $0\n\tSTAMP(4)\n\tJMP BX\n"
          "TEXT runtime·mcall<ABIInternal>(SB), NOSPLIT, $0\n\tSTAMP(1)\n\tSTAMP(2)\n\tCALL R12\n\tRET\n"
          "TEXT runtime·morestack(SB), NOSPLIT, $0\n\tSTAMP(1)\n\tSTAMP(2)\n\tCALL runtime·newstack(SB)\n"
          "TEXT runtime·other(SB), NOSPLIT, $0\n\tCALL R8\n"));
}

TEST(GoStamps, TheKnownAnswerLengthensEachPhaseButNotTheEmptySpan) {
  const std::string text = stamped_assembly(assembly(), "amd64", true);
  for (const int span : {1, 2, 3, 4})
    EXPECT_THAT(text, HasSubstr(fmt::format("STAMP({0}); ADD_CYCLES({0})", span)));
  EXPECT_THAT(text, Not(HasSubstr("ADD_CYCLES(7)")));
}

TEST(GoStamps, AFrameThatTheAssemblerWouldOpenFollowsTheStamp) {
  EXPECT_THAT(stamped_assembly(assembly("\tMOVQ (BP), CX\n\tCALL R12"), "amd64", false),
              HasSubstr("(SB), NOFRAME|NOSPLIT, $0\n\tSTAMP(1)\n\tPUSHQ BP; MOVQ SP, BP\n\tMOVQ (BP), CX\n"));
}

TEST(GoStamps, CommentsMeanNothing) {
  EXPECT_NO_THROW(stamped_assembly(assembly("\t// CALL R9\n\tCALL R12 // not R10"), "amd64", false));
}

TEST(GoStamps, WhatIsNotRecognisedIsNamed) {
  expect_unknown("", "has no mcall");
  expect_unknown(assembly("\tCALL runtime·park(SB)"), "mcall does not have one call through a register");
  expect_unknown(assembly("\tCALL R12\n\tCALL R13"), "mcall does not have one call");
  expect_unknown(assembly("\tCALL R12", "\tRET"), "does not have one jump");
  expect_unknown(assembly("\tCALL R12", "\tMOVQ BX, R9\n\tJMP BX"), "uses a register that the stamps need");
  EXPECT_THAT([] { stamped_scheduler("func mPark() {\n}\nfunc next() {\n\tnotesleep(n)\n}\n"); },
              ThrowsMessage<UnknownRuntime>(HasSubstr("mPark does not have one call of notesleep")));
}

}  // namespace
}  // namespace probes
