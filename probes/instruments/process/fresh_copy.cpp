#include "probes/instruments/process/fresh_copy.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <deque>

namespace probes {
namespace {

// The kernel hands out first the pages that were freed last, so earlier copies are held on to.
constexpr std::size_t kCopiesHeld = 6;

bool copy_into(int copy, const std::filesystem::path& program) {
  const int original = open(program.c_str(), O_RDONLY | O_CLOEXEC);
  ssize_t sent = 1;
  while (sent > 0) sent = sendfile(copy, original, nullptr, std::size_t{1} << 30);
  close(original);
  return sent == 0;
}

}  // namespace

std::filesystem::path fresh_copy(const std::filesystem::path& program) {
  static std::deque<int> held;
  const int copy = memfd_create(program.filename().c_str(), MFD_CLOEXEC);
  // By the parent's id, so that an emulator can open it too.
  const std::string path = fmt::format("/proc/{}/fd/{}", getpid(), copy);
  if (copy < 0 || !copy_into(copy, program) || access(path.c_str(), X_OK) != 0) {
    close(copy);
    return program;
  }
  held.push_back(copy);
  if (held.size() > kCopiesHeld) {
    close(held.front());
    held.pop_front();
  }
  return path;
}

}  // namespace probes
