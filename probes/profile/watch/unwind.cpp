#include "probes/profile/watch/unwind.hpp"

#include "probes/profile/runtime_names.hpp"

namespace profile {
namespace {

constexpr std::size_t kDeepest = 127;  // as the kernel's own limit is by default

// A goroutine's states, and the bit that the collector adds while it scans the stack.
constexpr std::uint32_t kRunnable = 1, kWaiting = 4, kDead = 6, kPreempted = 9, kScanning = 0x1000;

}  // namespace

std::string_view Unwinder::name_at(Address pc) const {
  const auto function = binary_.functions.function_at(pc - shift_);
  return function ? function->name : std::string_view();
}

template <typename Test>
bool Unwinder::runs(const Stack& stack, Test is_wanted) const {
  return std::any_of(stack.begin(), stack.end(), [&](Address pc) { return is_wanted(name_at(pc + shift_)); });
}

bool Unwinder::sleeps(const Stack& stack) const {
  return runs(stack, [](std::string_view name) {
    return name == "runtime.futexsleep" || name == "runtime.usleep" || name == "runtime.netpoll";
  });
}

bool Unwinder::push(Stack& stack, Address pc) const {
  const std::string_view name = name_at(pc);
  if (!name.empty()) {
    stack.push_back(pc - shift_);
  } else if (stack.empty()) {
    stack.push_back(0);
  }
  return !ends_stack(name);
}

Stack Unwinder::stack_of(const Registers& registers, std::string_view top,
                         std::span<const Address> returns) const {
  Stack stack;
  if (!push(stack, registers.pc)) return stack;
  if (const auto leaf = binary_.functions.function_at(registers.pc - shift_)) {
    // These move the stack pointer in ways that the table does not follow.
    const bool moves_stack = leaf->name.starts_with("runtime.nanotime1") || leaf->name == "time.now" ||
                             leaf->name == "runtime.walltime" || leaf->name == kSystemStack ||
                             leaf->name == "runtime.asmcgocall";
    const auto size = binary_.functions.frame_size(*leaf, registers.pc - shift_);
    const auto caller = size && !moves_stack ? unchained_caller(registers, *size, top) : std::nullopt;
    if (caller && !push(stack, *caller - 1)) return stack;
  }
  for (const Address pc : returns) {
    if (!push(stack, pc - 1)) break;
  }
  return stack;
}

std::vector<Unwinder::Link> Unwinder::chain(MemoryView& view, Address fp) const {
  std::vector<Link> links;
  while (fp != 0 && fp % 8 == 0 && links.size() < kDeepest) {
    const Link link{view.word(fp + 8), view.word(fp)};
    if (link.pc == 0) break;
    links.push_back(link);
    if (ends_stack(name_at(link.pc - 1))) break;
    fp = link.fp;
  }
  return links;
}

Sample Unwinder::sample_of(const Registers& registers, const Descriptor& memory) const {
  MemoryView view(memory);
  std::vector<Link> links = chain(view, registers.fp);
  std::vector<Address> returns(links.size());
  std::transform(links.begin(), links.end(), returns.begin(), [](const Link& link) { return link.pc; });
  Sample sample{stack_of(registers, view.from(registers.sp), returns), registers.in_system_call};
  if (!binary_.goroutines) return sample;

  const GoroutineLayout& layout = *binary_.goroutines;
  const auto current_goroutine = [&] {
    return view.word(view.word(registers.g + layout.thread) + layout.current);
  };
  if (name_at(sample.thread.back() + shift_) == kSystemStack) {
    if (const Address g = current_goroutine(); g != 0 && view.word(g + layout.self) == g) {
      for (const Link& link : chain(view, view.word(g + layout.saved_fp))) push(sample.thread, link.pc - 1);
    }
    return sample;
  }
  if (!runs(sample.thread, takes_stopped_goroutine)) return sample;

  // Until the thread lets go of the goroutine, the argument may still be in a register only.
  if (!runs(sample.thread,
            [](std::string_view name) { return name == kScheduler || name == "runtime.execute"; })) {
    if (const Address current = current_goroutine()) {
      follow(sample, current, true, memory);
      return sample;
    }
  }
  // The frame pointer is the innermost function's, or its caller's if it has no frame.
  const bool frameless = sample.thread.size() > links.size() + 1;
  links.insert(links.begin(), {sample.thread[frameless ? 1 : 0] + shift_ + 1, registers.fp});
  for (const Link& link : links) {
    const auto function = binary_.functions.function_at(link.pc - 1 - shift_);
    if (function && takes_stopped_goroutine(function->name)) {
      const std::string_view code =
          binary_.image.from(function->entry).substr(0, function->end - function->entry);
      follow(sample, view.word(first_argument_slot(link.fp, code)), false, memory);
      break;
    }
  }
  return sample;
}

void Unwinder::follow(Sample& sample, Address g, bool still_ours, const Descriptor& memory) const {
  const GoroutineLayout& layout = *binary_.goroutines;
  MemoryView view(memory);
  if (g == 0 || view.word(g + layout.self) != g) return;
  const std::uint32_t status = view.half_word(g + layout.status) & ~kScanning;
  const Address sp = view.word(g + layout.saved_sp);
  const Address pc = view.word(g + layout.saved_pc);
  const Address fp = view.word(g + layout.saved_fp);
  const bool exits = runs(sample.thread, [](std::string_view name) { return name == "runtime.goexit0"; });
  const bool waits = still_ours || status == kRunnable || status == kWaiting || status == kPreempted;

  if (!exits && waits && sp >= view.word(g + layout.stack_low) && sp < view.word(g + layout.stack_high)) {
    Stack stack;
    push(stack, pc - 1);
    for (const Link& link : chain(view, fp)) push(stack, link.pc - 1);
    // Another thread may have resumed it, or the collector have moved its stack, while that was read.
    MemoryView again(memory);
    if (again.word(g + layout.saved_sp) == sp && again.word(g + layout.saved_pc) == pc) {
      sample.trail = Trail::parked;
      sample.goroutine = std::move(stack);
      return;
    }
  }
  // Once a dead goroutine's record is used again, it tells of another goroutine.
  if (exits && !still_ours && status != kDead) return;
  sample.trail = exits ? Trail::exited : Trail::resumed;
  push(sample.goroutine, view.word(g + layout.creator) - 1);
}

}  // namespace profile
