#include "probes/profile/binary/image.hpp"

#include <elf.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>

namespace profile {
namespace {

constexpr std::size_t kMostSegments = 64;
// A search holds this much of the file in memory at a time.
constexpr std::size_t kSearchStep = 4 << 20;
constexpr std::uint64_t kLargestPage = 64 << 10;

Elf64_Rela relocation(std::string_view table, std::uint32_t place) {
  return read_at<Elf64_Rela>(table, place * sizeof(Elf64_Rela));
}

}  // namespace

void throw_damaged(std::string_view what) {
  throw BadBinary("is damaged or truncated (" + std::string(what) + "); build or copy it again");
}

MappedFile::MappedFile(int descriptor) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return;
  const void* const start = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (start != MAP_FAILED)
    bytes_ = {static_cast<const char*>(start), static_cast<std::size_t>(status.st_size)};
}

MappedFile::~MappedFile() { munmap(const_cast<char*>(bytes_.data()), bytes_.size()); }

void MappedFile::release() const { madvise(const_cast<char*>(bytes_.data()), bytes_.size(), MADV_DONTNEED); }

bool MappedFile::find(std::string_view part, std::string_view wanted,
                      const std::function<bool(std::size_t)>& take) const {
  for (std::size_t start = 0; start < part.size(); start += kSearchStep) {
    if (start != 0) release();
    const std::string_view step = part.substr(start, kSearchStep + wanted.size() - 1);
    const char* const end = step.data() + step.size();
    for (const char* at = step.data();; ++at) {
      at = static_cast<const char*>(memmem(at, end - at, wanted.data(), wanted.size()));
      if (at == nullptr) break;
      if (take(at - part.data())) return true;
    }
  }
  return false;
}

Image::Image(std::shared_ptr<const MappedFile> file) : file_(std::move(file)) {
  const std::string_view bytes = file_->bytes();
  const auto header = read_at<Elf64_Ehdr>(bytes, 0);
  machine_ = header.e_machine;
  if (header.e_phnum > kMostSegments) throw_damaged("it has too many segments");
  std::string_view dynamic;
  for (unsigned index = 0; index < header.e_phnum; ++index) {
    const auto segment = read_at<Elf64_Phdr>(bytes, header.e_phoff + index * sizeof(Elf64_Phdr));
    if ((segment.p_type != PT_LOAD && segment.p_type != PT_DYNAMIC) || segment.p_filesz == 0) continue;
    if (segment.p_offset > bytes.size() || segment.p_filesz > bytes.size() - segment.p_offset) {
      throw_damaged("a segment lies beyond the end of the file");
    }
    if (segment.p_type == PT_DYNAMIC) {
      dynamic = bytes.substr(segment.p_offset, segment.p_filesz);
    } else {
      segments_.push_back({segment.p_vaddr, segment.p_offset, segment.p_filesz, segment.p_flags});
    }
  }
  index_relocations(dynamic);
}

void Image::index_relocations(std::string_view dynamic) {
  Address start = 0;
  std::uint64_t size = 0;
  for (std::size_t at = 0; at + sizeof(Elf64_Dyn) <= dynamic.size(); at += sizeof(Elf64_Dyn)) {
    const auto entry = read_at<Elf64_Dyn>(dynamic, at);
    if (entry.d_tag == DT_RELA) start = entry.d_un.d_ptr;
    if (entry.d_tag == DT_RELASZ) size = entry.d_un.d_val;
  }
  relocations_ = from(start).substr(0, size);
  const unsigned relative = machine_ == EM_AARCH64 ? R_AARCH64_RELATIVE : R_X86_64_RELATIVE;
  for (std::uint32_t place = 0; place < relocations_.size() / sizeof(Elf64_Rela); ++place) {
    if (ELF64_R_TYPE(relocation(relocations_, place).r_info) == relative) relative_.push_back(place);
  }
  const auto address_of = [this](std::uint32_t place) { return relocation(relocations_, place).r_offset; };
  if (!std::ranges::is_sorted(relative_, {}, address_of)) std::ranges::sort(relative_, {}, address_of);
}

std::string_view Image::from(Address address) const {
  for (const Segment& segment : segments_) {
    if (const std::uint64_t skipped = address - segment.address; skipped < segment.size) {
      return file_->bytes().substr(segment.offset + skipped, segment.size - skipped);
    }
  }
  return {};
}

std::optional<std::uint64_t> Image::word(Address address) const {
  const std::string_view bytes = from(address);
  if (bytes.size() < sizeof(std::uint64_t)) return std::nullopt;
  const auto found = std::ranges::lower_bound(relative_, address, {}, [this](std::uint32_t place) {
    return relocation(relocations_, place).r_offset;
  });
  if (found != relative_.end() && relocation(relocations_, *found).r_offset == address)
    return relocation(relocations_, *found).r_addend;
  return read_at<std::uint64_t>(bytes, 0);
}

std::optional<Address> Image::code_address(std::uint64_t offset) const {
  for (const Segment& segment : segments_) {
    // A mapping begins at the start of a page.
    if ((segment.flags & PF_X) != 0 && offset + kLargestPage > segment.offset &&
        offset < segment.offset + segment.size)
      return segment.address + offset - segment.offset;
  }
  return std::nullopt;
}

std::optional<Address> Image::section(std::string_view name) const {
  const std::string_view bytes = file_->bytes();
  const auto header = read_at<Elf64_Ehdr>(bytes, 0);
  if (header.e_shoff > bytes.size() ||
      header.e_shnum > (bytes.size() - header.e_shoff) / sizeof(Elf64_Shdr) ||
      header.e_shstrndx >= header.e_shnum)
    return std::nullopt;
  const auto at = [&](unsigned index) {
    return read_at<Elf64_Shdr>(bytes, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  for (unsigned index = 0; index < header.e_shnum; ++index) {
    const std::uint64_t place = at(header.e_shstrndx).sh_offset + at(index).sh_name;
    const std::string_view text = bytes.substr(std::min(place, bytes.size()), name.size() + 1);
    if (text.starts_with(name) && text.ends_with('\0')) return at(index).sh_addr;
  }
  return std::nullopt;
}

bool Image::find(std::string_view bytes, unsigned alignment, Where where, const Take& take) const {
  // Go's tables come after its code and its constants.
  return std::any_of(segments_.rbegin(), segments_.rend(), [&](const Segment& segment) {
    return (where == Where::anywhere || (segment.flags & PF_W) != 0) &&
           file_->find(from(segment.address), bytes, [&](std::size_t at) {
             return (segment.address + at) % alignment == 0 && take(segment.address + at);
           });
  });
}

bool Image::find_pointer_to(Address address, const Take& take) const {
  for (const std::uint32_t place : relative_) {
    const Elf64_Rela entry = relocation(relocations_, place);
    if (static_cast<Address>(entry.r_addend) == address && take(entry.r_offset)) return true;
  }
  return find({reinterpret_cast<const char*>(&address), sizeof address}, sizeof address, Where::writable,
              take);
}

}  // namespace profile
