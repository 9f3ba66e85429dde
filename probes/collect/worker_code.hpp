// What a subject's plain program holds at each address.
#pragma once

#include <map>
#include <unordered_map>

#include "probes/estimate/call_tree.hpp"
#include "probes/instruments/stepper/decode.hpp"
#include "probes/instruments/symbols/source.hpp"
#include "probes/plan/job.hpp"

namespace probes {

// The same functions as in the first link order, in other places.
class LinkOrder {
 public:
  LinkOrder(const std::filesystem::path& file, const instruments::Program& first);

  // The same instruction in the first order. An address outside every function stays as it is.
  [[nodiscard]] std::uint64_t in_first(std::uint64_t address) const;

 private:
  struct Move {
    std::uint64_t start = 0;
    std::uint64_t to = 0;
  };

  std::map<std::uint64_t, Move> by_end_;
};

class WorkerCode {
 public:
  // Of the first link order. It is read once for all the jobs of a subject.
  static WorkerCode& of(const Job& job);

  WorkerCode(const std::filesystem::path& file, const Subject& subject);

  [[nodiscard]] const instruments::Program& program() const { return program_; }
  [[nodiscard]] const Borders& borders() const { return borders_; }

  CallTree call_tree(const Job& job, results::FunctionCalls calls = {});

  LinkOrder& link_order(const std::filesystem::path& file);

  // A sample's stack as stepping gives one: an address in each call, the outermost first, and then `pc`.
  // `top` and `returns` are as in instruments::Sample.
  std::vector<std::uint64_t> stack_of(std::uint64_t pc, std::uint64_t top,
                                      std::span<const std::uint64_t> returns);
  bool is_spinning(std::span<const std::uint64_t> stack);

 private:
  const std::vector<results::Frame>& frames_at(std::uint64_t address);
  const std::optional<instruments::Call>& call_before(std::uint64_t return_address);
  std::optional<std::uint64_t> missing_call(std::uint64_t pc, std::uint64_t top,
                                            std::span<const std::uint64_t> returns);

  instruments::Program program_;
  instruments::Source source_;
  Borders borders_;
  decltype(&instruments::amd64::call_before) decode_call_;
  std::map<std::filesystem::path, LinkOrder> link_orders_;
  std::unordered_map<std::uint64_t, std::optional<instruments::Call>> calls_;
  std::unordered_map<std::uint64_t, std::vector<results::Frame>> frames_;
};

}  // namespace probes
