// Sockets and pipes, on which a goroutine waits without holding up its thread. Go's internal/poll.FD.
#pragma once

#include <cstddef>

#include "core/mutex.hpp"

namespace gmp {

struct PollDesc;

// Readers take turns, and so do writers. It has no deadlines.
class File {
 public:
  // Takes over `fd` and makes it non-blocking. Throws std::system_error if epoll refuses it, as it does an
  // ordinary file; `fd` is then still the caller's. Call it on a goroutine.
  explicit File(int fd);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  // Closes it. That may also happen after the runtime has ended.
  ~File();

  // Waits for some bytes and returns how many it read: 0 at the end, or -errno.
  long read(void* data, std::size_t size);

  // Waits until all is written and returns `size`, or -errno. As in C, a closed reader raises SIGPIPE.
  long write(const void* data, std::size_t size);

  // Makes the reads and writes that are waiting, and all later ones, return -EBADF.
  void close();

 private:
  const int fd_;
  PollDesc* desc_;
  Atomic<bool> closed_{false};
  Mutex reading_;
  Mutex writing_;
};

}  // namespace gmp
