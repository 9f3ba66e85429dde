// confine ERRNO CALL,CALL... PROGRAM [ARGUMENT...]: runs a program under a seccomp filter, as a container
// does, in which those system calls fail with that error number. With `kill` for the number, they kill it.
#include <seccomp.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

int main(int argc, char** argv) {
  if (argc < 4) return 125;
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  const auto action =
      std::strcmp(argv[1], "kill") == 0 ? SCMP_ACT_KILL_PROCESS : SCMP_ACT_ERRNO(std::atoi(argv[1]));
  for (const char* call = std::strtok(argv[2], ","); call != nullptr; call = std::strtok(nullptr, ",")) {
    if (seccomp_rule_add(filter, action, seccomp_syscall_resolve_name(call), 0) != 0) {
      return 125;
    }
  }
  if (seccomp_load(filter) == 0) execvp(argv[3], argv + 3);
  std::perror(argv[3]);
  return 125;
}
