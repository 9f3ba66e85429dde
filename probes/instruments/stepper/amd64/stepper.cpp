// A single step costs up to 20 µs in a virtual machine, and whole scheduler periods are a million
// instructions. So each block of instructions up to a jump is copied, once, into memory that is added to the
// process. The thread runs the copies, which log their order, and stops only for a block that has none.
#include "probes/instruments/stepper/stepper.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <array>
#include <cstddef>
#include <cstring>
#include <unordered_set>

#include "probes/instruments/stepper/amd64/block.hpp"
#include "probes/instruments/stepper/amd64/layout.h"
#include "probes/instruments/stepper/tracee.hpp"

extern "C" const std::uint8_t stepper_dispatcher[], stepper_dispatcher_end[];

namespace instruments {
namespace {

constexpr std::uint16_t kSystemCall = 0x050f;
constexpr std::uint8_t kPushFlags = 0x9c;
constexpr std::uint64_t kTrapFlag = 0x100;

// The stepper's memory from STEPPER_TARGET on.
struct Log {
  std::uint64_t target = 0;
  std::uint64_t length = 0;
  std::array<std::uint16_t, STEPPER_LOG_ENTRIES> slots{};
};
static_assert(offsetof(Log, length) == STEPPER_LOGGED - STEPPER_TARGET &&
              offsetof(Log, slots) == STEPPER_LOG - STEPPER_TARGET);

class CopyingStepper : public Stepper {
 public:
  CopyingStepper(pid_t process, pid_t thread) : tracee_(process, thread), base_(add_memory()) {
    tracee_.write_bytes(base_, stepper_dispatcher, dispatcher_size());
  }

  [[nodiscard]] bool is_fast() const override { return true; }

  void advance(std::vector<Executed>& executed) override {
    const std::size_t before = executed.size();
    const std::uint64_t pc = tracee_.registers().rip;
    if (tracee_.in_vdso(pc)) {
      answer_clock();
    } else if (signal_may_be_due_ || !has_copy(pc)) {
      step(executed);
    } else {
      run_copies(executed);
    }
    count_ += executed.size() - before;
  }

 private:
  static std::size_t dispatcher_size() { return stepper_dispatcher_end - stepper_dispatcher; }

  // Has the thread call mmap. The low 2 GiB are within reach of a program at a fixed address.
  std::uint64_t add_memory() {
    const user_regs_struct saved = tracee_.registers();
    const std::uint64_t code = tracee_.read(saved.rip);
    tracee_.write(saved.rip, kSystemCall);
    user_regs_struct& call = tracee_.change_registers();
    call.rax = SYS_mmap;
    call.rdi = call.r9 = 0;
    call.rsi = STEPPER_SIZE;
    call.rdx = PROT_READ | PROT_WRITE | PROT_EXEC;
    call.r10 = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_32BIT;
    call.r8 = call.orig_rax = -1;
    while (tracee_.registers().rip == saved.rip) {
      tracee_.step();
    }
    const auto result = static_cast<std::int64_t>(tracee_.registers().rax);
    tracee_.write(saved.rip, code);
    tracee_.change_registers() = saved;
    tracee_.change_registers().orig_rax = -1;
    if (result < 0) {
      throw CannotStep(fmt::format("the worker may not map memory for code ({})",
                                   std::strerror(static_cast<int>(-result))));
    }
    return result;
  }

  // Makes the copy if it is missing.
  bool has_copy(std::uint64_t pc) {
    auto slot = static_cast<std::uint16_t>(pc);
    for (; !blocks_[slot].empty(); ++slot) {
      if (blocks_[slot].front().pc == pc) return true;
    }
    if (without_copy_.contains(pc)) return false;
    std::array<std::uint8_t, 256> code{};
    const std::uint64_t place = base_ + STEPPER_COPIES + copied_bytes_;
    amd64::Block block =
        amd64::copy_block({code.data(), tracee_.read_bytes(pc, code.data(), code.size())}, pc, base_, place);
    if (block.instructions.empty()) {
      without_copy_.insert(pc);
      return false;
    }
    copied_bytes_ += block.copy.size();
    if (++copies_ == STEPPER_SLOTS / 2 || STEPPER_COPIES + copied_bytes_ > STEPPER_SIZE) {
      throw CannotStep("the workload runs too much different code to be stepped");
    }
    const std::array<std::uint64_t, 2> entry = {pc, place};
    tracee_.write_bytes(place, block.copy.data(), block.copy.size());
    tracee_.write_bytes(base_ + STEPPER_TABLE + slot * sizeof entry, entry.data(), sizeof entry);
    blocks_[slot] = std::move(block.instructions);
    return true;
  }

  void run_copies(std::vector<Executed>& executed) {
    log_.target = tracee_.registers().rip;
    log_.length = 0;
    tracee_.write_bytes(base_ + STEPPER_TARGET, &log_, offsetof(Log, slots));
    tracee_.change_registers().rip = base_;
    // The workload's own signals follow its system calls. Any other is dropped.
    while (tracee_.run() == Tracee::Stop::signal) {
    }
    if (tracee_.registers().rip != base_ + dispatcher_size()) {
      throw CannotStep("the stepped worker left the path that its code allows");
    }
    tracee_.read_bytes(base_ + STEPPER_TARGET, &log_, sizeof log_);
    for (const std::uint16_t slot : std::span(log_.slots).first(log_.length)) {
      executed.insert(executed.end(), blocks_[slot].begin(), blocks_[slot].end());
    }
    tracee_.change_registers().rip = log_.target;
  }

  // Runs one instruction in its own place, where a signal's handler may see it.
  void step(std::vector<Executed>& executed) {
    const std::uint64_t pc = tracee_.registers().rip;
    std::array<std::uint8_t, 16> code{};
    tracee_.read_bytes(pc, code.data(), code.size());
    signal_may_be_due_ = (code[0] | code[1] << 8) == kSystemCall;
    if (tracee_.step() == Tracee::Stop::signal) {
      tracee_.deliver_signal();
      return;
    }
    // The trap flag must not outlast the step. A pushf saves it, and after a popf the kernel takes it for the
    // program's own.
    if (code[0] == kPushFlags) {
      tracee_.write(tracee_.registers().rsp, tracee_.read(tracee_.registers().rsp) & ~kTrapFlag);
    }
    if ((tracee_.registers().eflags & kTrapFlag) != 0) {
      tracee_.change_registers().eflags &= ~kTrapFlag;
    }
    if (tracee_.registers().rip != pc) {  // else it was one turn of a repeated string instruction
      executed.push_back(amd64::decode(code, pc));
    }
  }

  void answer_clock() {
    user_regs_struct& registers = tracee_.change_registers();
    tracee_.answer_clock(registers.rdi, registers.rsi, count_);
    registers.rax = 0;
    registers.rip = tracee_.read(registers.rsp);
    registers.rsp += 8;
  }

  Tracee tracee_;
  std::uint64_t base_;
  std::vector<std::vector<Executed>> blocks_{STEPPER_SLOTS};  // by slot
  std::unordered_set<std::uint64_t> without_copy_;
  std::size_t copies_ = 0;
  std::size_t copied_bytes_ = 0;
  Log log_;
  std::uint64_t count_ = 0;
  bool signal_may_be_due_ = true;
};

}  // namespace

std::unique_ptr<Stepper> ptrace_stepper(pid_t process, pid_t thread) {
  return std::make_unique<CopyingStepper>(process, thread);
}

}  // namespace instruments
