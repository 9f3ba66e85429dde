#include "probes/profile/watch/programs.hpp"

#include <sys/stat.h>

#include <algorithm>

namespace profile {
namespace {

// The function table's own offsets have 32 bits.
constexpr off_t kLargestFile = off_t{4} << 30;

}  // namespace

std::shared_ptr<Program> Programs::at(const std::string& file, const std::string& name) {
  const Descriptor opened(file);
  struct stat status {};
  if (fstat(opened.number(), &status) != 0) return nullptr;
  const auto [entry, is_new] =
      known_.try_emplace({status.st_dev, status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec});
  if (!is_new) return entry->second;
  try {
    if (status.st_size > kLargestFile) throw BadBinary("is larger than the limit of 4 GiB");
    if (auto binary = GoBinary::read(opened.read_all())) {
      entry->second = std::make_shared<Program>(Program{name, std::move(binary), {}});
    }
  } catch (const BadBinary& error) {
    refusals_.push_back(name + " " + error.what());
  }
  return entry->second;
}

std::vector<std::shared_ptr<Program>> Programs::ranked() const {
  std::vector<std::shared_ptr<Program>> programs;
  for (const auto& entry : known_) {
    if (entry.second) programs.push_back(entry.second);
  }
  std::stable_sort(programs.begin(), programs.end(),
                   [](const auto& a, const auto& b) { return a->seen.cpu_seconds > b->seen.cpu_seconds; });
  return programs;
}

}  // namespace profile
