#include "results/model/breakdown.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <tuple>

namespace results {
namespace {

double sum(const std::vector<double>& values) { return std::reduce(values.begin(), values.end()); }

void add(std::vector<double>& sums, const std::vector<double>& values, std::size_t first = 0) {
  if (values.empty()) return;
  sums.resize(std::max(sums.size(), first + values.size()));
  for (std::size_t index = 0; index < values.size(); ++index) sums[first + index] += values[index];
}

const std::vector<double>& counts_of(const Cost& cost, const Metric& metric) {
  return metric == metrics::instructions ? cost.instructions : cost.locked_ops;
}

// Within one phase, samples stand for time.
bool is_heavier(const Cost& one, const Cost& other) {
  return std::pair(sum(one.samples), sum(one.instructions)) >
         std::pair(sum(other.samples), sum(other.instructions));
}

// Wilson's interval, for as many samples as the spread between the groups makes them worth.
Estimate share_estimate(std::vector<double> some, const std::vector<double>& all) {
  some.resize(all.size());
  const double total = sum(all);
  const double share = std::min(sum(some) / total, 1.0);
  const double groups = std::count_if(all.begin(), all.end(), [](double count) { return count > 0; });
  double squares = 0;
  for (std::size_t group = 0; group < all.size(); ++group)
    squares += std::pow(some[group] - share * all[group], 2);
  const double variance = groups > 1 ? squares * groups / (groups - 1) / (total * total) : 0;
  const double worth = variance > 0 ? std::min(total, share * (1 - share) / variance) : total;
  thread_local std::map<double, double> known_t;
  double& t = known_t[groups];
  if (t == 0) t = critical_t(std::max(groups - 1, 1.0));
  const double pull = t * t / worth;
  const double high =
      (share + pull / 2 + std::sqrt(pull * share * (1 - share) + pull * pull / 4)) / (1 + pull);
  return {share, share * share / (1 + pull) / high, high};
}

// The two uncertainties are joined as factors, so that a positive value's interval stays above 0.
Estimate product(const Estimate& share, const Estimate& whole) {
  const double value = share.value * whole.value;
  if (!whole.low || !whole.high) return {value, {}, {}};
  if (value <= 0) return {0, 0, share.high.value_or(1) * *whole.high};
  const auto factor = [&](double share_end, double whole_end) {
    return std::exp(
        std::hypot(std::log(share_end / share.value), std::log(std::max(whole_end, 0.0) / whole.value)));
  };
  return {value, value / factor(share.low.value_or(0), *whole.low),
          value * factor(share.high.value_or(1), *whole.high)};
}

std::size_t longest(const FunctionCalls& calls, std::vector<double> FunctionCall::*list) {
  std::size_t length = 0;
  for (const FunctionCall& call : calls) length = std::max(length, (call.*list).size());
  return length;
}

}  // namespace

std::string cumulative_name(const Metric& metric) { return "cum_" + std::string(metric.name); }

Cost& Cost::operator+=(const Cost& other) {
  add(instructions, other.instructions);
  add(locked_ops, other.locked_ops);
  add(samples, other.samples);
  return *this;
}

Breakdown::Breakdown(const Cohort& cohort) {
  add_runs(cohort);
  add_up(cohort);
}

// Among several runs, each is one stretch of the counts and one group of the samples.
void Breakdown::add_runs(const Cohort& cohort) {
  std::vector<std::pair<const FunctionCalls*, bool>> runs;  // and whether its time counts
  const std::vector<const Row*> timed = cohort.pooled(name_of(kTotal), metrics::ns.name).used;
  for (const Measurement& member : cohort.members) {
    const Row* row = member.find(name_of(kTotal), metrics::instructions.name);
    if (row == nullptr || row->calls.empty()) continue;
    runs.emplace_back(&row->calls,
                      std::ranges::count(timed, member.find(name_of(kTotal), metrics::ns.name)) != 0);
  }
  std::map<std::tuple<std::optional<std::size_t>, std::string_view, std::string_view>, std::size_t> known;
  std::size_t groups = 0;
  double counted_runs = 0;
  for (const auto& [calls, is_timed] : runs) {
    const std::size_t stretches = longest(*calls, &FunctionCall::instructions);
    const auto pooled = [&runs](const std::vector<double>& values, double parts) {
      return runs.size() == 1 || values.empty() ? values : std::vector{sum(values) / parts};
    };
    std::vector<std::size_t> places;
    for (const FunctionCall& call : *calls) {
      const auto caller = call.caller ? std::optional(places.at(*call.caller)) : std::nullopt;
      places.push_back(known.try_emplace({caller, call.phase, call.function}, nodes_.size()).first->second);
      if (places.back() == nodes_.size()) nodes_.push_back({&call, caller});
      Node& node = nodes_[places.back()];
      add(node.own.instructions, pooled(call.instructions, stretches), stretches_);
      add(node.own.locked_ops, pooled(call.locked_ops, stretches), stretches_);
      if (is_timed) add(node.own.samples, pooled(call.samples, 1), groups);
      for (const auto& [line, count] : call.locked_at) node.locked_at[line] += count;
    }
    counted_runs += stretches > 0 ? 1 : 0;
    stretches_ += runs.size() == 1 ? stretches : std::min<std::size_t>(stretches, 1);
    ++groups;
  }
  for (Node& node : nodes_) {
    for (auto& [line, count] : node.locked_at) count /= std::max(counted_runs, 1.0);
  }
}

void Breakdown::add_up(const Cohort& cohort) {
  const auto sort = [this](std::vector<std::size_t>& places) {
    std::ranges::reverse(places);
    std::ranges::stable_sort(places, is_heavier,
                             [this](std::size_t place) -> const Cost& { return nodes_[place].cumulative; });
  };
  for (std::size_t place = nodes_.size(); place-- > 0;) {
    Node& node = nodes_[place];
    node.cumulative += node.own;
    sort(node.callees);
    if (node.caller) {
      nodes_[*node.caller].cumulative += node.cumulative;
      nodes_[*node.caller].callees.push_back(place);
      continue;
    }
    auto part = std::ranges::find(parts_, node.call->phase, &Part::phase);
    if (part == parts_.end()) part = parts_.insert(part, {node.call->phase});
    part->cost += node.cumulative;
    part->roots.push_back(place);
  }
  std::ranges::stable_sort(parts_, {}, [](const Part& part) { return phase_rank(part.phase); });
  for (Part& part : parts_) {
    sort(part.roots);
    for (const Metric& metric : function_metrics)
      part.figures[metric.name] = cohort.pooled(part.phase, metric.name);
  }
}

const Breakdown::Part& Breakdown::part(std::string_view phase) const {
  return parts_.at(std::ranges::find(parts_, phase, &Part::phase) - parts_.begin());
}

std::vector<FunctionCost> Breakdown::functions() const {
  std::vector<FunctionCost> all;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> places;
  for (const Node& node : nodes_) {
    const std::string_view name = node.call->function;
    const std::size_t place = places.try_emplace({node.call->phase, name}, all.size()).first->second;
    if (place == all.size()) all.push_back({node.call->phase, name, {}, {}});
    all[place].own += node.own;
    auto outer = node.caller;
    while (outer && nodes_[*outer].call->function != name) outer = nodes_[*outer].caller;
    if (!outer) all[place].cumulative += node.cumulative;  // a call within itself is already counted
  }
  std::ranges::stable_sort(all, is_heavier, &FunctionCost::own);
  std::ranges::stable_sort(all, {}, [](const FunctionCost& one) { return phase_rank(one.phase); });
  return all;
}

bool Breakdown::has(const Metric& metric) const {
  return std::ranges::any_of(parts_,
                             [&](const Part& part) { return estimate(part.phase, metric, {}).has_value(); });
}

std::optional<Metric> Breakdown::time_metric() const {
  if (has(metrics::cycles)) return metrics::cycles;
  return has(metrics::ns) ? std::optional(metrics::ns) : std::nullopt;
}

std::optional<Estimate> Breakdown::estimate(std::string_view phase, const Metric& metric,
                                            const Cost& cost) const {
  const Part& whole = part(phase);
  const Pooled& figure = whole.figures.at(metric.name);
  if (!figure.measured()) return std::nullopt;
  if (metric.is_time()) {
    if (sum(whole.cost.samples) <= 0) return std::nullopt;
    return product(share_estimate(cost.samples, whole.cost.samples), figure.estimate);
  }
  if (stretches_ == 0) return std::nullopt;
  std::vector<double> counts = counts_of(cost, metric);
  counts.resize(stretches_);
  if (std::ranges::min(counts) == std::ranges::max(counts)) return Estimate{counts[0], counts[0], counts[0]};
  return mean_estimate(counts);
}

double Breakdown::value(std::string_view phase, const Metric& metric, const Cost& cost) const {
  const Part& whole = part(phase);
  if (!metric.is_time()) return stretches_ == 0 ? 0 : sum(counts_of(cost, metric)) / stretches_;
  const double samples = sum(whole.cost.samples);
  return samples <= 0 ? 0 : whole.figures.at(metric.name).value().value_or(0) * sum(cost.samples) / samples;
}

Reading Breakdown::reading(std::string_view phase, const Metric& metric, const Cost& cost) const {
  const Row* row = part(phase).figures.at(metric.name).row;
  if (row != nullptr && !row->reading.estimate()) return row->reading;
  const std::optional<Estimate> figure = estimate(phase, metric, cost);
  if (row == nullptr || !figure) return Reading::unavailable("it was not measured by function");
  if (metric.is_time() && figure->value == 0) return Reading::unresolved("no sample fell in the function");
  return row->reading.status() == Status::ok ? Reading::measured(metric, *figure)
                                             : Reading::disturbed(*figure, {}, row->reading.reason());
}

std::vector<Frame> Breakdown::frames_of(std::size_t node) const {
  std::vector<Frame> frames;
  for (std::optional<std::size_t> place = node; place; place = nodes_[*place].caller) {
    const FunctionCall& call = *nodes_[*place].call;
    frames.push_back({call.function, call.file, 0, call.inlined});
  }
  std::ranges::reverse(frames);
  return frames;
}

std::vector<HeavyFunction> heaviest_functions(const Measurement& measurement, std::string_view phase,
                                              std::size_t most) {
  const Breakdown breakdown(measurement);
  std::vector<HeavyFunction> heaviest;
  for (const FunctionCost& one : breakdown.functions()) {
    if (one.phase != phase || heaviest.size() == most) continue;
    const auto own = [&](const Metric& metric) {
      return breakdown.reading(phase, metric, one.own).estimate();
    };
    heaviest.push_back({one.function, own(metrics::ns), own(metrics::cycles), own(metrics::instructions),
                        own(metrics::locked_ops)});
  }
  return heaviest;
}

}  // namespace results
