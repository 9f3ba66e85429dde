// The Go program's files, embedded so that an installed gmpbench needs no checkout.
#pragma once

#include <span>
#include <string_view>

namespace workloads {

struct SourceFile {
  std::string_view name;
  std::string_view text;
};

std::span<const SourceFile> go_sources();

}  // namespace workloads
