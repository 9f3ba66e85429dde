#include "probes/plan/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <stdexcept>

#include "probes/instruments/machine/machine.hpp"
#include "probes/plan/names.hpp"
#include "probes/workloads/catalog.hpp"
#include "results/model/text.hpp"

namespace probes {
namespace {

using workloads::Scenario;
using workloads::Sizes;

constexpr std::size_t kMostJobs = 2000;
constexpr std::size_t kMostSpareCpus = 3;

struct Dimension {
  std::string_view flag;
  std::vector<std::uint64_t> Wishes::*wished;
  workloads::SizeRange Scenario::*range;
  std::uint64_t Sizes::*size;
};

constexpr std::array<Dimension, 4> kDimensions{{
    {"--goroutines", &Wishes::goroutines, &Scenario::goroutines, &Sizes::goroutines},
    {"--procs", &Wishes::procs, &Scenario::procs, &Sizes::procs},
    {"--buffer", &Wishes::buffers, &Scenario::buffer, &Sizes::buffer},
    {"--working-set", &Wishes::working_sets, &Scenario::working_set, &Sizes::working_set},
}};

class Planner {
 public:
  Planner(const Wishes& wishes, const Resources& resources)
      : wishes_(wishes),
        memory_(resources.memory),
        cpus_(wishes.pin.empty() ? resources.cpus : distinct(wishes.pin)) {
    std::vector<int> allowed = resources.cpus;
    std::ranges::sort(allowed);
    for (const int cpu : cpus_) {
      if (!std::ranges::binary_search(allowed, cpu)) {
        throw std::invalid_argument(fmt::format("--pin: this process may not run on CPU {}; choose from {}",
                                                cpu, fmt::join(allowed, ",")));
      }
    }
    for (std::size_t index = 1; index < cpus_.size() && spare_cpus_.size() < kMostSpareCpus; ++index) {
      if (instruments::cores_alike(cpus_.front(), cpus_[index])) {
        spare_cpus_.push_back(cpus_[index]);
      }
    }
    for (const std::uint64_t procs : wishes.procs) {
      if (procs > cpus_.size()) {
        throw std::invalid_argument(fmt::format("--procs: {}", too_few_cpus(procs)));
      }
    }
  }

  Plan plan() {
    const std::vector<std::string> archs = chosen_archs(wishes_.archs);
    const std::vector<std::string> runtimes = chosen_runtimes(wishes_.runtimes, !wishes_.toolchains.empty());
    for (const std::string& name : chosen_scenarios(wishes_.scenarios, runtimes, wishes_.sleeps)) {
      const std::size_t first = plan_.jobs.size();
      for (const std::string& runtime : runtimes) {
        for (const std::string& arch : archs) {
          add_jobs(name, runtime, arch);
        }
      }
      // Jobs of one size become neighbours, to be interleaved. The sizes keep the order that they came in.
      std::vector<Sizes> order;
      const auto jobs = std::span(plan_.jobs).subspan(first);
      std::ranges::transform(jobs, std::back_inserter(order), &Job::sizes);
      std::ranges::stable_sort(jobs, {}, [&](const Job& job) { return std::ranges::find(order, job.sizes); });
    }
    for (const auto& [runtime, missing] : missing_) {
      plan_.notes.push_back(fmt::format("{} has no {}", runtime, fmt::join(distinct(missing), ", ")));
    }
    plan_.notes = distinct(plan_.notes);
    if (plan_.jobs.empty()) {
      throw std::invalid_argument(fmt::format("nothing to measure: {}\n`gmpbench list` shows what exists.",
                                              fmt::join(plan_.notes, "; ")));
    }
    return std::move(plan_);
  }

 private:
  [[nodiscard]] std::string too_few_cpus(std::uint64_t procs) const {
    return fmt::format("{} Ps need as many CPUs, and {} only {}", procs,
                       wishes_.pin.empty() ? "this process is allowed" : "--pin names", cpus_.size());
  }

  void add_jobs(const std::string& name, const std::string& runtime, const std::string& arch) {
    const Scenario* scenario = workloads::find_scenario(runtime, name);
    if (scenario == nullptr) {
      // The default scenarios are chosen so that each runtime has one.
      if (!wishes_.scenarios.empty() || !wishes_.sleeps.empty()) {
        missing_[runtime].push_back(name);
      }
      return;
    }
    auto& subjects = subjects_[{runtime, arch}];
    if (subjects.empty()) subjects = subjects_of(runtime, arch, wishes_.toolchains);
    if (const auto problem = subjects.front()->problem()) {
      plan_.notes.push_back(*problem);
      return;
    }
    for (const Sizes& sizes : sizes_for(*scenario, runtime)) {
      if (sizes.procs > cpus_.size()) {
        plan_.notes.push_back(fmt::format("{}: {}", name, too_few_cpus(sizes.procs)));
        continue;
      }
      const std::vector<int> cpus(cpus_.begin(), cpus_.begin() + static_cast<long>(sizes.procs));
      Job job{subjects.front(), scenario, sizes, cpus, sizes.procs == 1 ? spare_cpus_ : std::vector<int>()};
      if (const std::uint64_t needed = scenario->memory(sizes); needed > memory_) {
        throw std::invalid_argument(
            fmt::format("{} needs about {} MiB of memory, and {} MiB is available; try fewer goroutines or a "
                        "smaller working set",
                        job.description(), needed >> 20, memory_ >> 20));
      }
      for (const auto& subject : subjects) {
        job.subject = subject;
        plan_.jobs.push_back(job);
        if (std::ranges::count(plan_.subjects, subject) == 0) plan_.subjects.push_back(subject);
      }
      require_within_limit(plan_.jobs.size());
    }
  }

  std::vector<Sizes> sizes_for(const Scenario& scenario, const std::string& runtime) {
    std::vector<Sizes> product(1);
    for (const Dimension& dimension : kDimensions) {
      const std::vector<std::uint64_t> values = values_for(scenario, runtime, dimension);
      require_within_limit(product.size() * values.size());
      std::vector<Sizes> longer;
      for (Sizes sizes : product) {
        for (const std::uint64_t value : values) {
          sizes.*dimension.size = value;
          longer.push_back(sizes);
        }
      }
      product = std::move(longer);
    }
    return product;
  }

  std::vector<std::uint64_t> values_for(const Scenario& scenario, const std::string& runtime,
                                        const Dimension& dimension) {
    const workloads::SizeRange range = scenario.*dimension.range;
    require_within_limit((wishes_.*dimension.wished).size());
    std::vector<std::uint64_t> values = distinct(wishes_.*dimension.wished);
    if (values.empty()) {
      return {range.usual};
    }
    if (std::erase_if(values,
                      [&](std::uint64_t value) { return value < range.least || value > range.most; }) > 0) {
      plan_.notes.push_back(fmt::format("{} on {} takes {} {}", scenario.name, runtime, dimension.flag,
                                        range.least == range.most
                                            ? fmt::format("{} only", range.least)
                                            : fmt::format("{} to {}", range.least, range.most)));
    }
    return values;
  }

  static void require_within_limit(std::size_t jobs) {
    if (jobs > kMostJobs) {
      throw std::invalid_argument(fmt::format(
          "the lists multiply to more than {} measurements; split them over several runs", kMostJobs));
    }
  }

  const Wishes& wishes_;
  std::uint64_t memory_;
  std::vector<int> cpus_;
  std::vector<int> spare_cpus_;
  std::map<std::string, std::vector<std::string>> missing_;
  std::map<std::pair<std::string, std::string>, std::vector<std::shared_ptr<Subject>>> subjects_;
  Plan plan_;
};

}  // namespace

Resources resources_here() {
  // CPU 0 takes more of the interrupts, and two Ps on one core would slow each other.
  std::vector<int> allowed = instruments::allowed_cpus();
  std::stable_partition(allowed.begin(), allowed.end(), [](int cpu) { return cpu != 0; });
  std::vector<int> first_of_core;
  std::vector<int> others;
  for (const int cpu : allowed) {
    const std::vector<int> siblings = instruments::siblings_of(cpu);
    (std::ranges::find_first_of(siblings, first_of_core) == siblings.end() ? first_of_core : others)
        .push_back(cpu);
  }
  first_of_core.insert(first_of_core.end(), others.begin(), others.end());
  return {first_of_core, instruments::available_memory()};
}

Plan make_plan(const Wishes& wishes, const Resources& resources) { return Planner(wishes, resources).plan(); }

void prepare_subjects(const Plan& plan) {
  std::set<std::array<std::string, 4>> identities;
  for (const auto& subject : plan.subjects) {
    subject->prepare();
    const std::string runtime(subject->runtime().name);
    if (!identities.insert({runtime, subject->arch(), subject->label(), subject->version()}).second) {
      throw std::invalid_argument(
          fmt::format("--go: two toolchains are {}; tell them apart, as in --go base=PATH --go patched=PATH",
                      subject->version()));
    }
  }
}

}  // namespace probes
