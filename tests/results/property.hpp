#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>

namespace tests {

// Seeded, unless RC_PARAMS says otherwise.
template <typename Property>
void expect_property(Property property) {
  setenv("RC_PARAMS", "seed=1", 0);
  EXPECT_TRUE(rc::check(property));
}

}  // namespace tests
