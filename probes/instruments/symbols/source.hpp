// The functions and lines that a program's addresses were compiled from, by its DWARF.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace instruments {

struct SourceFrame {
  // Without parameters, template arguments and anonymous namespaces: runtime.(*p).init, gmp::Mutex::lock.
  std::string function;
  std::string file;  // without its folder
  std::uint32_t line = 0;
};

class Source {
 public:
  explicit Source(const std::filesystem::path& file);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source();

  // The function that holds the address, then each that is inlined into the one before. Empty if the file
  // does not tell.
  std::vector<SourceFrame> frames_at(std::uint64_t address);

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

}  // namespace instruments
