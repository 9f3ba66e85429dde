// Which design of core this is, as far as its width is known from that.
#pragma once

#include <cstdint>

namespace instruments {

enum Vendor : std::uint64_t { kOtherVendor, kIntel, kAmd };

// All 0 on arm64, whose cores have no siblings, with few exceptions.
struct CoreId {
  std::uint64_t vendor = kOtherVendor;
  std::uint64_t family = 0;
  std::uint64_t model = 0;
  std::uint64_t has_avx2 = 0;
};

CoreId core_id();

}  // namespace instruments
