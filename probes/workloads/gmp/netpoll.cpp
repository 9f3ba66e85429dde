// A token goes round a ring of pipes. Each goroutine finds its own empty, and parks until the poller sees it
// filled. So a hop is a write, a read that fails, a poll and a read.
#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "core/file.hpp"
#include "probes/workloads/gmp/host.hpp"

namespace workloads {
namespace {

struct Message {
  std::uint64_t token = 0;
  std::int64_t written_at = 0;  // 0 unless latencies are wanted
};

class Netpoll final : public GmpWorkload {
 public:
  explicit Netpoll(const Sizes& sizes) : GmpWorkload(sizes), links_(sizes.goroutines) {}

  [[nodiscard]] std::uint64_t units() const override { return token_; }

 private:
  struct Link {
    std::optional<gmp::File> reader;
    std::optional<gmp::File> writer;
  };

  void pass(Link& link, std::uint64_t token) {
    const Message message{token, latencies().on() ? gmp::nanotime() : 0};
    expect(link.writer->write(&message, sizeof message) == sizeof message, "a pipe could be written");
  }

  std::uint64_t await(Link& link) {
    Message message;
    expect(link.reader->read(&message, sizeof message) == sizeof message, "a pipe could be read");
    if (message.written_at != 0) latencies().add(gmp::nanotime() - message.written_at);
    return message.token;
  }

  void start() override {
    for (Link& link : links_) {
      std::array<int, 2> ends{};
      expect(pipe2(ends.data(), O_CLOEXEC) == 0, "there were two files for each goroutine; check ulimit -n");
      link.reader.emplace(ends[0]);
      link.writer.emplace(ends[1]);
    }
    start_others([this](std::uint64_t number) {
      Link& own = links_[number];
      Link& next = links_[(number + 1) % links_.size()];
      for (;;) {
        const std::uint64_t token = await(own);
        turn(number);
        pass(next, token + 1);
      }
    });
  }

  void repeat(std::uint64_t rounds) override {
    for (; rounds > 0; --rounds) {
      pass(links_[1], token_ + 1);
      token_ = await(links_[0]);
      turn(0);
    }
  }

  [[nodiscard]] std::optional<Shape> shape() const override {
    return Shape{reasons(gmp::WaitReason::io_wait), {}};
  }
  void check() override {
    expect(token_ == rounds_done() * goroutines(), "the token visited every goroutine");
  }

  std::vector<Link> links_;
  std::uint64_t token_ = 0;
};

}  // namespace

Scenario netpoll_scenario() {
  Scenario scenario = switching("netpoll", "a goroutine blocks on a pipe, and the poller resumes it");
  scenario.per = "message";        // with several Ps, one can arrive before its reader has parked
  scenario.goroutines.most = 500;  // within the usual limit of 1024 open files
  scenario.timing_dependent = true;
  scenario.latency.emplace().pause = std::chrono::nanoseconds(0);
  return hosted_by<Netpoll>(scenario);
}

}  // namespace workloads
