// One job's workers, run turn by turn so that jobs can be interleaved, and the figures that they give.
#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <vector>

#include "probes/collect/stamping.hpp"
#include "probes/collect/timing.hpp"

namespace probes {

// A survey of many jobs trades a little precision for time.
enum class Effort { full, survey };

class TimedJob {
 public:
  TimedJob(Job job, const instruments::Clock& clock);

  // Runs a few fresh workers, and adds their quiet checks to the floor. After one that was not quiet, the
  // next runs on a spare CPU.
  void take_turn(QuietFloor& floor, std::chrono::nanoseconds max_time);

  // Turns are wanted for the usual time, and then until enough workers were quiet and agree.
  [[nodiscard]] bool wants_more(const QuietFloor& floor, Effort effort) const;
  [[nodiscard]] bool has_time(std::chrono::nanoseconds max_time) const;

  // Runs one more worker where goroutines are many enough to weigh.
  void weigh_goroutines();

  [[nodiscard]] const std::set<int>& cpus_used() const { return cpus_used_; }
  [[nodiscard]] Totals totals(const QuietFloor& floor) const;
  [[nodiscard]] std::vector<Figure> figures(const QuietFloor& floor) const;

 private:
  void move_on();
  [[nodiscard]] bool has_stamps() const;
  [[nodiscard]] bool has_enough(std::size_t quiet_workers, std::size_t workers) const;
  void add_shares(std::vector<Figure>& figures, const Figure& total, const Filter& filter) const;
  void add_alone(std::vector<Figure>& figures, const Filter& filter) const;

  Job job_;
  instruments::Clock clock_;
  Borders borders_;
  std::vector<TimedWorker> timed_;
  std::vector<StampedWorker> stamped_;
  std::optional<Figure> resident_;
  std::set<int> cpus_used_;
  std::size_t turns_ = 0;
  std::chrono::nanoseconds spent_{0};
};

// The rows that TimedJob would give, all absent.
std::vector<Figure> absent_times(const Job& job, const Reading& absence);

}  // namespace probes
