// An observed switch, in words.
#include <fmt/format.h>

#include "core/g.hpp"
#include "probes/trace/trace.hpp"

namespace trace {
namespace {

class Story {
 public:
  Story(const Observation& seen, bool has_link_register, const Locate& locate)
      : seen_(seen), has_lr_(has_link_register), locate_(locate), callback_(locate(seen.callback).function) {}

  std::string tell() {
    heading(fmt::format("Goroutine {} {}.", seen_.leaving.id, cause()));
    show_stack(seen_.leaving);
    show_backtrace(seen_.leaving);

    heading(fmt::format("g -> g0: {} fills goroutine {}'s gobuf and moves to the scheduler's stack.", saver(),
                        seen_.leaving.id));
    show_registers(seen_.leaving.gobuf);
    line("g0 stack", fmt::format("{:#x} to {:#x}", seen_.g0_low, seen_.g0_high));
    line("sp now", fmt::format("{:#x}, about to call {}", seen_.g0_sp, callback_));

    heading(fmt::format("schedule: goroutine {} is next, {}.", seen_.next.id, source()));
    show_queues();

    heading(fmt::format("g0 -> g: gogo loads goroutine {}'s gobuf and jumps to its pc.", seen_.next.id));
    show_registers(seen_.restored);

    heading(fmt::format("Goroutine {} {}.", seen_.next.id,
                        seen_.next.started != 0 ? "carries on" : "starts, as if goexit had called it"));
    show_stack(seen_.next);
    show_backtrace(seen_.next);
    return text_;
  }

 private:
  [[nodiscard]] std::string cause() const {
    if (callback_ == "gmp::park_m") {
      return fmt::format("blocks: {}", gmp::describe(static_cast<gmp::WaitReason>(seen_.wait_reason)));
    }
    if (callback_ == "gmp::gosched_m") return "yields, and will join the global queue";
    if (callback_ == "gmp::goexit0") return "has returned into goexit";
    if (callback_ == "gmp::exitsyscall_without_p") return "returns from a system call, and finds no P free";
    if (callback_ == "gmp_async_preempted") return "is preempted by SIGURG, and has pushed every register";
    if (callback_ != "gmp_newstack") return "calls mcall";
    return seen_.preempt_requested != 0 ? "fails a stack check, because it has been asked to stop"
                                        : "fails a stack check, because its stack is too small";
  }

  [[nodiscard]] std::string_view saver() const { return callback_ == "gmp_newstack" ? "morestack" : "mcall"; }

  [[nodiscard]] std::string_view source() const {
    switch (seen_.source) {
      case Source::runnext:
        return "from runnext, so it inherits the time slice";
      case Source::ring:
        return "from this P's ring";
      case Source::global_queue:
        return "from the global queue";
      case Source::itself:
        return "again: no queue is looked at";
      case Source::another_p:
        return "stolen from another P";
      case Source::timer:
        return "once its timer has fired";
      case Source::waiting:
        break;
    }
    return "having become runnable after these queues were seen";
  }

  void heading(std::string_view sentence) { text_ += fmt::format("\n{}. {}\n", ++step_, sentence); }
  void line(std::string_view label, std::string_view value) {
    text_ += fmt::format("   {:<13}{}\n", label, value);
  }

  [[nodiscard]] std::string code(std::uint64_t address) const {
    constexpr std::uint64_t kAddressBits =
        (std::uint64_t{1} << 48) - 1;  // PAC signs a return address above these
    const Place place = locate_(address & kAddressBits);
    return fmt::format("{:#x}  {}+{:#x}", address, place.function, place.offset);
  }

  void show_stack(const Goroutine& g) {
    line("stack", fmt::format("{:#x} to {:#x}, {} bytes, with {} in use{}", g.stack_low, g.stack_high,
                              g.stack_high - g.stack_low, g.stack_high - g.gobuf.sp,
                              g.gobuf.sp < g.stack_low ? " (the rest is in its reserve)" : ""));
  }

  void show_backtrace(const Goroutine& g) {
    const Excerpt& frames = g.backtrace;
    for (std::size_t index = 0; index < std::min(frames.length, frames.first.size()); ++index) {
      line(index == 0 ? "backtrace" : "", code(frames.first[index]));
    }
    if (frames.length > frames.first.size())
      line("", fmt::format("and {} more", frames.length - frames.first.size()));
  }

  void show_registers(const Registers& registers) {
    line("sp", fmt::format("{:#x}", registers.sp));
    line("bp", fmt::format("{:#x}", registers.bp));
    if (registers.lr != 0) {
      line("lr", code(registers.lr));
    } else {
      line("lr", has_lr_ ? "0x0  not live: the return address is in pc"
                         : "0x0  unused: amd64 has no link register");
    }
    line("pc", code(registers.pc));
  }

  void show_queue(std::string_view name, const Excerpt& queue) {
    constexpr std::size_t kShown = 8;
    std::string members = queue.length == 0 ? "empty" : queue.length == 1 ? "goroutine" : "goroutines";
    for (std::size_t index = 0; index < std::min(queue.length, kShown); ++index) {
      members += fmt::format(" {}", queue.first[index]);
    }
    if (queue.length > kShown) members += fmt::format(" and {} more", queue.length - kShown);
    line(name, members);
  }

  void show_queues() {
    if (seen_.has_p == 0) return line("P", "none, so this thread sleeps until it is given one");
    line("P", fmt::format("{}, at schedtick {}", seen_.p, seen_.schedtick));
    show_queue("runnext", seen_.runnext);
    show_queue("ring", seen_.ring);
    show_queue("global", seen_.global_queue);
  }

  const Observation& seen_;
  bool has_lr_;
  const Locate& locate_;
  std::string callback_;
  std::string text_;
  int step_ = 0;
};

}  // namespace

std::string tell(const Observation& seen, bool has_link_register, const Locate& locate) {
  return Story(seen, has_link_register, locate).tell();
}

}  // namespace trace
