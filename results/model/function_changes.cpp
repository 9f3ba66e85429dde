#include "results/model/function_changes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "results/model/text.hpp"

namespace results {
namespace {

// A locked operation takes as long as some tens of plain instructions, on every CPU.
constexpr double instructions_for_a_lock = 20;
constexpr double rounding = 1e-6;
// Among a hundred functions, a few intervals part by chance. A time must also move by this share of the
// total.
constexpr double least_time_change = 0.01;
constexpr std::size_t most_named = 3;

using Changes = std::map<std::string_view, FunctionChange>;
using Estimates = std::map<std::string_view, Estimate>;

// Of two independent figures.
Estimate sum_of(const Estimate& a, const Estimate& b) {
  const double value = a.value + b.value;
  if (!a.low || !a.high || !b.low || !b.high) return {value, {}, {}};
  return {value, value - std::hypot(a.value - *a.low, b.value - *b.low),
          value + std::hypot(*a.high - a.value, *b.high - b.value)};
}

void add_figures(Changes& changes, const Breakdown& breakdown,
                 FunctionChange::Figures FunctionChange::*side) {
  for (const FunctionCost& one : breakdown.functions()) {
    FunctionChange::Figures& figures = changes[one.function].*side;
    figures.runs |= !one.cumulative.instructions.empty();
    for (const Metric& metric : function_metrics) {
      for (const auto& [sums, cost] :
           {std::pair(&figures.own, &one.own), std::pair(&figures.cumulative, &one.cumulative)}) {
        const auto estimate = breakdown.estimate(one.phase, metric, *cost);
        if (!estimate) continue;
        const auto [place, added] = sums->try_emplace(metric.name, *estimate);
        if (!added) place->second = sum_of(place->second, *estimate);
      }
    }
  }
}

// A function that a side never met costs nothing there.
void fill_in_zeros(Changes& changes, const Breakdown& breakdown,
                   FunctionChange::Figures FunctionChange::*side) {
  for (const Metric& metric : function_metrics) {
    if (!breakdown.has(metric)) continue;
    Estimate none{0, 0, 0};
    for (const auto& part : breakdown.parts()) {
      if (const auto unseen = breakdown.estimate(part.phase, metric, {}))
        none.high = std::max(none.high, unseen->high);
    }
    for (auto& [name, change] : changes) {
      (change.*side).own.try_emplace(metric.name, none);
      (change.*side).cumulative.try_emplace(metric.name, none);
    }
  }
}

// Sets each call of one side against its counterpart, and charges what has none to the nearest caller that
// has.
class Charger {
 public:
  Charger(const Breakdown& base, const Breakdown& other, Changes& changes)
      : sides_{{{base, -1, {}}, {other, 1, {}}}}, changes_(changes) {}

  void charge() {
    for (Side& side : sides_) side.matched.resize(side.breakdown.nodes().size());
    match([](std::string_view) { return true; });
    // A function that was renamed, or slipped in between two others, does not make its callees new.
    match([this](std::string_view name) { return is_on_both(name); });
    for (const Side& side : sides_) charge(side);
    hand_down();
  }

 private:
  struct Side {
    const Breakdown& breakdown;
    double sign;
    std::vector<bool> matched;
  };

  [[nodiscard]] bool is_on_both(std::string_view name) const {
    const FunctionChange& change = changes_.at(name);
    return change.base.runs && change.other.runs;
  }

  // Pairs the calls that are left by their paths, which hold only the functions that `counts` accepts.
  template <typename Counts>
  void match(Counts counts) {
    std::map<std::pair<std::size_t, std::string_view>, std::size_t> paths;
    const auto path_of = [&paths](std::size_t outer, std::string_view name) {
      return paths.try_emplace({outer, name}, paths.size() + 1).first->second;
    };
    std::map<std::size_t, std::array<std::vector<std::size_t>, 2>> by_path;
    for (std::size_t which = 0; which < sides_.size(); ++which) {
      std::vector<std::size_t> own_paths;
      for (const Breakdown::Node& node : sides_[which].breakdown.nodes()) {
        const std::size_t place = own_paths.size();
        own_paths.push_back(node.caller ? own_paths[*node.caller] : path_of(0, node.call->phase));
        if (!counts(node.call->function)) continue;
        own_paths.back() = path_of(own_paths.back(), node.call->function);
        if (!sides_[which].matched[place] && !node.cumulative.instructions.empty())
          by_path[own_paths.back()][which].push_back(place);
      }
    }
    for (const auto& [path, places] : by_path) {
      for (std::size_t which = 0; which < sides_.size() && !places[0].empty() && !places[1].empty();
           ++which) {
        for (const std::size_t place : places[which]) sides_[which].matched[place] = true;
      }
    }
  }

  void charge(const Side& side) {
    const auto& nodes = side.breakdown.nodes();
    for (std::size_t place = 0; place < nodes.size(); ++place) {
      const Breakdown::Node& node = nodes[place];
      std::size_t owner = place;
      std::string_view callee;  // the owner's, if only one side has that function
      while (!side.matched[owner] && nodes[owner].caller) {
        callee = is_on_both(nodes[owner].call->function) ? std::string_view() : nodes[owner].call->function;
        owner = nodes[owner].caller.value_or(0);
      }
      charges_[nodes[owner].call->function][callee] +=
          {side.sign * side.breakdown.value(node.call->phase, metrics::instructions, node.own),
           side.sign * side.breakdown.value(node.call->phase, metrics::locked_ops, node.own)};
    }
  }

  // A function that is new or gone answers for itself if it is most of its caller's change.
  void hand_down() {
    for (const auto& [owner, by_callee] : charges_) {
      CountChange all;
      for (const auto& [callee, charge] : by_callee) all += charge;
      for (const auto& [callee, charge] : by_callee) {
        const CountChange rest{all.instructions - charge.instructions, all.locked_ops - charge.locked_ops};
        FunctionChange& change =
            changes_.at(!callee.empty() && rest.weight() < all.weight() / 2 ? callee : owner);
        change.charged += charge;
      }
    }
  }

  std::array<Side, 2> sides_;
  Changes& changes_;
  std::map<std::string_view, std::map<std::string_view, CountChange>> charges_;
};

double margin_of(const Estimates& figures, const Metric& metric) {
  const Estimate& figure = figures.at(metric.name);
  return figure.high.value_or(figure.value) - figure.value;
}

bool counts_moved(const FunctionChange& change) {
  const auto beyond_chance = [&](const Metric& metric, double charged) {
    return std::abs(charged) >
           rounding + margin_of(change.base.own, metric) + margin_of(change.other.own, metric);
  };
  return beyond_chance(metrics::instructions, change.charged.instructions) ||
         beyond_chance(metrics::locked_ops, change.charged.locked_ops);
}

double own_time_change(const FunctionChange& change, const Metric& time) {
  return change.other.own.at(time.name).value - change.base.own.at(time.name).value;
}

bool time_moved(const FunctionChange& change, const Metric& time, double total) {
  const Estimate& base = change.base.own.at(time.name);
  const Estimate& other = change.other.own.at(time.name);
  return base.low && other.low && (other.low > base.high || other.high < base.low) &&
         std::abs(own_time_change(change, time)) >= least_time_change * total;
}

// Times that are disturbed, or that mean different things, are not set against each other.
std::optional<Metric> shared_time(const Cohort& base, const Cohort& other, const Breakdown& before,
                                  const Breakdown& after) {
  for (const Metric& metric : {metrics::cycles, metrics::ns}) {
    const Pooled first = base.pooled(name_of(kTotal), metric.name);
    const Pooled second = other.pooled(name_of(kTotal), metric.name);
    if (before.has(metric) && after.has(metric) && comparable(first, second) &&
        first.row->reading.status() == Status::ok && second.row->reading.status() == Status::ok &&
        (metric == metrics::ns || same_model(base, other))) {
      return metric;
    }
  }
  return std::nullopt;
}

}  // namespace

double CountChange::weight() const {
  return std::abs(instructions) + instructions_for_a_lock * std::abs(locked_ops);
}

CountChange& CountChange::operator+=(const CountChange& other) {
  instructions += other.instructions;
  locked_ops += other.locked_ops;
  return *this;
}

FunctionChanges function_changes(const Cohort& base, const Cohort& other) {
  const Breakdown before(base);
  const Breakdown after(other);
  if (before.empty() || after.empty() || base.members.front().per() != other.members.front().per()) return {};
  Changes changes;
  add_figures(changes, before, &FunctionChange::base);
  add_figures(changes, after, &FunctionChange::other);
  fill_in_zeros(changes, before, &FunctionChange::base);
  fill_in_zeros(changes, after, &FunctionChange::other);

  FunctionChanges result;
  const auto is_counted = [](const Breakdown& one) {
    return one.has(metrics::instructions) && one.has(metrics::locked_ops);
  };
  result.counted = is_counted(before) && is_counted(after);
  if (result.counted) Charger(before, after, changes).charge();
  const std::optional<Metric> time = result.time = shared_time(base, other, before, after);
  const double total = time ? base.pooled(name_of(kTotal), time->name).estimate.value : 0;
  for (auto& [name, change] : changes) {
    change.function = name;
    change.counts_moved = result.counted && counts_moved(change);
    change.time_moved = time && time_moved(change, *time, total);
    result.ranked.push_back(std::move(change));
  }
  std::ranges::stable_sort(result.ranked, std::greater(), [&](const FunctionChange& change) {
    return std::pair(change.counts_moved ? change.charged.weight() : 0,
                     time && change.time_moved ? std::abs(own_time_change(change, *time)) : 0);
  });
  return result;
}

std::optional<Estimate> change_in(const Estimates& base, const Estimates& other, const Metric& metric) {
  if (!base.contains(metric.name) || !other.contains(metric.name)) return std::nullopt;
  const Estimate& before = base.at(metric.name);
  const auto negated = [](std::optional<double> end) { return end ? std::optional(-*end) : std::nullopt; };
  return sum_of(other.at(metric.name), {-before.value, negated(before.high), negated(before.low)});
}

std::string signed_count_text(double change) {
  const std::string text = count_text(std::abs(change));
  return (text == "0" ? "" : change > 0 ? "+" : "-") + text;
}

std::string moved_functions_text(const Cohort& base, const Cohort& other) {
  const FunctionChanges changes = function_changes(base, other);
  std::vector<std::string> counts;
  std::vector<std::pair<double, std::string>> times;
  for (const FunctionChange& change : changes.ranked) {
    const std::string name = printable(change.function);
    if (change.counts_moved && counts.size() < most_named) {
      const std::string locked = signed_count_text(change.charged.locked_ops);
      counts.push_back(fmt::format("{} ({} instructions{})", name,
                                   signed_count_text(change.charged.instructions),
                                   locked == "0" ? "" : ", " + locked + " locked"));
    }
    if (changes.time && change.time_moved && own_time_change(change, *changes.time) > 0) {
      const double rise = own_time_change(change, *changes.time);
      times.emplace_back(rise, fmt::format("{} (+{} {})", name, figure_text(rise), changes.time->name));
    }
  }
  std::ranges::sort(times, std::greater());
  std::string text = counts.empty() ? "" : fmt::format("; counts changed in {}", fmt::join(counts, ", "));
  for (std::size_t place = 0; place < std::min(times.size(), most_named); ++place) {
    text += (place == 0 ? "; more time went to " : ", ") + times[place].second;
  }
  return text;
}

}  // namespace results
