#include "probes/profile/observed/recording.hpp"

#include <nlohmann/json.hpp>
#include <stdexcept>

namespace profile {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kKind = "profile recording";
constexpr int kVersion = 1;
constexpr int kDeepestNesting = 16;
constexpr double kLargestNumber = 1e19;
constexpr int kFarthestAgeBucket = 1000;

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally, count, seconds, squares)

template <typename Key, std::size_t kMost>
void to_json(Json& json, const Tallies<Key, kMost>& tallies) {
  json = Json::array();
  for (const auto& entry : tallies) json.push_back(entry);
}

template <typename Key, std::size_t kMost>
void from_json(const Json& json, Tallies<Key, kMost>& tallies) {
  for (const Json& entry : json.get_ref<const Json::array_t&>())
    tallies.add(entry.at(0).get<Key>(), entry.at(1).get<Tally>());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Place, function, file, line, start_line, inlined, generated)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Goroutine, trail, stack, creator)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample, thread, in_kernel, may_have_returned, goroutine, woken)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AgeHistogram, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LayerRecord, unavailable, waiting, doubt, least, most)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Holder, layer, stack, unpreemptible)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stretch, seen, ready, busy, longest)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Spell, start, length, longest, holders)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Delays, layers, looks, discarded, seen, unseen, all_busy, held, waiters,
                                   holders, stretch_seconds, timeline, worst)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Counts, waits, system_calls, created, allocated, cpu_seconds, highest_rate)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimerKind, stack, wakes, period)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimerUse, timers, rate, squares, longest)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Limits, procs, cpus, quota, periods, throttled_periods)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Observations, program, version, minor, missing_functions, knows_inlining,
                                   unreadable, uncounted, sampler, period, places, samples, unseen_seconds,
                                   overseen_seconds, wakings, counts, delays, timers, censuses, limits,
                                   cpu_seconds, unwatched_seconds, wall_seconds, started_unix_seconds, notes)

namespace {

[[noreturn]] void refuse(const std::string& fault) {
  throw std::invalid_argument("is a damaged recording: " + fault + "; copy or record it again");
}

// Only the buckets of ages are numbered below 0.
bool check_value(int depth, Json::parse_event_t /*event*/, const Json& value) {
  if (depth > kDeepestNesting) refuse("it is nested too deeply");
  const double least = value.is_number_integer() ? -kFarthestAgeBucket : 0;
  if (value.is_number() && (value.get<double>() < least || value.get<double>() > kLargestNumber))
    refuse("a number is negative or too large");
  return true;
}

void check_stacks(const Observations& seen) {
  const auto check = [&](std::initializer_list<const Stack*> stacks) {
    for (const Stack* stack : stacks) {
      if (std::ranges::any_of(*stack, [&](std::uint32_t place) { return place >= seen.places.size(); }))
        refuse("a stack names a place that is not there");
    }
  };
  const auto check_samples = [&](const auto& samples) {
    for (const auto& [one, tally] : samples)
      check({&one.thread, &one.goroutine.stack, &one.goroutine.creator, &one.woken});
  };
  check_samples(seen.samples);
  check_samples(seen.wakings);
  for (const auto& [one, tally] : seen.delays.waiters) check({&one.stack, &one.creator});
  for (const auto& [one, tally] : seen.delays.holders) check({&one.stack});
  for (const auto& [one, use] : seen.timers) check({&one.stack});
  for (const Spell& spell : seen.delays.worst) {
    for (const auto& [stack, seconds] : spell.holders) check({&stack});
  }
}

}  // namespace

std::string recording_of(const Observations& seen) {
  Json json{{"kind", kKind}, {"recording", kVersion}, {"observations", seen}, {"machine", Json::object()}};
  for (const auto& fact : seen.machine)
    std::visit([&](const auto& value) { json["machine"][fact.first] = value; }, fact.second);
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Observations read_recording(std::string_view text) {
  try {
    const Json json = Json::parse(text, check_value);
    if (!json.is_object() || json.value("kind", "") != kKind)
      throw std::invalid_argument(
          "is not a recording of a profile; make one with 'gmpbench profile --record FILE'");
    if (json.at("recording") != kVersion)
      throw std::invalid_argument("is a recording of a later version; use a newer gmpbench");
    auto seen = json.at("observations").get<Observations>();
    for (const auto& [name, value] : json.at("machine").get_ref<const Json::object_t&>()) {
      seen.machine[name] = value.is_boolean()  ? results::Fact(value.get<bool>())
                           : value.is_number() ? results::Fact(value.get<double>())
                                               : results::Fact(value.get<std::string>());
    }
    check_stacks(seen);
    return seen;
  } catch (const Json::exception& error) {
    const std::string detail = error.what();
    refuse(detail.substr(detail.find(' ') + 1, 160));
  }
}

}  // namespace profile
