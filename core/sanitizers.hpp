// What the sanitizers need to know about stacks. In an ordinary build all of it compiles to nothing.
#pragma once

#include "core/runtime.hpp"

#if defined(__has_feature)
#define GMP_HAS_FEATURE(name) __has_feature(name)
#else
#define GMP_HAS_FEATURE(name) 0
#endif

extern "C" {
void __asan_unpoison_memory_region(const volatile void* address, std::size_t size);
void __sanitizer_start_switch_fiber(void** fake_stack, const void* low, std::size_t size);
void __sanitizer_finish_switch_fiber(void* fake_stack, const void** old_low, std::size_t* old_size);
}

namespace gmp::sanitizers {

#if defined(__SANITIZE_ADDRESS__) || GMP_HAS_FEATURE(address_sanitizer)
constexpr bool kAddress = true;
#else
constexpr bool kAddress = false;
#endif

// ThreadSanitizer needs no notice: a goroutine changes thread only through the runtime's own atomics.
#if defined(__SANITIZE_THREAD__) || GMP_HAS_FEATURE(thread_sanitizer)
constexpr bool kThread = true;
#else
constexpr bool kThread = false;
#endif

// Instrumented frames, and the sanitizers' own, are several times larger.
constexpr std::size_t kStackFactor = kAddress || kThread ? 4 : 1;

// Frames that will never return leave their red zones behind.
inline void forget_frames([[maybe_unused]] Stack stack) {
  if constexpr (kAddress) __asan_unpoison_memory_region(reinterpret_cast<void*>(stack.low), stack.size());
}

// AddressSanitizer uses a stack's bounds to clean up after an exception or a call that does not return. It
// keeps nothing else about the stack here, so it can be told a little before or after the switch.
inline void announce_stack([[maybe_unused]] Stack stack) {
  if constexpr (kAddress) {
    void* fake_stack = nullptr;
    __sanitizer_start_switch_fiber(&fake_stack, reinterpret_cast<void*>(stack.low), stack.size());
    __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
  }
}

}  // namespace gmp::sanitizers
