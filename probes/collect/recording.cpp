// After its first line, a recording is sections that each begin with "== NAME" and hold protocol tables.
#include "probes/collect/recording.hpp"

#include <array>
#include <cmath>
#include <sstream>
#include <stdexcept>

#include "probes/workers/wire.hpp"

namespace probes {
namespace {

using instruments::Clock;
using instruments::CoreId;

// In a recording 1, every batch has its gauges, and the control ran inside the worker.
constexpr std::string_view kFirstLine = "gmpbench recording 2";
constexpr std::string_view kOlderFirstLine = "gmpbench recording 1";
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

const protocol::Table<CoreId> kCore{"core",
                                    {{"vendor", &CoreId::vendor},
                                     {"family", &CoreId::family},
                                     {"model", &CoreId::model},
                                     {"has_avx2", &CoreId::has_avx2}}};

// Tables hold whole numbers, so these are in millionths.
constexpr double kMillion = 1e6;
constexpr std::array<std::pair<std::string_view, double Clock::*>, 5> kClock{
    {{"clock_hz", &Clock::hz},
     {"step_ticks", &Clock::step_ticks},
     {"read_ticks", &Clock::read_ticks},
     {"ticks_per_add", &Clock::ticks_per_add},
     {"ticks_per_nop", &Clock::ticks_per_nop}}};

constexpr std::array<std::pair<std::string_view, std::vector<std::string> Recording::*>, 3> kSections{
    {{"== known", &Recording::known}, {"== timed", &Recording::timed}, {"== stamped", &Recording::stamped}}};
constexpr std::string_view kLastLine = "== end";

std::string without_samples(const std::string& output) {
  std::string kept;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("sample") && !line.starts_with("#sample")) kept += line + '\n';
  }
  return kept;
}

}  // namespace

std::string text_of(const Recording& recording) {
  std::string text = std::string(kFirstLine) + "\n!machine " + recording.machine + '\n' +
                     protocol::text_of(kCore, {recording.core});
  for (const auto& [name, member] : kClock) {
    const auto millionths = static_cast<std::uint64_t>(std::llround(recording.clock.*member * kMillion));
    text += protocol::text_of(protocol::list_of(name), {protocol::Number{millionths}});
  }
  for (const auto& [heading, outputs] : kSections) {
    for (const std::string& output : recording.*outputs)
      text += std::string(heading) + '\n' + without_samples(output);
  }
  return text + std::string(kLastLine) + '\n';
}

Recording recording_of(std::string text) {
  // Mail and editors add these.
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  std::istringstream lines(text);
  std::string line;
  const auto next_line = [&] {
    const bool found = static_cast<bool>(std::getline(lines >> std::ws, line));
    line.erase(line.find_last_not_of(" \t\r") + 1);
    return found;
  };
  if (!next_line() || (line != kFirstLine && line != kOlderFirstLine))
    throw std::runtime_error("it is no recording from `gmpbench doctor --record`");

  Recording recording;
  std::string head;
  for (std::string* section = &head; line != kLastLine;) {
    if (!next_line()) throw std::runtime_error("the recording is cut short");
    const auto* const heading = std::ranges::find(kSections, line, [](const auto& one) { return one.first; });
    if (heading != kSections.end()) {
      section = &(recording.*heading->second).emplace_back();
    } else if (line != kLastLine) {
      *section += line + '\n';
    }
  }
  const protocol::Records records(head);
  recording.machine = records.text("machine").value_or("an unnamed machine");
  recording.core = records.one(kCore);
  for (const auto& [name, member] : kClock) {
    recording.clock.*member = records.one(protocol::list_of(name)).value / kMillion;
    if (!(recording.clock.*member > 0)) throw std::runtime_error("the recording's clock stands still");
  }
  if (recording.timed.empty()) throw std::runtime_error("the recording holds no timed worker");
  return recording;
}

}  // namespace probes
