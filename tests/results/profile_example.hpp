// A made-up profile that has something of everything.
#pragma once

#include "results/model/profile.hpp"

namespace tests {

inline constexpr const char* pool_site = "example.com/shop/pool.(*Pool).Get pool.go:41";

inline results::Reading figure(double value, std::optional<double> low = {},
                               std::optional<double> high = {}) {
  return results::Reading::measured({"figure"}, {value, low, high});
}

inline results::Profile example_profile() {
  using results::Reading;
  const results::Frame main{"main.<script>", "/src/main.go", 7, false, 5};
  const results::Frame get{"example.com/shop/pool.(*Pool).Get", "/src/pool.go", 41, false, 38};
  const results::Frame refresh{"main.refresh", "/src/main.go", 90, false, 88};
  const std::string finding = std::string("Hand-offs at ") + pool_site + " take 10% of the CPU time.";
  const std::string delay = "Goroutines wait up to 50 ms for a P.";
  return {
      "run",
      "=label",
      "<b>server",
      "go1.26.3",
      {{"version", "0.3.0"}},
      {{"arch", "amd64"}, {"cpu_model", "CPU"}, {"emulated", false}},
      {{"sampler", "bpf"},
       {"samples", 4000.0},
       {"wall_seconds", 10.0},
       {"period_ns", 1e6},
       {"started_unix_ns", 1.8e18},
       {"gomaxprocs", 8.0},
       {"cpus_allowed", 2.0},
       {"cpu_quota", 0.5}},
      {"A note."},
      {{"total", "all", "cpu_seconds", figure(4)},
       {"total", "all", "cpu_share", figure(0.25, 0.24, 0.26)},
       {"total", "all", "switches", Reading::unavailable("it is not known")},
       {"phase", "outside", "cpu_share", figure(0.15, 0.14, 0.16)},
       {"activity", "parking", "cpu_share", figure(0.1, 0.09, 0.11)},
       {"rest", "gc", "cpu_share", figure(0.75, 0.74, 0.76)},
       {"site", "(resumed; started by a/b.c c.go:1)", "cpu_share", figure(0.14, 0.13, 0.16)},
       {"site", pool_site, "cpu_share", figure(0.1, 0.09, 0.11)},
       {"site", "(not placed)", "cpu_share", figure(0.01, 0, 0.02)},
       {"site", "main.refresh main.go:90", "wakeups_per_second", figure(200)},
       {"delay", "run_queue", "seconds", figure(3)},
       {"delay", "run_queue", "p99_ns", figure(4e7)},
       {"delay", "poll", "seconds", figure(0)},
       {"delay", "poll", "p99_ns", Reading::unresolved("nothing waited long enough")},
       {"waiter", "main.refresh main.go:90", "seconds", figure(3)},
       {"holder", "runtime.gcDrain", "seconds", figure(3)}},
      {{{main, get, {"runtime.park_m", "proc.go", 9, true}},
        {4e8},
        {{"activity", "parking"}, {"phase", "schedule"}}},
       {{main, {"runtime.chansend", "chan.go", 3}}, {6e8}, {{"activity", "waking"}, {"phase", "outside"}}},
       {{{"runtime.gcDrain", "mgc.go", 2}}, {3e9}, {{"rest", "gc"}}}},
      {{{refresh}, {3e9}}},
      {{"parking", pool_site, finding, "/src/pool.go", 41}, {"run_queue", "", delay}},
      {finding, delay, "Another sentence."},
      {{0, 4, 1, 0.5, {}}, {5, 0.01, 300, 2, {0, 0, 0, 0, 5e7, 1e6}}, {5.01, 4.99, 1, 0.5, {}}},
      {{5, 0.05, "run_queue", {"runtime.gcDrain"}}}};
}

}  // namespace tests
