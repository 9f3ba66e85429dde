#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <functional>
#include <stdexcept>

#include "results/formats/exports.hpp"
#include "results/formats/formats.hpp"
#include "results/formats/functions.hpp"
#include "results/formats/json.hpp"
#include "results/formats/pprof.hpp"
#include "results/model/comparison.hpp"
#include "results/model/function_changes.hpp"
#include "results/model/text.hpp"

namespace results {
namespace {

// pprof holds whole numbers, and this many keep the eighths of a count.
constexpr double units_in_a_profile = 1000;

Json json_call(const FunctionCall& call) {
  Json json{{"phase", call.phase}, {"function", call.function}};
  if (call.caller) json["caller"] = *call.caller;
  if (!call.file.empty()) json["file"] = call.file;
  if (call.inlined) json["inlined"] = true;
  if (!call.instructions.empty()) json["instructions"] = json_list(call.instructions);
  if (!call.locked_ops.empty()) json["locked_ops"] = json_list(call.locked_ops);
  for (const auto& [line, count] : call.locked_at) json["locked_at"][line] = json_of(count);
  if (!call.samples.empty()) json["samples"] = json_list(call.samples);
  return json;
}

Fields function_fields(const Row& row, std::string_view function) {
  Fields fields = fields_of(row);
  fields.insert(std::ranges::find(fields, "metric", &Field::name), {"function", function});
  return fields;
}

void add_function_lines(std::string& text, const Measurement& measurement) {
  const Breakdown breakdown(measurement);
  for (const FunctionCost& one : breakdown.functions()) {
    for (const Cost* cost : {&one.own, &one.cumulative}) {
      for (const Metric& metric : function_metrics) {
        const Row* whole = breakdown.part(one.phase).figures.at(metric.name).row;
        if (whole == nullptr) continue;
        const Reading reading = breakdown.reading(one.phase, metric, *cost);
        const std::string name = cost == &one.own ? std::string(metric.name) : cumulative_name(metric);
        Fields fields = function_fields(*whole, one.function);
        for (const Field& own : Fields{{"metric", name},
                                       {"value", reading.value()},
                                       {"low", reading.low()},
                                       {"high", reading.high()},
                                       {"status", name_of(reading.status())}}) {
          *std::ranges::find(fields, own.name, &Field::name) = own;
        }
        text += csv_line(fields);
      }
    }
  }
}

// Locked operations get stacks of their own, which end at their lines.
void add_stacks(StackProfile& profile, const Breakdown& breakdown, const Row& about,
                const std::string& root) {
  for (std::size_t place = 0; place < breakdown.nodes().size(); ++place) {
    const Breakdown::Node& node = breakdown.nodes()[place];
    Stack stack{breakdown.frames_of(place),
                {},
                {{"phase", node.call->phase},
                 {"runtime", about.runtime},
                 {"scenario", about.scenario},
                 {"label", about.label}}};
    if (!root.empty()) stack.frames.insert(stack.frames.begin(), {root});
    for (const Metric& metric : function_metrics) {
      const bool by_line = metric == metrics::locked_ops && !node.locked_at.empty();
      stack.values.push_back(
          by_line ? 0 : units_in_a_profile * breakdown.value(node.call->phase, metric, node.own));
    }
    profile.stacks.push_back(stack);
    for (const auto& [line, count] : node.locked_at) {
      Frame& frame = stack.frames.back();
      frame.line = 0;
      std::from_chars(line.data() + (line.rfind(':') + 1), line.data() + line.size(), frame.line);
      std::ranges::transform(function_metrics, stack.values.begin(), [locked = count](const Metric& metric) {
        return metric == metrics::locked_ops ? units_in_a_profile * locked : 0;
      });
      profile.stacks.push_back(stack);
    }
  }
}

struct ChangeRow {
  std::string_view base_name;
  std::string_view name;
  const Row* about = nullptr;
  std::uint64_t rank = 0;
  std::string_view function;
  std::string metric;
  std::optional<Estimate> base, other, change;
  std::optional<double> charged;
  bool moved = false;
};

Fields change_fields(const ChangeRow& row) {
  Fields fields = {{"base", row.base_name}, {"side", row.name}};
  for (const Field& field : measurement_fields(*row.about)) {
    if (field.name != "run_id" && field.name != "cpu_model") fields.push_back(field);
  }
  fields.insert(fields.end(), {{"rank", row.rank}, {"function", row.function}, {"metric", row.metric}});
  const auto add = [&fields](const std::optional<Estimate>& figure, std::array<std::string_view, 3> names) {
    const Estimate known = figure.value_or(Estimate{});
    fields.insert(fields.end(), {{names[0], figure ? std::optional(known.value) : std::nullopt},
                                 {names[1], known.low},
                                 {names[2], known.high}});
  };
  add(row.base, {"base_value", "base_low", "base_high"});
  add(row.other, {"value", "low", "high"});
  add(row.change, {"change", "change_low", "change_high"});
  fields.insert(fields.end(), {{"charged", row.charged},
                               {"per", row.about->per},
                               {"moved", std::string_view(row.moved ? "yes" : "no")}});
  return fields;
}

void for_each_change(const Comparison& comparison, const std::function<void(const Fields&)>& take) {
  for (const Match& match : comparison.matches) {
    for (const Entry& entry : match.others) {
      const Entry& base = match.base_of(entry);
      const FunctionChanges changes = function_changes(base.cohort, entry.cohort);
      ChangeRow row;
      row.base_name = comparison.sides[base.side].name;
      row.name = comparison.sides[entry.side].name;
      row.about = &entry.cohort.about();
      for (const FunctionChange& change : changes.ranked) {
        ++row.rank;
        row.function = change.function;
        row.moved = change.counts_moved || change.time_moved;
        for (const auto kind : {&FunctionChange::Figures::own, &FunctionChange::Figures::cumulative}) {
          for (const Metric& metric : function_metrics) {
            const bool own = kind == &FunctionChange::Figures::own;
            row.change = change_in(change.base.*kind, change.other.*kind, metric);
            if (!row.change || (metric.is_time() && !changes.time)) continue;
            row.metric = own ? std::string(metric.name) : cumulative_name(metric);
            row.base = (change.base.*kind).at(metric.name);
            row.other = (change.other.*kind).at(metric.name);
            row.charged =
                metric == metrics::instructions ? change.charged.instructions : change.charged.locked_ops;
            if (!own || metric.is_time()) row.charged.reset();
            take(change_fields(row));
          }
        }
      }
    }
  }
}

}  // namespace

Fields measurement_fields(const Row& row) {
  Fields fields = fields_of(row);
  fields.erase(std::ranges::find(fields, "phase", &Field::name), fields.end());
  return fields;
}

void add_stored_calls(JsonDocument& document, Runs runs) {
  bool started = false;
  for (const Run& run : runs) {
    for (const Row& row : run.rows) {
      if (row.calls.empty()) continue;
      if (!std::exchange(started, true)) document.add_list("functions");
      Json entry = json_of(measurement_fields(row));
      Json& calls = entry["calls"];
      for (const FunctionCall& call : row.calls) calls.push_back(json_call(call));
      document.add_element(entry);
    }
  }
}

std::string write_functions_csv(Runs runs, Style /*style*/) {
  std::string text = csv_header(function_fields(Row{}, ""));
  for (const Measurement& measurement : measurements_of(runs)) add_function_lines(text, measurement);
  return text;
}

std::string write_pprof(Runs runs, Style /*style*/) {
  StackProfile profile;
  profile.program = "gmpbench";
  for (const Metric& metric : function_metrics) {
    profile.columns.push_back({std::string(metric.name), metric == metrics::ns ? "nanoseconds" : "count"});
  }
  const std::vector<Export> exports = exports_of(runs);
  for (const Export& one : exports) {
    const Breakdown breakdown(one.cohort);
    if (breakdown.empty()) continue;
    const Row& about = one.cohort.about();
    const Row* total = one.cohort.pooled(name_of(kTotal), metrics::ns.name).row;
    const bool disturbed = total != nullptr && total->reading.status() == Status::disturbed;
    profile.comments.push_back(fmt::format("{}, {}: 1,000 times the cost per {}{}", workload_title(about),
                                           runtime_title(about), per_title(one.cohort.members.front().per()),
                                           disturbed ? "; its times are DISTURBED" : ""));
    if (const std::string_view caveat = caveat_of(about); !caveat.empty())
      profile.comments.emplace_back(caveat);
    if (breakdown.has(metrics::ns) && !disturbed) profile.default_column = function_metrics.size() - 1;
    add_stacks(profile, breakdown, about, exports.size() > 1 ? one.name : "");
  }
  if (profile.stacks.empty()) {
    throw std::invalid_argument(
        "these results have no cost by function to write for pprof; --functions says why");
  }
  return pprof_bytes(profile);
}

std::string write_function_changes_csv(const Comparison& comparison, Style /*style*/) {
  const Row nothing;
  ChangeRow titles;
  titles.about = &nothing;
  std::string text = csv_header(change_fields(titles));
  for_each_change(comparison, [&text](const Fields& fields) { text += csv_line(fields); });
  return text;
}

std::string write_function_changes_json(const Comparison& comparison, Style /*style*/) {
  JsonDocument document = comparison_document(comparison);
  document.add_list("functions");
  for_each_change(comparison, [&document](const Fields& fields) { document.add_element(json_of(fields)); });
  return std::move(document).text();
}

}  // namespace results
