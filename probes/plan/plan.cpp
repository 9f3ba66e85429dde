#include "probes/plan/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <stdexcept>
#include <tuple>

#include "probes/instruments/machine/machine.hpp"
#include "probes/plan/names.hpp"
#include "probes/plan/placement.hpp"
#include "probes/workloads/catalog.hpp"
#include "results/model/text.hpp"

namespace probes {
namespace {

using workloads::GoBuild;
using workloads::Scenario;
using workloads::Sizes;

constexpr std::size_t kMostJobs = 2000;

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
      : wishes_(wishes), memory_(resources.memory), placer_(wishes, resources) {
    if (wishes.each_pair && wishes.procs.empty()) wishes_.procs = {2};
    for (const std::uint64_t procs : wishes.procs) {
      if (placer_.places_for(procs).empty()) {
        throw std::invalid_argument(fmt::format("--procs: {}", placer_.too_few_cpus(procs)));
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
    name_pairs_if_they_differ();
    return std::move(plan_);
  }

 private:
  void name_pairs_if_they_differ() {
    std::set<std::string> kinds;
    for (const Job& job : plan_.jobs) {
      if (!job.pair_kind.empty()) kinds.insert(job.pair_kind);
    }
    for (Job& job : plan_.jobs) job.named_by_pair = kinds.size() > 1 && !job.pair_kind.empty();
  }

  void add_jobs(const std::string& name, const std::string& runtime, const std::string& arch) {
    const Scenario* scenario = workloads::find_scenario(runtime, name);
    auto& subjects = subjects_[{runtime, arch, scenario != nullptr ? scenario->go_build : GoBuild::usual}];
    if (subjects.empty()) subjects = subjects_of(runtime, arch, wishes_.toolchains);
    if (const auto problem = subjects.front()->problem()) {
      plan_.notes.push_back(*problem);
      return;
    }
    if (scenario == nullptr) {
      // The default scenarios are chosen so that each runtime has one.
      if (!wishes_.scenarios.empty() || !wishes_.sleeps.empty()) {
        missing_[runtime].push_back(name);
      }
      return;
    }
    for (const Sizes& sizes : sizes_for(*scenario, runtime)) {
      const std::vector<Placement> places = placer_.places_for(sizes.procs);
      if (places.empty())
        plan_.notes.push_back(fmt::format("{}: {}", name, placer_.too_few_cpus(sizes.procs)));
      for (const Placement& place : places) {
        for (const auto& subject : subjects) {
          add({subject, scenario, sizes, place.cpus, place.spare_cpus, place.pair_kind});
          if (std::ranges::count(plan_.subjects, subject) == 0) plan_.subjects.push_back(subject);
        }
      }
    }
  }

  void add(Job job) {
    if (const std::uint64_t needed = job.scenario->memory(job.sizes); needed > memory_) {
      throw std::invalid_argument(
          fmt::format("{} needs about {} MiB of memory, and {} MiB is available; try fewer goroutines or a "
                      "smaller working set",
                      job.description(), needed >> 20, memory_ >> 20));
    }
    plan_.jobs.push_back(std::move(job));
    require_within_limit(plan_.jobs.size());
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

  Wishes wishes_;
  std::uint64_t memory_;
  Placer placer_;
  std::map<std::string, std::vector<std::string>> missing_;
  std::map<std::tuple<std::string, std::string, GoBuild>, std::vector<std::shared_ptr<Subject>>> subjects_;
  Plan plan_;
};

}  // namespace

Resources resources_here() {
  const instruments::Topology& topology = instruments::topology();
  return {topology.best_first(instruments::allowed_cpus()), instruments::available_memory(), topology};
}

Plan make_plan(const Wishes& wishes, const Resources& resources) { return Planner(wishes, resources).plan(); }

std::vector<std::string> prepare_subjects(const Plan& plan) {
  std::vector<std::string> notes;
  std::set<std::tuple<std::string, std::string, std::string, std::string, GoBuild>> identities;
  for (const auto& subject : plan.subjects) {
    Needs needs;
    for (const Job& job : plan.jobs) {
      if (job.subject != subject) continue;
      // A wait is the kernel's, wherever the functions lie. A further program in every order would take too
      // long.
      needs.link_orders |= !job.scenario->waits && job.scenario->go_build == GoBuild::usual;
      needs.stamps |= job.has_phases();
      needs.go_build = job.scenario->go_build;
    }
    subject->prepare(needs);
    std::ranges::copy(subject->notes(), std::back_inserter(notes));
    const std::string runtime(subject->runtime().name);
    if (!identities.insert({runtime, subject->arch(), subject->label(), subject->version(), needs.go_build})
             .second) {
      throw std::invalid_argument(
          fmt::format("--go: two toolchains are {}; tell them apart, as in --go base=PATH --go patched=PATH",
                      subject->version()));
    }
  }
  return distinct(notes);
}

}  // namespace probes
