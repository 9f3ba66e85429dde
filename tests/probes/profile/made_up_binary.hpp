// A tiny file with all that the profiler needs of a Go program, and ways to damage one.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "probes/profile/binary/go_binary.hpp"

namespace tests {

// Each function has 64 bytes, a frame of 24 after its first 4, and lies in /src/made.go, where function n is
// on line 10 × (n + 1). The second half of each is an inlined call of main.inlined, from /src/inlined.go:7.
// Each makes one call, of amd64: a direct one where `callees` names another function.
std::string made_up_binary(const std::vector<std::string>& functions, const std::string& version = "go1.24.1",
                           const std::map<std::size_t, std::size_t>& callees = {});
std::string made_up_binary();

profile::Address address_of(std::size_t function, unsigned offset = 8);
profile::Address return_into(std::size_t function);

// A test may fill in what the file does not describe.
std::unique_ptr<profile::GoBinary> read_binary(const std::string& file);

// Each four bytes of `patches` are a place in the file and its new value.
std::string patched(std::string file, std::span<const std::uint8_t> patches);

// Reads the file and asks it about many addresses. Returns false if it is refused.
bool read_and_question(const std::string& file);

}  // namespace tests
