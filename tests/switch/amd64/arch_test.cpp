#include <cstring>

#include "tests/switch/registers.hpp"

int widest_vector_bytes() {
  if (__builtin_cpu_supports("avx512f")) return 64;
  return __builtin_cpu_supports("avx") ? 32 : 16;
}

void make_flags_valid(RegisterImage& image) {
  constexpr std::uint64_t kArithmetic = 0x8d5;
  constexpr std::uint64_t kAlwaysSet = 0x202;
  std::uint64_t flags = 0;
  std::memcpy(&flags, image.data(), sizeof flags);
  flags = (flags & kArithmetic) | kAlwaysSet;
  std::memcpy(image.data(), &flags, sizeof flags);
}
