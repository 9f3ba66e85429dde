// A single step costs up to 20 µs in a virtual machine, and whole scheduler periods are a million
// instructions. So each instruction is stepped only once, to learn its successor. From then on the thread
// runs freely to a breakpoint at the next jump on the flags or return, and the stepper takes that jump for
// it.
#include "probes/instruments/stepper/stepper.hpp"

#include <unordered_map>

#include "probes/instruments/stepper/decode.hpp"
#include "probes/instruments/stepper/tracee.hpp"

namespace instruments {
namespace {

using amd64::Flow;

constexpr std::uint8_t kBreakpoint = 0xcc;
constexpr std::uint8_t kPushFlags = 0x9c;
constexpr std::uint64_t kTrapFlag = 0x100;

class LearningStepper : public Stepper {
 public:
  LearningStepper(pid_t process, pid_t thread) : tracee_(process, thread) {}

  void advance(std::vector<Executed>& executed) override {
    const std::size_t before = executed.size();
    const user_regs_struct& registers = tracee_.registers();
    if (tracee_.in_vdso(registers.rip)) {
      tracee_.answer_clock(registers.rdi, registers.rsi, count_);
      tracee_.change_registers().rax = 0;
      take_return();
      return;
    }
    Instruction& instruction = at(registers.rip);
    if (signal_may_be_due_ || (instruction.successor == nullptr && !can_take(instruction))) {
      step(instruction, executed);
    } else if (instruction.successor != nullptr) {
      run_through(instruction, executed);
    } else {
      executed.push_back(instruction.executed);
      take(instruction);
    }
    count_ += executed.size() - before;
  }

 private:
  struct Instruction {
    Executed executed;
    std::array<std::uint8_t, 16> code{};
    Flow flow = Flow::other;
    Instruction* successor = nullptr;  // once learnt, if it is fixed
    bool has_breakpoint = false;
  };

  static bool can_take(const Instruction& instruction) {
    return instruction.flow == Flow::conditional || instruction.flow == Flow::plain_return;
  }

  Instruction& at(std::uint64_t pc) {
    const auto [place, added] = known_.try_emplace(pc);
    if (added) {
      const auto code = tracee_.code_at(pc);
      place->second = {{pc, amd64::is_locked(code)}, code, amd64::flow_of(code)};
    }
    return place->second;
  }

  void set_breakpoint(Instruction& instruction, bool wanted) {
    if (instruction.has_breakpoint != wanted) {
      const std::uint64_t pc = instruction.executed.pc;
      tracee_.write(pc, (tracee_.read(pc) & ~0xffULL) | (wanted ? kBreakpoint : instruction.code[0]));
      instruction.has_breakpoint = wanted;
    }
  }

  void step(Instruction& instruction, std::vector<Executed>& executed) {
    set_breakpoint(instruction, false);
    signal_may_be_due_ = instruction.flow == Flow::system_call;
    if (tracee_.step() == Tracee::Stop::signal) {
      tracee_.deliver_signal();
      return;
    }
    // The trap flag must not outlast the step. A pushf saves it, and after a popf the kernel takes it for the
    // program's own.
    if (instruction.code[0] == kPushFlags) {
      tracee_.write(tracee_.registers().rsp, tracee_.read(tracee_.registers().rsp) & ~kTrapFlag);
    }
    if ((tracee_.registers().eflags & kTrapFlag) != 0) {
      tracee_.change_registers().eflags &= ~kTrapFlag;
    }
    const std::uint64_t next = tracee_.registers().rip;
    if (next == instruction.executed.pc) {
      return;  // one turn of a repeated string instruction
    }
    executed.push_back(instruction.executed);
    if (instruction.flow == Flow::fixed) {
      instruction.successor = &at(next);
    }
  }

  void run_through(Instruction& first, std::vector<Executed>& executed) {
    constexpr int kLongestRun = 100'000;
    Instruction* last = &first;
    for (int length = 0; last->successor != nullptr; last = last->successor) {
      executed.push_back(last->executed);
      if (++length == kLongestRun) {
        throw CannotStep("the workload spins until another thread acts");
      }
    }
    set_breakpoint(*last, true);
    // The workload's own signals follow its system calls. Any other is dropped.
    while (tracee_.run() == Tracee::Stop::signal) {
    }
    if (--tracee_.change_registers().rip != last->executed.pc) {
      throw CannotStep("the stepped worker left the path that its code allows");
    }
  }

  void take(const Instruction& instruction) {
    if (instruction.flow == Flow::plain_return) {
      take_return();
      return;
    }
    user_regs_struct& registers = tracee_.change_registers();
    registers.rip = amd64::after_conditional(instruction.code, registers.rip, registers.eflags);
  }

  void take_return() {
    user_regs_struct& registers = tracee_.change_registers();
    registers.rip = tracee_.read(registers.rsp);
    registers.rsp += 8;
  }

  Tracee tracee_;
  std::unordered_map<std::uint64_t, Instruction> known_;
  std::uint64_t count_ = 0;
  bool signal_may_be_due_ = true;
};

}  // namespace

std::unique_ptr<Stepper> ptrace_stepper(pid_t process, pid_t thread) {
  return std::make_unique<LearningStepper>(process, thread);
}

}  // namespace instruments
