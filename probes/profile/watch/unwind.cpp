#include "probes/profile/watch/unwind.hpp"

#include <algorithm>

namespace {

struct Source {
  profile::BlockCache memory;
  const profile::Code& code;
  capture_mark mark{};
};

int capture_read(void* source, void* into, unsigned size, capture_word address) {
  return static_cast<Source*>(source)->memory.read({static_cast<char*>(into), size}, address) ? 1 : 0;
}

const capture_mark* capture_mark_at(void* source, const capture_layout* layout, capture_word pc) {
  Source& from = *static_cast<Source*>(source);
  const profile::Mark* const mark = from.code.mark_at(pc + layout->shift);
  return mark != nullptr ? &(from.mark = {mark->kind, mark->slot}) : nullptr;
}

}  // namespace

#include "probes/profile/watch/capture_steps.h"

namespace profile {
namespace {

using go::Role;

std::span<const capture_word> returns_of(const capture& raw, const capture_chain& chain) {
  return {&raw.returns[chain.first], chain.count};
}

}  // namespace

capture_layout capture_layout_of(const GoBinary& binary, Address shift) {
  const Layout known = binary.layout.value_or(Layout{});
  return {.shift = shift,
          .target = 0,
          .binary = 0,
          .knows_goroutines = binary.layout ? 1U : 0U,
          .has_link_register = binary.architecture.pushes_return_address ? 0U : 1U,
          .thread = known.g.thread,
          .status = known.g.status,
          .creator = known.g.creator,
          .start = known.g.start,
          .saved_sp = known.g.saved_sp,
          .saved_pc = known.g.saved_pc,
          .saved_fp = known.g.saved_fp,
          .saved_link = known.g.saved_link,
          .self = known.g.self,
          .thread_id = known.m.id,
          .current = known.m.current,
          .padding = 0};
}

Unwinder::Unwinder(Code& code, const Memory& memory)
    : code_(code), memory_(memory), layout_(capture_layout_of(code.binary(), code.shift())) {}

bool Unwinder::push(Stack& stack, Address pc) {
  const Code::Instruction* const instruction = code_.at(pc);
  if (instruction != nullptr)
    stack.insert(stack.end(), instruction->places.begin(), instruction->places.end());
  return instruction != nullptr;
}

bool Unwinder::extend(Stack& stack, const capture& raw, const capture_chain& chain) {
  const auto ends = [&] {
    return !stack.empty() && (code_.places().known(stack.back()).traits & go::kEndsStack) != 0;
  };
  for (const Address pc : returns_of(raw, chain)) {
    if (ends()) return true;
    // A signal made this call, so its return address is the very instruction that was interrupted.
    const bool interrupted = !stack.empty() && code_.places().known(stack.back()).role == Role::preempting;
    if (push(stack, interrupted ? pc : pc - 1) && interrupted && code_.at(pc)->frame_size == 0)
      push(stack, chain.found[MARK_INTERRUPTED] - 1);
  }
  if (ends() || chain.count < CAPTURE_DEPTH) return ends();
  stack.push_back(code_.places().named(kCut));
  return true;
}

// The goroutine may have run on while it was read, and then its first frames do not fit together.
Stack Unwinder::saved_stack(const capture& raw, const capture_goroutine& saved) {
  const Code::Instruction* const innermost = saved.address != 0 ? code_.at(saved.pc - 1) : nullptr;
  if (innermost == nullptr) return {};
  Stack stack;
  // On its way to g0 a goroutine saves a fixed address, and not that of its call.
  const Code::Instruction* const exact = code_.at(saved.pc);
  if (exact == nullptr || code_.places().known(exact->places.back()).role != Role::borrowing) {
    stack = innermost->places;
    const bool has_frame = innermost->frame_size != 0;
    const Address caller = has_frame && saved.chain.count > 0 ? raw.returns[saved.chain.first] : saved.caller;
    if (has_frame && !code_.may_have_called(caller, *innermost)) return {};
    if (!has_frame) push(stack, caller - 1);
  }
  return extend(stack, raw, saved.chain) ? stack : Stack();
}

Goroutine Unwinder::goroutine_of(const capture& raw, const capture_goroutine& saved, bool has_exited) {
  if (saved.address == 0) return {};
  const go::Status status = go::status_of(saved.status);
  const bool is_ours = saved.address == raw.current;
  // Once a dead goroutine's record is used again, it tells of another goroutine.
  if (has_exited && !is_ours && status != go::Status::dead) return {};
  Goroutine goroutine{has_exited ? Trail::exited : Trail::resumed};
  push(goroutine.creator, saved.creator - 1);
  const bool stands = is_ours || status == go::Status::runnable || status == go::Status::waiting ||
                      status == go::Status::preempted;
  if (has_exited || !stands) return goroutine;
  if (saved.pc == saved.start) {
    goroutine.trail = Trail::fresh;
  } else if (goroutine.stack = saved_stack(raw, saved); !goroutine.stack.empty()) {
    goroutine.trail = Trail::parked;
    // Only a preemption stops a goroutine before its function has a frame.
    if (code_.at(saved.pc - 1)->frame_size == 0)
      goroutine.stack.insert(goroutine.stack.begin(), code_.places().named(go::name::morestack));
  }
  return goroutine;
}

// Whether the thread has left its goroutine for good, or is entering one.
bool Unwinder::is_on_g0(const Stack& stack) const {
  return std::ranges::any_of(stack, [&](std::uint32_t place) {
    const go::Function& known = code_.places().known(place);
    return known.role == Role::parking || known.role == Role::scheduling || known.role == Role::resuming ||
           known.name == go::name::mcall;
  });
}

Sample Unwinder::sample_of(const capture& raw) {
  Sample sample{{}, raw.in_kernel != 0};
  Stack& stack = sample.thread;
  if (!push(stack, raw.pc)) {
    stack.push_back(code_.places().named(kNotGo));
  } else if (const Code::Instruction& leaf = *code_.at(raw.pc);
             leaf.frame_size && !leaf.moves_stack &&
             (code_.places().known(stack.back()).traits & go::kEndsStack) == 0) {
    const auto caller = code_.binary().architecture.unchained_caller(
        {raw.pc, raw.sp, raw.fp, raw.link}, *leaf.frame_size,
        {reinterpret_cast<const char*>(raw.top), sizeof raw.top});
    if (caller) push(stack, *caller - 1);
  }
  extend(stack, raw, raw.thread);
  sample.woken = goroutine_of(raw, raw.woken, false).stack;

  if (is_on_g0(stack)) {
    const bool exits = std::ranges::any_of(
        stack, [&](std::uint32_t place) { return code_.places().known(place).reason == go::reason::exit; });
    sample.goroutine = goroutine_of(raw, raw.own, exits);
  } else if (raw.own.address != 0) {
    push(sample.goroutine.creator, raw.own.creator - 1);
    const std::string_view outermost = code_.places()[stack.back()].function;
    if (outermost != go::name::goexit && outermost != go::name::called_from_c && outermost != kCut) {
      const Stack rest = saved_stack(raw, raw.own);
      stack.insert(stack.end(), rest.begin(), rest.end());
    }
  }
  return sample;
}

const capture& Unwinder::capture_of(const Registers& registers, Address thread_record) {
  Source source{BlockCache(memory_), code_};
  scratch_->pc = registers.pc;
  scratch_->sp = registers.sp;
  scratch_->fp = registers.fp;
  scratch_->link = registers.link;
  capture_thread(&source, &layout_, scratch_.get(), thread_record);
  return *scratch_;
}

const capture& Unwinder::capture_goroutine_at(Address g) {
  Source source{BlockCache(memory_), code_};
  capture& raw = *scratch_;
  raw.used = raw.current = 0;
  capture_walk(&source, &layout_, &raw, &raw.own.chain, capture_describe(&source, &layout_, &raw.own, g));
  return raw;
}

Goroutine Unwinder::goroutine_at(Address g, bool has_exited) {
  const capture& raw = capture_goroutine_at(g);
  return goroutine_of(raw, raw.own, has_exited);
}

Stack Unwinder::suspended_stack(Address g) {
  const capture& raw = capture_goroutine_at(g);
  return saved_stack(raw, raw.own);
}

}  // namespace profile
