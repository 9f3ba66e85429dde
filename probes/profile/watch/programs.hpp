// The files that the watched processes run, each read once.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "probes/profile/watch/target.hpp"

namespace profile {

class Programs {
 public:
  // Null if the file cannot be opened, or holds no Go program that can be profiled. `name` is for messages.
  std::shared_ptr<Program> at(const std::string& file, const std::string& name);

  // The one that used the most CPU time first.
  [[nodiscard]] std::vector<std::shared_ptr<Program>> ranked() const;

  // Why each Go program that was met and is not among them could not be profiled.
  [[nodiscard]] const std::vector<std::string>& refusals() const { return refusals_; }

 private:
  using Identity = std::tuple<dev_t, ino_t, time_t, long>;

  std::map<Identity, std::shared_ptr<Program>> known_;
  std::vector<std::string> refusals_;
};

}  // namespace profile
