// What a subject's plain program holds at each address.
#pragma once

#include <memory>
#include <unordered_map>

#include "probes/estimate/call_tree.hpp"
#include "probes/instruments/symbols/source.hpp"
#include "probes/plan/job.hpp"

namespace probes {

class WorkerCode {
 public:
  // Of the first link order. It is read once for all the jobs of a subject.
  static WorkerCode& of(const Job& job);

  WorkerCode(const std::filesystem::path& file, const BorderNames& names);

  [[nodiscard]] const instruments::Program& program() const { return program_; }
  [[nodiscard]] const Borders& borders() const { return borders_; }

  CallTree call_tree(const Job& job, results::FunctionCalls calls = {});

 private:
  const std::vector<results::Frame>& frames_at(std::uint64_t address);

  instruments::Program program_;
  instruments::Source source_;
  Borders borders_;
  std::unordered_map<std::uint64_t, std::vector<results::Frame>> frames_;
};

}  // namespace probes
