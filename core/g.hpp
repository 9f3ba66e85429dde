// G, a goroutine, and the lists that goroutines wait in.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "core/relaxed.hpp"
#include "core/runtime.hpp"
#include "core/unmodelled.hpp"

namespace gmp {

struct M;
struct Channel;
struct Sudog;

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

struct G {
  Stack stack;  // the part of `reserved` that the goroutine may use before it has to grow
  Relaxed<std::uintptr_t> stackguard0;
  M* m = nullptr;
  Gobuf sched;

  std::uintptr_t syscall_sp = 0;
  std::uintptr_t syscall_pc = 0;
  std::uintptr_t syscall_bp = 0;
  void* param = nullptr;  // from its waker: the sudog that completed
  std::atomic<Status> status{Status::idle};
  std::uint64_t id = 0;
  G* schedlink = nullptr;
  std::int64_t wait_since = 0;
  WaitReason wait_reason = WaitReason::none;
  Relaxed<bool> preempt;  // repeats stackguard0 == kStackPreempt, which is sometimes overwritten
  bool at_stack_check = false;
  bool no_stack_checks = false;  // within a system call
  bool active_stack_chans = false;
  std::atomic<bool> parking_on_chan{false};

  bool tracking = false;
  std::uint8_t tracking_sequence = 0;
  std::int64_t tracking_stamp = 0;
  std::int64_t runnable_time = 0;

  Off locked_thread;
  std::uint64_t parent_id = 0;
  std::uintptr_t go_pc = 0;     // of the go statement that started it
  std::uintptr_t start_pc = 0;  // of its function
  Sudog* waiting = nullptr;
  std::int64_t wake_at = 0;
  std::atomic<std::uint32_t> select_done{0};  // set by the one waker that wins its select
  std::atomic<bool> running_cleanups{false};  // only ever cleared, which takes a locked operation
  Off bubble;
  Reservation reserved;
};
static_assert(offsetof(G, stackguard0) == G_STACKGUARD0 && offsetof(G, m) == G_M);
static_assert(offsetof(G, sched) == G_SCHED);

// A first-in, first-out list through G::schedlink.
class GQueue {
 public:
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] G* front() const { return head_; }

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

// A goroutine's place in one wait queue. A select has one for each of its cases.
struct Sudog {
  G* g = nullptr;
  Sudog* next = nullptr;  // in a semaphore's tree, the right child
  Sudog* prev = nullptr;  // there, the left child
  void* elem = nullptr;   // the value to send, the place to receive into, or the semaphore
  std::int64_t release_time = 0;
  std::uint32_t ticket = 0;  // in a semaphore's tree, the priority; once out, whether it was handed the count
  bool is_select = false;
  bool success = false;       // woken by a value, not by close
  Sudog* waitlink = nullptr;  // the next of this goroutine's sudogs, or of this semaphore's waiters
  Sudog* waittail = nullptr;
  Channel* channel = nullptr;
};

}  // namespace gmp
