// The worker's end of probes/collect/launch.hpp: its arguments, its scenario and its records.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "probes/workloads/workload.hpp"

namespace worker {

class Request {
 public:
  Request(int argc, char** argv);

  // Each throws if the argument is missing.
  [[nodiscard]] const std::string& text(const std::string& key) const;
  [[nodiscard]] std::uint64_t number(const std::string& key) const;
  [[nodiscard]] std::vector<int> cpus() const;

  // Confines the process to the CPUs, sets the scenario up, calls the driver and checks the outcome.
  void host(workloads::Environment environment, const workloads::Driver& driver) const;

 private:
  std::map<std::string, std::string> arguments_;
};

void print_record(std::string_view name, std::span<const std::uint64_t> numbers);
void print_record(std::string_view name, std::initializer_list<std::uint64_t> numbers);

// The body of a worker's main: an exception becomes a message on standard error and exit status 1.
int serve(int argc, char** argv, const std::function<void(const Request&)>& work);

}  // namespace worker
