#include "probes/profile/watch/latest_calls.hpp"

#include <algorithm>

namespace profile {
namespace {

constexpr std::size_t kMostStackBytes = 16 << 10;

// A frame pointer, as an offset into the bytes, and the return address beside it.
struct Link {
  std::size_t at;
  Address pc;
};

class Walk {
 public:
  Walk(Code& code, std::string_view bytes, Address low) : code_(code), bytes_(bytes), low_(low) {}

  [[nodiscard]] Address word(std::size_t at) const {
    return at + 8 <= bytes_.size() ? read_at<Address>(bytes_, at) : 0;
  }

  [[nodiscard]] std::optional<Link> outermost() const {
    for (std::size_t end = bytes_.size(); end >= 16; end -= 8) {
      const Mark* const mark = code_.mark_at(word(end - 8));
      if (mark != nullptr && mark->kind <= Mark::end_and_stopped) return Link{end - 16, word(end - 8)};
    }
    return std::nullopt;
  }

  // The call that the function with this frame made last. Frames of earlier callees may still lie around it.
  [[nodiscard]] std::optional<Link> callee_of(const Link& frame) const {
    for (std::size_t at = frame.at; at >= 8;) {
      at -= 8;
      if (word(at) != low_ + frame.at) continue;
      const Code::Instruction* const call = code_.at(word(at + 8) - 1);
      if (call == nullptr || !code_.may_have_called(frame.pc, *call)) continue;
      if (!code_.binary().architecture.pushes_return_address ||
          call->frame_size == static_cast<std::int64_t>(frame.at - at - 8))
        return Link{at, word(at + 8)};
    }
    return std::nullopt;
  }

 private:
  Code& code_;
  std::string_view bytes_;
  Address low_;
};

}  // namespace

LatestCalls latest_calls(Code& code, std::string_view bytes, Address low) {
  const Walk walk(code, bytes, low);
  std::vector<Link> links;
  for (std::optional<Link> link = walk.outermost(); link; link = walk.callee_of(*link))
    links.push_back(*link);
  LatestCalls calls;
  if (links.empty()) return calls;
  const auto push = [&](Address pc) {
    if (const Code::Instruction* const instruction = code.at(pc))
      calls.stack.insert(calls.stack.end(), instruction->places.begin(), instruction->places.end());
  };
  if (const Address leaf = code.callee_before(links.back().pc); leaf != 0) push(leaf);
  for (std::size_t index = links.size(); index-- > 0;) {
    push(links[index].pc - 1);
    const Mark* const mark = code.mark_at(links[index].pc);
    if (mark != nullptr && mark->kind == Mark::end_and_stopped)
      calls.stopped = walk.word(links[index].at + mark->slot);
    if (mark != nullptr && mark->kind == Mark::stopped && index > 0)
      calls.stopped = walk.word(links[index - 1].at + mark->slot);
  }
  return calls;
}

StackPart::StackPart(const GoroutineFields& fields, std::string_view goroutine) {
  const auto high = read_at<Address>(goroutine, fields.stack_high);
  size = std::min(high - read_at<Address>(goroutine, fields.stack_low), kMostStackBytes) / 8 * 8;
  low = high - size;
}

Stack latest_calls_of(Code& code, const Memory& memory, std::string_view goroutine) {
  const StackPart part(code.binary().layout->g, goroutine);
  return latest_calls_of(code, goroutine, memory.bytes(part.low, part.size));
}

Stack latest_calls_of(Code& code, std::string_view goroutine, std::string_view bytes) {
  const GoroutineFields& fields = code.binary().layout->g;
  Stack stack = latest_calls(code, bytes, StackPart(fields, goroutine).low).stack;
  // A function that calls nothing leaves no frame.
  const Code::Instruction* const start =
      stack.size() < 2 ? code.at(read_at<Address>(goroutine, fields.start)) : nullptr;
  if (start != nullptr) stack.insert(stack.begin(), start->places.begin(), start->places.end());
  return stack;
}

}  // namespace profile
