// A token goes round a ring of goroutines, each of which waits for it, adds one, and passes it on. A round is
// one lap, and so one switch for each goroutine. The scenarios differ in what a goroutine waits on.
#include "core/chan.hpp"
#include "core/mutex.hpp"
#include "core/select.hpp"
#include "probes/workloads/gmp/host.hpp"

namespace workloads {
namespace {

class ChannelLink {
 public:
  [[gnu::always_inline]] void pass(std::uint64_t token) { gmp::chansend1(channel_.get(), &token); }

  [[gnu::always_inline]] std::uint64_t await() {
    std::uint64_t token = 0;
    gmp::chanrecv2(channel_.get(), &token);
    return token;
  }

 private:
  gmp::Chan<std::uint64_t> channel_;
};

// The usual shape of a select: work from one channel, or an order to stop from another.
class SelectLink {
 public:
  [[gnu::always_inline]] void pass(std::uint64_t token) { gmp::chansend1(channel_.get(), &token); }

  [[gnu::always_inline]] std::uint64_t await() {
    std::uint64_t token = 0;
    gmp::select(gmp::receiving(channel_, token), gmp::receiving(stop_));
    return token;
  }

 private:
  gmp::Chan<std::uint64_t> channel_;
  gmp::Chan<std::uint64_t> stop_;
};

// The mutex is kept locked, so that its goroutine parks on it until the one before unlocks it.
class MutexLink {
 public:
  MutexLink() { mutex_.lock(); }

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
      const WorkingSet memory = working_set(number);
      for (;;) {
        const std::uint64_t token = own.await();
        memory.touch();
        next.pass(token + 1);
      }
    });
  }

  void repeat(std::uint64_t rounds) override {
    const WorkingSet memory = working_set(0);
    for (; rounds > 0; --rounds) {
      memory.touch();
      links_[1].pass(token_ + 1);
      token_ = links_[0].await();
    }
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
      switching("chan-pingpong", "a value goes back and forth, or round a ring, over unbuffered channels"));
}

Scenario select_scenario() {
  return hosted_by<Ring<SelectLink>>(
      switching("select", "a ring in which each goroutine waits in a select of two channels"));
}

Scenario mutex_scenario() {
  return hosted_by<Ring<MutexLink>>(
      switching("mutex", "a ring in which each goroutine waits on a locked mutex"));
}

}  // namespace workloads
