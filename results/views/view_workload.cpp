// One workload in full: one measurement of it, or several under each other. Each phase shows one time, the
// one to quote.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "results/model/breakdown.hpp"
#include "results/model/groups.hpp"
#include "results/model/text.hpp"
#include "results/views/view_cells.hpp"
#include "results/views/views.hpp"

namespace results {
namespace {

constexpr int bar_width = 20;
constexpr std::size_t most_functions = 4;
constexpr std::string_view total = name_of(kTotal);

bool has_time(const Measurement& one, std::string_view phase, Times times) {
  return one.value(phase, times.ns) || one.value(phase, times.cycles);
}

// As shares only: a second time for each phase would leave the reader to choose.
Grid share_grid(const Measurement& one) {
  const bool timed = one.value(total, metrics::ns.name).has_value();
  const std::string_view metric = (timed ? metrics::ns : metrics::instructions).name;
  const double whole = one.value(total, metric).value_or(0);
  if (whole <= 0) return {};
  Grid grid{{{timed ? "where the time goes" : "where the instructions go", Column::words},
             {"%"},
             {"±"},
             Column("instr.").if_room(),
             Column("locked").if_room(),
             Column("", Column::bars).if_room()},
            {}};
  const auto add_row = [&](const std::string& title, const std::optional<Estimate>& cost,
                           const Text& instructions, const Text& locked) {
    const Estimate part = cost.value_or(Estimate{});
    const bool has_margin = part.low && part.high > part.low;
    grid.rows.push_back(
        {title,
         cost ? percent_cell(part.value / whole) : Text(),
         {has_margin ? percent_cell((*part.high - *part.low) / 2 / whole).text : "", Tone::faint},
         instructions,
         locked,
         bar(part.value / whole, bar_width)});
  };
  const auto count_cell = [](const std::optional<Estimate>& count) {
    if (!count || count->value == 0) return Text();
    return Text(count->low == count->high ? count_text(count->value) : "~" + figure_text(count->value));
  };
  for (const PhaseInfo& phase : kParts) {
    const Row* row = one.find(phase.name, metric);
    if (row == nullptr || !row->reading.estimate() || (timed && phase.too_short_to_sample)) continue;
    add_row(std::string(phase.title), row->reading.estimate(), {}, {});
    if (phase.name != name_of(kOutside)) continue;
    for (const HeavyFunction& heavy : heaviest_functions(one, phase.name, most_functions)) {
      add_row("  " + std::string(heavy.function), timed ? heavy.ns : heavy.instructions,
              count_cell(heavy.instructions), count_cell(heavy.locked_ops));
    }
  }
  return grid;
}

bool is_blank(const std::vector<Text>& cells) {
  return std::all_of(cells.begin(), cells.end(), [](const Text& cell) { return cell.text.empty(); });
}

class WorkloadView {
 public:
  explicit WorkloadView(Measurements all)
      : all_(all),
        names_(variant_names(all)),
        single_(all.size() == 1),
        phases_(phases_of(all)),
        units_(distinct(all, [](const Measurement& one) { return one.per(); })),
        runtimes_(distinct(all, [](const Measurement& one) { return runtime_title(one.about()); })) {
    if (!single_ && std::find(phases_.begin(), phases_.end(), total) == phases_.end())
      phases_.push_back(total);
  }

  void add_to(Document& document) const {
    document.emplace_back(Heading{workload_title(all_.front().about()) +
                                  (runtimes_.size() == 1 ? ", " + runtimes_.front() : "") +
                                  (units_.size() == 1 ? ", per " + per_title(units_.front()) : "")});
    add_machines(document, all_);
    add_caveats(document, all_);
    document.emplace_back(phase_grid());
    document.emplace_back(latency_grid());
    if (single_) document.emplace_back(share_grid(all_.front()));
    document.emplace_back(single_ ? beside_grid(all_.front())
                                  : totals_grid(all_, names_, metrics_of(all_, Topic::beside)));
    document.emplace_back(counter_grid());
    for (const auto& lines : {timing_legend(), names_legend(), registers_legend()}) {
      for (const std::string& line : lines) document.emplace_back(Text(line, Tone::faint));
    }
    add_reasons(document, all_);
  }

 private:
  // A phase's stamps are its figure. Only where some measurement has none does a long phase's share of the
  // total stand in, and then for all of them.
  [[nodiscard]] bool is_sampled(std::string_view phase) const {
    return phase != total && !phase_named(phase).too_short_to_sample &&
           std::any_of(all_.begin(), all_.end(), [phase](const Measurement& one) {
             return has_time(one, phase, in_the_loop) && !has_time(one, phase, alone);
           });
  }

  // A row for each measurement that has something to show; the first of them gets the title.
  template <typename CellsOf>
  void add_rows(Grid& grid, std::string title, CellsOf cells_of) const {
    for (std::size_t index = 0; index < all_.size(); ++index) {
      std::vector<Text> cells = cells_of(all_[index]);
      if (is_blank(cells)) continue;
      cells.insert(cells.begin(), {std::exchange(title, ""), names_[index]});
      grid.rows.push_back(std::move(cells));
    }
  }

  [[nodiscard]] Times times_of(std::string_view phase) const {
    return phase == total || is_sampled(phase) ? in_the_loop : alone;
  }

  // What makes the column add up. Where no phase was timed alone, the shares do that.
  [[nodiscard]] Text overlap_cell(const Measurement& one, std::string_view Times::*unit) const {
    std::optional<double> rest = one.value(total, in_the_loop.*unit);
    bool any_alone = false;
    for (const PhaseInfo& phase : kParts) {
      const auto part = one.value(phase.name, times_of(phase.name).*unit);
      if (!rest || !part) continue;
      *rest -= *part;
      any_alone |= !is_sampled(phase.name);
    }
    return rest && any_alone ? Text(figure_text(*rest)) : Text();
  }

  void add_overlap(Grid& grid) const {
    const std::size_t first = grid.rows.size();
    add_rows(grid, "overlap", [&](const Measurement& one) {
      return std::vector<Text>{"", overlap_cell(one, &Times::ns), overlap_cell(one, &Times::cycles)};
    });
    if (single_ && grid.rows.size() > first) grid.rows.back()[1] = "total less phases";
  }

  [[nodiscard]] Grid phase_grid() const {
    Grid grid{{{"phase", Column::fixed},
               {"", Column::words},
               {"per", Column::fixed},
               {"ns"},
               {"cycles"},
               {"±"},
               {"ratio"},
               {single_ ? "instructions" : "instr."},
               Column("locked").if_room(),
               Column("share").if_room()},
              {}};
    for (const std::string_view phase : phases_) {
      const bool sampled = is_sampled(phase);
      const Times times = times_of(phase);
      if (phase == total) add_overlap(grid);
      const std::size_t first = grid.rows.size();
      add_rows(grid, phase_title(phase) + (sampled ? "*" : ""), [&](const Measurement& one) {
        Text share;
        if (!single_ && !phase_named(phase).too_short_to_sample)
          share = percent_cell(share_of(one, phase, metrics::ns.name));
        if (!share.text.empty()) share.text += '%';
        return std::vector<Text>{phase == total && units_.size() > 1 ? per_title(one.per()) : "",
                                 phase == total ? total_cell(one) : figure_cell(one, phase, times.ns),
                                 figure_cell(one, phase, times.cycles),
                                 margin_cell(one, phase, times),
                                 ratio_cell(all_.front(), one, phase, times),
                                 figure_cell(one, phase, metrics::instructions.name),
                                 figure_cell(one, phase, metrics::locked_ops.name),
                                 share};
      });
      for (auto& row : std::span(grid.rows).subspan(first)) {
        if (single_)
          row[1] =
              phase == total ? total_meaning(all_.front()) : Text(std::string(phase_named(phase).meaning));
        if (phase == total) emphasise(row);
      }
    }
    return grid;
  }

  static Text total_meaning(const Measurement& one) {
    const std::string text = "one " + per_title(one.per());
    return is_disturbed(one) ? Text(text + ", disturbed", Tone::warning) : Text(text);
  }

  // The parts of the wait stand under the median, which they add up to.
  [[nodiscard]] Grid latency_grid() const {
    Grid grid{{{"latency", Column::fixed},
               {"", Column::words},
               {"ns"},
               {"±"},
               {"ratio"},
               Column("", Column::bars).if_room()},
              {}};
    std::vector<Metric> shown = metrics_of(all_, Topic::latency);
    const std::vector<Metric> parts = metrics_of(all_, Topic::wait);
    shown.insert(shown.begin() + (shown.empty() ? 0 : 1), parts.begin(), parts.end());
    for (const Metric& metric : shown) {
      const bool is_part = metric.topic == Topic::wait;
      add_rows(grid, (is_part ? "  " : "") + std::string(metric.title), [&](const Measurement& one) {
        const Times times{metric.name, {}};
        const auto value = one.value(total, metric.name);
        const auto median = one.value(total, metrics::p50_ns.name);
        return std::vector<Text>{figure_cell(one, total, metric.name), margin_cell(one, total, times),
                                 ratio_cell(all_.front(), one, total, times),
                                 is_part && value && median ? bar(*value / *median, bar_width) : ""};
      });
    }
    return grid;
  }

  static Grid beside_grid(const Measurement& one) {
    Grid grid{{{"", Column::words}, {""}, {"", Column::fixed}, {""}}, {}};
    for (const Metric& metric : metrics_of({&one, 1}, Topic::beside)) {
      const Text figure = figure_cell(one, total, metric.name);
      if (figure.text.empty()) continue;
      if (!one.value(total, metric.name)) {
        grid.rows.push_back({std::string(metric.title), figure});
        continue;
      }
      Text margin = metric.is_time() ? margin_cell(one, total, {metric.name, {}}) : Text();
      if (!margin.text.empty()) margin.text.insert(margin.tone == Tone::warning ? 1 : 0, "±");
      grid.rows.push_back({std::string(metric.title), figure,
                           metric.unit == Unit::ns      ? "ns"
                           : metric.unit == Unit::bytes ? "bytes"
                                                        : "",
                           margin});
    }
    return grid;
  }

  [[nodiscard]] Grid counter_grid() const {
    const std::vector<Metric> counters = metrics_of(all_, Topic::counter);
    Grid grid{{{"phase", Column::fixed}, {"", Column::words}}, {}};
    for (const Metric& counter : counters) grid.columns.emplace_back(std::string(counter.name));
    for (const std::string_view phase : phases_) {
      add_rows(grid, phase_title(phase), [&](const Measurement& one) {
        std::vector<Text> cells;
        cells.reserve(counters.size());
        for (const Metric& counter : counters) cells.push_back(figure_cell(one, phase, counter.name));
        return cells;
      });
    }
    return grid;
  }

  [[nodiscard]] std::vector<std::string> timing_legend() const {
    std::vector<std::string_view> clocks;
    bool sampled = false;
    for (const std::string_view phase : phases_) {
      sampled |= is_sampled(phase);
      for (const Measurement& one : all_) {
        if (has_time(one, phase, alone))
          clocks.emplace_back(one.about().arch == "arm64" ? "cntvct" : "rdtsc");
      }
    }
    std::vector<std::string> sentences;
    if (!clocks.empty()) {
      sentences.push_back(
          fmt::format("Each phase is timed alone, with {}. In the running loop the CPU overlaps them, which "
                      "the row overlap takes off again.",
                      fmt::join(distinct(clocks, [](std::string_view name) { return name; }), " or ")));
    }
    if (sampled)
      sentences.emplace_back("* marks a phase's sampled share of the total, where it was not timed alone.");
    if (std::find(phases_.begin(), phases_.end(), name_of(kOutside)) != phases_.end()) {
      sentences.emplace_back(
          "g is the goroutine, and g0 the thread's own stack, on which the scheduler runs. outside is the "
          "rest: all "
          "that runs on the goroutine's stack. locked counts atomic instructions.");
      const auto has_calls = [](const Row* row) { return !row->calls.empty(); };
      if (std::any_of(all_.front().rows.begin(), all_.front().rows.end(), has_calls)) {
        sentences.emplace_back("--functions shows the cost of every function.");
      }
    }
    return sentences;
  }

  [[nodiscard]] std::vector<std::string> names_legend() const {
    std::vector<std::string> sentences;
    if (runtimes_.size() > 1) sentences.push_back(fmt::format("Runtimes: {}.", fmt::join(runtimes_, ", ")));
    const Measurement& first = all_.front();
    const auto has_ratio = [&](const Measurement& one) {
      return !ratio_cell(first, one, total, in_the_loop).text.empty();
    };
    const auto in_cycles = [&](const Measurement& one) {
      return one.about().cpu_model == first.about().cpu_model && one.value(total, metrics::cycles.name);
    };
    if (std::any_of(all_.begin(), all_.end(), has_ratio)) {
      sentences.emplace_back(
          std::all_of(all_.begin(), all_.end(), in_cycles)
              ? "Ratios are of cycles, to the first."
              : "Ratios are to the first: of cycles if both have them on one CPU model, else of ns.");
    }
    return sentences;
  }

  [[nodiscard]] std::vector<std::string> registers_legend() const {
    auto sentences = distinct(all_, [](const Measurement& one) -> std::string {
      if (one.rows.end() == std::find_if(one.rows.begin(), one.rows.end(), [](const Row* row) {
            return row->phase != total && row->reading.estimate();
          }))
        return "";
      if (one.about().arch == "amd64")
        return "amd64 saves and restores sp, pc and bp; it has no link register.";
      return one.about().arch == "arm64"
                 ? "arm64 saves and restores sp, pc, bp and lr. lr_save is three instructions of g → g0 and "
                   "g0 → g: "
                   "mcall clears gobuf.lr (str xzr), and gogo loads it (ldr x30) and clears it (str xzr)."
                 : "";
    });
    std::erase(sentences, "");
    return sentences;
  }

  Measurements all_;
  std::vector<std::string> names_;
  bool single_;
  std::vector<std::string_view> phases_;
  std::vector<std::string_view> units_;
  std::vector<std::string> runtimes_;
};

}  // namespace

void add_workload(Document& document, Measurements measurements) {
  WorkloadView(measurements).add_to(document);
}

}  // namespace results
