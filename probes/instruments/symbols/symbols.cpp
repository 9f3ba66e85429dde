#include "probes/instruments/symbols/symbols.hpp"

#include <gelf.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <stdexcept>

namespace instruments {

Program::Program(const std::filesystem::path& file) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(file.c_str(), "re"), std::fclose);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(
      stream ? elf_begin(fileno(stream.get()), ELF_C_READ, nullptr) : nullptr, elf_end);
  if (!elf || elf_kind(elf.get()) != ELF_K_ELF) {
    throw std::runtime_error("cannot read the program " + file.string());
  }
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header{};
    gelf_getshdr(section, &header);
    if (header.sh_type == SHT_PROGBITS && (header.sh_flags & SHF_EXECINSTR) != 0) {
      if (const Elf_Data* data = elf_getdata(section, nullptr)) {
        const auto* bytes = static_cast<const std::uint8_t*>(data->d_buf);
        code_.push_back({header.sh_addr, {bytes, bytes + data->d_size}});
      }
    } else if (header.sh_type == SHT_SYMTAB) {
      Elf_Data* data = elf_getdata(section, nullptr);
      GElf_Sym symbol{};
      for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
        const char* name = elf_strptr(elf.get(), header.sh_link, symbol.st_name);
        if (name != nullptr && symbol.st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) != STT_TLS) {
          symbols_.push_back({name, symbol.st_value, symbol.st_size});
        }
      }
    }
  }
  for (std::size_t index = 0; index < symbols_.size(); ++index) {
    if (symbols_[index].size != 0) by_address_.emplace_back(symbols_[index].address, index);
  }
  std::ranges::sort(by_address_);
}

const Symbol* Program::symbol_at(std::uint64_t address) const {
  const auto next = std::ranges::upper_bound(by_address_, std::pair(address, symbols_.size()));
  const Symbol* symbol = next == by_address_.begin() ? nullptr : &symbols_[std::prev(next)->second];
  return symbol != nullptr && symbol->holds(address) ? symbol : nullptr;
}

std::span<const std::uint8_t> Program::code_at(std::uint64_t address) const {
  for (const Section& section : code_) {
    if (address - section.address < section.bytes.size()) {
      return std::span(section.bytes).subspan(address - section.address);
    }
  }
  return {};
}

}  // namespace instruments
