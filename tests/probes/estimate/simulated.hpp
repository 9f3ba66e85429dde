// A machine whose true costs are known, with a timer's tick, a sibling and a hog, and a workload to run on
// it.
#pragma once

#include <cmath>
#include <functional>

#include "probes/estimate/floor.hpp"
#include "probes/estimate/timings.hpp"

namespace probes {

struct World {
  double step = 10;     // of its counter, which counts nanoseconds
  double cycle = 0.25;  // ns
  double tick_period = 4e6;
  double tick_cost = 20e3;
  // At a given time: by how much a busy sibling slows all but the chain, and whether a hog wants the CPU.
  std::function<double(double)> sibling = [](double) { return 1; };
  std::function<bool(double)> hog = [](double) { return false; };
};

// Work that a process does by the clock.
struct Background {
  double spell_ns = 0;
  double period_ns = 1e18;
  bool by_timer = false;  // it waits for the next switch, where a thread would break in at once
};

struct Simulated {
  static constexpr double kReadNs = 20;
  static constexpr double kFloor = 0.125;

  static inline World world;
  static inline double now = 0;
  static inline double next_tick = 0;
  static inline double taken = 0;       // by the hog
  static inline Background background;  // of the process that is alive
  static inline double next_spell = 0;

  static instruments::Clock start(const World& new_world) {
    world = new_world;
    now = taken = 0;
    next_tick = world.tick_period;
    start_process({});
    return {1e9, world.step, kReadNs, world.cycle, world.cycle * kFloor};
  }

  static void start_process(const Background& its) {
    background = its;
    next_spell = now + its.period_ns;
  }

  static double spell_if_due() {
    if (now < next_spell) return 0;
    next_spell += background.period_ns;
    return background.spell_ns;
  }

  static void pass(double ns) {
    for (now += ns + (background.by_timer ? 0 : spell_if_due()); now >= next_tick;) {
      now += world.tick_cost;
      next_tick += world.tick_period;
      if (world.hog(now)) {
        now += world.tick_period;
        taken += world.tick_period;
        next_tick += world.tick_period;
      }
    }
  }

  static std::uint64_t ticks() {
    pass(kReadNs);
    return std::llround(std::floor(now / world.step) * world.step);
  }
  static void chain(std::uint64_t turns) { pass(turns * instruments::kAddsPerTurn * world.cycle); }
  static void check(std::uint64_t turns) {
    pass(turns * instruments::kNopsPerTurn * world.cycle * kFloor * world.sibling(now));
  }
  static void delay(std::uint64_t turns) { pass(turns * world.cycle); }

  struct Ledger {
    [[nodiscard]] instruments::Stretch close() const {
      const auto wall = static_cast<std::uint64_t>(now - opened);
      const auto waited = static_cast<std::uint64_t>(taken - taken_before);
      return {.wall_ns = wall, .cpu_ns = wall - waited};
    }
    double opened = now;
    double taken_before = taken;
  };

  static instruments::RawSeries control(const instruments::Clock& clock, double long_ns) {
    start_process({});
    instruments::Control<Simulated> adds;
    instruments::NoHooks none;
    auto raw = instruments::run_series<Simulated, Ledger>(batch_plan(clock, {}),
                                                          control_plan(clock, {}, long_ns), adds, none);
    for (instruments::Stretch& stretch : raw.stretches) stretch.is_control = 1;
    return raw;
  }

  template <typename Work, typename Hooks>
  static Series series(const instruments::Clock& clock, const instruments::SeriesPlan& series, Work& work,
                       Hooks& hooks, const instruments::RawSeries& control = {}) {
    const instruments::BatchPlan plan = batch_plan(clock, {});
    instruments::RawSeries raw = instruments::run_series<Simulated, Ledger>(plan, series, work, hooks);
    std::ranges::copy(control.batches, std::back_inserter(raw.batches));
    std::ranges::copy(control.stretches, std::back_inserter(raw.stretches));
    return {raw, plan, clock, 1};
  }
};

// A unit takes 400 cycles, and each `stall_every`th of a process stalls besides.
struct SimulatedWork {
  static constexpr double kCycles = 400;

  void run(std::uint64_t rounds) {
    for (; rounds > 0; --rounds) {
      Simulated::pass(kCycles * layout * Simulated::world.cycle * Simulated::world.sibling(Simulated::now));
      if (++done % stall_every == 0) Simulated::pass(stall_ns);
      if (background.by_timer) Simulated::pass(Simulated::spell_if_due());
    }
  }
  [[nodiscard]] std::uint64_t units() const { return done; }
  [[nodiscard]] double true_cycles() const {
    return kCycles + stall_ns / Simulated::world.cycle / stall_every;
  }

  std::uint64_t stall_every = 1;
  double stall_ns = 0;
  double layout = 1;  // what this process's addresses do to it
  Background background = {};
  std::uint64_t done = 0;
};

// A whole measurement under the stopping rule. `work_of` gives the workload of the nth fresh process.
struct SimulatedJob {
  SimulatedJob(const World& world, const std::function<SimulatedWork(std::size_t)>& work_of,
               const Budget& budget = {policy::kFullEffort, std::chrono::seconds(5)}, const Shape& shape = {})
      : timings{shape, Simulated::start(world)} {
    const auto standing = [&] { return timings.standing(floor.level()); };
    for (Turn turn{}; (turn = next_turn(budget, spent, false, standing)) != Turn::stop;) {
      const double began = Simulated::now;
      SimulatedWork work = work_of(timings.timed.size());
      const double ns = turn == Turn::time_long ? long_length(budget, spent).count() : 0;
      instruments::RawSeries control;
      if (ns > 0) control = Simulated::control(timings.clock, 2 * ns);  // both halves at once
      Simulated::start_process(work.background);
      work.run(policy::kWarmUpNs / (SimulatedWork::kCycles * world.cycle));
      instruments::NoHooks hooks;
      const Series series =
          Simulated::series(timings.clock, series_plan(timings.clock, {}, 152, ns), work, hooks, control);
      floor.add(series.checks());
      timings.timed.push_back({series, 0, turn == Turn::time_long});
      spent.add(turn, std::chrono::nanoseconds(std::llround(Simulated::now - began)));
    }
    cycles = standing().total.reading(metrics::cycles);
  }

  [[nodiscard]] double value() const { return cycles.value().value_or(0); }

  Timings timings;
  QuietFloor floor{Simulated::kFloor * policy::kFloorHeadroom};
  Spent spent;
  Reading cycles = Reading::unavailable("not yet");
};

}  // namespace probes
