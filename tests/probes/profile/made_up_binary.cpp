#include "tests/probes/profile/made_up_binary.hpp"

#include <elf.h>

#include <utility>

#include "probes/profile/arch.hpp"
#include "probes/profile/binary/go_binary.hpp"

namespace tests {
namespace {

constexpr profile::Address kBase = 0x400000, kText = 0x900000;
constexpr std::uint32_t kFunctionBytes = 64;

template <typename T>
void put(std::string& bytes, std::initializer_list<T> values) {
  bytes.append(reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T));
}

std::uint32_t add_text(std::string& table, const std::string& text) {
  const auto offset = static_cast<std::uint32_t>(table.size());
  table += text + '\0';
  return offset;
}

// Pairs of a value and the bytes of code for which it holds.
std::uint32_t add_values(std::string& table, std::initializer_list<std::pair<int, int>> runs) {
  const auto offset = static_cast<std::uint32_t>(table.size());
  int last = -1;
  for (const auto& [value, length] : runs) {
    const int change = value - std::exchange(last, value);
    unsigned zigzag = change < 0 ? -2 * change - 1 : 2 * change;
    for (; zigzag >= 0x80; zigzag >>= 7) table += static_cast<char>(zigzag | 0x80);
    table += {static_cast<char>(zigzag), static_cast<char>(length)};
  }
  table += '\0';
  return offset;
}

}  // namespace

profile::Address address_of(std::size_t function, unsigned offset) {
  return kText + function * kFunctionBytes + offset;
}

std::string made_up_binary(const std::vector<std::string>& functions, const std::string& version) {
  const bool old = version.starts_with("go1.19");
  const auto count = static_cast<std::uint32_t>(functions.size());
  std::string names, units, files, values(1, '\0'), index, records, calls;
  put<std::uint32_t>(units, {add_text(files, "/src/made.go"), add_text(files, "/src/inlined.go")});
  const std::uint32_t inlined = add_text(names, "main.inlined");
  old ? put<std::uint32_t>(calls, {0, 0, 0, inlined, 4}) : put<std::uint32_t>(calls, {0, inlined, 4, 0});
  for (std::uint32_t at = 0; at < count; ++at) {
    put<std::uint32_t>(index,
                       {at * kFunctionBytes, 8 * (count + 1) + static_cast<std::uint32_t>(records.size())});
    put<std::uint32_t>(
        records,
        {at * kFunctionBytes, add_text(names, functions[at]), 0, 0, add_values(values, {{0, 4}, {24, 60}}),
         add_values(values, {{0, 32}, {1, 32}}), add_values(values, {{10 * (at + 1), 32}, {7, 32}}), 3, 0});
    if (!old) put<std::uint32_t>(records, {0});
    put<std::uint32_t>(records, {4U << 24, 0, 0, add_values(values, {{-1, 32}, {0, 32}}), ~0U, ~0U, ~0U, 0});
  }
  put<std::uint32_t>(index, {count * kFunctionBytes, 0});
  index += records;

  std::string file(sizeof(Elf64_Ehdr) + sizeof(Elf64_Phdr), '\0');
  const auto place = [&file](const std::string& bytes) {
    file.resize((file.size() + 15) / 16 * 16);
    file += bytes;
    return kBase + file.size() - bytes.size();
  };
  place(std::string("\xff Go buildinf:\x08\x02") + std::string(16, '\0') + static_cast<char>(version.size()) +
        version);
  std::string header;
  put<std::uint64_t>(header, {(old ? 0xfffffff0 : 0xfffffff1) | 0x0801UL << 48, count, 2, kText, 48, 0});
  std::string module;
  put<std::uint64_t>(module, {place(header)});
  for (const std::string* slice : {&names, &units, &files, &values, &index}) {
    put<std::uint64_t>(module, {place(*slice), slice->size(), slice->size()});
  }
  put<std::uint64_t>(module, {0, 0, 0, 0, kText, address_of(count, 0), kText});
  module.resize(old ? 8 * 38 : 8 * 40);
  put<std::uint64_t>(module, {place(calls)});
  place(module);

  Elf64_Ehdr elf{{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB},
                 ET_EXEC,
                 static_cast<Elf64_Half>(profile::kElfMachine),
                 1,
                 kText,
                 sizeof elf,
                 0,
                 0,
                 sizeof elf,
                 sizeof(Elf64_Phdr),
                 1,
                 0,
                 0,
                 0};
  const Elf64_Phdr segment{PT_LOAD, PF_R | PF_W, 0, kBase, kBase, file.size(), file.size(), 4096};
  std::memcpy(file.data(), &elf, sizeof elf);
  std::memcpy(file.data() + sizeof elf, &segment, sizeof segment);
  return file;
}

std::string made_up_binary() {
  return made_up_binary({"runtime.mcall", "runtime.schedule", "runtime.casgstatus"});
}

std::string patched(std::string file, std::span<const std::uint8_t> patches) {
  for (; patches.size() >= 4; patches = patches.subspan(4)) {
    file[(patches[0] | patches[1] << 8 | patches[2] << 16) % file.size()] = static_cast<char>(patches[3]);
  }
  return file;
}

bool read_and_question(std::string file) {
  std::unique_ptr<const profile::GoBinary> binary;
  try {
    binary = profile::GoBinary::read(std::move(file));
  } catch (const profile::BadBinary&) {
    return false;
  }
  if (!binary) return false;
  // A table that was accepted throws no more, since its questions come while a thread is held.
  profile::Address pc = binary->functions.function_named("runtime.mcall")->entry - 8;
  for (int step = 0; step < 300; pc += 1 + step * step / 16, ++step) {
    static_cast<void>(binary->functions.frames_at(pc));
    if (const auto function = binary->functions.function_at(pc))
      static_cast<void>(binary->functions.frame_size(*function, pc));
  }
  return true;
}

}  // namespace tests
