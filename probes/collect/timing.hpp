// Runs one timing worker. What comes back is its output, with what it was asked to do in front and, for
// a long worker, the control around it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "probes/estimate/shape.hpp"
#include "probes/instruments/clock/clock.hpp"
#include "probes/plan/job.hpp"
#include "probes/workers/protocol.hpp"

namespace probes {

Shape shape_of(const Job& job);

struct TimedOrder {
  std::filesystem::path program;
  protocol::Role role = {};
  std::uint64_t rounds = 0;  // in a batch; 0 has the worker find them
  double long_ns = 0;
  std::vector<std::string> sampling = {"sample_period_ns=0", "most_samples=0", "sample_every_thread=0",
                                       "sample_least_ticks=0"};
};

std::string run_timed_worker(const Job& job, const instruments::Clock& clock, const TimedOrder& order);

// `probe` is stamps or known_answer.
std::string run_stamped_worker(const Job& job, const instruments::Clock& clock, Probe probe,
                               std::size_t link_order = 0);

}  // namespace probes
