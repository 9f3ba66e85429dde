// A token goes round a ring of goroutines, each of which waits for it, adds one, and passes it on. A round is
// one lap, and so one switch for each goroutine. The scenarios differ in what a goroutine waits on.
#include "core/chan.hpp"
#include "core/mutex.hpp"
#include "core/select.hpp"
#include "probes/workloads/gmp/host.hpp"

namespace workloads {
namespace {

using gmp::WaitReason;

// A goroutine that is preempted just after its send is late for its receive. The one before it then parks in
// its own send, which makes that one late in turn, for ever. Each hop is still one switch.
class ChannelLink {
 public:
  static Reasons parks(bool mended) {
    return mended ? reasons(WaitReason::chan_receive)
                  : reasons(WaitReason::chan_receive, WaitReason::chan_send);
  }

  // A pair has no hop left that parks in a receive, so it is put right at the start of each batch.
  [[gnu::always_inline]] void pass_first(std::uint64_t token) {
    if (gmp::chansend(channel_.get(), &token, false)) return;
    gmp::gosched();
    pass(token);
  }

  [[gnu::always_inline]] void pass(std::uint64_t token) { gmp::chansend1(channel_.get(), &token); }

  [[gnu::always_inline]] std::uint64_t await() {
    std::uint64_t token = 0;
    gmp::chanrecv2(channel_.get(), &token);
    return token;
  }

 private:
  gmp::Chan<std::uint64_t> channel_;
};

// The usual shape of a select: work from one channel, or an order to stop from another. The slot in
// the channel is used only while its goroutine is late, and keeps the one before from parking in the send.
class SelectLink {
 public:
  static Reasons parks(bool /*mended*/) { return reasons(WaitReason::select); }

  [[gnu::always_inline]] void pass_first(std::uint64_t token) { pass(token); }
  [[gnu::always_inline]] void pass(std::uint64_t token) { gmp::chansend1(channel_.get(), &token); }

  [[gnu::always_inline]] std::uint64_t await() {
    std::uint64_t token = 0;
    gmp::select(gmp::receiving(channel_, token), gmp::receiving(stop_));
    return token;
  }

 private:
  gmp::Chan<std::uint64_t> channel_{1};
  gmp::Chan<std::uint64_t> stop_;
};

// The mutex is kept locked, so that its goroutine parks on it until the one before unlocks it.
class MutexLink {
 public:
  MutexLink() { mutex_.lock(); }

  static Reasons parks(bool /*mended*/) { return reasons(WaitReason::mutex); }

  [[gnu::always_inline]] void pass_first(std::uint64_t token) { pass(token); }
  [[gnu::always_inline]] void pass(std::uint64_t token) {
    token_ = token;
    mutex_.unlock();
  }

  [[gnu::always_inline]] std::uint64_t await() {
    mutex_.lock();
    return token_;
  }

 private:
  gmp::Mutex mutex_;
  std::uint64_t token_ = 0;
};

template <typename Link>
class Ring final : public GmpWorkload {
 public:
  explicit Ring(const Sizes& sizes) : GmpWorkload(sizes), links_(sizes.goroutines) {}

 private:
  void start() override {
    start_others([this](std::uint64_t number) {
      Link& own = links_[number];
      Link& next = links_[(number + 1) % links_.size()];
      for (;;) {
        const std::uint64_t token = own.await();
        turn(number);
        next.pass(token + 1);
      }
    });
  }

  void repeat(std::uint64_t rounds) override {
    if (rounds == 0) return;
    links_[1].pass_first(token_ + 1);
    for (;;) {
      token_ = links_[0].await();
      turn(0);
      if (--rounds == 0) return;
      links_[1].pass(token_ + 1);
    }
  }

  [[nodiscard]] std::optional<Shape> shape() const override {
    return Shape{Link::parks(goroutines() == 2 && procs() == 1), goroutines()};
  }

  void check() override {
    expect(token_ == rounds_done() * goroutines(), "the token visited every goroutine");
  }

  std::vector<Link> links_;
  std::uint64_t token_ = 0;
};

}  // namespace

Scenario chan_pingpong_scenario() {
  return hosted_by<Ring<ChannelLink>>(
      switching("chan-pingpong", "a value goes round a ring of unbuffered channels"));
}

Scenario select_scenario() {
  return hosted_by<Ring<SelectLink>>(
      switching("select", "a ring whose goroutines wait in a select of two channels"));
}

Scenario mutex_scenario() {
  return hosted_by<Ring<MutexLink>>(switching("mutex", "a ring whose goroutines wait on a locked mutex"));
}

}  // namespace workloads
