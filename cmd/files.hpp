// Reading and writing whole files. Every error names the file and the cause.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "results/model/profile.hpp"
#include "results/model/record.hpp"

namespace cmd {

// The runs stored in these files, each once; "-" is standard input. Throws std::invalid_argument.
std::vector<results::Run> read_results(std::span<const std::string> paths);

// The same, but a single file may also hold a profile.
using Stored = std::variant<std::vector<results::Run>, results::Profile>;
Stored read_stored(std::span<const std::string> paths);

// The same for any other file.
std::string read_text(const std::string& path);

// Throws if write_file could not write `path`, and leaves nothing behind.
void check_writable(const std::string& path);

// A regular file is replaced in one step, keeping its permissions and any symbolic link to it. A device or a
// pipe is written in place.
void write_file(const std::string& path, std::string_view text);

void write_all_bytes(int descriptor, std::string_view text, const std::string& name);

}  // namespace cmd
