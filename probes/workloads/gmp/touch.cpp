// Alone in its file, because the linker wraps only calls that cross from one object to another.
#include "probes/workloads/gmp/scenarios.hpp"

extern "C" void gmp_touch(void* memory, std::size_t size) {
  constexpr std::size_t kCacheLine = 64;
  auto* bytes = static_cast<unsigned char*>(memory);
  for (std::size_t offset = 0; offset < size; offset += kCacheLine) ++bytes[offset];
}
