#include "probes/instruments/stepper/decode.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace instruments {
namespace {

using Bytes = std::vector<std::uint8_t>;

Executed decoded(const Bytes& bytes) { return amd64::decode(bytes, 0); }

TEST(DecodeAmd64, FindsLockedInstructions) {
  EXPECT_TRUE(decoded({0xf0, 0x48, 0x0f, 0xb1, 0x0a}).locked);  // lock cmpxchg %rcx,(%rdx)
  EXPECT_TRUE(decoded({0x66, 0xf0, 0xff, 0x00}).locked);        // lock incw (%rax)
  EXPECT_TRUE(decoded({0x48, 0x87, 0x08}).locked);              // xchg %rcx,(%rax)
  EXPECT_TRUE(decoded({0x86, 0x48, 0x08}).locked);              // xchg %cl,8(%rax)
  EXPECT_FALSE(decoded({0x48, 0x87, 0xca}).locked);             // xchg %rcx,%rdx
  EXPECT_FALSE(decoded({0x66, 0x90}).locked);                   // xchg %ax,%ax
  EXPECT_FALSE(decoded({0x48, 0x83, 0xe4, 0xf0}).locked);       // and $-16,%rsp
}

TEST(DecodeAmd64, TellsCallsAndReturnsFromJumps) {
  EXPECT_EQ(decoded({0xe8, 0, 0, 0, 0}).flow, Flow::call);
  EXPECT_EQ(decoded({0x41, 0xff, 0xd0}).flow, Flow::call);           // call *%r8
  EXPECT_EQ(decoded({0x3e, 0xff, 0xe0}).flow, Flow::indirect_jump);  // notrack jmp *%rax
  EXPECT_EQ(decoded({0xf3, 0xc3}).flow, Flow::back);
  EXPECT_EQ(decoded({0xeb, 0x10}).flow, Flow::onward);  // jmp
  EXPECT_EQ(decoded({0xff, 0x30}).flow, Flow::onward);  // push (%rax)
}

Executed decoded_word(std::uint32_t word) {
  return arm64::decode({reinterpret_cast<std::uint8_t*>(&word), 4}, 0);
}
bool locked(std::uint32_t word) { return decoded_word(word).locked; }

TEST(DecodeArm64, TellsCallsAndReturnsFromJumps) {
  EXPECT_EQ(decoded_word(0x97fffff0).flow, Flow::call);           // bl
  EXPECT_EQ(decoded_word(0xd63f0080).flow, Flow::call);           // blr x4
  EXPECT_EQ(decoded_word(0xd61f00c0).flow, Flow::indirect_jump);  // br x6
  EXPECT_EQ(decoded_word(0xd65f03c0).flow, Flow::back);           // ret
  EXPECT_EQ(decoded_word(0xd65f0bff).flow, Flow::back);           // retaa
  EXPECT_EQ(decoded_word(0x14000003).flow, Flow::onward);         // b
}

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
