#include "probes/workers/sampled.hpp"

#include "probes/instruments/sampler/sampler.hpp"

namespace worker {

void take_samples(const Request& request, workloads::Workload& workload, std::uint64_t rounds) {
  const instruments::SamplingPlan plan = request.read(protocol::kSamplingPlan);
  // Longer batches, where they are short, leave fewer signals to land in the gauges.
  const instruments::SeriesPlan series{
      .rounds = rounds > 1 && plan.every_thread == 0 ? 4 * rounds : rounds,
      .stretch_ticks = std::max(request.read(protocol::kSeriesPlan).warm_up_ticks, plan.least_ticks)};
  const int error = instruments::sampler::start(plan);
  instruments::sampler::Hooks hooks;
  const instruments::RawSeries raw = run_series(request.read(protocol::kBatchPlan), series, workload, hooks);
  const std::vector<instruments::Sample> samples = instruments::sampler::stop();
  std::vector<protocol::Caller> callers;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    for (const std::uint32_t address : samples[index].callers) {
      if (address != 0) callers.push_back({index, address});
    }
  }
  print(protocol::kSamples, samples);
  print(protocol::kCallers, callers);
  print(protocol::kSampled, raw);
  if (error != 0) print_number(protocol::kSamplerError, error);
}

}  // namespace worker
