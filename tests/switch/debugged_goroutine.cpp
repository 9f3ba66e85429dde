// A program for gdb to stop as a goroutine parks.
#include "core/chan.hpp"

[[gnu::noinline]] int wait_for_value(gmp::Chan<int>& channel) { return channel.receive().value_or(1); }

int main() {
  int status = 1;
  gmp::run({}, [&] {
    gmp::Chan<int> channel;
    gmp::go([&] { channel.send(0); });
    status = wait_for_value(channel);
  });
  return status;
}
