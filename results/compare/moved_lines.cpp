// An edit keeps the order of the lines that it leaves alone, and what they call. So the sites of each
// function are aligned as a diff aligns lines.
#include <algorithm>
#include <set>

#include "results/compare/profiles.hpp"
#include "results/model/profile_names.hpp"

namespace results {
namespace {

// No function that a person wrote has so many lines that block, and aligning takes their square.
constexpr std::size_t most_lines = 1000;

struct Line {
  std::string site;
  std::optional<std::int64_t> offset;  // from the start of its function
  std::set<std::uint32_t> callees;
  double cpu_ns = 0;
  bool is_major = false;  // in its function; a minor line may be missing from a side by chance
};

using Lines = std::map<std::uint32_t, Line>;
using Functions = std::map<std::pair<std::string_view, std::string_view>, Lines>;

void add_callees(Functions& functions, const Stack& stack, double cpu_ns) {
  for (std::size_t depth = 0; depth < stack.frames.size(); ++depth) {
    const Frame& frame = stack.frames[depth];
    const std::string_view path = frame.file;
    const auto function = functions.find({frame.function, path.substr(path.rfind('/') + 1)});
    if (function == functions.end() || !function->second.contains(frame.line)) continue;
    Line& line = function->second[frame.line];
    line.cpu_ns += cpu_ns;
    if (frame.start_line != 0) line.offset = std::int64_t{frame.line} - frame.start_line;
    if (depth + 1 < stack.frames.size()) line.callees.insert(stack.frames[depth + 1].function.id());
  }
}

Functions functions_of(const ProfileSide& side) {
  Functions functions;
  const auto add = [&](const std::string& site) {
    if (const auto parts = parts_of(site)) functions[{parts->function, parts->file}][parts->line].site = site;
  };
  for (const Profile* run : side.runs) {
    for (const ProfileRow& row : run->rows) add(row.name);
    for (const ProfileFinding& finding : run->findings) add(finding.site);
  }
  for (const Profile* run : side.runs) {
    for (const Stack& stack : run->stacks) add_callees(functions, stack, stack.values.front());
    for (const Stack& stack : run->waits) add_callees(functions, stack, 0);
  }
  for (auto& [function, lines] : functions) {
    double most = 0;
    for (const auto& [number, line] : lines) most = std::max(most, line.cpu_ns);
    for (auto& [number, line] : lines) line.is_major = line.cpu_ns >= most / 10;
  }
  return functions;
}

// 0 if the two cannot be one line. One more pair outweighs any number of unchanged places, and major lines
// outweigh minor ones.
std::int64_t likeness(const Line& a, const Line& b) {
  const bool calls_alike =
      std::ranges::any_of(a.callees, [&](std::uint32_t id) { return b.callees.contains(id); });
  if (!calls_alike && !a.callees.empty() && !b.callees.empty()) return 0;
  const int place = (a.offset && a.offset == b.offset ? 2 : 0) + (a.site == b.site ? 1 : 0);
  return ((calls_alike ? 4 * most_lines : 1) + place) *
         (a.is_major && b.is_major ? 4 * most_lines * most_lines : 1);
}

std::vector<const Line*> in_order(const Lines& lines) {
  std::vector<const Line*> ordered;
  ordered.reserve(lines.size());
  for (const auto& [number, line] : lines) ordered.push_back(&line);
  return ordered;
}

void align(const Lines& before, const Lines& after, std::map<std::string, std::string>& names) {
  if (before.size() > most_lines || after.size() > most_lines) return;
  const auto old_lines = in_order(before);
  const auto new_lines = in_order(after);
  std::vector<std::vector<std::int64_t>> best(old_lines.size() + 1,
                                              std::vector<std::int64_t>(new_lines.size() + 1));
  for (std::size_t i = old_lines.size(); i-- > 0;) {
    for (std::size_t j = new_lines.size(); j-- > 0;) {
      best[i][j] = std::max(
          {best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + likeness(*old_lines[i], *new_lines[j])});
    }
  }
  std::set<std::string_view> taken;
  std::vector<const Line*> unmatched;
  for (std::size_t i = 0, j = 0; i < old_lines.size();) {
    if (best[i][j] == best[i + 1][j]) {
      unmatched.push_back(old_lines[i++]);
    } else if (best[i][j] == best[i][j + 1]) {
      ++j;
    } else {
      if (old_lines[i]->site != new_lines[j]->site) names[old_lines[i]->site] = new_lines[j]->site;
      taken.insert(new_lines[j]->site);
      ++i;
      ++j;
    }
  }
  // A few samples may show only some of what a line calls. It keeps its name unless a line moved there.
  for (const Line* line : unmatched) {
    if (taken.contains(line->site)) names[line->site] = line->site + " (old number)";
  }
}

}  // namespace

std::map<std::string, std::string> moved_lines(const ProfileSide& before, const ProfileSide& after) {
  std::map<std::string, std::string> names;
  const Functions later = functions_of(after);
  for (const auto& [function, lines] : functions_of(before)) {
    if (const auto found = later.find(function); found != later.end()) align(lines, found->second, names);
  }
  return names;
}

}  // namespace results
