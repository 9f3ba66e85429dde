// Runs the built gmpbench as a user would: from a shell, in an empty folder.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <ostream>
#include <string>
#include <vector>

namespace tests {

// Whether gmpbench is cross-built, and so runs under qemu-user and shows no times.
inline constexpr bool emulated = sizeof(GMPBENCH_EMULATOR) > 1;

struct Outcome {
  int code;  // as the shell gives it: 128 and the signal's number for a killed program
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

// One word of a shell command.
std::string shell_word(const std::string& text);

// A path in the checkout.
std::string source_path(const std::string& relative);

// A fixture with a folder of its own, removed afterwards, in which commands run and files are named.
class Program : public testing::Test {
 public:
  Program();
  ~Program() override;

 protected:
  // Runs a bash script with `gmpbench` on its PATH, pipefail set and nothing on standard input.
  Outcome shell(const std::string& script) const;

  // Runs `gmpbench ARGUMENTS`, which the shell splits.
  Outcome gmpbench(const std::string& arguments) const { return shell("gmpbench " + arguments); }

  void write(const std::string& name, const std::string& text) const;
  [[nodiscard]] std::string read(const std::string& name) const;

  // The names in the folder, sorted, hidden ones too.
  [[nodiscard]] std::vector<std::string> files() const;
  [[nodiscard]] std::filesystem::path folder() const { return root_ / "work"; }

 private:
  std::filesystem::path root_;
};

}  // namespace tests
