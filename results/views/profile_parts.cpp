#include "results/views/profile_parts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "results/model/groups.hpp"
#include "results/model/measurement.hpp"
#include "results/model/profile_names.hpp"
#include "results/model/profile_pool.hpp"
#include "results/model/text.hpp"

namespace results {
namespace {

// A larger part of the CPU time than this, unseen by the samples, is worth a note.
constexpr double notable_gap = 0.05;
constexpr std::size_t most_holders = 3;

using Spell = std::string (*)(double);

std::string seconds_text(double seconds) { return seconds == 0 ? "0" : time_text(1e9 * seconds); }
std::string whole_text(double count) { return count_text(std::round(count)); }

Text value_cell(const Reading& reading, Spell spell) {
  const Tone tone = reading.status() == Status::ok ? Tone::plain : Tone::warning;
  return {reading.value() ? spell(*reading.value()) : std::string(name_of(reading.status())), tone};
}

Text interval_cell(const Reading& reading, Spell spell) {
  if (!reading.low() || !reading.high()) return {};
  // Student's interval over a few runs can pass 0, which none of these figures can.
  return {(*reading.low() < 0 ? "up" : spell(*reading.low())) + " to " + spell(*reading.high()), Tone::faint};
}

std::map<std::string_view, const Reading*> by_name(const Profile& profile, std::string_view group,
                                                   std::string_view metric) {
  std::map<std::string_view, const Reading*> readings;
  for (const ProfileRow* row : profile.group(group, metric)) readings[row->name] = &row->reading;
  return readings;
}

Text cell_in(const std::map<std::string_view, const Reading*>& readings, std::string_view name, Spell spell) {
  const auto found = readings.find(name);
  return found != readings.end() && found->second->value() ? spell(*found->second->value()) : "";
}

Text name_cell(std::string_view group, const std::string& name) {
  Text cell(group == "phase" ? phase_title(name) : brief_site(name),
            is_line(name) ? Tone::plain : Tone::faint);
  cell.link = link_to(group, name);
  return cell;
}

// The largest rows of a group, and what the others come to.
struct Largest {
  Largest(const Profile& profile, std::string_view group, std::string_view metric, std::size_t most) {
    for (const ProfileRow* row : profile.group(group, metric)) {
      const auto value = row->reading.value();
      if (!value || (*value == 0 && group != "phase")) continue;
      if (rows.size() < most || group == "rest" || row->name == not_placed) {
        rows.push_back(row);
      } else {
        ++others;
        sum += *value;
      }
    }
  }

  [[nodiscard]] Text more() const { return {fmt::format("{} more", others), Tone::faint}; }

  std::vector<const ProfileRow*> rows;
  std::size_t others = 0;
  double sum = 0;
};

void explain_brackets(Document& document, const std::vector<const ProfileRow*>& rows) {
  const std::pair<std::string_view, const char*> explanations[] = {
      {not_placed, "(not placed): the goroutine that this belongs to could not be read."},
      {"(resumed;", "(resumed; …): the goroutine ran again elsewhere, so only its start is known."}};
  for (const auto& explanation : explanations) {
    if (std::ranges::any_of(rows, [&](const auto* row) { return row->name.starts_with(explanation.first); }))
      document.emplace_back(Text(explanation.second, Tone::faint));
  }
}

void add_cpus(Document& document, const Facts& sampling) {
  std::vector<std::string> parts;
  if (sampling.contains("gomaxprocs")) parts.push_back("GOMAXPROCS " + fact_text(sampling, "gomaxprocs"));
  if (sampling.contains("cpus_allowed")) {
    parts.push_back("CPUs allowed " + fact_text(sampling, "cpus_allowed"));
    parts.push_back(sampling.contains("cpu_quota") ? "CPU quota " + fact_text(sampling, "cpu_quota")
                                                   : "no CPU quota");
  }
  if (!parts.empty()) document.emplace_back(Text(fmt::format("{}", fmt::join(parts, ", ")), Tone::faint));
}

void add_unit_cost(Document& document, const Profile& profile) {
  const auto value = [&](const Metric& metric) { return profile.total(metric.name).value(); };
  if (!value(metrics::cpu_ns_per_op)) return;
  std::string text = "For each unit of work: " + time_text(*value(metrics::cpu_ns_per_op)) + " of CPU time";
  if (const auto ns = value(metrics::switching_ns_per_op)) text += ", " + time_text(*ns) + " switching";
  if (const auto count = value(metrics::switches_per_op)) text += ", " + figure_text(*count) + " switches";
  document.emplace_back(Text(text, Tone::strong));
}

// It is normal for a layer to have no p99, and for a few runs to differ widely in a small part.
bool needs_no_note(const Profile& profile, const ProfileRow& row) {
  if (profile.run_id == pooled_id && row.group != "total" && row.reading.value()) return true;
  return row.group == "delay" && row.metric == metrics::p99_ns.name &&
         row.reading.status() == Status::unresolved;
}

}  // namespace

void add_profile_head(Document& document, const Profile& profile) {
  const std::string model = fact_text(profile.machine, "cpu_model");
  document.emplace_back(Text(fmt::format("{}, {}, on {}{}", profile.program, profile.runtime_version, model,
                                         profile.label == model ? "" : " (" + profile.label + ")"),
                             Tone::strong));
  const auto number = [&](const char* name) { return fact_number(profile.sampling, name).value_or(0); };
  const auto cpu_seconds = profile.total("cpu_seconds").value();
  document.emplace_back(
      Text(fmt::format("{}{}; {} samples by {}",
                       cpu_seconds ? time_text(1e9 * *cpu_seconds) + " of CPU time in " : "",
                       time_text(1e9 * number("wall_seconds")), whole_text(number("samples")),
                       fact_text(profile.sampling, "sampler")),
           Tone::faint));
  add_cpus(document, profile.sampling);
  add_unit_cost(document, profile);
}

std::string finding_text(const ProfileFinding& finding) {
  std::string text = finding.text;
  const std::size_t at = finding.site.empty() ? std::string::npos : text.find(finding.site);
  return at == std::string::npos ? text : text.replace(at, finding.site.size(), brief_site(finding.site));
}

void add_other_sentences(Document& document, const Profile& profile) {
  for (const std::string& sentence : profile.verdict) {
    if (std::ranges::count(profile.findings, sentence, &ProfileFinding::text) == 0)
      document.emplace_back(Text(sentence, profile.findings.empty() ? Tone::strong : Tone::plain));
  }
}

FlameLink link_to(std::string_view group, const std::string& name) {
  if (!is_line(name) || group == "delay") return {};
  if (group == "holder") return {cpu_graph, name, {}};
  const char* const graph = group == "waiter"                     ? waits_graph
                            : group == "rest" || group == "waker" ? cpu_graph
                                                                  : switching_graph;
  const auto parts = parts_of(name);
  if (!parts) return {graph, {}, fmt::format("{}={}", group, name)};
  return {graph, std::string(parts->function), fmt::format("{}:{}", parts->file, parts->line)};
}

void add_totals(Document& document, const Profile& profile) {
  Grid grid{{{"", Column::fixed}, {"value"}, {"95% interval"}}, {}};
  const auto add = [&](const char* title, const Metric& metric, Spell spell) {
    for (const ProfileRow* row : profile.group("total", metric.name))
      grid.rows.push_back({title, value_cell(row->reading, spell), interval_cell(row->reading, spell)});
  };
  add("CPU time for each unit", metrics::cpu_ns_per_op, time_text);
  add("switching time for each unit", metrics::switching_ns_per_op, time_text);
  add("switches for each unit", metrics::switches_per_op, figure_text);
  add("units of work", metrics::ops, whole_text);
  add("units a second", metrics::ops_per_second, figure_text);
  add("CPU time spent switching", metrics::cpu_share, percent_text);
  add("switches", metrics::switches, whole_text);
  add("CPU time for each switch", metrics::ns_per_switch, time_text);
  add("wait of a switch, p50", metrics::wait_p50_ns, time_text);
  add("wait of a switch, p99", metrics::wait_p99_ns, time_text);
  document.emplace_back(std::move(grid));
}

void add_lines(Document& document, const Profile& profile, std::size_t most) {
  const auto in_scheduler = by_name(profile, "site", metrics::schedule_share.name);
  const auto wakeups = by_name(profile, "site", metrics::wakeups_per_second.name);
  const Largest largest(profile, "site", metrics::cpu_share.name, most);
  Grid grid{{{"of CPU"},
             {"95% interval"},
             Column("of schedule").if_room(),
             {"wakes/s"},
             Column("line that causes switching", Column::words).never_shortened()},
            {}};
  std::vector<const ProfileRow*> rows = largest.rows;
  // An idle program has too few samples for a share, and still its wake-ups.
  for (const ProfileRow* row : Largest(profile, "site", metrics::wakeups_per_second.name, most).rows) {
    if (rows.size() < most && std::ranges::count(rows, row->name, &ProfileRow::name) == 0)
      rows.push_back(row);
  }
  for (const ProfileRow* row : rows) {
    const bool is_share = row->metric == metrics::cpu_share.name;
    grid.rows.push_back({is_share ? value_cell(row->reading, percent_text) : Text(),
                         is_share ? interval_cell(row->reading, percent_text) : Text(),
                         cell_in(in_scheduler, row->name, percent_text),
                         cell_in(wakeups, row->name, figure_text), name_cell("site", row->name)});
  }
  if (largest.others > 0) grid.rows.push_back({percent_text(largest.sum), "", "", "", largest.more()});
  document.emplace_back(std::move(grid));
  explain_brackets(document, rows);
}

void add_shares(Document& document, const Profile& profile, std::string_view group, std::size_t most) {
  const std::string title(group == "rest"     ? "not switching"
                          : group == "reason" ? "reason for stopping"
                                              : group);
  const Largest largest(profile, group, metrics::cpu_share.name, most);
  Grid grid{{{title, Column::words}, {"of CPU"}, {"95% interval"}, {"", Column::words}}, {}};
  for (const ProfileRow* row : largest.rows) {
    grid.rows.push_back({name_cell(group, row->name), value_cell(row->reading, percent_text),
                         interval_cell(row->reading, percent_text),
                         Text(std::string(meaning_of_row(group, row->name)), Tone::faint)});
  }
  if (largest.others > 0) grid.rows.push_back({largest.more(), percent_text(largest.sum)});
  document.emplace_back(std::move(grid));
}

void add_delays(Document& document, const Profile& profile) {
  const auto longest = by_name(profile, "delay", metrics::p99_ns.name);
  Grid grid{{{"delay", Column::fixed}, {"p99"}, {"in all"}, {"work is ready, but", Column::words}}, {}};
  std::vector<std::string_view> calm;
  for (const ProfileRow* row : profile.group("delay", metrics::seconds.name)) {
    if (row->reading.value() == 0.0) {
      calm.emplace_back(row->name);
      continue;
    }
    const Text p99 = cell_in(longest, row->name, time_text);
    grid.rows.push_back({row->name, p99.text.empty() ? Text("–", Tone::faint) : p99,
                         value_cell(row->reading, seconds_text),
                         Text(std::string(meaning_of_row("delay", row->name)), Tone::faint)});
  }
  document.emplace_back(std::move(grid));
  if (!calm.empty())
    document.emplace_back(Text(fmt::format("No delay was seen in: {}.", fmt::join(calm, ", ")), Tone::faint));
}

void add_waiters(Document& document, const Profile& profile, std::size_t most) {
  for (const auto& [group, title] : {std::pair("waiter", "line at which ready goroutines stood"),
                                     std::pair("holder", "function that had the Ps meanwhile"),
                                     std::pair("waker", "line that made them ready")}) {
    const Largest largest(profile, group, metrics::seconds.name, most);
    Grid grid{{{"waiting"}, Column(title, Column::words).never_shortened()}, {}};
    for (const ProfileRow* row : largest.rows)
      grid.rows.push_back({value_cell(row->reading, seconds_text), name_cell(group, row->name)});
    if (largest.others > 0) grid.rows.push_back({seconds_text(largest.sum), largest.more()});
    document.emplace_back(std::move(grid));
  }
}

void add_moments(Document& document, const Profile& profile, std::size_t most) {
  Grid grid{{{"worst at"},
             {"for"},
             {"delay", Column::fixed},
             Column("who had the Ps", Column::words).never_shortened()},
            {}};
  for (const Moment& moment : std::span(profile.moments).first(std::min(most, profile.moments.size()))) {
    const auto holders = std::span(moment.holders).first(std::min(most_holders, moment.holders.size()));
    grid.rows.push_back({fmt::format("{:.2f} s", moment.start), seconds_text(moment.seconds), moment.cause,
                         fmt::format("{}", fmt::join(distinct(holders, brief_site), ", "))});
  }
  document.emplace_back(std::move(grid));
}

void add_profile_notes(Document& document, const Profile& profile) {
  const auto note = [&](const std::string& text) { document.emplace_back(Text(text, Tone::warning)); };
  std::set<std::string_view> reasons{""};
  for (const ProfileRow& row : profile.rows) {
    const std::string& reason = row.reading.reason();
    if (needs_no_note(profile, row) || !reasons.insert(reason).second) continue;
    const auto gives_it = [&](const std::string& text) { return text.find(reason) != std::string::npos; };
    if (std::ranges::none_of(profile.verdict, gives_it) && std::ranges::none_of(profile.notes, gives_it))
      note(fmt::format("Some figures are {}: {}.", row.reading.value() ? "in doubt" : "missing", reason));
  }
  const double missed = fact_number(profile.sampling, "missed_share").value_or(0);
  if (profile.total("cpu_share").value() && missed > notable_gap) {
    note(fmt::format("The samples may have missed {} of the CPU time, and the intervals allow for that.",
                     percent_text(missed)));
  }
  for (const std::string& text : profile.notes) note(text);
}

}  // namespace results
