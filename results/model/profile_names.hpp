// The names in a profile's rows, for people to read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace results {

// The parts of "example.com/shop/pool.Get pool.go:41".
struct SiteParts {
  std::string_view function;
  std::string_view file;
  std::uint32_t line = 0;
};

// Nothing for a name in brackets, or a function's name alone.
std::optional<SiteParts> parts_of(std::string_view site);

// "pool.Get pool.go:41": the import path before a package would crowd out the function and the file.
std::string brief_site(std::string_view site);

// What a row of this group stands for, in a few words; empty if its name says it.
std::string_view meaning_of_row(std::string_view group, std::string_view name);

// 850.0 ns, 1.5 µs, 12.0 s.
std::string time_text(double ns);

}  // namespace results
