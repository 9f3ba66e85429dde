#include "results/views/view_profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "results/model/measurement.hpp"
#include "results/model/phases.hpp"
#include "results/model/text.hpp"
#include "results/views/document.hpp"
#include "results/views/flame_graph.hpp"
#include "results/views/page/frame.hpp"

namespace results {
namespace {

constexpr std::size_t rows_on_screen = 8;
constexpr std::size_t rows_on_page = 50;
constexpr int bar_width = 12;
// A larger part of the CPU time than this, unseen by the samples, is worth a note.
constexpr double notable_gap = 0.05;

using Spell = std::string (*)(double);

std::string time_text(double ns) {
  if (ns < 1e3) return figure_text(ns) + " ns";
  if (ns < 1e6) return figure_text(ns / 1e3) + " µs";
  return ns < 1e9 ? figure_text(ns / 1e6) + " ms" : figure_text(ns / 1e9) + " s";
}

Text value_cell(const Reading& reading, Spell spell) {
  return reading.value() ? Text(spell(*reading.value()))
                         : Text(std::string(name_of(reading.status())), Tone::warning);
}

Text interval_cell(const Reading& reading, Spell spell) {
  if (!reading.low() || !reading.high()) return {};
  return {spell(*reading.low()) + " to " + spell(*reading.high()), Tone::faint};
}

double number_of(const Facts& facts, const std::string& name) {
  const auto fact = facts.find(name);
  const double* const number = fact == facts.end() ? nullptr : std::get_if<double>(&fact->second);
  return number != nullptr ? *number : 0;
}

void add_head(Document& document, const Profile& profile) {
  const std::string model = fact_text(profile.machine, "cpu_model");
  document.emplace_back(Text(fmt::format("{}, {}, on {}{}", profile.program, profile.runtime_version, model,
                                         profile.label == model ? "" : " (" + profile.label + ")"),
                             Tone::strong));
  document.emplace_back(Text(
      fmt::format("{} of CPU time in {}; {} samples by {}",
                  time_text(1e9 * profile.total("cpu_seconds").value().value_or(0)),
                  time_text(1e9 * number_of(profile.sampling, "wall_seconds")),
                  count_text(number_of(profile.sampling, "samples")), fact_text(profile.sampling, "sampler")),
      Tone::faint));
  Grid grid{{{"", Column::fixed}, {"value"}, {"95% interval"}}, {}};
  const auto add = [&](const char* title, std::string_view metric, Spell spell) {
    grid.rows.push_back(
        {title, value_cell(profile.total(metric), spell), interval_cell(profile.total(metric), spell)});
  };
  add("CPU time spent switching", "cpu_share", percent_text);
  add("switches", "switches", figure_text);
  add("CPU time for each", "ns_per_switch", time_text);
  add("wait in the run queue, p50", "wait_p50_ns", time_text);
  add("wait in the run queue, p99", "wait_p99_ns", time_text);
  document.emplace_back(std::move(grid));
}

// Without the import path before its package, which would crowd out the line.
std::string brief_site(const std::string& site) {
  const std::size_t start = is_line(site) ? 0 : site.rfind(' ', site.rfind(' ') - 1) + 1;
  const std::size_t slash = site.rfind('/', site.find_first_of("[( ", start + 1));
  return slash == std::string::npos || slash < start ? site : site.substr(0, start) + site.substr(slash + 1);
}

void add_group(Document& document, const Profile& profile, std::string_view group, const char* title,
               std::size_t most) {
  const double all = profile.total("cpu_share").value().value_or(0);
  std::map<std::string_view, const Reading*> in_scheduler;
  for (const ProfileRow* row : profile.group(group, "schedule_share"))
    in_scheduler[row->name] = &row->reading;
  const bool is_site = group == "site";
  Grid grid{{{title, Column::words}, {"of CPU"}, {"95% interval"}, {"of schedule"}, {"", Column::bars}}, {}};
  std::size_t others = 0;
  double rest = 0;
  for (const ProfileRow* row : profile.group(group)) {
    const auto share = row->reading.value();
    if (!share || (*share == 0 && group != "phase")) continue;
    if (grid.rows.size() >= most && row->name != not_placed) {
      ++others;
      rest += *share;
      continue;
    }
    const std::string name = group == "phase" ? std::string(phase_named(row->name).title)
                             : is_site        ? brief_site(row->name)
                                              : row->name;
    const auto part = in_scheduler.find(row->name);
    grid.rows.push_back(
        {Text(name, is_line(row->name) ? Tone::plain : Tone::faint), percent_text(*share),
         interval_cell(row->reading, percent_text),
         part != in_scheduler.end() && part->second->value() ? percent_text(*part->second->value()) : "",
         is_site || all == 0 ? "" : bar(std::min(1.0, *share / all), bar_width)});
  }
  if (others > 0)
    grid.rows.push_back({Text(fmt::format("{} more", others), Tone::faint), percent_text(rest)});
  if (!grid.rows.empty()) document.emplace_back(std::move(grid));
}

void add_groups(Document& document, const Profile& profile, std::size_t most) {
  add_group(document, profile, "phase", "phase", most);
  add_group(document, profile, "activity", "activity", most);
  add_group(document, profile, "reason", "reason for stopping", most);
  add_group(document, profile, "site", "line", most);
}

void add_notes(Document& document, const Profile& profile) {
  const auto note = [&](const std::string& text) { document.emplace_back(Text(text, Tone::warning)); };
  std::set<std::string> reasons{profile.total("cpu_share").reason(), ""};  // the verdict gives that one
  for (const ProfileRow& row : profile.rows) {
    if (reasons.insert(row.reading.reason()).second)
      note("Some figures are missing: " + row.reading.reason() + ".");
  }
  const double missed = number_of(profile.sampling, "missed_share");
  if (profile.total("cpu_share").value() && missed > notable_gap) {
    note(fmt::format("The samples may have missed {} of the CPU time, and the intervals allow for that.{}",
                     percent_text(missed),
                     fact_text(profile.sampling, "sampler") == "perf"
                         ? ""
                         : " With kernel.perf_event_paranoid at 1, or with sudo, they would miss less."));
  }
  for (const std::string& text : profile.notes) note(text);
}

void add_verdict(Document& document, const Profile& profile) {
  for (const std::string& sentence : verdict_of(profile)) document.emplace_back(Text(sentence, Tone::strong));
}

Document document_of(const Profile& profile) {
  Document document;
  add_head(document, profile);
  add_groups(document, profile, rows_on_screen);
  add_notes(document, profile);
  add_verdict(document, profile);
  return document;
}

std::string flame_section(std::string_view title, std::span<const Stack> stacks, const std::string& root) {
  const std::string graph = flame_graph(stacks, {root, 0, time_text});
  return graph.empty() ? "" : fmt::format("<h2>{}</h2>\n{}", title, graph);
}

}  // namespace

std::string write_profile_table(const Profile& profile, Style style) {
  return terminal_text(document_of(profile), style.colour);
}

std::string write_profile_markdown(const Profile& profile, Style /*style*/) {
  return markdown_text(document_of(profile));
}

std::string write_profile_html(const Profile& profile, Style /*style*/) {
  Document head;
  add_verdict(head, profile);
  add_head(head, profile);
  add_notes(head, profile);
  Document groups;
  add_groups(groups, profile, rows_on_page);
  std::vector<Stack> switching;
  std::copy_if(profile.stacks.begin(), profile.stacks.end(), std::back_inserter(switching),
               [](const Stack& stack) { return !stack.labels.empty(); });
  return framed_page("What switching costs in this program",
                     html_text(head) + flame_graph_assets() +
                         flame_section("Switching, under the code that caused it", switching, "switching") +
                         "<h2>Figures</h2>\n" + html_text(groups) +
                         flame_section("All CPU time", profile.stacks, profile.program));
}

}  // namespace results
