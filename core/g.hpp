// G, a goroutine, and the lists that goroutines wait in.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/atomic.hpp"
#include "core/relaxed.hpp"
#include "core/runtime.hpp"
#include "core/sudog.hpp"
#include "core/unmodelled.hpp"

namespace gmp {

struct M;
struct Timer;

// The status is also a lock: whoever changes it owns the goroutine and its stack.
enum class Status : std::uint32_t {
  idle,       // just allocated
  runnable,   // in one P's runnext or ring, or in the global queue
  running,    // on an M, in no queue
  syscall,    // on an M that is in the kernel; the M's P may be taken
  waiting,    // parked; a channel, semaphore or timer knows where
  dead,       // in a free list
  copystack,  // its stack is growing

  // In a system call, and held there while another thread decides about its P (Go's _Gscan bit).
  held_in_syscall = 0x1000 | syscall,
};

enum class WaitReason : std::uint8_t {
  none,
  chan_receive,
  chan_send,
  nil_chan_receive,
  nil_chan_send,
  select,
  empty_select,
  sleep,
  mutex,
  io_wait,
};

// The words that Go prints in a traceback.
std::string_view describe(WaitReason reason);

// A goroutine starts with this much stack, and its checks fail this far above the limit.
constexpr std::uintptr_t kStackMin = 2048;
constexpr std::uintptr_t kStackGuard = 928;
// A stackguard0 above any sp, so that the next check fails.
constexpr std::uintptr_t kStackPreempt = ~std::uintptr_t{0} - 1313;

// One wait in this many is timed, for a histogram of scheduling latency.
constexpr unsigned kTrackingPeriod = 8;

// The address range set aside for one stack.
struct Reservation {
  Stack range;
  bool guarded = false;  // the page below faults; else a canary lies below it
};

// Fields of what is not modelled, which Go still clears when a goroutine ends.
struct UnwindState {
  void* panic = nullptr;
  void* defer = nullptr;
};

// Each field lies where Go 1.26's does.
struct G {
  Stack stack;  // the part of `reserved` that the goroutine may use before it has to grow
  Relaxed<std::uintptr_t> stackguard0;
  Unused<8> stackguard1{};
  UnwindState unwinding;
  M* m = nullptr;
  Gobuf sched;

  std::uintptr_t syscall_sp = 0;
  std::uintptr_t syscall_pc = 0;
  std::uintptr_t syscall_bp = 0;
  std::uintptr_t first_sp = 0;
  void* param = nullptr;  // from its waker: the sudog that completed
  Atomic<Status> status{Status::idle};
  std::uint64_t id = 0;
  G* schedlink = nullptr;
  std::int64_t wait_since = 0;
  WaitReason wait_reason = WaitReason::none;
  Relaxed<bool> preempt;  // repeats stackguard0 == kStackPreempt, which is sometimes overwritten
  bool stop_when_preempted = false;
  Unused<2> other_preemption_flags{};
  bool panic_on_fault = false;
  Unused<1> scanned{};
  bool no_stack_checks = false;  // within a system call
  bool active_stack_chans = false;
  Atomic<bool> parking_on_chan{false};
  Unused<4> other_flags{};

  bool tracking = false;
  std::uint8_t tracking_sequence = 0;
  std::int64_t tracking_stamp = 0;
  std::int64_t runnable_time = 0;

  OffPointer locked_thread;
  Unused<1> fips_indicator{};
  bool fips_bypass = false;
  bool wants_constant_time = false;
  bool at_stack_check = false;
  Atomic<bool> running_cleanups{false};  // only ever cleared, which takes a locked operation
  Unused<7> signal{};
  std::int32_t secret_depth = 0;
  std::array<std::uintptr_t, 3> print_buffer{};
  Reservation reserved;  // not Go's. It lies where Go keeps the details of a fault

  std::uint64_t parent_id = 0;
  std::uintptr_t go_pc = 0;  // of the go statement that started it
  const void* ancestors = nullptr;
  std::uintptr_t start_pc = 0;  // of its function
  Unused<8> race_context{};
  Sudog* waiting = nullptr;
  Unused<24> cgo_context{};
  const void* profile_labels = nullptr;
  Timer* timer = nullptr;
  std::int64_t wake_at = 0;
  Atomic<std::uint32_t> select_done{0};  // set by the one waker that wins its select
  Unused<12> profiled_and_coroutine{};
  OffPointer bubble;
  Unused<24> vectors_and_trace_status{};
  std::array<std::uint64_t, 2> trace_sequence{};
  Unused<16> assist_and_valgrind{};
};
static_assert(offsetof(G, stackguard0) == G_STACKGUARD0 && offsetof(G, m) == G_M);
static_assert(offsetof(G, sched) == G_SCHED && offsetof(G, status) == 144 && offsetof(G, tracking) == 190);
static_assert(offsetof(G, running_cleanups) == 220 && offsetof(G, parent_id) == 280);
static_assert(offsetof(G, waiting) == 320 && offsetof(G, bubble) == 392 && sizeof(G) == 456);

// A first-in, first-out list through G::schedlink.
class GQueue {
 public:
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] G* front() const { return head_; }
  [[nodiscard]] G* back() const { return tail_; }

  void push_back(G* g) {
    g->schedlink = nullptr;
    (tail_ != nullptr ? tail_->schedlink : head_) = g;
    tail_ = g;
    size_ += 1;
  }

  // Takes over everything in `other`, which must not be empty or used again.
  void append(const GQueue& other) {
    (tail_ != nullptr ? tail_->schedlink : head_) = other.head_;
    tail_ = other.tail_;
    size_ += other.size_;
  }

  G* pop() {
    G* g = head_;
    if (g == nullptr) return nullptr;
    head_ = g->schedlink;
    if (head_ == nullptr) tail_ = nullptr;
    size_ += -1;
    return g;
  }

 private:
  G* head_ = nullptr;
  G* tail_ = nullptr;
  Relaxed<int> size_;  // may be read without the queue's lock, as a hint
};

// A last-in, first-out list through G::schedlink.
class GStack {
 public:
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] int size() const { return size_; }

  void push(G* g) {
    g->schedlink = head_;
    head_ = g;
    size_ += 1;
  }

  // Takes over everything in `queue`, which must not be empty or used again.
  void push_all(const GQueue& queue) {
    queue.back()->schedlink = std::exchange(head_, queue.front());
    size_ += queue.size();
  }

  G* pop() {
    G* g = head_;
    if (g == nullptr) return nullptr;
    head_ = g->schedlink;
    size_ += -1;
    return g;
  }

 private:
  G* head_ = nullptr;
  Relaxed<int> size_;
};

}  // namespace gmp
