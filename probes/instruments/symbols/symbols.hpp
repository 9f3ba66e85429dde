// The symbols and code of a program file of either architecture, linked at a fixed address.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace instruments {

struct Symbol {
  std::string name;  // as in the file: C++ names are mangled
  std::uint64_t address = 0;
  std::uint64_t size = 0;

  [[nodiscard]] bool holds(std::uint64_t pc) const { return pc - address < size; }
};

class Program {
 public:
  explicit Program(const std::filesystem::path& file);

  [[nodiscard]] std::span<const Symbol> symbols() const { return symbols_; }

  // The symbol that holds the address, or null.
  [[nodiscard]] const Symbol* symbol_at(std::uint64_t address) const;

  // The machine code from the address to the end of its section; empty outside the program's code.
  [[nodiscard]] std::span<const std::uint8_t> code_at(std::uint64_t address) const;

 private:
  struct Section {
    std::uint64_t address;
    std::vector<std::uint8_t> bytes;
  };

  std::vector<Symbol> symbols_;
  std::vector<std::pair<std::uint64_t, std::size_t>> by_address_;  // places in symbols_
  std::vector<Section> code_;
};

}  // namespace instruments
