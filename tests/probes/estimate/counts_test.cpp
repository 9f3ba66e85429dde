#include "probes/estimate/counts.hpp"

#include <gmock/gmock.h>

namespace probes {
namespace {

using results::Status;

TEST(Counts, ThatCannotBeToldFromZeroHaveABound) {
  EXPECT_THAT(count_reading({0, 0, 0, 0, 0.0005}, {}).reason(),
              testing::EndsWith("from zero; it is under 0.001"));
  EXPECT_THAT(count_reading({-3, 4, 0}, {.by_phase = true}).reason(),
              testing::EndsWith("counter; it is under 10"));
  EXPECT_EQ(count_reading({0, 0, 0}, {}).value(), 0);
}

TEST(Counts, OfTheCpusInnerWorkingsAreSpoiltByEmulationAndByTrappedReads) {
  EXPECT_EQ(count_reading({5, 5}, {.emulation = "QEMU"}).status(), Status::emulated);
  EXPECT_EQ(count_reading({5, 5}, {.reads_enter_kernel = true}).status(), Status::disturbed);
  EXPECT_EQ(count_reading({5, 5}, {true, "QEMU", true, true}).status(), Status::ok);
}

}  // namespace
}  // namespace probes
