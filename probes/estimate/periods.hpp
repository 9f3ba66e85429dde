// Paths alternate (the 1-in-8 tracking, the 61st tick, queue refills), so a mean count is exact only over a
// whole period. Over any other window it depends on where the window begins.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace probes {

// The shortest period with which the end of the series repeats: twice, and for at least `least_length`
// entries. Seen only once, an event that never recurs would pass for a period.
std::optional<std::size_t> period_of(std::span<const std::uint32_t> paths, std::size_t least_length);

}  // namespace probes
