#include "probes/profile/watch/programs.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "probes/profile/watch/proc.hpp"

namespace profile {
namespace {

constexpr std::string_view kDeleted = " (deleted)";

std::string file_name(std::string_view path) {
  if (path.ends_with(kDeleted)) path.remove_suffix(kDeleted.size());
  return std::string(path.substr(path.rfind('/') + 1));
}

}  // namespace

Program::Program(std::string name, std::shared_ptr<const GoBinary> file) : binary(std::move(file)) {
  seen.program = std::move(name);
  seen.version = binary->version;
  seen.minor = binary->minor;
  seen.missing_functions.assign(binary->missing_functions.begin(), binary->missing_functions.end());
  seen.knows_inlining = binary->functions.knows_inlining();
  const auto not_found = [&](std::string_view what) {
    return fmt::format(
        "{} could not be found in this {} binary; gmpbench knows Go 1.{} to 1.{}, built without -N, -l or "
        "-linkshared",
        what, binary->version, go::kOldest, go::kNewest);
  };
  const std::optional<Layout>& layout = binary->layout;
  if (!layout) seen.unreadable = not_found("the runtime's records of goroutines");
  if (!layout || !layout->waits) seen.uncounted = not_found("the runtime's count of switches");
  for (const Layer layer : {kStoppedWorld, kPoll, kRunQueue}) {
    if (!layout || !layout->scheduler)
      seen.delays.layers[layer].unavailable = not_found("the scheduler's state");
  }
  if (!layout || !layout->timers) seen.delays.layers[kTimers].unavailable = not_found("the Ps' timers");
  // A program that has no code to wait for the network has no count of its waiters either.
  if (layout && !layout->poll_waiters && binary->functions.mentions(go::name::counts_poll_waiter))
    seen.delays.layers[kPoll].unavailable = not_found("the count of goroutines that wait for the network");
}

std::shared_ptr<const GoBinary> Programs::binary_at(const std::string& file, const std::string& name,
                                                    const GoBinary* host) {
  const Descriptor opened = open_to_read(file);
  struct stat status {};
  if (fstat(opened.number(), &status) != 0) return nullptr;
  const auto [entry, is_new] =
      binaries_.try_emplace({status.st_dev, status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec});
  try {
    if (is_new) entry->second = GoBinary::read(opened.number(), host);
  } catch (const BadBinary& error) {
    refusals_.insert(name + " " + error.what());
  }
  return entry->second;
}

std::vector<std::pair<Module, std::string>> Programs::modules_of(pid_t process, bool libraries,
                                                                 const GoBinary* host) {
  const std::string own_file = proc_path(process, "exe");
  std::error_code error;
  const std::string own_path = std::filesystem::read_symlink(own_file, error);
  if (error == std::errc::permission_denied && is_alive(process))
    closed = fmt::format("process {} cannot be read: {}", process, why_not_readable(process));
  if (error || (!libraries && !binary_at(own_file, own_path))) return {};
  std::vector<std::pair<Module, std::string>> modules;
  for (const Mapping& mapping : code_mappings(process)) {
    if ((mapping.path != own_path) != libraries) continue;
    const auto binary =
        binary_at(libraries ? proc_path(process, "root") + mapping.path : own_file, mapping.path, host);
    if (const auto linked = binary ? binary->image.code_address(mapping.offset) : std::nullopt)
      modules.push_back({{binary, mapping.start - *linked}, mapping.path});
  }
  return modules;
}

Program* Programs::program_of(const std::shared_ptr<const GoBinary>& binary, const std::string& path) {
  const std::string name = file_name(path);
  if (wanted_.empty() ? binary->functions.is_toolchain() : name != file_name(wanted_)) {
    passed_over_.insert(name);
    return nullptr;
  }
  const auto known = std::ranges::find(programs_, binary, &Program::binary);
  return known != programs_.end() ? &*known : &programs_.emplace_back(name, binary);
}

std::vector<Program*> Programs::ranked() {
  std::vector<Program*> programs;
  for (Program& program : programs_) programs.push_back(&program);
  std::ranges::stable_sort(programs, std::greater(),
                           [](const Program* one) { return one->seen.cpu_seconds; });
  return programs;
}

}  // namespace profile
