// The arithmetic and the decisions behind performance counters. Nothing here needs a PMU.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace instruments {

// Groups the events 0 to `events` - 1 into passes, each going into the first pass with which it `fits`.
using Pass = std::vector<std::size_t>;
std::vector<Pass> plan_passes(std::size_t events, const std::function<bool(const Pass&)>& fits);

// The counts in the reply to read(2) on a group, unless it was off the PMU for some of the time.
std::optional<std::vector<std::uint64_t>> whole_counts(std::span<const std::uint64_t> reply);

// On a CPU with several kinds of core, the type of this core's PMU. `root` is "" but in tests.
std::optional<std::uint32_t> hybrid_pmu_type(const std::string& root, int cpu);

// What is known about a failed perf_event_open.
struct Refusal {
  int error = 0;
  std::optional<std::int64_t> paranoid;  // absent if the kernel has no such setting
  bool privileged = false;               // has CAP_SYS_ADMIN, which lifts that setting
  bool seccomp = false;
  bool user_mode_emulation = false;
  bool virtual_machine = false;
  bool has_pmu = false;
  bool counts_kernel = false;
};

// The cause, and the smallest fix.
std::string explain(const Refusal& refusal);

// What one event counted from each of the four borders to the next one.
inline constexpr std::size_t kBorders = 4;
struct BorderSums {
  std::array<std::uint64_t, kBorders> passed{};  // how often the border was passed
  std::array<std::uint64_t, kBorders> kept{};    // how many of those stretches the kernel left alone
  std::array<std::uint64_t, kBorders> counts{};  // the sum over the stretches kept
};

// The counts in g_to_g0, schedule, g0_to_g and outside, less the reads; nothing if a phase has no stretch
// that was kept. The stretches of `control` hold nothing, one branch, and a function's landing pad.
std::optional<std::array<double, kBorders>> net_counts(const BorderSums& measured, const BorderSums& control);

}  // namespace instruments
