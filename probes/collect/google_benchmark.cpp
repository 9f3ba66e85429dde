#include "probes/collect/google_benchmark.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <optional>
#include <stdexcept>

#include "probes/instruments/clock/batches.hpp"
#include "probes/instruments/machine/machine.hpp"
#include "probes/plan/plan.hpp"
#include "probes/workloads/catalog.hpp"

namespace probes {
namespace {

using namespace std::chrono_literals;
using workloads::Scenario;
using workloads::Sizes;

// Long enough that the library's own work between stretches is lost in it.
constexpr std::chrono::nanoseconds kStretch = 50us;

struct Stretch {
  std::uint64_t rounds = 1;
  std::uint64_t units = 0;
};

Stretch find_stretch(workloads::Workload& workload) {
  const std::uint64_t rounds =
      instruments::rounds_lasting<instruments::SystemClock>(kStretch.count(), workload);
  const std::uint64_t before = workload.units();
  workload.run(rounds);
  return {rounds, std::max<std::uint64_t>(1, workload.units() - before)};
}

// Work comes in whole rounds, and an iteration is only a part of one. So iterations are claimed a stretch at
// a time, and rounds run until the workload has counted that many units. The library wants as many iterations
// in every repetition, so the first stretch found is kept, and later searches only warm up.
void iterate(benchmark::State& state, workloads::Workload& workload, std::optional<Stretch>& kept) {
  const Stretch stretch = kept.emplace(kept.value_or(find_stretch(workload)));
  for (std::uint64_t owed = workload.units();
       state.KeepRunningBatch(static_cast<std::int64_t>(stretch.units));) {
    for (owed += stretch.units; workload.units() < owed;) {
      workload.run(stretch.rounds);
    }
  }
}

void add(std::string_view runtime, const Scenario& scenario, const Sizes& sizes, const Resources& resources,
         std::string& failure) {
  if (sizes.procs > resources.cpus.size() || scenario.memory(sizes) > resources.memory) {
    return;
  }
  workloads::Environment environment;
  environment.cpus.assign(resources.cpus.begin(), resources.cpus.begin() + static_cast<long>(sizes.procs));
  const std::string name =
      fmt::format("{}/{}/goroutines:{}/procs:{}", runtime, scenario.name, sizes.goroutines, sizes.procs);
  const auto stretch = std::make_shared<std::optional<Stretch>>();
  auto* registered =
      benchmark::RegisterBenchmark(name.c_str(), [=, &scenario, &failure](benchmark::State& state) {
        try {
          instruments::pin_to(environment.cpus);
          scenario.host(sizes, environment,
                        [&](workloads::Workload& workload) { iterate(state, workload, *stretch); });
          state.SetLabel(
              fmt::format("per {}", scenario.per).c_str());  // NOLINT(*-redundant-string-cstr): for 1.7
        } catch (const std::exception& error) {
          state.SkipWithError(error.what());
          failure = name + ": " + error.what();
        }
      });
  // The goroutine that iterates may wait, or move to another thread, so that thread's CPU time says nothing.
  if (sizes.procs > 1 || scenario.timing_dependent || scenario.waits) {
    registered->MeasureProcessCPUTime()->UseRealTime();
  }
}

std::vector<Sizes> sizes_of(const Scenario& scenario) {
  const Sizes usual{scenario.goroutines.usual, scenario.procs.usual, scenario.buffer.usual,
                    scenario.working_set.usual};
  std::vector<Sizes> all = {usual};
  if (constexpr std::uint64_t kMany = 10'000; usual.goroutines < kMany && scenario.goroutines.most >= kMany) {
    all.emplace_back(usual).goroutines = kMany;
  }
  return all;
}

}  // namespace

void run_google_benchmark(std::vector<std::string> flags) {
  flags.insert(flags.begin(), "gmpbench");
  std::vector<char*> argv(flags.size() + 1);
  std::ranges::transform(flags, argv.begin(), [](std::string& flag) { return flag.data(); });
  int argc = static_cast<int>(flags.size());
  benchmark::Initialize(&argc, argv.data());
  if (argc > 1) {
    throw std::invalid_argument(
        fmt::format("'{}' is no flag of Google Benchmark; see 'gmpbench bench --help'", argv[1]));
  }
  if (const auto why = instruments::emulation()) {
    throw std::runtime_error("no time is shown under emulation: " + *why);
  }

  const Resources resources = resources_here();
  std::string failure;
  for (const workloads::Runtime& runtime : workloads::runtimes()) {
    for (const Scenario& scenario : runtime.scenarios()) {
      for (const Sizes& sizes :
           scenario.host && !scenario.paced() ? sizes_of(scenario) : std::vector<Sizes>()) {
        add(runtime.name, scenario, sizes, resources, failure);
      }
    }
  }
  if (benchmark::RunSpecifiedBenchmarks() == 0) {
    throw std::invalid_argument("the filter selects nothing; --benchmark_list_tests shows the names");
  }
  benchmark::Shutdown();
  if (!failure.empty()) {
    throw std::runtime_error(failure);
  }
}

}  // namespace probes
