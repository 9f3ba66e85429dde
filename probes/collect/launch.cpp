#include "probes/collect/launch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "probes/instruments/machine/machine.hpp"

namespace probes {

bool runs_under_qemu(std::string_view arch) {
  static const bool emulated = instruments::user_mode_emulation();
  return emulated || arch != instruments::native_arch();
}

std::filesystem::path worker_path(std::string_view name, std::string_view arch) {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::string file = fmt::format("libexec/gmpbench/{}/gmpbench-{}", arch, name);
  for (const std::filesystem::path& candidate : {folder / file, folder.parent_path() / file}) {
    if (std::filesystem::exists(candidate)) {
      return candidate;
    }
  }
  if (arch == instruments::native_arch()) {
    throw std::runtime_error(fmt::format("{} is missing from {}; build or install gmpbench again", file,
                                         folder.parent_path().string()));
  }
  throw std::runtime_error(fmt::format(
      "this gmpbench was built without workers for {0}; in a checkout, `scripts/run switch --arch={0}` "
      "sets up the cross build and runs them",
      arch));
}

Command worker_command(std::string_view name, std::string_view arch,
                       const std::vector<std::string>& arguments) {
  Command command;
  command.name = fmt::format("the {} worker", name);
  command.argv = {worker_path(name, arch).string()};
  if (runs_under_qemu(arch)) {
    const std::string emulator = arch == "arm64" ? "qemu-aarch64" : "qemu-x86_64";
    const auto program = find_program(emulator);
    if (!program) {
      throw std::runtime_error(
          fmt::format("running {} code here needs {} on the PATH; install qemu-user", arch, emulator));
    }
    command.argv.insert(command.argv.begin(), program->string());
  }
  command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
  return command;
}

Command job_command(const Job& job, std::string_view name, const std::vector<std::string>& arguments) {
  std::vector<std::string> all = {
      "runtime=" + job.runtime,
      fmt::format("scenario={}", job.scenario->name),
      fmt::format("goroutines={}", job.sizes.goroutines),
      fmt::format("procs={}", job.sizes.procs),
      fmt::format("buffer={}", job.sizes.buffer),
      fmt::format("working_set={}", job.sizes.working_set),
      fmt::format("cpus={}", fmt::join(job.cpus, ",")),
  };
  all.insert(all.end(), arguments.begin(), arguments.end());
  Command command;
  if (job.go_program.empty()) {
    command = worker_command(name, job.arch, all);
  } else {
    command.argv = std::move(all);
    command.argv.insert(command.argv.begin(), job.go_program.string());
    // Settings meant for other programs would change the figures without a trace in the results.
    command.environment = {{"GODEBUG", {}},
                           {"GOGC", {}},
                           {"GOMEMLIMIT", {}},
                           {"GOTRACEBACK", {}},
                           {"GOMAXPROCS", std::to_string(job.sizes.procs)}};
  }
  command.name = "the worker for " + job.description();
  return command;
}

std::filesystem::path plain_program(const Job& job) {
  return job.go_program.empty() ? worker_path("plain", job.arch) : job.go_program;
}

std::chrono::seconds patience_for(const Job& job) {
  // Some twenty times what touching the job's memory takes on a slow machine.
  constexpr std::uint64_t kBytesASecond = 16 << 20;
  return std::chrono::seconds((runs_under_qemu(job.arch) ? 120 : 30) +
                              job.scenario->memory(job.sizes) / kBytesASecond);
}

Records::Records(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    const std::string_view name = line.substr(0, line.find(' '));
    Record& record = by_name_[std::string(name)].emplace_back();
    const char* const end = line.data() + line.size();
    for (const char* next = line.data() + name.size(); next != end;) {
      const auto [stop, error] = std::from_chars(next + 1, end, record.emplace_back());
      if (*next != ' ' || error != std::errc()) {
        throw std::runtime_error(fmt::format("a worker printed a line that is no record: {:.100}", line));
      }
      next = stop;
    }
  }
}

const std::vector<Record>& Records::all(const std::string& name, std::size_t width) const {
  static const std::vector<Record> none;
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) {
    return none;
  }
  if (std::ranges::any_of(found->second, [&](const Record& record) { return record.size() < width; })) {
    throw std::runtime_error(fmt::format("a worker's `{}` record is cut short", name));
  }
  return found->second;
}

const Record& Records::one(const std::string& name, std::size_t width) const {
  const std::vector<Record>& records = all(name, width);
  if (records.size() != 1) {
    throw std::runtime_error(fmt::format("a worker printed {} `{}` records, not one", records.size(), name));
  }
  return records.front();
}

Records run_worker(const Job& job, std::string_view name, const std::vector<std::string>& arguments) {
  instruments::pin_to(job.cpus);
  return Records(Process(job_command(job, name, arguments), patience_for(job)).finish());
}

}  // namespace probes
