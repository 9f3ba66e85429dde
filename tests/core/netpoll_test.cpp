#include <fcntl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <deque>
#include <numeric>
#include <random>
#include <thread>

#include "core/file.hpp"
#include "core/scheduler.hpp"
#include "tests/core/goroutines.hpp"

namespace tests {
namespace {

using namespace std::chrono_literals;

// Not through the C library. ThreadSanitizer would see the opening but not the runtime's closing, and take a
// number that is used again for a race.
std::array<int, 2> socket_pair() {
  std::array<int, 2> ends{};
  EXPECT_EQ(::syscall(SYS_socketpair, AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  return ends;
}

struct Connection {
  explicit Connection(std::array<int, 2> ends = socket_pair()) : near(ends[0]), far(ends[1]) {}

  gmp::File near;
  gmp::File far;
};

// From outside the runtime, writes one byte once `ready` holds.
std::jthread write_when(int fd, const std::function<bool()>& ready) {
  return std::jthread([fd, ready] {
    while (!ready()) std::this_thread::sleep_for(100us);
    EXPECT_EQ(write(fd, "x", 1), 1);
  });
}

bool an_m_blocks_in_the_poller() { return gmp::sched->last_poll == gmp::kPollingNow; }

TEST(Netpoll, AReaderParksAndThePollerResumesItWithNoOtherThread) {
  run_in_order([] {
    Connection connection;
    gmp::Chan<char> got;
    const gmp::G* reader = nullptr;
    gmp::go([&] {
      reader = gmp::getg();
      char byte = 0;
      EXPECT_EQ(connection.far.read(&byte, 1), 1);
      got.send(byte);
    });
    settle();
    EXPECT_EQ(gmp::describe(reader->wait_reason), "IO wait");
    EXPECT_EQ(connection.near.write("x", 1), 1);
    EXPECT_EQ(reader->status, gmp::Status::waiting) << "a write readies nobody";
    EXPECT_EQ(got.receive(), 'x');
    EXPECT_FALSE(gmp::sched->poller.has_waiters());
    EXPECT_EQ(gmp::sched->all_m.size(), 1);
  });
}

TEST(Netpoll, AWriterWaitsForRoomAndTheReaderSeesTheEnd) {
  std::vector<std::uint32_t> sent(1 << 18);
  std::iota(sent.begin(), sent.end(), 0);
  std::vector<std::uint32_t> received(sent.size() + 1);
  const long bytes = std::ssize(sent) * 4;
  run_in_order([&] {
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    Connection pipe(ends);
    in_parallel(2, [&](int number) {
      if (number == 0) {
        EXPECT_EQ(pipe.far.write(sent.data(), bytes), bytes);
        return pipe.far.close();
      }
      long done = 0;
      while (const long more = pipe.near.read(reinterpret_cast<char*>(received.data()) + done, 4)) {
        ASSERT_GT(more, 0);
        done += more;
        done += pipe.near.read(reinterpret_cast<char*>(received.data()) + done, bytes - done);
      }
      EXPECT_EQ(done, bytes);
    });
  });
  received.pop_back();
  EXPECT_EQ(received, sent);
}

TEST(Netpoll, CloseReleasesEveryReaderAndWriter) {
  const std::vector<char> too_much(16 << 20);
  run_in_order([&] {
    Connection connection;
    in_parallel(4, [&](int number) {
      char byte = 0;
      if (number == 0) {
        settle();
        connection.near.close();
      }
      EXPECT_EQ(number == 1 ? connection.near.write(too_much.data(), too_much.size())
                            : connection.near.read(&byte, 1),
                -EBADF);
    });
    EXPECT_FALSE(gmp::sched->poller.has_waiters());
  });
}

TEST(Netpoll, AnOrdinaryFileIsRefused) {
  const int fd = open("/dev/null", O_RDONLY);
  run_in_order([fd] { EXPECT_THROW(gmp::File{fd}, std::system_error); });
  EXPECT_EQ(close(fd), 0);
}

TEST(Netpoll, WaitingForAFileIsNoDeadlock) {
  const std::array<int, 2> ends = socket_pair();
  run_on(2, [&] {
    Connection connection(ends);
    const std::jthread writer = write_when(ends[1], an_m_blocks_in_the_poller);
    char byte = 0;
    EXPECT_EQ(connection.near.read(&byte, 1), 1);
  });
}

TEST(Netpoll, SysmonPollsWhenThePIsNeverIdle) {
  run_on(1, [] {
    Connection connection;
    std::atomic<bool> arrived = false;
    gmp::go([&] {
      char byte = 0;
      arrived = connection.far.read(&byte, 1) == 1;
    });
    while (!gmp::sched->poller.has_waiters()) gmp::gosched();
    connection.near.write("x", 1);
    while (!arrived) gmp::gosched();
  });
}

TEST(Netpoll, ATimerAndTheEndOfTheRuntimeEachBreakABlockingPoll) {
  std::optional<Connection> outlives_the_runtime;
  run_on(2, [&] {
    gmp::go([&file = outlives_the_runtime.emplace().far] {
      char byte = 0;
      file.read(&byte, 1);
      ADD_FAILURE() << "nothing was written";
    });
    for (int time = 0; time < 2; ++time) {
      while (!an_m_blocks_in_the_poller()) gmp::gosched();
      if (time == 0) gmp::sleep(1ms);
    }
  });
}

TEST(Netpoll, WaitsInWholeMillisecondsAsGoDoes) {
  EXPECT_EQ(gmp::poll_milliseconds(-5), 0);
  EXPECT_EQ(gmp::poll_milliseconds(0), 0);
  EXPECT_EQ(gmp::poll_milliseconds(1), 1);
  EXPECT_EQ(gmp::poll_milliseconds(2'999'999), 2);
  EXPECT_EQ(gmp::poll_milliseconds(gmp::kNever - 1), INT32_MAX);
  EXPECT_EQ(gmp::poll_milliseconds(gmp::kNever), -1);
}

class NetpollStress : public testing::TestWithParam<unsigned> {};
INSTANTIATE_TEST_SUITE_P(Procs, NetpollStress, testing::Values(1U, 2U, 3U, 8U),
                         testing::PrintToStringParamName());

// Each client has numbers echoed over connections that it keeps replacing, so that descriptors are reused
// while their events are under way. It ends each by closing one end or the other under the reading server.
TEST_P(NetpollStress, EchoesEverythingWhileConnectionsComeAndGo) {
  constexpr int kClients = 16;
  constexpr int kEach = std::min(STRESS_OPERATIONS / 1000, 1000);
  std::atomic<int> echoed = 0;
  run_on(GetParam(), [&] {
    in_parallel(kClients, [&](int client) {
      std::minstd_rand random(GetParam() * 100 + client + 1);
      for (int next = 0; next < kEach;) {
        Connection connection;
        in_parallel(2, [&](int side) {
          int value = 0;
          if (side == 0) {
            while (connection.far.read(&value, sizeof value) > 0) connection.far.write(&value, sizeof value);
            return;
          }
          for (const int end = std::min<int>(kEach, next + random() % 20); next < end; ++next) {
            connection.near.write(&next, sizeof next);
            if (random() % 64 == 0) gmp::sleep(std::chrono::microseconds(random() % 100));
            if (connection.near.read(&value, sizeof value) == sizeof value && value == next) ++echoed;
          }
          (random() % 2 == 0 ? connection.near : connection.far).close();
        });
      }
    });
  });
  EXPECT_EQ(echoed, kClients * kEach);
}

// One poll returns at most 128 events, and a ring holds 256 goroutines.
TEST_P(NetpollStress, WakesHundredsAtOnce) {
  constexpr int kReaders = 400;
  std::atomic<int> woken = 0;
  run_on(GetParam(), [&] {
    std::deque<Connection> connections(kReaders);
    in_parallel(kReaders + 1, [&](int number) {
      char byte = 0;
      if (number < kReaders) {
        woken += static_cast<int>(connections[number].far.read(&byte, 1));
      } else {
        gmp::sleep(1ms);
        for (Connection& connection : connections) connection.near.write("x", 1);
      }
    });
  });
  EXPECT_EQ(woken, kReaders);
}

}  // namespace
}  // namespace tests
