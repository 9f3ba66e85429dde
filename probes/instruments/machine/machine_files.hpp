// Reads what the kernel publishes in /proc and /sys. `root` is "" but in tests, which bring their own tree.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace instruments {

std::optional<std::string> first_line(const std::string& path);

// The file's leading decimal number. A word, such as a cgroup's "max", is no number.
std::optional<std::int64_t> number_in(const std::string& path);

// The number after `key` in a file of "key number" lines.
std::optional<std::int64_t> number_in(const std::string& path, std::string_view key);

// The kernel's "0-3,8".
std::vector<int> parse_cpu_list(std::string_view text);

// The least room under any memory limit from this process's cgroup upwards, counting file cache as room.
std::optional<std::uint64_t> cgroup_headroom(const std::string& root);

// "name: state" for each CPU vulnerability that applies.
std::optional<std::string> mitigations(const std::string& root);

// Whether the speculative bypass of stores is on for this process, in the kernel's words. A seccomp filter
// can turn it off, which slows code that reloads what it has just stored.
std::optional<std::string> store_bypass(const std::string& root);

// Whether an arm64 CPU with this main ID register and counter rate is one that QEMU makes up. Under KVM, both
// are the host's.
bool is_translated_by_qemu(const std::string& root, std::uint64_t midr, std::uint64_t counter_hz);

// Names an arm64 core by its main ID register.
std::string name_of_midr(std::uint64_t midr);

}  // namespace instruments
