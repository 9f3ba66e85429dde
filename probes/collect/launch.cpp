#include "probes/collect/launch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "probes/instruments/machine/machine.hpp"
#include "probes/instruments/machine/transfer.hpp"

namespace probes {

Command job_command(const Job& job, const std::filesystem::path& program,
                    const std::vector<std::string>& arguments) {
  Command command = job.subject->command(program, job.sizes);
  command.name = "the worker for " + job.description();
  command.argv.insert(command.argv.end(), {fmt::format("runtime={}", job.subject->runtime().name),
                                           fmt::format("scenario={}", job.scenario->name),
                                           fmt::format("cpus={}", fmt::join(job.cpus, ","))});
  protocol::add_arguments(command.argv, protocol::kSizes, job.sizes);
  command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
  return command;
}

std::chrono::seconds patience_for(const Job& job) {
  // Some twenty times what touching the job's memory takes on a slow machine.
  constexpr std::uint64_t kBytesASecond = 16 << 20;
  return std::chrono::seconds((runs_under_qemu(job.subject->arch()) ? 120 : 30) +
                              job.scenario->memory(job.sizes) / kBytesASecond);
}

std::string worker_output(const Job& job, const std::filesystem::path& program,
                          const std::vector<std::string>& arguments) {
  instruments::pin_to(job.cpus);
  return Process(job_command(job, program, arguments), patience_for(job)).finish();
}

protocol::Records run_worker(const Job& job, const std::filesystem::path& program,
                             const std::vector<std::string>& arguments) {
  return protocol::Records(worker_output(job, program, arguments));
}

Distance distance_around(const Job& job, const std::function<void()>& run) {
  const auto gauge = [&] {
    return job.cpus.size() > 1 ? instruments::transfer_ns(job.cpus.front(), job.cpus.back()) : std::nullopt;
  };
  const std::optional<double> before = gauge();
  run();
  return {before, gauge()};
}

}  // namespace probes
