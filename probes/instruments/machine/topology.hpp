// The kinds of core that a machine has, and what its CPUs share, as the kernel tells.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace instruments {

// The kinds of pair, from the closest to the farthest: hyperthreads of one core, two cores with one
// last-level cache, two caches in one socket, and two sockets.
constexpr std::array<std::string_view, 4> kPairKinds{"same-core", "same-cache", "cross-cache",
                                                     "cross-socket"};

class Topology {
 public:
  // Knows nothing, so all CPUs are alike.
  Topology() = default;
  // `root` is "" but in tests, which bring their own sysfs.
  explicit Topology(const std::string& root);

  // 0 for the fastest kind of core, 1 for the next, and so on.
  [[nodiscard]] int kind_of(int cpu) const { return at(cpu).kind; }

  // What tells this core from others with the same model name, such as "E-core". Usually empty.
  [[nodiscard]] const std::string& kind_name(int cpu) const { return at(cpu).kind_name; }

  // One of kPairKinds, if the kernel tells enough.
  [[nodiscard]] std::optional<std::string_view> pair_kind(int cpu, int other) const;

  // The best to measure on first: faster kinds, and within a kind one CPU of each core before its siblings.
  [[nodiscard]] std::vector<int> best_first(std::vector<int> cpus) const;

  // For each kind of pair among these CPUs, the first one whose cores are alike.
  [[nodiscard]] std::vector<std::vector<int>> one_pair_of_each_kind(std::span<const int> cpus) const;

 private:
  struct Cpu {
    int kind = 0;
    std::string kind_name;
    // CPUs that share one of these have the same text. It is empty where the kernel does not tell.
    std::string core;
    std::string last_cache;
    std::string socket;
  };

  [[nodiscard]] const Cpu& at(int cpu) const;

  std::map<int, Cpu> cpus_;
};

// This machine's, read once.
const Topology& topology();

}  // namespace instruments
