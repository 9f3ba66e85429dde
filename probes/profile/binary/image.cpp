#include "probes/profile/binary/image.hpp"

#include <elf.h>

namespace profile {
namespace {

constexpr std::size_t kMostSegments = 64;
constexpr std::size_t kMostMatches = 16;

}  // namespace

void throw_damaged(std::string_view what) {
  throw BadBinary("is damaged or truncated (" + std::string(what) + "); build or copy it again");
}

Image::Image(std::string file) : file_(std::move(file)) {
  const auto header = read_at<Elf64_Ehdr>(file_, 0);
  entry_ = header.e_entry;
  machine_ = header.e_machine;
  if (header.e_phnum > kMostSegments) throw_damaged("it has too many segments");
  std::string_view dynamic;
  for (unsigned index = 0; index < header.e_phnum; ++index) {
    const auto segment = read_at<Elf64_Phdr>(file_, header.e_phoff + index * sizeof(Elf64_Phdr));
    if ((segment.p_type != PT_LOAD && segment.p_type != PT_DYNAMIC) || segment.p_filesz == 0) continue;
    if (segment.p_offset > file_.size() || segment.p_filesz > file_.size() - segment.p_offset) {
      throw_damaged("a segment lies beyond the end of the file");
    }
    if (segment.p_type == PT_DYNAMIC) {
      dynamic = std::string_view(file_).substr(segment.p_offset, segment.p_filesz);
    } else {
      segments_.push_back(
          {segment.p_vaddr, segment.p_offset, segment.p_filesz, (segment.p_flags & PF_W) != 0});
    }
  }
  relocate(dynamic);
}

void Image::relocate(std::string_view dynamic) {
  Address start = 0;
  std::uint64_t size = 0;
  for (std::size_t at = 0; at + sizeof(Elf64_Dyn) <= dynamic.size(); at += sizeof(Elf64_Dyn)) {
    const auto entry = read_at<Elf64_Dyn>(dynamic, at);
    if (entry.d_tag == DT_RELA) start = entry.d_un.d_ptr;
    if (entry.d_tag == DT_RELASZ) size = entry.d_un.d_val;
  }
  const std::string_view table = from(start).substr(0, size);
  const unsigned relative = machine_ == EM_AARCH64 ? R_AARCH64_RELATIVE : R_X86_64_RELATIVE;
  for (std::size_t at = 0; at + sizeof(Elf64_Rela) <= table.size(); at += sizeof(Elf64_Rela)) {
    const auto entry = read_at<Elf64_Rela>(table, at);
    const std::string_view place = from(entry.r_offset);
    if (ELF64_R_TYPE(entry.r_info) == relative && place.size() >= sizeof entry.r_addend) {
      std::memcpy(&file_[place.data() - file_.data()], &entry.r_addend, sizeof entry.r_addend);
    }
  }
}

std::string_view Image::from(Address address) const {
  for (const Segment& segment : segments_) {
    if (const std::uint64_t skipped = address - segment.address; skipped < segment.size) {
      return {file_.data() + segment.offset + skipped, segment.size - skipped};
    }
  }
  return {};
}

std::optional<std::uint64_t> Image::word(Address address) const {
  const std::string_view bytes = from(address);
  if (bytes.size() < sizeof(std::uint64_t)) return std::nullopt;
  return read_at<std::uint64_t>(bytes, 0);
}

std::vector<Address> Image::find(std::string_view bytes, unsigned alignment, Where where) const {
  std::vector<Address> found;
  for (const Segment& segment : segments_) {
    if (where == Where::writable && !segment.writable) continue;
    const char* const start = file_.data() + segment.offset;
    const char* const end = start + segment.size;
    for (const char* at = start; found.size() < kMostMatches; ++at) {
      at = static_cast<const char*>(memmem(at, end - at, bytes.data(), bytes.size()));
      if (at == nullptr) break;
      const Address address = segment.address + (at - start);
      if (address % alignment == 0) found.push_back(address);
    }
  }
  return found;
}

std::vector<Address> Image::pointers_to(Address address, Where where) const {
  return find({reinterpret_cast<const char*>(&address), sizeof address}, sizeof address, where);
}

}  // namespace profile
