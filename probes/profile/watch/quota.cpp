#include "probes/profile/watch/quota.hpp"

#include <algorithm>
#include <filesystem>
#include <sstream>

namespace profile {
namespace {

namespace fs = std::filesystem;

// Of one CPU. A throttled process may still use up what was left on each CPU.
constexpr double kLeastProgress = 0.1;

struct Membership {
  std::string mount;
  std::string path;

  bool operator==(const Membership&) const = default;
};

// Where both versions are mounted, the controller is in version 1 if it is listed there.
Membership membership(const std::string& file) {
  Membership found;
  std::istringstream lines(text_of(file));
  for (std::string id, names, path;
       std::getline(lines, id, ':') && std::getline(lines, names, ':') && std::getline(lines, path);) {
    if (("," + names + ",").find(",cpu,") != std::string::npos) return {"/sys/fs/cgroup/cpu", path};
    if (names.empty()) found = {"/sys/fs/cgroup", path};
  }
  return found;
}

bool is_cgroup(const std::string& folder) {
  std::error_code ignored;
  return fs::exists(folder + "/cpu.stat", ignored) || fs::exists(folder + "/cpu.shares", ignored);
}

std::int64_t number_after(std::string_view text, std::string_view key) {
  text.remove_prefix(std::min(text.find(key), text.size()));
  return take_number(text).value_or(0);
}

// In CPUs, and 0 for none. Version 2 has "max 100000" for none, and version 1 has -1.
double quota_in(const std::string& folder) {
  const std::string text = text_of(folder + "/cpu.max") + text_of(folder + "/cpu.cfs_quota_us") +
                           text_of(folder + "/cpu.cfs_period_us");
  std::string_view rest = text;
  const auto quota = take_number(rest);
  const auto period = take_number(rest);
  return quota > 0 && period > 0 ? static_cast<double>(*quota) / static_cast<double>(*period) : 0;
}

}  // namespace

std::vector<std::string> cgroup_folders(pid_t process, const std::string& root) {
  const Membership its = membership(root + proc_path(process, "cgroup"));
  if (its.mount.empty()) return {};
  if (its.path.find("/..") == std::string::npos && is_cgroup(root + its.mount + its.path)) {
    std::vector<std::string> folders;
    for (fs::path path = its.path;; path = path.parent_path()) {
      folders.push_back(root + its.mount + path.string());
      if (!path.has_relative_path()) return folders;
    }
  }
  // In a container, the top of the mount is that container's own group.
  const bool shared = its == membership(root + "/proc/self/cgroup");
  const std::string top = root + (shared ? "" : proc_path(process, "root")) + its.mount;
  return is_cgroup(top) ? std::vector{top} : std::vector<std::string>();
}

void Quota::Group::read() {
  const std::string text = text_of(statistics);
  if (text.empty()) return;  // the group has been removed
  periods = number_after(text, "nr_periods");
  throttled_periods = number_after(text, "nr_throttled");
  throttled = 1e-9 * static_cast<double>(number_after(text, "throttled_time") +
                                         1000 * number_after(text, "throttled_usec"));
}

Quota::Quota(const std::vector<std::string>& folders, Observations& seen, DelayLog& log)
    : seen_(seen), log_(log) {
  if (folders.empty())
    seen.delays.layers[kThrottled].unavailable = "its cgroup is not mounted where gmpbench can read it";
  double strictest = 0;
  for (const std::string& folder : folders) {
    const double quota = quota_in(folder);
    if (quota == 0) continue;
    const bool is_stricter = strictest == 0 || quota < strictest;
    groups_.insert(is_stricter ? groups_.begin() : groups_.end(), {open_to_read(folder + "/cpu.stat")})
        ->read();
    if (is_stricter) seen.limits.quota = strictest = quota;
  }
}

// The kernel tells of a throttling when it ends, as a sum over the CPUs. Its length is the time since the
// process last ran, within the bounds which that sum sets.
void Quota::look(double time, double cpu_seconds, bool has_work) {
  if (!last_time_) last_progress_ = time;
  double throttled = 0;
  for (Group& group : groups_) {
    const Group before{Descriptor(), group.periods, group.throttled_periods, group.throttled};
    group.read();
    throttled = std::max(throttled, group.throttled - before.throttled);
    if (&group != &groups_.front()) continue;
    seen_.limits.periods += group.periods - before.periods;
    seen_.limits.throttled_periods += group.throttled_periods - before.throttled_periods;
  }
  const double elapsed = time - last_time_.value_or(time);
  if (throttled > 0 && had_work_) {
    const double least = throttled / std::max(1U, seen_.limits.cpus);
    const double length =
        std::min(std::clamp(time - last_progress_, least, throttled), time - last_progress_ + elapsed);
    log_.add_throttling(time, length, std::min(usual_step_, throttled - least));
  }
  if (throttled > 0 || !has_work || cpu_seconds - last_cpu_ > kLeastProgress * elapsed) last_progress_ = time;
  if (elapsed > 0 && throttled == 0) usual_step_ = elapsed;
  had_work_ = has_work;
  last_time_ = time;
  last_cpu_ = cpu_seconds;
}

}  // namespace profile
