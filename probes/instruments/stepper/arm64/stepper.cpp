#include "probes/instruments/stepper/stepper.hpp"

#include <map>
#include <unordered_map>

#include "probes/instruments/stepper/decode.hpp"
#include "probes/instruments/stepper/tracee.hpp"

namespace instruments {
namespace {

constexpr std::uint32_t kBreakpoint = 0xd4200000;
constexpr std::uint64_t kLongestExclusive = 16 * 4;

class SingleStepper : public Stepper {
 public:
  SingleStepper(pid_t process, pid_t thread) : tracee_(process, thread) {}

  void advance(std::vector<Executed>& executed) override {
    const user_regs_struct& registers = tracee_.registers();
    const std::uint64_t pc = registers.pc;
    if (tracee_.in_vdso(pc) && !is_signal_return(pc)) {
      tracee_.answer_clock(registers.regs[0], registers.regs[1], count_);
      tracee_.change_registers().regs[0] = 0;
      tracee_.change_registers().pc = registers.regs[30];
    } else if (arm64::is_load_exclusive(word_at(pc))) {
      run_exclusive(pc, executed);
    } else if (tracee_.step() == Tracee::Stop::signal) {
      tracee_.deliver_signal();
    } else if (!tracee_.in_vdso(pc)) {
      record(pc, executed);
    }
  }

 private:
  std::uint32_t word_at(std::uint64_t pc) {
    const auto [place, added] = words_.try_emplace(pc);
    if (added) {
      place->second = tracee_.read(pc & ~7ULL) >> (pc & 4) * 8;
    }
    return place->second;
  }

  void set_word(std::uint64_t pc, std::uint32_t word) {
    const unsigned shift = (pc & 4) * 8;
    const std::uint64_t pair = tracee_.read(pc & ~7ULL);
    tracee_.write(pc & ~7ULL, (pair & ~(0xffffffffULL << shift)) | std::uint64_t{word} << shift);
  }

  // A signal handler returns to `mov x8, #139; svc #0` in the vDSO.
  bool is_signal_return(std::uint64_t pc) { return word_at(pc) == 0xd2801168 || word_at(pc) == 0xd4000001; }

  void record(std::uint64_t pc, std::vector<Executed>& executed) {
    const std::uint32_t word = word_at(pc);
    executed.push_back(arm64::decode({reinterpret_cast<const std::uint8_t*>(&word), sizeof word}, pc));
    ++count_;
  }

  // Any stop between a load-exclusive and its store makes the store fail, so the thread runs freely to
  // a breakpoint on each way out.
  void run_exclusive(std::uint64_t first, std::vector<Executed>& executed) {
    std::map<std::uint64_t, std::uint64_t> last_before_exit;
    for (std::uint64_t pc = first; last_before_exit.count(pc) == 0; pc += 4) {
      if (pc - first > kLongestExclusive) {
        throw CannotStep("the workload has a load-exclusive with no store near it");
      }
      if (const auto target = arm64::conditional_target(word_at(pc), pc)) {
        last_before_exit[*target] = pc;
      } else if (arm64::is_store_exclusive(word_at(pc))) {
        last_before_exit[pc + 4] = pc;
      }
    }
    for (const auto& [exit, last] : last_before_exit) {
      word_at(exit);
      set_word(exit, kBreakpoint);
    }
    while (tracee_.run() == Tracee::Stop::signal) {
    }
    for (const auto& [exit, last] : last_before_exit) {
      set_word(exit, word_at(exit));
    }
    for (std::uint64_t pc = first; pc <= last_before_exit.at(tracee_.registers().pc); pc += 4) {
      record(pc, executed);
    }
  }

  Tracee tracee_;
  std::unordered_map<std::uint64_t, std::uint32_t> words_;
  std::uint64_t count_ = 0;
};

}  // namespace

std::unique_ptr<Stepper> ptrace_stepper(pid_t process, pid_t thread) {
  return std::make_unique<SingleStepper>(process, thread);
}

}  // namespace instruments
