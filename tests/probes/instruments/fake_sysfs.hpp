// Made-up machines, as sysfs would describe them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "probes/instruments/machine/topology.hpp"
#include "tests/probes/instruments/fake_root.hpp"

class FakeSysfs {
 public:
  using Files = std::map<std::string, std::string>;

  // Adds cores that share one last-level cache. Each of their CPUs gets `files` too.
  FakeSysfs& add(int cores, int threads, const Files& files = {}) {
    const std::string cache = range(count_, cores * threads);
    for (int index = 0; index < cores * threads; ++index, ++count_) {
      Files all = files;
      all.insert({{"topology/thread_siblings_list", range(count_ - index % threads, threads)},
                  {"topology/physical_package_id", "0"},
                  {"cache/index0/level", "1"},
                  {"cache/index0/shared_cpu_list", std::to_string(count_)},
                  {"cache/index1/level", "3"},
                  {"cache/index1/size", "32768K"},
                  {"cache/index1/shared_cpu_list", cache}});
      for (const auto& [name, text] : all) {
        root.write("/sys/devices/system/cpu/cpu" + std::to_string(count_) + "/" + name, text);
      }
    }
    root.write("/sys/devices/system/cpu/online", range(0, count_));
    return *this;
  }

  [[nodiscard]] instruments::Topology topology() const { return instruments::Topology(root.path()); }

  [[nodiscard]] std::vector<int> best_first() const {
    std::vector<int> cpus(count_);
    for (int cpu = 0; cpu < count_; ++cpu) cpus[cpu] = cpu;
    return topology().best_first(cpus);
  }

  FakeRoot root;

 private:
  static std::string range(int first, int count) {
    return std::to_string(first) + "-" + std::to_string(first + count - 1);
  }

  int count_ = 0;
};
