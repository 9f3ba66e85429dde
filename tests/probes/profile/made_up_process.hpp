// A Go process that exists only as bytes: a made-up binary, and memory that a test fills in.
#pragma once

#include <algorithm>
#include <cstring>

#include "probes/profile/watch/delay_watch.hpp"
#include "tests/probes/profile/made_up_binary.hpp"

namespace tests {

using profile::Address;

class MadeUpMemory : public profile::Memory {
 public:
  static constexpr Address kStart = 0x1000'0000, kSize = 1 << 21;

  bool read(std::span<const Piece> pieces) const override {
    bool whole = true;
    for (const Piece& piece : pieces) {
      ++reads;
      const bool is_there = piece.address - kStart <= kSize - piece.into.size();
      std::ranges::fill(piece.into, '\0');
      if (is_there) bytes_.copy(piece.into.data(), piece.into.size(), piece.address - kStart);
      whole = whole && is_there;
    }
    return whole;
  }

  Address allocate(std::size_t size) { return std::exchange(free_, free_ + size); }

  template <typename Value = Address>
  void put(Address address, std::type_identity_t<Value> value) {
    std::memcpy(&bytes_.at(address - kStart), &value, sizeof value);
  }

  mutable std::size_t reads = 0;

 private:
  std::string bytes_ = std::string(kSize, '\0');
  Address free_ = kStart;
};

class MadeUpProcess {
 public:
  // clang-format off
  enum Name : std::size_t { goexit, mcall, schedule, park_m, gopark, chanrecv, ready, morestack, newstack, preempt,
                            worker, handler, starter, leaf };
  // clang-format on

  static constexpr Address kStackSize = 2048, kFrame = 32;
  static constexpr profile::GoroutineFields kG{128, 0, 8, 16, 24, 32, 40, 48, 49, 56, 64, 72, 80, 88, 96};
  static constexpr profile::ThreadFields kM{0, 8, 16, 24, 32, 40, 48, 52, 56, 64};
  static constexpr profile::ProcessorFields kP{0, 4, 8, 12, 16, 24, 32, 40, 44, 48, 48 + 2048};
  static constexpr profile::TimerFields kTimer{2104, 2112, 16, 48, 0, 8, 16, 24, 40, true};

  MadeUpProcess() {
    binary->layout = profile::Layout{kG,
                                     kM,
                                     kP,
                                     {all_ps, all_ps + 8, all_ps + 16},
                                     {all_gs, all_gs + 8, all_gs + 16},
                                     {all_ms},
                                     kTimer,
                                     waits,
                                     profile::SchedulerAddresses{sched, sched + 16, sched + 48, sched + 56},
                                     poll_waiters};
    set_slice(all_gs, {goroutine({gopark}, go::Status::waiting)});
  }

  // Lays frames down from `top`, as if each function had called the one before it. Returns the innermost's
  // frame.
  Address lay_frames(Address top, const std::vector<Name>& innermost_first) {
    Address fp = 0;
    for (std::size_t index = innermost_first.size() - 1; index > 0; --index) {
      top -= kFrame;
      memory.put(top, std::exchange(fp, top));
      memory.put(top + 8, innermost_first[index] == goexit ? binary->marks.begin()->first
                                                           : return_into(innermost_first[index]));
    }
    return fp;
  }

  // One that stopped in these functions, and that `starter` created.
  Address goroutine(std::vector<Name> stack, go::Status status, Address stack_size = kStackSize) {
    const Address g = memory.allocate(kG.size);
    const Address low = memory.allocate(stack_size);
    stack.push_back(goexit);
    const Address fp = lay_frames(low + stack_size, stack);
    for (const auto& [field, value] : {std::pair(kG.self, g),
                                       {kG.stack_low, low},
                                       {kG.stack_high, low + stack_size},
                                       {kG.saved_fp, fp},
                                       {kG.saved_sp, fp - 16},
                                       {kG.saved_pc, return_into(stack[0])},
                                       {kG.creator, return_into(starter)},
                                       {kG.start, address_of(stack[stack.size() - 2], 0)},
                                       {kG.status, static_cast<Address>(status)}})
      memory.put(g + field, value);
    return g;
  }

  Address thread(Address current) {
    const Address m = memory.allocate(128);
    memory.put(m + kM.current, current);
    return m;
  }

  // Each runs the goroutine given, or is idle.
  std::vector<Address> processors(const std::vector<Address>& running) {
    std::vector<Address> all;
    for (const Address g : running) {
      const Address p = all.emplace_back(memory.allocate(2200));
      memory.put<std::uint32_t>(p + kP.id, all.size() - 1);
      memory.put<std::uint32_t>(p + kP.status, g != 0 ? 1 : 0);
      memory.put(p + kP.thread, g != 0 ? thread(g) : 0);
    }
    memory.put(all[0] + kP.next_number, 3);
    memory.put(all[0] + kP.last_number, 17);
    set_slice(all_ps, all);
    return all;
  }

  void enqueue(Address p, Address g) {
    const auto tail = static_cast<std::uint32_t>(memory.word(p + kP.tail));
    memory.put(p + kP.queue + 8UL * (tail % go::kQueueSize), g);
    memory.put<std::uint32_t>(p + kP.tail, tail + 1);
  }

  std::vector<std::string> names_of(const profile::Stack& stack) const {
    std::vector<std::string> names;
    for (const std::uint32_t place : stack) names.push_back(seen.places[place].function);
    return names;
  }

  MadeUpMemory memory;
  Address all_ps = memory.allocate(24), all_gs = memory.allocate(24), all_ms = memory.allocate(8);
  Address sched = memory.allocate(64), waits = memory.allocate(8UL * 160), poll_waiters = memory.allocate(8);
  std::shared_ptr<profile::GoBinary> binary = read_binary(made_up_binary(
      {"runtime.goexit", "runtime.mcall", "runtime.schedule", "runtime.park_m", "runtime.gopark",
       "runtime.chanrecv", "runtime.ready", "runtime.morestack", "runtime.newstack", "runtime.asyncPreempt",
       "main.worker", "main.handler", "main.starter", "main.leaf"},
      "go1.24.1", {{chanrecv, gopark}, {worker, chanrecv}, {park_m, schedule}}));
  profile::Observations seen;
  profile::Places places{seen.places};
  profile::Code code{{binary, 0}, places};

 private:
  void set_slice(Address slice, const std::vector<Address>& elements) {
    const Address array = memory.allocate(8 * elements.size());
    for (std::size_t index = 0; index < elements.size(); ++index)
      memory.put(array + 8 * index, elements[index]);
    memory.put(slice, array);
    memory.put(slice + 8, elements.size());
    memory.put(slice + 16, elements.size());
  }
};

}  // namespace tests
