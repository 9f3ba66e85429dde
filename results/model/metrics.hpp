// The one table of metrics. A metric that is listed here is shown by every view and export.
#pragma once

#include <array>
#include <string_view>

namespace results {

enum class Unit { ns, cycles, count, bytes, share, seconds, per_second };

// What a metric tells, which decides where the views show it.
enum class Topic {
  loop,     // the cost in the running loop
  alone,    // a phase by itself, between two stamps
  stepped,  // counted instruction by instruction
  beside,   // another figure of the total
  latency,  // a percentile of the wait
  wait,     // a part of the wait
  counter,  // a performance counter
  program,  // of a user's program, by `profile`
};

struct Metric {
  std::string_view name;  // as stored
  Unit unit = Unit::count;
  Topic topic = Topic::beside;
  std::string_view title = name;

  // A counter of cycles is no time: it is a difference of counts, and may well be 0.
  [[nodiscard]] constexpr bool is_time() const { return takes_time() && topic != Topic::counter; }
  [[nodiscard]] constexpr bool takes_time() const { return unit == Unit::ns || unit == Unit::cycles; }
  constexpr bool operator==(const Metric& other) const { return name == other.name; }
};

namespace metrics {

inline constexpr Metric ns{"ns", Unit::ns, Topic::loop};
inline constexpr Metric cycles{"cycles", Unit::cycles, Topic::loop};
inline constexpr Metric alone_ns{"alone_ns", Unit::ns, Topic::alone};
inline constexpr Metric alone_cycles{"alone_cycles", Unit::cycles, Topic::alone};
inline constexpr Metric instructions{"instructions", Unit::count, Topic::stepped};
inline constexpr Metric locked_ops{"locked_ops", Unit::count, Topic::stepped};
inline constexpr Metric unfiltered_ns{"unfiltered_ns", Unit::ns, Topic::beside, "With interruptions"};
inline constexpr Metric cpu_ns{"cpu_ns", Unit::ns, Topic::beside, "CPU time of all threads"};
inline constexpr Metric moved_share{"moved_share", Unit::share, Topic::beside, "Moved to another P"};
inline constexpr Metric transfer_ns{"transfer_ns", Unit::ns, Topic::beside, "A cache line between the CPUs"};
inline constexpr Metric late_ns{"late_ns", Unit::ns, Topic::beside, "A wake-up is late by"};
inline constexpr Metric resident_bytes{"resident_bytes", Unit::bytes, Topic::beside,
                                       "Resident memory of a goroutine"};
inline constexpr Metric p50_ns{"p50_ns", Unit::ns, Topic::latency, "p50"};
inline constexpr Metric p99_ns{"p99_ns", Unit::ns, Topic::latency, "p99"};
inline constexpr Metric p999_ns{"p999_ns", Unit::ns, Topic::latency, "p99.9"};
inline constexpr Metric thread_wake_ns{"thread_wake_ns", Unit::ns, Topic::wait, "waking the thread"};
inline constexpr Metric thief_sleep_ns{"thief_sleep_ns", Unit::ns, Topic::wait, "the thief's sleep"};
inline constexpr Metric steal_ns{"steal_ns", Unit::ns, Topic::wait, "the steal"};
inline constexpr Metric counted_cycles{"perf:cycles", Unit::cycles, Topic::counter};

inline constexpr Metric cpu_seconds{"cpu_seconds", Unit::seconds, Topic::program, "CPU time"};
inline constexpr Metric cpu_share{"cpu_share", Unit::share, Topic::program, "CPU time spent switching"};
inline constexpr Metric schedule_share{"schedule_share", Unit::share, Topic::program, "of schedule"};
inline constexpr Metric switches{"switches", Unit::count, Topic::program};
inline constexpr Metric ns_per_switch{"ns_per_switch", Unit::ns, Topic::program, "CPU time for each"};
inline constexpr Metric wait_p50_ns{"wait_p50_ns", Unit::ns, Topic::program, "wait of a switch, p50"};
inline constexpr Metric wait_p99_ns{"wait_p99_ns", Unit::ns, Topic::program, "wait of a switch, p99"};
inline constexpr Metric seconds{"seconds", Unit::seconds, Topic::program, "waiting"};
inline constexpr Metric wakeups_per_second{"wakeups_per_second", Unit::per_second, Topic::program,
                                           "wake-ups a second"};
inline constexpr Metric ops{"ops", Unit::count, Topic::program, "units of work"};
inline constexpr Metric ops_per_second{"ops_per_second", Unit::per_second, Topic::program, "units a second"};
inline constexpr Metric cpu_ns_per_op{"cpu_ns_per_op", Unit::ns, Topic::program, "CPU time for each unit"};
inline constexpr Metric switching_ns_per_op{"switching_ns_per_op", Unit::ns, Topic::program,
                                            "switching time for each unit"};
inline constexpr Metric switches_per_op{"switches_per_op", Unit::count, Topic::program,
                                        "switches for each unit"};

// clang-format off
inline constexpr std::array all{
    ns, cycles, alone_ns, alone_cycles, instructions, locked_ops, unfiltered_ns, cpu_ns, moved_share,
    transfer_ns, late_ns, resident_bytes, p50_ns, p99_ns, p999_ns, thread_wake_ns, thief_sleep_ns, steal_ns,
    counted_cycles,
    cpu_seconds, cpu_share, schedule_share, switches, ns_per_switch, wait_p50_ns, wait_p99_ns, seconds,
    wakeups_per_second, ops, ops_per_second, cpu_ns_per_op, switching_ns_per_op, switches_per_op};
// clang-format on

}  // namespace metrics

// Any other performance counter, or a metric of a later release, is a plain count. The result refers to
// `name`.
constexpr Metric metric_named(std::string_view name) {
  for (const Metric& metric : metrics::all) {
    if (metric.name == name) return metric;
  }
  return {name, Unit::count, name.starts_with("perf:") ? Topic::counter : Topic::beside};
}

}  // namespace results
