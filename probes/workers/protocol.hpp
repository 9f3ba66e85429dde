// The one definition of what gmpbench and its workers say to each other.
//
// A worker takes arguments of the form key=value. It prints tables of whole numbers: a line "#NAME COLUMN..."
// and then a line "NAME NUMBER..." for each row. A line "!NAME TEXT" carries text. Keys and columns are
// matched by name, so a worker in another language that spells one wrongly is refused, and never misread.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "probes/instruments/clock/batches.hpp"
#include "probes/instruments/sampler/sampler.hpp"
#include "probes/workloads/workload.hpp"

namespace protocol {

// The names under which a struct travels, as a row or as arguments.
template <typename Row>
struct Table {
  struct Column {
    std::string_view name;
    std::uint64_t Row::*member;
  };

  std::string_view name;
  std::vector<Column> columns;
};

struct Number {
  std::uint64_t value = 0;
};

inline Table<Number> list_of(std::string_view name) { return {name, {{"value", &Number::value}}}; }

// Every worker takes these, and runtime=, scenario= and cpus=. The plain one also takes mode=time, step,
// observe or run.
inline const Table<workloads::Sizes> kSizes{"sizes",
                                            {{"goroutines", &workloads::Sizes::goroutines},
                                             {"procs", &workloads::Sizes::procs},
                                             {"buffer", &workloads::Sizes::buffer},
                                             {"working_set", &workloads::Sizes::working_set}}};

// Timing: the arguments, and then what is printed.

inline const Table<instruments::BatchPlan> kBatchPlan{
    "plan",
    {{"batch_ticks", &instruments::BatchPlan::batch_ticks},
     {"chain_turns", &instruments::BatchPlan::chain_turns},
     {"check_turns", &instruments::BatchPlan::check_turns},
     {"dither_turns", &instruments::BatchPlan::dither_turns}}};

inline const Table<instruments::SeriesPlan> kSeriesPlan{
    "series",
    {{"rounds", &instruments::SeriesPlan::rounds},
     {"warm_up_ticks", &instruments::SeriesPlan::warm_up_ticks},
     {"ticks", &instruments::SeriesPlan::ticks},
     {"stretch_ticks", &instruments::SeriesPlan::stretch_ticks},
     {"gauged_batches", &instruments::SeriesPlan::gauged_batches}}};

// No worker sees this. gmpbench notes it down beside a timed worker's output.
struct Role {
  std::uint64_t link_order = 0;
  std::uint64_t is_long = 0;  // under the name that it has in stored recordings
};
inline const Table<Role> kRole{"role", {{"link_order", &Role::link_order}, {"is_watch", &Role::is_long}}};

inline Table<instruments::Batch> batches_named(std::string_view name) {
  using instruments::Batch;
  return {name,
          {{"check", &Batch::check},
           {"chain", &Batch::chain},
           {"empty", &Batch::empty},
           {"work", &Batch::work},
           {"units", &Batch::units}}};
}

inline Table<instruments::Stretch> stretches_named(std::string_view name) {
  using instruments::Stretch;
  return {name,
          {{"batches", &Stretch::batches},
           {"is_control", &Stretch::is_control},
           {"wall_ns", &Stretch::wall_ns},
           {"cpu_ns", &Stretch::cpu_ns},
           {"idle_ns", &Stretch::idle_ns},
           {"slept", &Stretch::slept},
           {"sleeps", &Stretch::sleeps}}};
}

struct SeriesTables {
  Table<instruments::Batch> batches;
  Table<instruments::Stretch> stretches;
};
inline const SeriesTables kTimed{batches_named("batch"), stretches_named("stretch")};
inline const SeriesTables kSampled{batches_named("sampled"), stretches_named("sampled_stretch")};
inline const auto kRounds = list_of("rounds");  // in a batch

inline const Table<instruments::SamplingPlan> kSamplingPlan{
    "sampling",
    {{"sample_period_ns", &instruments::SamplingPlan::period_ns},
     {"most_samples", &instruments::SamplingPlan::most_samples},
     {"sample_every_thread", &instruments::SamplingPlan::every_thread},
     {"sample_least_ticks", &instruments::SamplingPlan::least_ticks}}};
inline const Table<instruments::Sample> kSamples{"sample",
                                                 {{"batch", &instruments::Sample::batch},
                                                  {"thread", &instruments::Sample::thread},
                                                  {"pc", &instruments::Sample::pc},
                                                  {"top", &instruments::Sample::top},
                                                  {"asleep", &instruments::Sample::asleep}}};
// A row for each of each sample's callers, in their order.
struct Caller {
  std::uint64_t sample = 0;
  std::uint64_t address = 0;
};
inline const Table<Caller> kCallers{"sample_caller",
                                    {{"sample", &Caller::sample}, {"address", &Caller::address}}};
inline const auto kSamplerError = list_of("sampler_error");  // an errno
inline const auto kLateNs = list_of("late");
inline const auto kResidentBytes = list_of("resident");
inline const auto kUnits = list_of("units");

// Observing: mode=observe takes ns=, and prints these and kUnits.

inline const auto kObservedStretch = stretches_named("observed_stretch");
inline const auto kMoves = list_of("moves");  // unless the runtime has one P or none
inline const auto kLatencies = list_of("latency");

// Stamps. A stamped worker takes the plans and prints kTimed too.

struct Span {
  std::uint64_t batch = 0;
  std::uint64_t span = 0;  // SPAN_G_TO_G0 and so on
  std::uint64_t ticks = 0;
  std::uint64_t kept = 0;
  std::uint64_t seen = 0;
};
inline const Table<Span> kSpans{"span",
                                {{"batch", &Span::batch},
                                 {"span", &Span::span},
                                 {"ticks", &Span::ticks},
                                 {"kept", &Span::kept},
                                 {"seen", &Span::seen}}};
// For each row of the batches, the span to which the known-answer hooks added cycles.
inline const auto kLengthened = list_of("lengthened");
inline const auto kThreadsThatSwitched = list_of("threads");

// Stepping: printed just before the worker stops itself.

struct StepStart {
  std::uint64_t thread = 0;
  std::uint64_t units = 0;  // in `rounds` rounds
};
inline const Table<StepStart> kStepStart{"step",
                                         {{"thread", &StepStart::thread}, {"units", &StepStart::units}}};

// Counters. Both counting workers print kUnits too, or else only the text kRefused.

constexpr std::string_view kRefused = "refused";
inline const auto kCounts = list_of("count");  // for each event

struct CounterReads {
  std::uint64_t in_user_space = 0;
  std::uint64_t enter_kernel = 0;
};
inline const Table<CounterReads> kCounterReads{
    "reads",
    {{"in_user_space", &CounterReads::in_user_space}, {"enter_kernel", &CounterReads::enter_kernel}}};

// A row for each border of each event.
struct BorderCount {
  std::uint64_t passed = 0;
  std::uint64_t kept = 0;
  std::uint64_t count = 0;
};
inline Table<BorderCount> border_counts_named(std::string_view name) {
  return {name,
          {{"passed", &BorderCount::passed}, {"kept", &BorderCount::kept}, {"count", &BorderCount::count}}};
}
inline const auto kMeasuredBorders = border_counts_named("measured");
inline const auto kControlBorders = border_counts_named("control");

// The words of a trace::Observation, which only the built-in runtime makes.
inline const auto kTracedWords = list_of("traced");

}  // namespace protocol
