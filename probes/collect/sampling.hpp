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

 private:
  Job job_;
  instruments::Clock clock_;
  std::map<std::filesystem::path, Borders> borders_;
};

}  // namespace probes
