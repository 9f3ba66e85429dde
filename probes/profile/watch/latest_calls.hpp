// The stack of a thread that runs, without its registers. A call leaves its return address and its caller's
// frame pointer on the stack until the next call overwrites them. So from the outermost frame inward, the
// stack shows the latest call that each function made. The calls in progress are the outer ones of those; the
// rest have returned.
#pragma once

#include "probes/profile/watch/code.hpp"
#include "probes/profile/watch/memory.hpp"

namespace profile {

struct LatestCalls {
  Stack stack;          // empty if no outermost frame was found
  Address stopped = 0;  // on g0: the goroutine whose stop led there
};

// `bytes` are the outer end of a stack, and begin at the address `low`.
LatestCalls latest_calls(Code& code, std::string_view bytes, Address low);

// The part of a goroutine's stack to read for that, from the goroutine's record.
struct StackPart {
  StackPart(const GoroutineFields& fields, std::string_view goroutine);

  Address low;
  std::size_t size;
};

// Of the goroutine with this record, and these bytes of its StackPart.
Stack latest_calls_of(Code& code, std::string_view goroutine, std::string_view bytes);
Stack latest_calls_of(Code& code, const Memory& memory, std::string_view goroutine);

}  // namespace profile
