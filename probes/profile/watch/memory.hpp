// Reading a running program's memory. It changes meanwhile, so whatever is read must be checked.
#pragma once

#include <sys/types.h>

#include <span>
#include <string>
#include <vector>

#include "probes/profile/binary/image.hpp"

namespace profile {

class Memory {
 public:
  struct Piece {
    Address address;
    std::span<char> into;
  };

  virtual ~Memory() = default;

  // Fills with zeros what cannot be read, and then returns false.
  virtual bool read(std::span<const Piece> pieces) const = 0;

  [[nodiscard]] std::string bytes(Address address, std::size_t size) const;
  [[nodiscard]] std::uint64_t word(Address address) const;
};

// It neither stops the process nor writes to it.
class ProcessMemory : public Memory {
 public:
  explicit ProcessMemory(pid_t process) : process_(process) {}
  bool read(std::span<const Piece> pieces) const override;

 private:
  pid_t process_;
};

// Several pieces in one system call.
class Batch {
 public:
  // Returns the piece's number.
  std::size_t add(Address address, std::size_t size);
  bool read(const Memory& memory);

  [[nodiscard]] std::string_view operator[](std::size_t piece) const {
    return std::string_view(bytes_).substr(spans_[piece].start, spans_[piece].size);
  }

 private:
  struct Span {
    Address address;
    std::size_t start, size;
  };

  std::vector<Span> spans_;
  std::string bytes_;
};

// Small reads from blocks that are kept. One is made for each thing to be read.
class BlockCache {
 public:
  explicit BlockCache(const Memory& memory) : memory_(memory) {}
  bool read(std::span<char> into, Address address);

 private:
  const Memory& memory_;
  std::vector<std::pair<Address, std::string>> blocks_;
};

}  // namespace profile
