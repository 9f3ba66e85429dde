#include "probes/profile/experiment/experiment.hpp"

#include <fmt/format.h>

#include "probes/instruments/process/interrupt.hpp"
#include "results/model/measurement.hpp"
#include "results/model/profile_pool.hpp"
#include "results/model/run_id.hpp"

namespace profile {
namespace {

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char c : text) c == '\'' ? word += R"('\'')" : word += c;
  return word + '\'';
}

Request request_for(const Experiment& experiment, const Side& side) {
  Request request = experiment.request;
  request.command = side.command;
  request.leaves_nothing = true;
  if (side.procs > 0) request.environment.push_back(fmt::format("GOMAXPROCS={}", side.procs));
  if (!request.load.empty())
    request.load = fmt::format("export GMPBENCH_SIDE={}; {}", shell_word(side.label), request.load);
  prepare_count(experiment.work, request);
  return request;
}

void add_side(results::Profile& profile, const Side& side, const std::string& round) {
  profile.label = side.label;
  profile.sampling[results::round_fact] = round;
  if (side.procs == 0) return;
  profile.sampling[results::procs_fact] = static_cast<double>(side.procs);
  if (const auto found = results::fact_number(profile.sampling, "gomaxprocs");
      found && *found != side.procs) {
    profile.notes.push_back(fmt::format(
        "The side {} ran with GOMAXPROCS at {}, which its program or command set.", side.label, *found));
  }
}

}  // namespace

Runs run_experiment(const Experiment& experiment, const std::function<Outcome(const Request&)>& take) {
  std::vector<Request> requests;
  requests.reserve(experiment.sides.size());
  for (const Side& side : experiment.sides) requests.push_back(request_for(experiment, side));
  const std::string id = results::new_run_id();
  const std::size_t sides = requests.size();
  Runs runs;
  for (std::size_t turn = 0; turn < experiment.runs * sides && runs.failure.empty() && !runs.interrupted;
       ++turn) {
    const std::size_t round = turn / sides;
    // Every other round goes backwards, so that a steady drift favours no side.
    const std::size_t index = round % 2 == 0 ? turn % sides : sides - 1 - turn % sides;
    const Side& side = experiment.sides[index];
    const std::string title = fmt::format("run {} of {}{}", round + 1, experiment.runs,
                                          side.label.empty() ? "" : " of " + side.label);
    try {
      probes::throw_if_interrupted();
      experiment.request.note(title);
      Outcome outcome = take(requests[index]);
      add_unit_rows(experiment.work, requests[index], outcome);
      runs.interrupted = outcome.interrupted;
      if (outcome.interrupted) break;
      if (!outcome.failure.empty()) throw std::runtime_error(outcome.failure);
      add_side(outcome.profile, side, fmt::format("{}/{}", id, round + 1));
      runs.answered |=
          outcome.answered || outcome.profile.total(results::metrics::cpu_ns_per_op.name).value();
      runs.profiles.push_back(std::move(outcome.profile));
    } catch (const probes::Interrupted&) {
      runs.interrupted = true;
    } catch (const std::invalid_argument& error) {
      if (runs.profiles.empty()) throw std::invalid_argument(title + ": " + error.what());
      runs.failure = title + ": " + error.what();
    } catch (const std::runtime_error& error) {
      runs.failure = title + ": " + error.what();
    }
  }
  if (!runs.failure.empty() || runs.interrupted) {
    for (results::Profile& profile : runs.profiles) profile.sampling[results::stopped_fact] = true;
  }
  return runs;
}

}  // namespace profile
