#include "probes/collect/worker_code.hpp"

#include <map>

namespace probes {

WorkerCode& WorkerCode::of(const Job& job) {
  static std::map<std::filesystem::path, WorkerCode> known;
  const std::filesystem::path file = job.program(Probe::none);
  return known.try_emplace(file, file, job.subject->border_names()).first->second;
}

WorkerCode::WorkerCode(const std::filesystem::path& file, const BorderNames& names)
    : program_(file), source_(file), borders_(borders_of(program_, names)) {}

CallTree WorkerCode::call_tree(const Job& job, results::FunctionCalls calls) {
  return {borders_, [this](std::uint64_t address) -> const auto& {return frames_at(address);
}
, job.has_phases(), std::move(calls)
};  // namespace probes
}

const std::vector<results::Frame>& WorkerCode::frames_at(std::uint64_t address) {
  std::vector<results::Frame>& frames = frames_[address];
  if (!frames.empty()) return frames;
  for (instruments::SourceFrame& frame : source_.frames_at(address)) {
    if (!frame.function.empty() && (frames.empty() || !is_primitive(frame.function))) {
      frames.push_back({std::move(frame.function), std::move(frame.file), frame.line, !frames.empty()});
    }
  }
  if (frames.empty()) {
    const instruments::Symbol* symbol = program_.symbol_at(address);
    frames.push_back({symbol != nullptr ? symbol->name : "(library)"});
  }
  for (results::Frame& frame : frames) {
    frame.function.resize(std::min(frame.function.size(), results::longest_function_name));
  }
  return frames;
}

}  // namespace probes
