// Runs every scenario of the built-in runtime with BTI and PAC enforced, and shows that they are.
// Debian's start files have no landing pads, so the linker does not mark the program, and it guards itself.
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <string>

#include "probes/workloads/catalog.hpp"

extern "C" char __executable_start, etext;
extern "C" void without_pad();
extern "C" void with_bad_signature(std::uint64_t salt);

asm(R"(
  .text
without_pad:
  ret
with_bad_signature:
  bti c
  mov x17, x30
  mov x16, x0
  pacia1716
  mov x30, x17
  autiasp
  ret
)");

namespace {

template <typename Body>
bool is_killed(const Body& body) {
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_DUMPABLE, 0);
    body();
    _exit(0);
  }
  int status = 0;
  return waitpid(child, &status, 0) == child && WIFSIGNALED(status);
}

bool is_enforced() {
  void (*volatile const target)() = without_pad;
  // A signature has few bits, so now and then a wrong one passes.
  bool bad_signature_kills = false;
  for (std::uint64_t salt = 0; salt < 8 && !bad_signature_kills; ++salt) {
    bad_signature_kills = is_killed([&] { with_bad_signature(salt); });
  }
  return bad_signature_kills && is_killed([&] { target(); });
}

}  // namespace

int main() {
  if (mprotect(&__executable_start, &etext - &__executable_start, PROT_READ | PROT_EXEC | PROT_BTI) != 0 ||
      !is_enforced()) {
    std::puts("BTI and PAC are not enforced");
    return 1;
  }
  for (const workloads::Scenario& scenario : workloads::find_runtime("gmp")->scenarios()) {
    std::puts(std::string(scenario.name).c_str());
    std::fflush(stdout);
    scenario.host(
        {scenario.goroutines.usual, scenario.procs.usual, scenario.buffer.usual, scenario.working_set.usual},
        {}, [](workloads::Workload& workload) { workload.run(3); });
  }
  _exit(0);  // the start files' exit handlers have no pads either
}
