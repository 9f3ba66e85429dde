// A program file's bytes, by the addresses that it was linked for. Every read is checked.
#pragma once

#include <cstdint>
#include <cstring>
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

class Image {
 public:
  // Takes a 64-bit ELF file, and fills in the pointers that a position-independent one leaves to the loader.
  explicit Image(std::string file);

  [[nodiscard]] Address entry() const { return entry_; }
  [[nodiscard]] unsigned machine() const { return machine_; }

  // From the address to the end of its segment; empty if the file has nothing there.
  [[nodiscard]] std::string_view from(Address address) const;
  [[nodiscard]] std::optional<std::uint64_t> word(Address address) const;

  enum class Where { anywhere, writable };
  // The first few addresses, each a multiple of `alignment`, that hold these bytes.
  [[nodiscard]] std::vector<Address> find(std::string_view bytes, unsigned alignment, Where where) const;
  [[nodiscard]] std::vector<Address> pointers_to(Address address, Where where) const;

 private:
  struct Segment {
    Address address;
    std::uint64_t offset;
    std::uint64_t size;
    bool writable;
  };

  void relocate(std::string_view dynamic);

  std::string file_;
  std::vector<Segment> segments_;
  Address entry_ = 0;
  unsigned machine_ = 0;
};

}  // namespace profile
