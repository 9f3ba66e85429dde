// The switch as an ABI: what C++ code may rely on across it.
#include <unwind.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "core/scheduler.hpp"
#include "tests/core/goroutines.hpp"
#include "tests/switch/registers.hpp"

RegisterImage registers_in;
RegisterImage registers_out;

namespace tests {
namespace {

using gmp::go;

RegisterImage random_image(unsigned seed) {
  std::mt19937 random(seed);
  RegisterImage image;
  std::ranges::generate(image, random);
  make_flags_valid(image);
  return image;
}

void expect_registers(const RegisterImage& expected, std::size_t bytes) {
  EXPECT_GE(bytes, 48);
  const auto differing =
      std::mismatch(expected.begin(), expected.begin() + bytes, registers_out.begin()).first;
  EXPECT_EQ(differing - expected.begin(), bytes) << "the offset of the first byte that changed";
}

[[gnu::noinline]] void yield() { gmp::gosched(); }

[[gnu::noinline]] void be_preempted() {
  gmp::request_preemption();
  gmp::stack_check();
}

void visit_g0() {
  gmp::systemstack([] {});
}

void read_clock() { gmp::nanotime1(); }

// The caller has a value of its own in g's register.
template <void (*kFunction)()>
void from_library() {
  const gmp::ForeignCall call;
  kFunction();
}

TEST(Switch, KeepsCalleeSavedRegisters) {
  for (void (*const way)() :
       {from_library<yield>, from_library<be_preempted>, from_library<visit_g0>, from_library<read_clock>}) {
    run_in_order([&] {
      in_parallel(3, [&](int number) {
        const RegisterImage own = registers_in = random_image(number);
        expect_registers(own, call_with_registers(way));
      });
    });
  }
}

TEST(Switch, ASignalPreemptionKeepsEveryRegisterAndTheFlags) {
  if (!gmp::signal_preemption_works()) GTEST_SKIP();
  for (const unsigned seed : {1, 2, 3}) {
    run_on(1, [&] {
      go([&] {
        registers_in = random_image(seed + 100);
        stop_spinning();
        spin_with_registers(widest_vector_bytes());
      });
      const RegisterImage own = registers_in = random_image(seed);
      start_spinning();
      const std::size_t bytes = spin_with_registers(widest_vector_bytes());
      EXPECT_GE(bytes, 512);
      expect_registers(own, bytes);
      EXPECT_GE(gmp::counts().signal_preemptions + gmp::counts().call_preemptions, 1);
    });
  }
}

// A leaf, whose arguments are still in their registers at the check.
[[gnu::noinline]] double weigh(long a, long b, long c, long d, long e, long f, double x, double y) {
  gmp::stack_check();
  return static_cast<double>(a + 10 * b + 100 * c + 1000 * d + 10'000 * e + 100'000 * f) + x / 2 + y / 4;
}

TEST(Switch, AFailedStackCheckKeepsArguments) {
  run_in_order([] {
    in_parallel(3, [](int n) {
      gmp::request_preemption();
      EXPECT_EQ(weigh(n, n + 1, n + 2, n + 3, n + 4, n + 5, n, 2 * n), 543'210 + 111'112 * n);
    });
    EXPECT_EQ(gmp::counts().call_preemptions, 3);
  });
}

TEST(Switch, KeepsFloatingPointValuesThatAreLiveInItsOwnCaller) {
  run_in_order([] {
    in_parallel(3, [](int number) {
      double sum = 0;
      long double wide = 0;
      for (int step = 0; step < 100; ++step) {
        sum += number + 0.5;
        wide += number + 0.25L;
        gmp::gosched();
      }
      EXPECT_EQ(sum, 100 * number + 50);
      EXPECT_EQ(wide, 100 * number + 25);
    });
  });
}

[[gnu::noinline]] std::uintptr_t frame() {
  return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
}

TEST(Switch, RunsCallbacksOnG0AndAlignsEveryStack) {
  static std::uintptr_t seen = 0;
  run_in_order([] {
    const gmp::G* g = gmp::getg();
    const auto expect_on = [](const gmp::G* owner) {
      EXPECT_TRUE(owner->reserved.range.contains(seen));
      EXPECT_EQ(std::exchange(seen, 0) % 16, 0);
    };
    seen = frame();
    expect_on(g);
    gmp::systemstack([] { seen = frame(); });
    expect_on(g->m->g0);
    gmp::systemstack([] { gmp::systemstack([] { seen = frame(); }); });
    expect_on(g->m->g0);
    gmp::mcall([](gmp::G* parked) {
      seen = frame();
      gmp::resume(parked);
    });
    expect_on(g->m->g0);
    EXPECT_EQ(gmp::getg(), g);
  });
}

TEST(Switch, GetgFollowsEveryChangeOfStack) {
  static const auto expect_g0 = [] {
    EXPECT_EQ(gmp::getg(), gmp::thread_g());
    EXPECT_EQ(gmp::getg(), gmp::getg()->m->g0);
  };
  run_on(2, [] {
    in_parallel(4, [](int /*number*/) {
      const gmp::G* g = gmp::getg();
      gmp::systemstack(expect_g0);
      EXPECT_EQ(gmp::getg(), g);
      gmp::mcall([](gmp::G* parked) {
        expect_g0();
        gmp::gosched_m(parked);
      });
      be_preempted();
      EXPECT_EQ(gmp::getg(), g);
      EXPECT_EQ(gmp::thread_g(), g);
    });
  });
  EXPECT_EQ(gmp::thread_g(), nullptr);
}

TEST(Switch, RunGivesItsCallerEveryRegisterBack) {
  const RegisterImage own = registers_in = random_image(7);
  expect_registers(own, call_with_registers([] { run_on(2, yield); }));
}

TEST(Switch, ReadsTheClockOnAGoroutineAndOnG0) {
  run_in_order([] {
    std::array<std::int64_t, 4> times{gmp::nanotime(), gmp::nanotime1()};
    gmp::systemstack([&] { times[2] = gmp::nanotime1(); });
    times[3] = gmp::nanotime();
    EXPECT_TRUE(std::ranges::is_sorted(times));
    EXPECT_EQ(gmp::getg()->m->vdso_sp | gmp::getg()->m->vdso_pc, 0);
  });
}

TEST(Switch, McallFillsTheGobufAndGogoClearsIt) {
  static gmp::Gobuf saved;
  static std::uintptr_t frame_below_callback = 1;
  run_in_order([] {
    gmp::mcall([](gmp::G* parked) {
      saved = parked->sched;
      frame_below_callback = *static_cast<std::uintptr_t*>(__builtin_frame_address(0));
      gmp::resume(parked);
    });
    const gmp::G* g = gmp::getg();
    EXPECT_EQ(g->sched.sp | g->sched.bp | g->sched.lr, 0);
    EXPECT_TRUE(g->reserved.range.contains(saved.sp));
    EXPECT_EQ(saved.bp, reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)));
    EXPECT_EQ(saved.lr, 0);
    EXPECT_EQ(saved.g, g);
    EXPECT_EQ(frame_below_callback, 0);
  });
}

TEST(Switch, AGoroutineCanCallVariadicFunctionsAndCatchExceptions) {
  run_on(2, [] {
    in_parallel(8, [](int number) {
      std::array<char, 32> text{};
      std::snprintf(text.data(), text.size(), "%d %.2f", number, 1.25);
      EXPECT_EQ(panic_of([&] {
                  gmp::gosched();
                  throw gmp::Panic(text.data());
                }),
                std::to_string(number) + " 1.25");
    });
  });
}

TEST(Switch, UnwindingEndsInGoexit) {
  run_in_order([] {
    std::vector<std::uintptr_t> functions;
    const auto collect = [](_Unwind_Context* context, void* list) {
      if (_Unwind_GetIP(context) != 0)
        static_cast<decltype(&functions)>(list)->push_back(_Unwind_GetRegionStart(context));
      return _URC_NO_REASON;
    };
    EXPECT_EQ(_Unwind_Backtrace(collect, &functions), _URC_END_OF_STACK);
    EXPECT_EQ(functions.back(), reinterpret_cast<std::uintptr_t>(&gmp::gmp_goexit));
  });
}

TEST(SwitchDeathTest, McallOnG0IsRefused) {
  EXPECT_DEATH(run_in_order([] { gmp::systemstack(yield); }), "g0 tried to leave its own stack");
}

}  // namespace
}  // namespace tests
