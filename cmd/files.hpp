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

// The runs of `switch` or the profiles that these files hold, each once; "-" is standard input. Throws
// std::invalid_argument, also if they hold both kinds.
using Stored = std::variant<std::vector<results::Run>, std::vector<results::Profile>>;
Stored read_stored(std::span<const std::string> paths);
inline constexpr const char* mixed_kinds =
    "some of these files are profiles and some are results of 'gmpbench switch'; give one kind at a time";

// The same for any other file.
std::string read_text(const std::string& path);

// Throws if write_file could not write `path`, and leaves nothing behind.
void check_writable(const std::string& path);

// A regular file is replaced in one step, keeping its permissions and any symbolic link to it. A device or a
// pipe is written in place.
void write_file(const std::string& path, std::string_view text);

void write_all_bytes(int descriptor, std::string_view text, const std::string& name);

}  // namespace cmd
