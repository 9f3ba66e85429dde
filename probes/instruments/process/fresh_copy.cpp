#include "probes/instruments/process/fresh_copy.hpp"

#include <elf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>

namespace probes {
namespace {

// The kernel hands out first the pages that were freed last, so earlier copies are held on to.
constexpr std::size_t kCopiesHeld = 6;

// Most of a worker's file is debugging information, which the kernel never loads.
std::size_t bytes_needed(int file) {
  Elf64_Ehdr header{};
  if (pread(file, &header, sizeof header, 0) != sizeof header ||
      std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
    return lseek(file, 0, SEEK_END);
  }
  std::size_t needed = 0;
  for (Elf64_Phdr segment{}; header.e_phnum > 0; --header.e_phnum, header.e_phoff += sizeof segment) {
    if (pread(file, &segment, sizeof segment, header.e_phoff) == sizeof segment) {
      needed = std::max(needed, segment.p_offset + segment.p_filesz);
    }
  }
  return needed;
}

bool copy_into(int copy, const std::filesystem::path& program) {
  const int original = open(program.c_str(), O_RDONLY | O_CLOEXEC);
  if (original < 0) return false;
  const auto needed = static_cast<off_t>(bytes_needed(original));
  off_t done = 0;
  while (done < needed && sendfile(copy, original, &done, needed - done) > 0) {
  }
  close(original);
  return done == needed;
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
