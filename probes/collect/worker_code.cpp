#include "probes/collect/worker_code.hpp"

#include <algorithm>

namespace probes {

LinkOrder::LinkOrder(const std::filesystem::path& file, const instruments::Program& first) {
  std::unordered_map<std::string_view, std::uint64_t> places;
  for (const instruments::Symbol& symbol : first.symbols()) {
    // Local symbols may share a name, and then say nothing.
    if (const auto [place, added] = places.try_emplace(symbol.name, symbol.address); !added)
      place->second = 0;
  }
  const instruments::Program program(file);
  for (const instruments::Symbol& symbol : program.symbols()) {
    if (symbol.size == 0 || program.code_at(symbol.address).empty()) continue;
    const std::uint64_t to = places[symbol.name];
    if (to != 0 && to != symbol.address) by_end_[symbol.address + symbol.size] = {symbol.address, to};
  }
}

std::uint64_t LinkOrder::in_first(std::uint64_t address) const {
  const auto found = by_end_.upper_bound(address);
  return found == by_end_.end() || address < found->second.start
             ? address
             : address - found->second.start + found->second.to;
}

WorkerCode& WorkerCode::of(const Job& job) {
  static std::map<std::filesystem::path, WorkerCode> known;
  const std::filesystem::path file = job.program(Probe::none);
  return known.try_emplace(file, file, *job.subject).first->second;
}

WorkerCode::WorkerCode(const std::filesystem::path& file, const Subject& subject)
    : program_(file),
      source_(file),
      borders_(borders_of(program_, subject.border_names())),
      decode_call_(subject.arch() == "arm64" ? instruments::arm64::call_before
                                             : instruments::amd64::call_before) {}

CallTree WorkerCode::call_tree(const Job& job, results::FunctionCalls calls) {
  return {borders_, [this](std::uint64_t address) -> const auto& {return frames_at(address);
}
, job.has_phases(), std::move(calls)
};  // namespace probes
}

LinkOrder& WorkerCode::link_order(const std::filesystem::path& file) {
  return link_orders_.try_emplace(file, file, program_).first->second;
}

const std::optional<instruments::Call>& WorkerCode::call_before(std::uint64_t return_address) {
  const auto [place, added] = calls_.try_emplace(return_address);
  if (added) place->second = decode_call_(program_, return_address);
  return place->second;
}

// Frame pointers skip the caller of a function that has no frame, or is just building or leaving it.
std::optional<std::uint64_t> WorkerCode::missing_call(std::uint64_t pc, std::uint64_t top,
                                                      std::span<const std::uint64_t> returns) {
  const instruments::Symbol* own = program_.symbol_at(pc);
  const std::uint64_t called =
      returns.empty() ? 0 : call_before(returns.front()).value_or(instruments::Call{}).target;
  if ((own != nullptr && own->holds(called)) || (!returns.empty() && top == returns.front()))
    return std::nullopt;
  if (const auto& call = program_.code_at(top).empty() ? std::nullopt : call_before(top)) {
    if (own == nullptr || (!own->holds(top - 1) && (call->target == 0 || own->holds(call->target))))
      return top;
  }
  // Before 1.21, Go moves the stack pointer first, which hides the return address. The caller's caller tells.
  const instruments::Symbol* caller = program_.symbol_at(called);
  for (std::uint64_t offset = 1; own != nullptr && caller != nullptr && offset <= caller->size; ++offset) {
    const auto& call = call_before(caller->address + offset);
    if (call && call->target == own->address) return caller->address + offset;
  }
  return std::nullopt;
}

std::vector<std::uint64_t> WorkerCode::stack_of(std::uint64_t pc, std::uint64_t top,
                                                std::span<const std::uint64_t> returns) {
  std::vector<std::uint64_t> stack = {pc};
  if (const std::optional<std::uint64_t> missing = missing_call(pc, top, returns))
    stack.push_back(*missing - 1);
  for (const std::uint64_t address : returns) {
    // Up to Go 1.24, the chain goes on from mcall into a stack that may since have changed.
    if (program_.code_at(address).empty() || (stack.size() > 1 && borders_.leaves(stack.back()))) break;
    stack.push_back(address - 1);
  }
  std::ranges::reverse(stack);
  return stack;
}

bool WorkerCode::is_spinning(std::span<const std::uint64_t> stack) {
  return std::ranges::any_of(stack, [this](std::uint64_t address) {
    return std::ranges::any_of(frames_at(address), probes::is_spinning, &results::Frame::function);
  });
}

const std::vector<results::Frame>& WorkerCode::frames_at(std::uint64_t address) {
  std::vector<results::Frame>& frames = frames_[address];
  if (!frames.empty()) return frames;
  for (const instruments::SourceFrame& frame : source_.frames_at(address)) {
    if (!frame.function.empty() && (frames.empty() || !is_primitive(frame.function))) {
      frames.push_back({frame.function, frame.file, frame.line, !frames.empty()});
    }
  }
  if (frames.empty()) {
    const instruments::Symbol* symbol = program_.symbol_at(address);
    frames.push_back({symbol != nullptr ? symbol->name : "(library)"});
  }
  for (results::Frame& frame : frames) {
    frame.function = frame.function.str().substr(0, results::longest_function_name);
  }
  return frames;
}

}  // namespace probes
