// A program's speed depends on where its file's pages lie in physical memory, and fresh processes share
// those.
#pragma once

#include <filesystem>

namespace probes {

// A copy in new pages, which lasts for the next few calls. Where the system lets no such copy run, it is the
// program itself.
std::filesystem::path fresh_copy(const std::filesystem::path& program);

}  // namespace probes
