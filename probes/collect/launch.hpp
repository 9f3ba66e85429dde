// Finds and starts worker programs. A worker takes key=value arguments, and prints records: lines of a name
// and whole numbers. It does no statistics, so the Go worker needs none.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "probes/instruments/process/process.hpp"
#include "probes/plan/job.hpp"

namespace probes {

// Whether this architecture's workers run under qemu-user here.
bool runs_under_qemu(std::string_view arch);

// The program gmpbench-NAME. Throws, saying how to get it, if this installation has none for the
// architecture.
std::filesystem::path worker_path(std::string_view name, std::string_view arch);

// A command that runs that program, through qemu-user where that is needed.
Command worker_command(std::string_view name, std::string_view arch,
                       const std::vector<std::string>& arguments);

// The same with the job's scenario, sizes and CPUs before the arguments. A Go job has one worker for all
// names.
Command job_command(const Job& job, std::string_view name, const std::vector<std::string>& arguments);

// The file of the job's worker that holds no probe.
std::filesystem::path plain_program(const Job& job);

// How long one of the job's workers may take before it counts as hung.
std::chrono::seconds patience_for(const Job& job);

using Record = std::vector<std::uint64_t>;

class Records {
 public:
  explicit Records(std::string_view text);

  // The records of this name, in order. Throws if one has fewer than `width` numbers.
  [[nodiscard]] const std::vector<Record>& all(const std::string& name, std::size_t width) const;
  // The same for a record that must occur once.
  [[nodiscard]] const Record& one(const std::string& name, std::size_t width) const;

 private:
  std::map<std::string, std::vector<Record>> by_name_;
};

// Runs one worker to its end. The caller stays confined to the job's CPUs, which a Go worker must inherit.
Records run_worker(const Job& job, std::string_view name, const std::vector<std::string>& arguments);

}  // namespace probes
