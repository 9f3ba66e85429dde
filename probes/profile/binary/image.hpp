// A program file's bytes, by the addresses that it was linked for. Every read is checked. The file is mapped
// and never copied, so its size costs no memory.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace profile {

using Address = std::uint64_t;

// A Go program that cannot be profiled. The message continues a sentence that begins with the file's name.
class BadBinary : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

[[noreturn]] void throw_damaged(std::string_view what);

template <typename T>
T read_at(std::string_view bytes, std::uint64_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(T)) throw_damaged("a table ends too early");
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof(T));
  return value;
}

class MappedFile {
 public:
  // Empty if the file cannot be mapped.
  explicit MappedFile(int descriptor);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  // Gives back the pages that have been read. They come again when they are needed.
  void release() const;

  // Offers each place in `part` that holds `wanted`, until one is taken.
  bool find(std::string_view part, std::string_view wanted,
            const std::function<bool(std::size_t)>& take) const;

 private:
  std::string_view bytes_;
};

class Image {
 public:
  // Takes a 64-bit ELF file.
  explicit Image(std::shared_ptr<const MappedFile> file);

  [[nodiscard]] const MappedFile& file() const { return *file_; }
  [[nodiscard]] unsigned machine() const { return machine_; }

  // From the address to the end of its segment; empty if the file has nothing there.
  [[nodiscard]] std::string_view from(Address address) const;
  // With the pointer filled in, where a position-independent file leaves that to the loader.
  [[nodiscard]] std::optional<std::uint64_t> word(Address address) const;

  // The address at which the code that is mapped from this offset of the file was linked to lie.
  [[nodiscard]] std::optional<Address> code_address(std::uint64_t offset) const;

  // Absent also where the file has no table of sections.
  [[nodiscard]] std::optional<Address> section(std::string_view name) const;

  using Take = std::function<bool(Address)>;
  enum class Where { anywhere, writable };
  // Offers the addresses, each a multiple of `alignment`, that hold these bytes, until one is taken.
  bool find(std::string_view bytes, unsigned alignment, Where where, const Take& take) const;
  bool find_pointer_to(Address address, const Take& take) const;

 private:
  struct Segment {
    Address address;
    std::uint64_t offset;
    std::uint64_t size;
    unsigned flags;
  };

  void index_relocations(std::string_view dynamic);

  std::shared_ptr<const MappedFile> file_;
  std::vector<Segment> segments_;
  std::string_view relocations_;
  std::vector<std::uint32_t> relative_;  // places among those, in the order of the addresses that they fill
  unsigned machine_ = 0;
};

}  // namespace profile
