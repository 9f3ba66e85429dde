// Numbers as users type them. Each function throws std::invalid_argument, naming the flag and the right form.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cmd {

// The items of comma lists, without the spaces around them.
std::vector<std::string> items_of(std::string_view flag, const std::vector<std::string>& lists);

// 10000, 10k or 1M.
std::uint64_t parse_count(std::string_view flag, std::string_view text, std::uint64_t least);

// 4096, 4KiB or 4K; kB and MB are powers of ten.
std::uint64_t parse_bytes(std::string_view flag, std::string_view text);

// 500ms, 2.5s or 1m; a bare number is seconds.
std::chrono::nanoseconds parse_duration(std::string_view flag, std::string_view text);

// 100us or 1.5ms, up to 100ms.
std::chrono::nanoseconds parse_sleep(std::string_view flag, std::string_view text);

// 3 or 2-5.
std::vector<int> parse_cpus(std::string_view flag, const std::vector<std::string>& items);

}  // namespace cmd
