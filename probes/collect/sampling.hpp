// The sampled series, with which a timed worker warms up.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "probes/estimate/sampling.hpp"
#include "probes/plan/job.hpp"
#include "probes/workers/wire.hpp"

namespace probes {

// Asks a job's workers for samples, and names what comes back.
class Sampling {
 public:
  Sampling(const Job& job, const instruments::Clock& clock);

  [[nodiscard]] std::vector<std::string> arguments() const;
  // `program` is the file that the worker was a copy of.
  SampledWorker worker_of(const protocol::Records& records, const std::filesystem::path& program);

  // The calls, with the samples that count added to them.
  [[nodiscard]] results::FunctionCalls with_samples(results::FunctionCalls calls,
                                                    const SampledTime& time) const;

 private:
  Job job_;
  instruments::Clock clock_;
  instruments::SamplingPlan plan_;
  std::vector<std::vector<std::uint64_t>> stacks_;
  std::map<std::vector<std::uint64_t>, SampledWorker::Sample> known_;  // what each stack says of a sample
};

}  // namespace probes
