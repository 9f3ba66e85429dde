#include "probes/workers/request.hpp"

#include <random>
#include <sstream>
#include <stdexcept>

#include "probes/instruments/machine/machine.hpp"
#include "probes/workloads/catalog.hpp"

namespace worker {

Request::Request(int argc, char** argv) {
  for (const std::string_view argument : std::span(argv + 1, argc - 1)) {
    const std::size_t equals = argument.find('=');
    arguments_[std::string(argument.substr(0, equals))] = argument.substr(equals + 1);
  }
}

const std::string& Request::text(const std::string& key) const {
  const auto found = arguments_.find(key);
  if (found == arguments_.end()) {
    throw std::invalid_argument("no argument " + key + "=; this program is meant to be started by gmpbench");
  }
  return found->second;
}

std::uint64_t Request::number(const std::string& key) const { return std::stoull(text(key)); }

std::vector<int> Request::cpus() const {
  std::vector<int> cpus;
  std::istringstream list(text("cpus"));
  for (std::string cpu; std::getline(list, cpu, ',');) {
    cpus.push_back(std::stoi(cpu));
  }
  return cpus;
}

instruments::SeriesPlan Request::series_plan(workloads::Workload& workload) const {
  instruments::SeriesPlan series = read(protocol::kSeriesPlan);
  if (series.rounds == 0)
    series.rounds = instruments::rounds_lasting(read(protocol::kBatchPlan).batch_ticks, workload);
  return series;
}

void Request::host(workloads::Environment environment, const workloads::Driver& driver) const {
  const workloads::Scenario* scenario = workloads::find_scenario(text("runtime"), text("scenario"));
  if (scenario == nullptr) {
    throw std::invalid_argument("no scenario " + text("scenario") + " on " + text("runtime"));
  }
  environment.cpus = cpus();
  instruments::Accounts::cover(environment.cpus);
  if (!environment.cpus.empty()) {
    instruments::pin_to(environment.cpus);
  }
  // The kernel moves the heap by whole pages only. Where a record lies within its page matters too: one such
  // place added 3 cycles to the 21 of mcall.
  constexpr std::size_t kLeastPage = 4096;
  const std::vector<char> shift(environment.stepped ? 0 : std::random_device()() % kLeastPage);
  asm volatile("" : : "r"(shift.data()));
  scenario->host(read(protocol::kSizes), environment, driver);
}

int serve(int argc, char** argv, const std::function<void(const Request&)>& work) {
  try {
    work(Request(argc, argv));
    return std::fflush(stdout) == 0 && std::ferror(stdout) == 0 ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

}  // namespace worker
