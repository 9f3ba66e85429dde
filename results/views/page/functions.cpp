// The page's flame graphs.
#include "results/views/functions.hpp"

#include <fmt/format.h>

#include "results/model/function_changes.hpp"
#include "results/model/text.hpp"
#include "results/views/flame_graph.hpp"
#include "results/views/view_functions.hpp"

namespace results {
namespace {

// Each takes about 100 KB.
constexpr std::size_t most_sections = 50;

std::vector<Stack> stacks_of(const Breakdown& breakdown, const Metric& metric) {
  std::vector<Stack> stacks;
  for (std::size_t place = 0; place < breakdown.nodes().size(); ++place) {
    const Breakdown::Node& node = breakdown.nodes()[place];
    stacks.push_back({breakdown.frames_of(place), {breakdown.value(node.call->phase, metric, node.own)}});
    stacks.back().frames.insert(stacks.back().frames.begin(), {phase_title(node.call->phase)});
  }
  return stacks;
}

FlameStyle style_of(const Cohort& cohort, const Metric& metric) {
  return {fmt::format("{} of one {}", metric.name, per_title(cohort.members.front().per())), 0,
          [metric](double value) {
            return fmt::format("{} {}", metric.is_time() ? figure_text(value) : count_text(value),
                               metric.name);
          }};
}

class Sections {
 public:
  // `content` is called only if there is room for it.
  template <typename Content>
  void add(const std::string& title, Content content) {
    if (++count_ > most_sections) return;
    text_ += fmt::format("<details{}><summary>{}</summary>\n{}</details>\n", count_ <= 2 ? " open" : "",
                         html_escaped(title), content());
  }

  [[nodiscard]] std::string html(const char* legend) const {
    if (count_ == 0) return "";
    const std::string more =
        count_ <= most_sections ? "" : fmt::format("--functions shows {} more.", count_ - most_sections);
    return "<h2>By function</h2>\n" + html_text({Text(legend, Tone::faint)}) + flame_graph_assets() + text_ +
           (more.empty() ? "" : html_text({Text(more, Tone::faint)}));
  }

 private:
  std::string text_;
  std::size_t count_ = 0;
};

}  // namespace

std::string functions_section(Measurements measurements) {
  Sections sections;
  for (const Cohort& cohort : cohorts_of(measurements, Models::apart)) {
    const Breakdown breakdown(cohort);
    if (breakdown.empty()) continue;
    sections.add(functions_title(cohort), [&] {
      std::string text;
      for (const std::optional<Metric>& metric :
           {breakdown.time_metric(), std::optional(metrics::instructions)}) {
        if (metric) text += flame_graph(stacks_of(breakdown, *metric), style_of(cohort, *metric));
      }
      Document notes;
      add_function_notes(notes, cohort, breakdown);
      Document tree;
      add_call_tree(tree, cohort);
      tree.resize(1);
      return text + html_text(notes) + "<details><summary>Call tree</summary>\n" + html_text(tree) +
             "</details>\n";
    });
  }
  return sections.html(
      "Each function is under its caller, and as wide as its cost. Inlined ones are in italics. Click to "
      "zoom.");
}

std::string function_changes_section(const Comparison& comparison) {
  Sections sections;
  for (const Match& match : comparison.matches) {
    for (const Entry& entry : match.others) {
      const Entry& base = match.base_of(entry);
      const Breakdown before(base.cohort);
      const Breakdown after(entry.cohort);
      if (before.empty() || after.empty()) continue;
      sections.add(changes_title(comparison, base, entry), [&] {
        const FunctionChanges changes = function_changes(base.cohort, entry.cohort);
        std::string text;
        for (const auto& metric :
             {changes.counted ? std::optional(metrics::instructions) : std::nullopt, changes.time}) {
          if (!metric) continue;
          text += differential_flame_graph(stacks_of(before, *metric), stacks_of(after, *metric),
                                           style_of(entry.cohort, *metric));
        }
        Document tables;
        add_function_changes(tables, base.cohort, entry.cohort);
        return text + html_text(tables);
      });
    }
  }
  return sections.html(
      "Red is own code that grew, and blue own code that shrank. Sampled times differ a little by chance; "
      "the "
      "tables list only clear changes. Click to zoom.");
}

}  // namespace results
