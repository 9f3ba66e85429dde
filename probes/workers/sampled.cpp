#include "probes/workers/sampled.hpp"

#include "probes/instruments/sampler/sampler.hpp"

namespace worker {

void take_samples(const Request& request, workloads::Workload& workload, std::uint64_t rounds) {
  const std::uint64_t ticks = request.read(protocol::kSeriesPlan).warm_up_ticks;
  // Longer batches, where they are short, leave fewer signals to land in the gauges.
  const instruments::SeriesPlan series{.rounds = rounds > 1 ? 4 * rounds : 1, .stretch_ticks = ticks};
  const std::uint64_t period_ns = request.number("sample_period_ns");
  const int error = period_ns == 0 ? 0
                                   : instruments::sampler::start(period_ns, request.number("procs"),
                                                                 request.number("most_samples"));
  instruments::sampler::Watcher watcher;
  const instruments::RawSeries raw =
      run_series(request.read(protocol::kBatchPlan), series, workload, watcher);
  print(protocol::kSamples, instruments::sampler::stop());
  print(protocol::kSampled, raw);
  if (error != 0) print_number(protocol::kSamplerError, error);
}

}  // namespace worker
