// The system calls that fail with EINTR after a stop, though no signal's handler has run.
#pragma once

#include <sys/syscall.h>

#include <algorithm>

namespace profile {

// From signal(7), less epoll_wait, which only amd64 has. Those on sockets fail only if a timeout is set. Each
// has done nothing when it fails.
inline bool is_broken_by_stops(long call) {
  constexpr long kCalls[] = {
      SYS_epoll_pwait,  SYS_epoll_pwait2,   SYS_rt_sigtimedwait, SYS_semop,   SYS_semtimedop, SYS_read,
      SYS_readv,        SYS_write,          SYS_writev,          SYS_accept,  SYS_accept4,    SYS_connect,
      SYS_recvfrom,     SYS_recvmsg,        SYS_recvmmsg,        SYS_sendto,  SYS_sendmsg,    SYS_sendmmsg,
      SYS_io_getevents, SYS_io_uring_enter, SYS_splice,          SYS_sendfile};
  return std::ranges::count(kCalls, call) != 0;
}

}  // namespace profile
