#include "probes/instruments/process/process.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

namespace probes {
namespace {

using namespace std::chrono_literals;

using testing::HasSubstr;
using testing::ThrowsMessage;

Command script(const std::string& text) { return {"the worker", {"/bin/sh", "-c", text}, {}, {}}; }

auto fails_with(const std::string& words) { return ThrowsMessage<std::runtime_error>(HasSubstr(words)); }

TEST(Process, AWorkerThatCrashesGivesAnErrorAndNotItsOutput) {
  EXPECT_THAT([] { Process(script("echo batch 1; kill -ABRT $$"), 60s).finish(); },
              fails_with("the worker crashed"));
  EXPECT_THAT([] { Process(script("echo why >&2; exit 1"), 60s).finish(); },
              fails_with("the worker failed: why"));
}

TEST(Process, AWorkerThatHangsIsEnded) {
  pid_t id = 0;
  const auto wait = [&] {
    Process process(script("exec sleep 1000"), 0s);
    id = process.id();
    process.finish();
  };
  EXPECT_THAT(wait, fails_with("did not finish"));
  EXPECT_EQ(kill(id, 0), -1);
}

TEST(Process, ReadsMoreThanAPipeHoldsFromBothStreams) {
  EXPECT_EQ(Process(script("head -c 300000 /dev/zero >&2; head -c 300000 /dev/zero"), 60s).finish().size(),
            300'000U);
}

}  // namespace
}  // namespace probes
