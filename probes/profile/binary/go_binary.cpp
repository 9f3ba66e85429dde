#include "probes/profile/binary/go_binary.hpp"

#include <elf.h>

#include "probes/go/functions.hpp"

namespace profile {
namespace {

// The build information: this mark, the size of a pointer, flags, and at byte 32 the version.
constexpr std::string_view kMark = "\xff Go buildinf:";
constexpr unsigned kFlags = 15, kVersion = 32, kHasInlineVersion = 2;
// UPX leaves its mark just after the headers.
constexpr std::size_t kPackersHeader = 1024;
// The function table's own offsets have 32 bits.
constexpr std::size_t kLargestFile = std::size_t{4} << 30;

[[noreturn]] void throw_too_old(const std::string& version) {
  throw BadBinary("was built with " + version + ", which is too old; build it with Go 1." +
                  std::to_string(go::kOldest) + " or later");
}

[[noreturn]] void throw_obfuscated() {
  throw BadBinary("is obfuscated, as by garble: it names no release of Go; build it with plain 'go build'");
}

std::optional<Address> build_information(const Image& image) {
  std::optional<Address> found = image.section(".go.buildinfo");
  if (found && image.from(*found).starts_with(kMark)) return found;
  found.reset();
  image.find(kMark, 16, Image::Where::writable, [&](Address address) {
    found = address;
    return true;
  });
  return found;
}

std::optional<Mark> mark_within(const GoBinary& binary, const go::Function& known, const Function& function,
                                Address call) {
  const Architecture& architecture = binary.architecture;
  const std::uint32_t argument = architecture.first_argument_slot(binary.code_of(function));
  if (known.name == go::name::mcall && architecture.pushes_return_address)
    return Mark{Mark::end_and_stopped, argument};
  if ((known.traits & go::kEndsStack) != 0) return Mark{Mark::end};
  if ((known.traits & go::kTakesStopped) != 0) return Mark{Mark::stopped, argument};
  if ((known.traits & go::kTakesWoken) != 0) return Mark{Mark::woken, argument};
  if (known.role != go::Role::preempting) return std::nullopt;
  return Mark{Mark::interrupted,
              architecture.interrupted_caller_slot(binary.functions.frame_size(function, call).value_or(0))};
}

std::map<Address, Mark> marks_of(const GoBinary& binary) {
  std::map<Address, Mark> marks;
  for (const go::Function& known : go::functions()) {
    for (const Function& function : binary.functions.functions_named(known.name)) {
      if (!mark_within(binary, known, function, function.entry)) continue;
      for (const Reference& reference :
           binary.architecture.references_in(binary.code_of(function), function.entry)) {
        if (reference.kind != Reference::call) continue;
        // A new goroutine is made to return to the call in goexit, as if it had come from before that.
        marks[known.name == go::name::goexit ? reference.pc : reference.next] =
            *mark_within(binary, known, function, reference.pc);
      }
    }
  }
  return marks;
}

}  // namespace

std::unique_ptr<const GoBinary> GoBinary::read(int descriptor, const GoBinary* host) {
  auto file = std::make_shared<const MappedFile>(descriptor);
  const std::string_view bytes = file->bytes();
  if (!bytes.starts_with(ELFMAG) || bytes.size() < sizeof(Elf64_Ehdr)) return nullptr;
  if (bytes.substr(0, kPackersHeader).find("UPX!") != std::string_view::npos)
    throw BadBinary("is packed by UPX, which hides its tables; unpack it with 'upx -d'");
  if (bytes[EI_CLASS] != ELFCLASS64) {
    if (!file->find(bytes, kMark, [](std::size_t) { return true; })) return nullptr;
    throw BadBinary("is a 32-bit program; build it for amd64 or arm64");
  }
  Image image(std::move(file));
  const auto start = build_information(image);
  if (!start) {
    if (host != nullptr && image.section(".note.go.buildid"))
      return std::make_unique<const GoBinary>(std::move(image), host->version, host->minor);
    if (image.section(".gopclntab")) throw_obfuscated();
    return nullptr;
  }
  if (bytes.size() > kLargestFile) throw BadBinary("is larger than the limit of 4 GiB");
  if (image.machine() != EM_X86_64 && image.machine() != EM_AARCH64)
    throw BadBinary("is built for neither amd64 nor arm64");

  const std::string_view information = image.from(*start);
  if ((read_at<std::uint8_t>(information, kFlags) & kHasInlineVersion) == 0)
    throw_too_old("Go 1.17 or earlier");
  const std::size_t length = read_at<std::uint8_t>(information, kVersion);
  const std::string version(go::version_in(information.substr(kVersion + 1, length)));
  const std::optional<int> minor = go::minor_of(version);
  if (!minor) throw_obfuscated();
  if (*minor < go::kOldest) throw_too_old(version);
  return std::make_unique<const GoBinary>(std::move(image), version, *minor);
}

GoBinary::GoBinary(Image file, std::string go_version, int go_minor)
    : image(std::move(file)),
      architecture(image.machine() == EM_AARCH64 ? kArm64 : kAmd64),
      version(std::move(go_version)),
      minor(go_minor),
      functions(image),
      layout(layout_of(image, functions, architecture, go::release(minor))),
      marks(marks_of(*this)) {
  // Without these names no sample could be told to be the scheduler's, and the share would read 0.
  for (const std::string_view name : {go::name::mcall, go::name::schedule}) {
    if (!functions.mentions(name)) {
      throw BadBinary("has no function " + std::string(name) +
                      ", so its scheduler cannot be found; build it again with plain 'go build'");
    }
  }
  for (const go::Function& known : go::functions()) {
    if (known.is_in(minor) && (known.traits & go::kOnlyWhereUsed) == 0 && !functions.mentions(known.name))
      missing_functions.push_back(known.name);
  }
  image.file().release();
}

}  // namespace profile
