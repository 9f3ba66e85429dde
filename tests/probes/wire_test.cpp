#include "probes/workers/wire.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace protocol {
namespace {

auto fails_with(const std::string& words) {
  return testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(words));
}

TEST(Records, ReadBackWhatWasPrinted) {
  const Records records(text_of(kStepStart, {{7, 8}, {9, UINT64_MAX}}) + "!refused no PMU\n");
  ASSERT_EQ(records.all(kStepStart).size(), 2U);
  EXPECT_EQ(records.all(kStepStart)[1].thread, 9U);
  EXPECT_EQ(records.all(kStepStart)[1].units, UINT64_MAX);
  EXPECT_EQ(records.text(kRefused), "no PMU");
  EXPECT_EQ(records.number(kUnits), std::nullopt);
}

TEST(Records, FindColumnsByName) {
  const StepStart start = Records("#step units later thread\nstep 1 2 3\n").one(kStepStart);
  EXPECT_EQ(start.thread, 3U);
  EXPECT_EQ(start.units, 1U);
  EXPECT_THAT([] { return Records("#step tread units\nstep 1 2\n").all(kStepStart); },
              fails_with("no column `thread`"));
}

TEST(Records, RefuseWhatIsCutShortOrUndeclared) {
  for (const char* text : {"step 1 2\n", "#step a b\nstep 1\n", "#step a b\nstep 1 2 3\n",
                           "#step a b\nstep 1 -2\n", "#step a b\n#step b a\n", "#step\n"}) {
    EXPECT_THAT([&] { return Records(text); }, fails_with("no record")) << text;
  }
  EXPECT_THAT([] { return Records("").one(kStepStart); }, fails_with("0 `step` rows"));
}

}  // namespace
}  // namespace protocol
