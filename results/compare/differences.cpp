// What a reader has to know about the sides before trusting a ratio.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "results/compare/compare.hpp"
#include "results/model/groups.hpp"
#include "results/model/text.hpp"

namespace results {
namespace {

constexpr std::size_t most_listed = 4;

struct Watched {
  const char* title;
  Facts Run::*facts;
  const char* key;
  bool always_recorded = true;  // if so, its absence is a difference too
};

constexpr Watched watched[] = {{"compiler", &Run::tool, "compiler"},
                               {"compiler flags", &Run::tool, "flags"},
                               {"gmpbench version", &Run::tool, "version"},
                               {"hypervisor", &Run::machine, "hypervisor"},
                               {"SMT", &Run::machine, "smt"},
                               {"governor", &Run::machine, "governor"},
                               {"kernel", &Run::machine, "kernel"},
                               {"page size", &Run::machine, "page_size", false},
                               {"speculative store bypass", &Run::machine, "store_bypass", false},
                               {"pair of CPUs", &Run::machine, "cpu_pair", false}};

std::string abridged(std::vector<std::string> items, std::string_view separator) {
  if (items.size() > most_listed) {
    items[most_listed - 1] = fmt::format("and {} more", items.size() - most_listed + 1);
    items.resize(most_listed);
  }
  return fmt::format("{}", fmt::join(items, separator));
}

// "Different compiler: GCC 12 (a.json); Clang 14 (b.json)." A measurement with no value has no say.
template <typename ValueOf>
void add_difference(std::vector<std::string>& lines, const Comparison& comparison, std::string_view title,
                    ValueOf value_of) {
  std::vector<std::pair<std::string, const Side*>> seen;
  for (const Side& side : comparison.sides) {
    for (std::string& value : distinct(side.measurements, value_of)) {
      if (!value.empty()) seen.emplace_back(std::move(value), &side);
    }
  }
  const auto groups = group_by(seen, [](const auto& one) { return one.first; });
  if (groups.size() < 2 || seen.size() == groups.size() * comparison.sides.size()) return;
  std::vector<std::string> parts;
  for (const auto& group : groups) {
    const auto names = distinct(group, [](const auto& one) { return one.second->name; });
    parts.push_back(fmt::format("{} ({})", shortened(group.front().first, 200), abridged(names, ", ")));
  }
  lines.push_back(fmt::format("Different {}: {}.", title, abridged(parts, "; ")));
}

// The fact lists them all, as "name: state | name: state".
std::map<std::string, std::string> mitigations_of(const Run& run) {
  std::map<std::string, std::string> states;
  std::istringstream list(fact_text(run.machine, "mitigations"));
  for (std::string name, state;
       std::getline(list >> std::ws, name, ':') && std::getline(list >> std::ws, state, '|');)
    states[name] = state.erase(state.find_last_not_of(' ') + 1);
  return states;
}

// Names the mitigations that differ. Their states would fill the screen.
void add_mitigations(std::vector<std::string>& lines, const Comparison& comparison) {
  std::map<std::pair<std::string, std::string>, std::size_t> holders;
  std::size_t runs = 0;
  for (const Side& side : comparison.sides) {
    for (const Run* run : runs_of(side)) {
      ++runs;
      for (const auto& state : mitigations_of(*run)) ++holders[state];
    }
  }
  std::erase_if(holders, [runs](const auto& held) { return held.second == runs; });
  if (holders.empty()) return;
  lines.push_back(
      fmt::format("Different mitigations: {}.",
                  abridged(distinct(holders, [](const auto& held) { return held.first.first; }), ", ")));
}

std::string cycles_kind(const Measurement& one) {
  const Row* total = one.find("total", "cycles");
  if (total == nullptr || !total->reading.value()) return "";
  return total->method.ends_with("estimated") ? "estimated" : "counted";
}

// What pooling, the quiet check and changes of meaning did to the judged totals.
void add_conditions(std::vector<std::string>& lines, const Comparison& comparison) {
  // A sentence, as the words before and after the sides that it names.
  std::map<std::pair<std::string, std::string>, std::set<std::size_t>> sentences;
  const auto note_pool = [&](const Entry& entry, const Pooled& total) {
    const auto& left_out = total.left_out;
    for (const auto& [count, runs] : {std::pair(left_out.disturbed, "Disturbed runs"),
                                      std::pair(left_out.without_value, "Runs that gave no total"),
                                      std::pair(left_out.older, "Runs of an older gmpbench")}) {
      if (count > 0 && total.measured())
        sentences[{std::string(runs) + " were left out of the pool of ", "."}].insert(entry.side);
    }
  };
  for (const Match& match : comparison.matches) {
    for (const Entry& entry : match.others) {
      const Entry& base = match.base_of(entry);
      const Contrast total(match, entry, name_of(kTotal), match.metric);
      note_pool(base, total.base);
      note_pool(entry, total.other);
      if (const Change* change = change_between(total.base.meaning, total.other.meaning)) {
        sentences[{fmt::format("Old cannot be judged against new: since gmpbench {}, {}. Measure ",
                               change->release, change->what),
                   " again."}]
            .insert((change == total.other.meaning ? base : entry).side);
      } else if (distances_differ(match, entry)) {
        sentences[{"The CPUs were at another distance than the base's in ", ": see transfer_ns."}].insert(
            entry.side);
      } else if (floor_gap(match, entry, total)) {
        sentences[{"Different quiet floor from the base's in ",
                   ": one of the two had a busy neighbour throughout."}]
            .insert(entry.side);
      }
      if (shared_row(total) != nullptr) {
        sentences[{"The same run is in ", " and in its base, so it is set against itself."}].insert(
            entry.side);
      }
    }
  }
  for (const auto& [words, sides] : sentences) {
    const auto names = distinct(sides, [&](std::size_t side) { return comparison.sides[side].name; });
    lines.push_back(words.first + abridged(names, ", ") + words.second);
  }
}

}  // namespace

std::vector<std::string> differences_of(const Comparison& comparison) {
  std::vector<std::string> lines;
  for (const Watched& fact : watched) {
    add_difference(lines, comparison, fact.title, [&fact](const Measurement& one) {
      const std::string text = fact_text(one.run->*fact.facts, fact.key);
      return text.empty() && fact.always_recorded ? "not recorded" : text;
    });
  }
  add_mitigations(lines, comparison);
  add_difference(lines, comparison, "kinds of cycles", cycles_kind);
  for (const std::string& runtime :
       distinct(comparison.matches, [](const Match& match) { return match.first.cohort.about().runtime; })) {
    add_difference(lines, comparison, "version of " + runtime, [&runtime](const Measurement& one) {
      return one.about().runtime == runtime ? one.about().runtime_version : "";
    });
  }
  add_conditions(lines, comparison);
  return lines;
}

}  // namespace results
