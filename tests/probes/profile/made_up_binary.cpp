#include "tests/probes/profile/made_up_binary.hpp"

#include <elf.h>
#include <sys/mman.h>

#include <utility>

#include "probes/instruments/process/descriptor.hpp"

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

std::string code_of(std::size_t functions, const std::map<std::size_t, std::size_t>& callees) {
  std::string code(functions * kFunctionBytes, '\x90');
  for (std::size_t function = 0; function < functions; ++function) {
    std::string call = "\xff\xd0";  // of the address in a register
    if (callees.contains(function)) {
      call = "\xe8";
      put<std::uint32_t>(
          call, {static_cast<std::uint32_t>(address_of(callees.at(function), 0) - return_into(function))});
    }
    code.replace(return_into(function) - kText - call.size(), call.size(), call);
  }
  return code;
}

}  // namespace

profile::Address return_into(std::size_t function) { return address_of(function, 13); }

std::unique_ptr<profile::GoBinary> read_binary(const std::string& file) {
  const probes::Descriptor stored(memfd_create("binary", 0));
  if (write(stored.number(), file.data(), file.size()) != static_cast<ssize_t>(file.size()))
    throw std::runtime_error("no room for the file");
  return std::unique_ptr<profile::GoBinary>(
      const_cast<profile::GoBinary*>(profile::GoBinary::read(stored.number()).release()));
}

profile::Address address_of(std::size_t function, unsigned offset) {
  return kText + function * kFunctionBytes + offset;
}

std::string made_up_binary(const std::vector<std::string>& functions, const std::string& version,
                           const std::map<std::size_t, std::size_t>& callees) {
  const bool old = version.starts_with("go1.19");
  const auto count = static_cast<std::uint32_t>(functions.size());
  std::string names, units, files, values(1, '\0'), index, records, calls;
  put<std::uint32_t>(units, {add_text(files, "/src/made.go"), add_text(files, "/src/inlined.go")});
  add_text(names, "go:buildid");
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

  std::string file(sizeof(Elf64_Ehdr) + 2 * sizeof(Elf64_Phdr), '\0');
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
  module.resize(8UL * (old ? 38 : version.starts_with("go1.24") ? 40 : 47));  // it moves with the release
  put<std::uint64_t>(module, {place(calls)});
  place(module);
  const std::size_t data_size = file.size();
  const std::uint64_t code_offset = place(code_of(count, callees)) - kBase;

  Elf64_Ehdr elf{{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB},
                 ET_EXEC,
                 EM_X86_64,
                 1,
                 kText,
                 sizeof elf,
                 0,
                 0,
                 sizeof elf,
                 sizeof(Elf64_Phdr),
                 2,
                 0,
                 0,
                 0};
  const std::uint64_t code_size = file.size() - code_offset;
  const Elf64_Phdr segments[] = {{PT_LOAD, PF_R | PF_W, 0, kBase, kBase, data_size, data_size, 4096},
                                 {PT_LOAD, PF_R | PF_X, code_offset, kText, kText, code_size, code_size, 1}};
  std::memcpy(file.data(), &elf, sizeof elf);
  std::memcpy(file.data() + sizeof elf, segments, sizeof segments);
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

bool read_and_question(const std::string& file) {
  std::unique_ptr<const profile::GoBinary> binary;
  try {
    binary = read_binary(file);
  } catch (const profile::BadBinary&) {
    return false;
  }
  if (!binary) return false;
  // A table that was accepted throws no more.
  profile::Address pc = binary->functions.start() - 8;
  for (int step = 0; step < 300; pc += 1 + step * step / 16, ++step) {
    static_cast<void>(binary->functions.frames_at(pc));
    if (const auto function = binary->functions.function_at(pc))
      static_cast<void>(binary->functions.frame_size(*function, pc));
  }
  return true;
}

}  // namespace tests
