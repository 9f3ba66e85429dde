// Builds the Go worker with a user's own toolchain, as it is and with stamps.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "probes/subjects/go_toolchain.hpp"
#include "probes/subjects/subject.hpp"

namespace probes {

// The programs last as long as this object. Nothing is cached here: Go's own cache knows when a runtime has
// been edited. The toolchain is never written to.
class GoPrograms {
 public:
  // `toolchain` is as for find_go_toolchain.
  GoPrograms(const std::string& toolchain, std::string arch, Needs needs = {true, true});

  // The program as the linker usually orders it and then, where the toolchain can shuffle its functions, in
  // other orders.
  [[nodiscard]] const std::vector<std::filesystem::path>& link_orders(Probe probe) const {
    return link_orders_.at(probe);
  }
  [[nodiscard]] const GoToolchain& toolchain() const { return toolchain_; }
  // Why there are no programs for Probe::stamps and Probe::known_answer.
  [[nodiscard]] const std::optional<std::string>& stamps_problem() const { return stamps_problem_; }
  // Why it has only the usual program, where another build was needed.
  [[nodiscard]] const std::optional<std::string>& build_problem() const { return build_problem_; }

 private:
  struct Folder {
    Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    std::filesystem::path path;
  };

  void write_overlays() const;
  void build(const std::vector<Probe>& probes);

  std::string arch_;
  Needs needs_;
  Folder folder_;
  GoToolchain toolchain_;
  std::map<Probe, std::vector<std::filesystem::path>> link_orders_;
  std::optional<std::string> stamps_problem_;
  std::optional<std::string> build_problem_;
};

}  // namespace probes
