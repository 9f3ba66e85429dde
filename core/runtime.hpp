// Goroutines in C++, modelled on Go 1.26. Channels, select and the mutex have their own headers.
//
// Everything but run() must be called from a goroutine. A goroutine may wake on another thread, so it must
// not keep errno or another thread-local value across a call that can block, nor block while handling an
// exception. A function that a library calls back must declare a ForeignCall before it uses any of this.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <new>
#include <stdexcept>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include "switch/switch.hpp"

// Marks a function that a signal may preempt at any instruction. It must hold no lock and use nothing
// thread-local, which rules out stack_check(). What it calls is not preemptible unless marked too.
#define GMP_PREEMPTIBLE [[gnu::section("gmp_preemptible"), gnu::noinline]]

namespace gmp {

// What sysmon does about a goroutine that has used up its time slice.
enum class Preemption {
  none,
  cooperative,  // makes its next stack_check() fail
  signal,       // also interrupts it, if it is in a GMP_PREEMPTIBLE function
};

// The addresses [low, high).
struct Stack {
  std::uintptr_t low = 0;
  std::uintptr_t high = 0;

  [[nodiscard]] std::size_t size() const { return high - low; }
  [[nodiscard]] bool contains(std::uintptr_t address) const { return low <= address && address < high; }
};

constexpr unsigned kMaxProcs = 1024;

struct Config {
  unsigned procs = 1;
  // The CPU for each P. Empty leaves threads where the kernel puts them.
  std::vector<int> cpus;
  // The address space reserved for each stack, which cannot move. Pages become resident as they are touched.
  std::size_t stack_bytes = std::size_t{64} << 10;
  std::size_t main_stack_bytes = std::size_t{1} << 20;
  // Without sysmon nothing is preempted for running long, and a system call keeps its P.
  bool sysmon = true;
  Preemption preemption = Preemption::signal;
  std::uint64_t seed = 1;
  // Called on each thread with the bounds of its g0 stack, before it runs a goroutine.
  std::function<void(Stack)> on_thread_start;
};

// Runs `main` as the first goroutine, starting on the calling thread, and passes on what it throws. Once it
// has returned, the others are abandoned at their next switch, without unwinding. One runtime runs at a time.
void run(const Config& config, const std::function<void()>& main);

// What Go calls a panic. One that leaves a goroutine other than the first ends the process with status 2.
class Panic : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A function on its way to a new goroutine, which keeps it at the top of its stack.
struct Launch {
  static constexpr std::size_t kMaxSize = 256;

  Closure* (*move_to)(void* place, void* function);
  void* function;
  std::size_t size;
};

// What Go's linker would record of a function that a go statement can start.
struct GoFunction {
  std::uintptr_t entry = 0;
  const char* name = nullptr;
  const GoFunction* next = nullptr;
};

// All of them. Each joins the list before main() runs.
inline const GoFunction* go_functions = nullptr;

void newproc(const Launch& launch);
[[noreturn]] void die_of_current_exception();

template <typename Function>
struct GoClosure : Closure {
  Function function;

  static Closure* move_to(void* place, void* function) {
    static_cast<void>(&kRecord);  // so that it exists
    return new (place) GoClosure{{&start}, std::move(*static_cast<Function*>(function))};
  }

  static void start(Closure* closure) {
    stack_check();
    auto* self = static_cast<GoClosure*>(closure);
    try {
      self->function();
    } catch (...) {
      die_of_current_exception();
    }
    self->~GoClosure();
  }

  static inline const GoFunction kRecord{reinterpret_cast<std::uintptr_t>(&start), typeid(Function).name(),
                                         std::exchange(go_functions, &GoClosure::kRecord)};
};

// The go statement.
template <typename Function>
void go(Function function) {
  using Stored = GoClosure<Function>;
  static_assert(sizeof(Stored) <= Launch::kMaxSize, "capture large things by reference");
  static_assert(alignof(Stored) <= 16);
  static_assert(std::is_nothrow_move_constructible_v<Function>);
  newproc({&Stored::move_to, &function, sizeof(Stored)});
}

void gosched_m(G* g);

// runtime.Gosched: goes to the back of the global queue. Inlined into its caller, as Go's is.
[[gnu::always_inline]] inline void gosched() { mcall(gosched_m); }

// time.Sleep.
void sleep(std::chrono::nanoseconds duration);

// The monotonic clock, in nanoseconds. Any thread may ask.
std::int64_t nanotime();

// syscall.Syscall: a system call during which the P may be given to another thread. Returns -errno on
// failure.
long syscall(long number, long first = 0, long second = 0, long third = 0);

// Asks for the calling goroutine to be preempted, as sysmon would, but sends no signal.
void request_preemption();

// Whether signals can preempt in this build. ThreadSanitizer delays them and hands over a copy of the
// context.
bool signal_preemption_works();

// What has happened since the runtime started.
struct Counts {
  std::uint64_t switches = 0;            // times that g0 resumed a goroutine
  std::uint64_t goroutines = 0;          // started
  std::uint64_t steals = 0;              // goroutines taken from another P
  std::uint64_t overflows = 0;           // times that a full ring spilled into the global queue
  std::uint64_t stack_growths = 0;       // times that a stack's limit was raised
  std::uint64_t call_preemptions = 0;    // at a stack check
  std::uint64_t signal_preemptions = 0;  // at any instruction
  std::uint64_t handoffs = 0;            // Ps that sysmon took from a system call
  std::uint64_t starving_handoffs = 0;   // mutexes passed straight to a starving waiter
};
Counts counts();

}  // namespace gmp
