// The one table of metrics.
#pragma once

#include <array>
#include <string_view>

namespace results {

enum class Unit { ns, cycles, count, bytes };

struct Metric {
  std::string_view name;  // as stored
  Unit unit = Unit::count;

  [[nodiscard]] constexpr bool is_time() const { return unit == Unit::ns || unit == Unit::cycles; }
};

namespace metrics {

inline constexpr Metric ns{"ns", Unit::ns};
inline constexpr Metric cycles{"cycles", Unit::cycles};
inline constexpr Metric alone_ns{"alone_ns", Unit::ns};
inline constexpr Metric alone_cycles{"alone_cycles", Unit::cycles};
inline constexpr Metric unfiltered_ns{"unfiltered_ns", Unit::ns};
inline constexpr Metric cpu_ns{"cpu_ns", Unit::ns};
inline constexpr Metric late_ns{"late_ns", Unit::ns};
inline constexpr Metric p50_ns{"p50_ns", Unit::ns};
inline constexpr Metric p99_ns{"p99_ns", Unit::ns};
inline constexpr Metric p999_ns{"p999_ns", Unit::ns};
inline constexpr Metric instructions{"instructions"};
inline constexpr Metric locked_ops{"locked_ops"};
inline constexpr Metric resident_bytes{"resident_bytes", Unit::bytes};

inline constexpr std::array all{ns,     cycles, alone_ns, alone_cycles, unfiltered_ns, cpu_ns,        late_ns,
                                p50_ns, p99_ns, p999_ns,  instructions, locked_ops,    resident_bytes};

}  // namespace metrics

// A performance counter, or a metric of a later release, is a plain count. The result refers to `name`.
constexpr Metric metric_named(std::string_view name) {
  for (const Metric& metric : metrics::all) {
    if (metric.name == name) return metric;
  }
  return {name};
}

}  // namespace results
