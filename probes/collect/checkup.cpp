#include "probes/collect/checkup.hpp"

#include <cmath>

#include "probes/collect/stepped_worker.hpp"
#include "probes/collect/timing.hpp"
#include "probes/instruments/machine/machine.hpp"
#include "probes/instruments/stepper/tracee.hpp"

namespace probes {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kFewestQuietWorkers = 8;

std::optional<std::string> stepping_problem(const Job& job) {
  try {
    SteppedWorker(job, 0, 0).next_switch();
    return std::nullopt;
  } catch (const instruments::CannotStep& error) {
    return error.what();
  }
}

void add_noise(Checkup& checkup, std::span<const StampedWorker> workers, const Filter& filter,
               double clock_hz) {
  std::vector<double> ticks_per_cycle;
  double quiet = 0;
  for (const StampedWorker& worker : workers) {
    for (const Series::Entry& entry : worker.series.entries()) {
      ticks_per_cycle.push_back(entry.ticks_per_cycle);
      quiet += filter.is_quiet(entry) ? 1 : 0;
    }
  }
  checkup.core_hz = clock_hz / results::median(ticks_per_cycle);
  if (checkup.floor) {
    checkup.quiet_share = quiet / ticks_per_cycle.size();
  }
}

}  // namespace

std::optional<KnownAnswers> known_answers(std::span<const StampedWorker> workers,
                                          const instruments::Clock& clock, const Filter& filter) {
  KnownAnswers answers{};
  for (int lengthened = 0; lengthened < kCheckedPhases; ++lengthened) {
    // Each worker is compared with itself, so that its address layout cancels.
    std::array<std::vector<double>, kCheckedPhases> moves;
    for (const StampedWorker& worker : workers) {
      const AloneByPhase shorter = alone_of({&worker, 1}, clock, filter);
      const AloneByPhase longer = alone_of({&worker, 1}, clock, filter, span_of(Phase(lengthened)));
      for (int phase = 0; phase < kCheckedPhases; ++phase) {
        if (!shorter[phase].cycles.empty() && !longer[phase].cycles.empty()) {
          moves[phase].push_back(longer[phase].cycles.front() - shorter[phase].cycles.front());
        }
      }
    }
    for (int phase = 0; phase < kCheckedPhases; ++phase) {
      if (moves[phase].size() < kFewestQuietWorkers) {
        return std::nullopt;
      }
      answers[lengthened][phase] = results::trimmed_estimate(moves[phase]).value;
    }
  }
  return answers;
}

bool is_right(const KnownAnswers& answers, int lengthened, int phase) {
  const double moved = answers[lengthened][phase];
  return lengthened == phase ? std::abs(moved - kAddedCycles) <= 0.03 * kAddedCycles : std::abs(moved) <= 2;
}

Checkup check_up(const Job& job, std::chrono::nanoseconds max_time) {
  Checkup checkup;
  checkup.stepping_problem = stepping_problem(job);
  if (instruments::emulation()) {
    return checkup;
  }
  instruments::pin_to(job.cpus);
  const instruments::Clock clock = checkup.clock.emplace(instruments::calibrate_clock());

  QuietFloor floor(instruments::highest_quiet_floor());
  std::vector<StampedWorker> workers;
  const auto start = std::chrono::steady_clock::now();
  std::chrono::nanoseconds spent{0};
  do {
    for (std::size_t count = 0; count < kFewestQuietWorkers; ++count) {
      floor.add(workers.emplace_back(run_stamped_worker(job, clock, true)).series.checks());
    }
    checkup.floor = floor.level();
    checkup.answers = known_answers(workers, clock, filter_for(job, checkup.floor));
    spent = std::chrono::steady_clock::now() - start;
  } while (spent < max_time && (spent < 1500ms || !checkup.answers));
  add_noise(checkup, workers, filter_for(job, checkup.floor), clock.hz);
  return checkup;
}

}  // namespace probes
