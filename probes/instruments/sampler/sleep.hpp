// How a signal's handler tells that its thread was asleep.
#pragma once

#include <cerrno>
#include <cstdint>

namespace instruments {

// A sleep that the signal broke off has failed, unless it was wound back to start again. One that was over
// has returned 0, but its thread may have waited long for a CPU. Waking another thread, or moving data,
// returns more.
constexpr bool ends_a_sleep(std::int64_t result) {
  return result == 0 || result == -EINTR || result == -ETIMEDOUT;
}

}  // namespace instruments
