#include "probes/collect/sampling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "probes/collect/observations.hpp"
#include "probes/estimate/policy.hpp"

namespace probes {
namespace {

// Room for the samples of two rounds, however large.
std::uint64_t most_samples(const workloads::Sizes& sizes) {
  return std::min<std::uint64_t>(1 << 20,
                                 4096 * sizes.procs + sizes.goroutines * (1 + sizes.working_set / 512) / 8);
}

}  // namespace

Sampling::Sampling(const Job& job, const instruments::Clock& clock) : job_(job), clock_(clock) {}

std::vector<std::string> Sampling::arguments() const {
  const double period_ns =
      std::max(policy::kSamplePeriodNs, policy::kSamplePeriodInSignals * clock_.ns(clock_.signal_ticks));
  return {fmt::format("sample_period_ns={}", job_.has_phases() ? std::llround(period_ns) : 0),
          fmt::format("most_samples={}", most_samples(job_.sizes))};
}

SampledWorker Sampling::worker_of(const protocol::Records& records, const std::filesystem::path& program) {
  SampledWorker worker{series_of(records, protocol::kSampled, clock_, job_.cpus.size())};
  if (!job_.has_phases()) return worker;
  if (!borders_.contains(program)) {
    borders_[program] = borders_of(instruments::Program(program), job_.subject->border_names());
  }
  const Borders& borders = borders_[program];
  if (!borders.found()) worker.problem = kNoBorders;
  if (const auto error = records.number(protocol::kSamplerError)) {
    worker.problem = fmt::format("no timer for sampling ({}); check ulimit -i", std::strerror(*error));
  }
  for (const instruments::Sample& sample : records.all(protocol::kSamples)) {
    worker.samples.push_back(
        {sample.batch, sample.thread, sample.asleep != 0 ? kIdle : borders.phase_of(sample)});
  }
  // A batch that was sampled only in part would give the shares of its beginning.
  if (worker.samples.size() == most_samples(job_.sizes)) {
    const std::uint64_t cut_short = worker.samples.back().batch;
    std::erase_if(worker.samples, [&](const auto& sample) { return sample.batch == cut_short; });
  }
  return worker;
}

}  // namespace probes
