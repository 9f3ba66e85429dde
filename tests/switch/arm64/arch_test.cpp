#include <sys/auxv.h>
#include <sys/mman.h>

#include <csignal>
#include <cstring>

#include "core/os.hpp"
#include "tests/core/goroutines.hpp"
#include "tests/switch/registers.hpp"

extern "C" {
std::uintptr_t lr_after_morestack(std::uintptr_t value);
void branch_to_no_landing_pad();
extern const char __executable_start[];
extern const char etext[];
}

int widest_vector_bytes() { return 16; }

void make_flags_valid(RegisterImage& image) {
  std::array<std::uint64_t, 2> words{};
  std::memcpy(words.data(), image.data(), sizeof words);
  words = {words[0] & 0xf000'0000, words[1] & 0x1f};  // NZCV, and FPSR's exception flags
  std::memcpy(image.data(), words.data(), sizeof words);
}

namespace tests {
namespace {

TEST(LinkRegister, IsRestoredAfterMorestack) {
  run_in_order([] {
    gmp::go([] { gmp::gosched(); });
    gmp::request_preemption();
    EXPECT_EQ(lr_after_morestack(0x1234'5678), 0x1234'5678);
    EXPECT_EQ(gmp::counts().call_preemptions, 1);
  });
}

#ifdef __ARM_FEATURE_BTI_DEFAULT
constexpr bool kBuiltWithLandingPads = true;
#else
constexpr bool kBuiltWithLandingPads = false;
#endif

// The C library's start files keep a program from being marked for BTI, so this turns it on by hand.
void with_bti_enforced(void (*action)()) {
  void* text = const_cast<char*>(__executable_start);
  const std::size_t size = reinterpret_cast<std::uintptr_t>(etext) - reinterpret_cast<std::uintptr_t>(text);
  if (mprotect(text, size, PROT_READ | PROT_EXEC | PROT_BTI) != 0) _exit(1);
  action();
  _exit(0);
}

void switch_in_every_way() {
  run_on(1, [] {
    gmp::Chan<int> channel;
    start_spinning();
    gmp::go([&] {
      gmp::request_preemption();
      gmp::stack_check();
      stop_spinning();
      channel.send(1);
    });
    spin_with_registers(16);
    channel.receive();
  });
}

TEST(BranchProtectionDeathTest, EverySwitchLandsOnAPad) {
  if (!kBuiltWithLandingPads || (getauxval(AT_HWCAP2) & HWCAP2_BTI) == 0) {
    GTEST_SKIP() << "needs -mbranch-protection=standard, and a CPU with BTI";
  }
  EXPECT_EXIT(with_bti_enforced(branch_to_no_landing_pad), testing::KilledBySignal(SIGILL), "");
  EXPECT_EXIT(with_bti_enforced(switch_in_every_way), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace tests
