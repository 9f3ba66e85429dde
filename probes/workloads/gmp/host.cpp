#include "probes/workloads/gmp/host.hpp"

#include <unistd.h>

#include <stdexcept>
#include <string>

namespace workloads {

GmpWorkload::GmpWorkload(const Sizes& sizes) : sizes_(sizes), memory_(sizes.goroutines * sizes.working_set) {}

void GmpWorkload::host(const Environment& environment, const Driver& driver) {
  gmp::Config config;
  config.procs = sizes_.procs;
  config.cpus = environment.cpus;
  config.stack_bytes = std::size_t{16} << 10;  // stacks that lie close together share page tables, as Go's do
  config.sysmon = !environment.stepped;
  if (environment.on_thread_start) {
    config.on_thread_start = [&](gmp::Stack g0) { environment.on_thread_start({g0.low, g0.high}); };
  }
  configure(config);
  gmp::run(config, [&] {
    start();
    run(1);  // so that the driver's first round is like its others
    driver(*this);
    check();
  });
}

void GmpWorkload::expect(bool outcome, std::string_view what) {
  if (!outcome) throw std::runtime_error("the scenario went wrong: it is not true that " + std::string(what));
}

Scenario fixed(std::string_view name, std::string_view summary, std::uint64_t goroutines) {
  Scenario scenario;
  scenario.name = name;
  scenario.summary = summary;
  scenario.goroutines = {goroutines, goroutines, goroutines};
  return scenario;
}

Scenario switching(std::string_view name, std::string_view summary) {
  Scenario scenario = fixed(name, summary, 2);
  scenario.goroutines.most = 10'000'000;
  scenario.procs.most = gmp::kMaxProcs;
  scenario.working_set.most = std::uint64_t{1} << 30;
  return scenario;
}

// A goroutine has one page of stack. Its G, sudog and channel, and its share of the page tables, fit in 1
// KiB.
std::uint64_t gmp_memory(const Sizes& sizes) {
  constexpr std::uint64_t kProgram = std::uint64_t{16} << 20;
  constexpr std::uint64_t kThread = std::uint64_t{256} << 10;
  const std::uint64_t goroutine = sysconf(_SC_PAGESIZE) + 1024 + sizes.working_set;
  return kProgram + sizes.procs * kThread + sizes.goroutines * goroutine +
         sizes.buffer * sizeof(std::uint64_t);
}

}  // namespace workloads
