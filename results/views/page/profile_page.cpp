// A profile as one page that can be sent: findings, tables, the timeline and flame graphs.
#include <fmt/format.h>

#include <algorithm>

#include "results/model/profile_names.hpp"
#include "results/views/flame_graph.hpp"
#include "results/views/page/assets.hpp"
#include "results/views/page/frame.hpp"
#include "results/views/page/profile_sections.hpp"
#include "results/views/profile_parts.hpp"
#include "results/views/view_profile.hpp"

namespace results {
namespace {

constexpr std::size_t most_rows = 50;
constexpr std::size_t most_lines_in_view = 10;

struct Colour {
  std::string_view label;
  std::string_view value;  // empty for any
  FlameStyle::Kind kind;
};

// Switching is warm, and the rest is cool. The first that fits a stack counts.
constexpr Colour colours[] = {{"phase", "schedule", {"scheduler", "#f59b6b"}},
                              {"phase", "outside", {"blocking, waking and starting", "#f7cf6a"}},
                              {"phase", "", {"to and from g0", "#f29fb5"}},
                              {"rest", "channel_ops", {"channels, no switch", "#d5e39a"}},
                              {"rest", "gc", {"collector", "#c3b1e8"}},
                              {"rest", "allocation", {"allocation", "#e0d3f2"}},
                              {"rest", "kernel", {"kernel", "#8fd3c7"}},
                              {"rest", "c_code", {"C", "#a5d6a0"}},
                              {"", "", {"the program", "#a3cdf0"}}};

std::size_t colour_of(const Stack& stack) {
  const auto fits = [&](const Colour& colour) {
    const std::string_view value = label_of(stack, colour.label);
    return colour.label.empty() || (colour.value.empty() ? !value.empty() : value == colour.value);
  };
  return std::ranges::find_if(colours, fits) - colours;
}

FlameStyle cpu_style(const char* root, const char* id) {
  FlameStyle style{.root = root, .value_text = time_text, .id = id, .kind_of = colour_of};
  for (const Colour& colour : colours) style.kinds.push_back(colour.kind);
  return style;
}

void add_section(std::string& page, std::string_view title, const std::string& body) {
  if (body.find('<') != std::string::npos) page.append(fmt::format("<h2>{}</h2>\n", title)) += body;
}

template <typename Add, typename... Arguments>
std::string html_of(Add add, const Arguments&... arguments) {
  Document document;
  add(document, arguments...);
  return html_text(document);
}

// The table that has the finding's site decides which graph shows it.
FlameLink link_of(const Profile& profile, const ProfileFinding& finding) {
  const bool is_delay = std::ranges::count(kLayerNames, std::string_view(finding.cause)) > 0;
  const bool waits =
      std::ranges::count(profile.group("waiter", "seconds"), finding.site, &ProfileRow::name) > 0;
  if (is_delay && waits) return link_to("waiter", finding.site);
  FlameLink link = link_to(parts_of(finding.site) ? "site" : "holder", finding.site);
  if (is_delay || !meaning_of_row("rest", finding.cause).empty()) link.graph = cpu_graph;
  return link;
}

std::string findings_html(const Profile& profile) {
  std::string items;
  for (const ProfileFinding& finding : profile.findings) {
    Document text{Text(finding_text(finding))};
    if (!finding.site.empty() && is_line(finding.site)) {
      Text place(finding.site, Tone::faint);
      place.link = link_of(profile, finding);
      text.emplace_back(std::move(place));
    }
    items += fmt::format("<li>{}{}</li>\n", html_text(text), source_section(finding));
  }
  return (items.empty() ? "" : "<ol class=\"findings\">" + items + "</ol>\n") +
         html_of(add_other_sentences, profile);
}

// The first rows, and on a click the longer table.
template <typename Add>
std::string unfolding(Add add, const Profile& profile) {
  const std::string first = html_of(add, profile, most_lines_in_view);
  const std::string all = html_of(add, profile, most_rows);
  return first == all ? first : first + "<details><summary>More rows</summary>" + all + "</details>\n";
}

}  // namespace

std::string write_profile_html(const Profile& profile, Style /*style*/) {
  std::string page = fmt::format("<style>{}</style>\n{}{}", assets::profile_style, flame_graph_assets(),
                                 html_of(add_profile_head, profile));
  add_section(page, "Findings", findings_html(profile) + html_of(add_profile_notes, profile));
  page += flame_search_box();
  add_section(page, "Switching", unfolding(add_lines, profile) + html_of(add_totals, profile));
  add_section(page, "Delays",
              html_of(add_delays, profile) + timeline_section(profile) +
                  html_of(add_moments, profile, most_lines_in_view) + unfolding(add_waiters, profile));
  std::string shares;
  for (const char* group : {"phase", "activity", "reason", "rest"})
    shares += html_of(add_shares, profile, group, most_rows);
  add_section(page, "Where the CPU time goes", shares);

  FlameStyle switching = cpu_style("switching", switching_graph);
  switching.shows = is_switching;
  add_section(page, "Switching, under the code that caused it", flame_graph(profile.stacks, switching));
  add_section(page, "Where ready goroutines stood",
              flame_graph(profile.waits, {.root = "waiting",
                                          .value_text = time_text,
                                          .id = waits_graph,
                                          .kinds = {{"waiting", "#f2b48c"}},
                                          .kind_of = [](const Stack&) { return std::size_t{0}; }}));
  add_section(page, "All CPU time", flame_graph(profile.stacks, cpu_style("all CPU time", cpu_graph)));
  return framed_page("What the scheduler costs this program", page);
}

}  // namespace results
