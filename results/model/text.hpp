// Text and numbers for people to read. Nothing here depends on the locale.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace results {

// Replaces each byte that is not part of well-formed UTF-8 with U+FFFD.
std::string valid_utf8(std::string_view text);

// One line that a terminal only displays: control characters, those that reorder text and stray bytes are
// spelled out, as in \x1b.
std::string printable(std::string_view text);

// The columns that printable text takes on a terminal.
std::size_t display_width(std::string_view text);

// Keeps the start and the end, where labels tend to differ, of text wider than `width`.
std::string shortened(std::string_view text, std::size_t width);

std::string lower_case(std::string_view text);

// A measured figure: 0.42, 12.3, 12,345.
std::string figure_text(double value);

// A count that may be a mean over several switches: 22, 16.125.
std::string count_text(double value);

// A share: 0.003 gives 0.3%.
std::string percent_text(double share);

// In the largest unit that divides it: 64KiB.
std::string bytes_text(std::uint64_t bytes);

// "1 goroutine", "10,000 goroutines".
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace results
