#include "probes/profile/binary/go_binary.hpp"

#include <elf.h>

#include <charconv>

#include "probes/profile/arch.hpp"

namespace profile {
namespace {

// The build information: this mark, the size of a pointer, flags, and at byte 32 the version.
constexpr std::string_view kMark = "\xff Go buildinf:";
constexpr unsigned kFlags = 15, kVersion = 32, kHasInlineVersion = 2;

[[noreturn]] void throw_too_old(const std::string& version) {
  throw BadBinary("was built with " + version + ", which is too old; build it with Go 1." +
                  std::to_string(kOldestRelease) + " or later");
}

}  // namespace

std::unique_ptr<const GoBinary> GoBinary::read(std::string file) {
  if (!file.starts_with(ELFMAG) || file.size() < sizeof(Elf64_Ehdr)) return nullptr;
  if (file[EI_CLASS] != ELFCLASS64) {
    if (file.find(kMark) == std::string::npos) return nullptr;
    throw BadBinary("is a 32-bit program; build it for amd64 or arm64");
  }
  Image image(std::move(file));
  const std::vector<Address> marks = image.find(kMark, 16, Image::Where::writable);
  if (marks.empty()) return nullptr;
  if (image.machine() != kElfMachine)
    throw BadBinary("is built for another architecture than this machine's");

  const std::string_view information = image.from(marks.front());
  if ((read_at<std::uint8_t>(information, kFlags) & kHasInlineVersion) == 0)
    throw_too_old("Go 1.17 or earlier");
  const std::size_t length = read_at<std::uint8_t>(information, kVersion);
  std::string_view text = information.substr(kVersion + 1, length);
  // Other words may surround it, as in "devel go1.27-abcdef Tue Jan 5" and "go1.24.1 X:boringcrypto".
  text.remove_prefix(std::min(text.find("go1."), text.size()));
  const std::string version(text.substr(0, text.find(' ')));
  int release = 0;
  if (version.empty() ||
      std::from_chars(&version[4], version.data() + version.size(), release).ec != std::errc()) {
    throw_damaged("it names no release of Go");
  }
  if (release < kOldestRelease) throw_too_old(version);
  return std::make_unique<const GoBinary>(std::move(image), version, release);
}

GoBinary::GoBinary(Image file, std::string go_version, int minor)
    : image(std::move(file)),
      version(std::move(go_version)),
      release(minor),
      functions(image, release <= kNewestRelease) {
  // Without these names no sample could be told to be the scheduler's, and the share would read 0.
  for (const char* name : {"runtime.mcall", "runtime.schedule"}) {
    if (!functions.function_named(name)) {
      throw BadBinary(std::string("has no function ") + name +
                      ", so its scheduler cannot be found; build it again with plain 'go build'");
    }
  }
  if (release > kNewestRelease) return;
  goroutines = goroutine_layout(image);
  if (goroutines) counters = counter_layout(image, functions, release);
}

}  // namespace profile
