#include "core/file.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <mutex>

#include "core/scheduler.hpp"

namespace gmp {
namespace {

// Makes the system call, and waits for the poller whenever it would have blocked.
[[gnu::noinline]] long transfer(long call, int fd, const void* data, std::size_t size, Readiness& side,
                                const Atomic<bool>& closed) {
  stack_check();
  while (!closed) {
    const long result = syscall(call, fd, reinterpret_cast<long>(data), static_cast<long>(size));
    if (result == -EAGAIN) {
      side.wait(closed);
    } else if (result != -EINTR) {
      return result;
    }
  }
  return -EBADF;
}

}  // namespace

File::File(int fd) : fd_(fd), desc_(sched->poller.add(fd)) {
  fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
}

File::~File() {
  if (thread_g() != nullptr) {
    close();
  } else if (!closed_) {
    ::close(fd_);
  }
}

[[gnu::noinline]] long File::read(void* data, std::size_t size) {
  stack_check();
  const std::scoped_lock hold(reading_);
  if (closed_) return -EBADF;
  desc_->reader.reset();
  return transfer(SYS_read, fd_, data, size, desc_->reader, closed_);
}

[[gnu::noinline]] long File::write(const void* data, std::size_t size) {
  stack_check();
  const std::scoped_lock hold(writing_);
  if (closed_) return -EBADF;
  desc_->writer.reset();
  for (std::size_t done = 0; done < size;) {
    const long result =
        transfer(SYS_write, fd_, static_cast<const char*>(data) + done, size - done, desc_->writer, closed_);
    if (result < 0) return result;
    done += result;
  }
  return static_cast<long>(size);
}

// The number is given back only once nobody is using it, since the next file opened may get it.
void File::close() {
  if (closed_.exchange(true)) return;
  for (Readiness* side : {&desc_->reader, &desc_->writer}) {
    if (G* g = side->interrupt(); g != nullptr) {
      goready(g);
      sched->poller.count_waiters(-1);
    }
  }
  const std::lock_guard no_reader(reading_);
  const std::lock_guard no_writer(writing_);
  sched->poller.remove(fd_, desc_);
  syscall(SYS_close, fd_);
}

}  // namespace gmp
