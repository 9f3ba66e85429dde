#include "probes/instruments/stepper/decode.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace instruments {
namespace {

using Bytes = std::vector<std::uint8_t>;
using amd64::Flow;

TEST(DecodeAmd64, FindsLockedInstructions) {
  EXPECT_TRUE(amd64::is_locked(Bytes{0xf0, 0x48, 0x0f, 0xb1, 0x0a}));  // lock cmpxchg %rcx,(%rdx)
  EXPECT_TRUE(amd64::is_locked(Bytes{0x66, 0xf0, 0xff, 0x00}));        // lock incw (%rax)
  EXPECT_TRUE(amd64::is_locked(Bytes{0x48, 0x87, 0x08}));              // xchg %rcx,(%rax)
  EXPECT_TRUE(amd64::is_locked(Bytes{0x86, 0x48, 0x08}));              // xchg %cl,8(%rax)
  EXPECT_FALSE(amd64::is_locked(Bytes{0x48, 0x87, 0xca}));             // xchg %rcx,%rdx
  EXPECT_FALSE(amd64::is_locked(Bytes{0x66, 0x90}));                   // xchg %ax,%ax
  EXPECT_FALSE(amd64::is_locked(Bytes{0x48, 0x83, 0xe4, 0xf0}));       // and $-16,%rsp
}

TEST(DecodeAmd64, TellsFixedSuccessorsFromOthers) {
  EXPECT_EQ(amd64::flow_of(Bytes{0xe8, 0, 0, 0, 0}), Flow::fixed);  // call
  EXPECT_EQ(amd64::flow_of(Bytes{0xff, 0x00}), Flow::fixed);        // incl (%rax)
  EXPECT_EQ(amd64::flow_of(Bytes{0xff, 0x30}), Flow::fixed);        // push (%rax)
  EXPECT_EQ(amd64::flow_of(Bytes{0x41, 0xff, 0xd0}), Flow::other);  // call *%r8
  EXPECT_EQ(amd64::flow_of(Bytes{0x3e, 0xff, 0xe0}), Flow::other);  // notrack jmp *%rax
  EXPECT_EQ(amd64::flow_of(Bytes{0xc2, 0x80, 0x00}), Flow::other);  // ret $128
  EXPECT_EQ(amd64::flow_of(Bytes{0xf3, 0xc3}), Flow::plain_return);
  EXPECT_EQ(amd64::flow_of(Bytes{0x0f, 0x05}), Flow::system_call);
}

TEST(DecodeAmd64, TakesConditionalJumps) {
  constexpr std::uint64_t kZero = 0x40;
  constexpr std::uint64_t kSign = 0x80;
  constexpr std::uint64_t kOverflow = 0x800;
  const Bytes jne_back = {0x75, 0xf0};
  EXPECT_EQ(amd64::after_conditional(jne_back, 0x1000, 0), 0xff2U);
  EXPECT_EQ(amd64::after_conditional(jne_back, 0x1000, kZero), 0x1002U);
  const Bytes far_jl = {0x0f, 0x8c, 0x00, 0x01, 0x00, 0x00};
  EXPECT_EQ(amd64::after_conditional(far_jl, 0x1000, kSign), 0x1106U);
  EXPECT_EQ(amd64::after_conditional(far_jl, 0x1000, kSign | kOverflow), 0x1006U);
}

bool locked(std::uint32_t word) { return arm64::is_locked({reinterpret_cast<std::uint8_t*>(&word), 4}); }

TEST(DecodeArm64, FindsLockedInstructions) {
  EXPECT_TRUE(locked(0x88e0fc41));   // casal w0, w1, [x2]
  EXPECT_TRUE(locked(0xf8e08020));   // swpal x0, x0, [x1]
  EXPECT_TRUE(locked(0xb8e00020));   // ldaddal w0, w0, [x1]
  EXPECT_TRUE(locked(0x8811fc41));   // stlxr w17, w1, [x2]
  EXPECT_TRUE(locked(0xc89ffc20));   // stlr x0, [x1]
  EXPECT_FALSE(locked(0xc8dffc20));  // ldar x0, [x1]
  EXPECT_FALSE(locked(0xf8bfc020));  // ldapr x0, [x1]
  EXPECT_FALSE(locked(0x885ffc40));  // ldaxr w0, [x2]
  EXPECT_FALSE(locked(0xf8226820));  // str x0, [x1, x2]
}

TEST(DecodeArm64, FindsTheWaysOutOfAnExclusivePair) {
  EXPECT_TRUE(arm64::is_load_exclusive(0x885ffc40));
  EXPECT_FALSE(arm64::is_load_exclusive(0xc8dffc20));
  EXPECT_EQ(arm64::conditional_target(0x54000061, 0x1000), 0x100cU);       // b.ne .+12
  EXPECT_EQ(arm64::conditional_target(0x35ffff91, 0x1000), 0xff0U);        // cbnz w17, .-16
  EXPECT_EQ(arm64::conditional_target(0x3607ffe0, 0x1000), 0xffcU);        // tbz w0, #0, .-4
  EXPECT_EQ(arm64::conditional_target(0x14000003, 0x1000), std::nullopt);  // b
}

}  // namespace
}  // namespace instruments
