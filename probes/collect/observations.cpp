#include "probes/collect/observations.hpp"

#include <algorithm>
#include <stdexcept>

namespace probes {

Series series_of(const protocol::Records& records, const protocol::SeriesTables& tables,
                 const instruments::Clock& clock, std::uint64_t cpus) {
  return {{records.all(tables.batches), records.all(tables.stretches)},
          records.one(protocol::kBatchPlan),
          clock,
          cpus};
}

TimedWorker timed_worker_of(const protocol::Records& records, const instruments::Clock& clock,
                            std::uint64_t cpus) {
  const protocol::Role role = records.one(protocol::kRole);
  TimedWorker worker{series_of(records, protocol::kTimed, clock, cpus), role.link_order, role.is_long != 0,
                     records.number(protocol::kLateNs)};
  if (std::ranges::all_of(worker.series.entries(), [](const auto& entry) { return entry.units == 0; })) {
    throw std::runtime_error("a worker counted no work");
  }
  return worker;
}

StampedWorker stamped_worker_of(const protocol::Records& records, const instruments::Clock& clock,
                                std::uint64_t cpus) {
  StampedWorker worker{series_of(records, protocol::kTimed, clock, cpus),
                       {},
                       records.one(protocol::kThreadsThatSwitched).value};
  for (const auto [span] : records.all(protocol::kLengthened))
    worker.batches.push_back({static_cast<int>(span), {}});
  const std::vector<protocol::Span> spans = records.all(protocol::kSpans);
  const auto is_astray = [&](const auto& row) {
    return row.batch >= worker.batches.size() || row.span >= SPAN_COUNT;
  };
  if (worker.batches.size() != records.all(protocol::kTimed.batches).size() ||
      std::ranges::any_of(spans, is_astray)) {
    throw std::runtime_error("a stamped worker's spans do not match its batches");
  }
  for (const protocol::Span& row : spans)
    worker.batches[row.batch].spans[row.span] = {row.ticks, row.kept, row.seen};
  return worker;
}

}  // namespace probes
