#include "probes/estimate/stepping.hpp"

#include <algorithm>
#include <unordered_map>

namespace probes {
namespace {

using instruments::Executed;
using instruments::Flow;

// Takes the call that returns to `target` off the stack, with any that were left above it. A signal's handler
// returns to a place that never called it.
template <typename Frames>
bool return_to(Frames& frames, std::uint64_t target) {
  constexpr std::uint64_t kLongestCall = 15;
  const auto call = std::find_if(frames.rbegin(), frames.rend(),
                                 [&](const auto& frame) { return target - frame.call - 1 < kLongestCall; });
  if (call == frames.rend()) return false;
  frames.erase(std::prev(call.base()), frames.end());
  return true;
}

struct Frame {
  std::uint64_t call = 0;
  std::size_t context = 0;
};

// A resumed goroutine's stack shows in where it returns to. The innermost call comes first.
std::vector<std::uint64_t> calls_before(const Path& path) {
  std::vector<std::uint64_t> calls;
  std::vector<Frame> frames;
  for (std::size_t index = 0; index + 1 < path.size(); ++index) {
    if (path[index].flow == Flow::call) {
      frames.push_back({path[index].pc});
    } else if (path[index].flow == Flow::back && !return_to(frames, path[index + 1].pc) && frames.empty()) {
      calls.push_back(path[index + 1].pc - 1);
    }
  }
  return calls;
}

class SiteFinder {
 public:
  explicit SiteFinder(const Borders& borders) : borders_(borders) {}

  void follow(const Path& path, std::span<const std::int64_t> times) {
    frames_ = {{}};
    const std::vector<std::uint64_t> earlier = calls_before(path);
    std::for_each(earlier.rbegin(), earlier.rend(), [this](std::uint64_t call) { enter(call); });
    PhaseTracker tracker(borders_);
    for (std::size_t index = 0; index < path.size(); ++index) {
      const Executed& executed = path[index];
      Site& site = site_at(executed, tracker.next(executed.pc));
      site.times.resize(times.size());
      std::ranges::transform(site.times, times, site.times.begin(), std::plus());
      if (executed.flow == Flow::call) enter(executed.pc);
      if (executed.flow == Flow::back && index + 1 < path.size()) return_to(frames_, path[index + 1].pc);
    }
  }

  std::vector<Site> sites() && { return std::move(sites_); }

 private:
  // A stack of calls.
  struct Context {
    std::vector<std::uint64_t> calls;
    std::unordered_map<std::uint64_t, std::size_t> inner{};  // by call
    std::unordered_map<std::uint64_t, std::size_t> sites{};  // by address and phase
  };

  // A call that is already on the stack is recursion, and goes back to that depth.
  void enter(std::uint64_t call) {
    const std::size_t outer = frames_.back().context;
    const auto [place, added] = contexts_[outer].inner.try_emplace(call, contexts_.size());
    frames_.push_back({call, place->second});
    if (!added) return;
    std::vector<std::uint64_t> calls = contexts_[outer].calls;
    if (std::ranges::find(calls, call) != calls.end()) {
      frames_.back().context = place->second = std::ranges::find(frames_, call, &Frame::call)->context;
      return;
    }
    calls.push_back(call);
    contexts_.push_back({std::move(calls)});
  }

  Site& site_at(const Executed& executed, Phase phase) {
    Context& context = contexts_[frames_.back().context];
    const auto [place, added] = context.sites.try_emplace(executed.pc * kPartCount + phase, sites_.size());
    if (added) {
      sites_.push_back({phase, context.calls, executed.locked, {}});
      sites_.back().stack.push_back(executed.pc);
    }
    return sites_[place->second];
  }

  const Borders& borders_;
  std::vector<Context> contexts_{1};
  std::vector<Frame> frames_;
  std::vector<Site> sites_;
};

void add(std::vector<double>& sums, const Site& site) {
  sums.resize(site.times.size());
  std::ranges::transform(sums, site.times, sums.begin(), std::plus());
}

// Whole numbers are added up first, so that nothing is rounded twice.
void divide(std::vector<double>& sums, double units) {
  for (double& sum : sums) sum /= units;
}

}  // namespace

std::vector<Site> sites_of(const Stepped& stepped, const Borders& borders) {
  std::map<std::uint32_t, std::vector<std::int64_t>> times;
  for (std::size_t stretch = 0; stretch < stepped.stretches.size(); ++stretch) {
    for (const auto& [path, count] : stepped.stretches[stretch]) {
      if (count != 0) times.try_emplace(path, stepped.stretches.size()).first->second[stretch] = count;
    }
  }
  SiteFinder finder(borders);
  for (const auto& [path, counts] : times) finder.follow(stepped.paths[path], counts);
  std::vector<Site> sites = std::move(finder).sites();
  std::erase_if(sites,
                [](const Site& site) { return std::ranges::count(site.times, 0) == std::ssize(site.times); });
  // Stretches that ran the same instructions equally often are each a whole period.
  const auto steady = [](const Site& site) {
    return std::ranges::min(site.times) == std::ranges::max(site.times);
  };
  if (std::ranges::all_of(sites, steady)) {
    for (Site& site : sites) site.times.resize(1);
  }
  return sites;
}

Figure count_figure(const Stepped& stepped, std::span<const Site> sites, const Borders& borders, Phase phase,
                    const Metric& metric) {
  std::vector<double> values(sites.empty() ? 1 : sites.front().times.size());
  const bool only_locked = metric.name == metrics::locked_ops.name;
  for (const Site& site : sites) {
    const bool inside = phase == kLrSave ? std::ranges::count(borders.lr_moves, site.stack.back()) != 0
                                         : phase == kTotal || phase == site.phase;
    if (inside && (site.locked || !only_locked)) add(values, site);
  }
  divide(values, stepped.units);
  if (values.size() == 1) {
    return {phase, metric, "stepped", Reading::measured(metric, {values[0], values[0], values[0]})};
  }
  return {phase, metric, "stepped-partial", Reading::measured(metric, results::mean_estimate(values))};
}

results::FunctionCalls counted_calls(const Stepped& stepped, std::span<const Site> sites, CallTree tree) {
  for (const Site& site : sites) {
    results::FunctionCall& call = tree.call_at(site.phase, site.stack);
    add(call.instructions, site);
    if (site.locked) {
      add(call.locked_ops, site);
      call.locked_at[tree.line_at(site.stack.back())] +=
          results::mean(std::vector<double>(site.times.begin(), site.times.end()));
    }
  }
  results::FunctionCalls calls = std::move(tree).calls();
  for (results::FunctionCall& call : calls) {
    divide(call.instructions, stepped.units);
    divide(call.locked_ops, stepped.units);
    for (auto& [line, count] : call.locked_at) count /= stepped.units;
  }
  return calls;
}

}  // namespace probes
