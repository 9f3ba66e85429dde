#include "probes/trace/trace.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <memory>

#include "probes/collect/launch.hpp"
#include "probes/instruments/symbols/symbols.hpp"

namespace trace {
namespace {

void erase_all(std::string& text, std::string_view part) {
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos;) text.erase(at, part.size());
}

}  // namespace

std::string short_name(const std::string& symbol) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
  if (!symbol.starts_with("_Z") || !demangled) return symbol;
  std::string full = demangled.get();
  for (const char* noise : {"(anonymous namespace)::", "::operator()", " const"}) erase_all(full, noise);

  std::string name;
  int depth = 0;
  for (const char letter : full.substr(0, full.find(" [clone"))) {
    if (letter == '<' || letter == '(') ++depth;
    if (depth == 0) name += letter;
    if (letter == '>' || letter == ')') --depth;
  }
  return name.substr(name.rfind(' ') + 1);
}

std::optional<std::string> trace_job(const probes::Job& job) {
  ObservationWords words{};
  const std::filesystem::path file = job.program(probes::Probe::trace);
  const auto printed = probes::run_worker(job, file, {}).all(protocol::kTracedWords);
  if (printed.size() != words.size()) return std::nullopt;
  std::ranges::transform(printed, words.begin(), &protocol::Number::value);

  const instruments::Program program(file);
  const auto locate = [&](std::uint64_t address) {
    const instruments::Symbol* symbol = program.symbol_at(address);
    return symbol != nullptr ? Place{short_name(symbol->name), address - symbol->address} : Place{"?", 0};
  };
  return fmt::format("One switch of {} on {}{}. Every value is read from the running program.\n{}",
                     job.scenario->name, job.subject->arch(),
                     probes::runs_under_qemu(job.subject->arch()) ? " (emulated)" : "",
                     tell(std::bit_cast<Observation>(words), job.subject->arch() == "arm64", locate));
}

}  // namespace trace
