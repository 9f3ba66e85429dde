#include "probes/instruments/symbols/source.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdio>
#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace instruments {
namespace {

// Entries by the addresses that they cover.
class Ranges {
 public:
  void add(Dwarf_Die entry) {
    Dwarf_Addr base = 0;
    Dwarf_Addr low = 0;
    Dwarf_Addr high = 0;
    for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &low, &high)) > 0;) {
      if (low < high) by_end_.try_emplace(high, low, entry);
    }
  }

  [[nodiscard]] std::optional<Dwarf_Die> at(std::uint64_t address) const {
    const auto found = by_end_.upper_bound(address);
    if (found == by_end_.end() || found->second.first > address) return std::nullopt;
    return found->second.second;
  }

 private:
  std::map<std::uint64_t, std::pair<std::uint64_t, Dwarf_Die>> by_end_;
};

template <typename Visit>
void for_each_child(Dwarf_Die parent, Visit visit) {
  Dwarf_Die child;
  for (int ended = dwarf_child(&parent, &child); ended == 0; ended = dwarf_siblingof(&child, &child)) {
    visit(child);
  }
}

std::string base_name(const char* path) {
  return path == nullptr ? "" : std::filesystem::path(path).filename();
}

Dwarf_Word number_of(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
  return number;
}

// An inlined or out-of-line function refers to its abstract form, and that to its declaration.
Dwarf_Die declaration_of(Dwarf_Die entry) {
  for (const unsigned link : {DW_AT_abstract_origin, DW_AT_abstract_origin, DW_AT_specification}) {
    Dwarf_Attribute attribute;
    Dwarf_Die linked;
    if (dwarf_formref_die(dwarf_attr(&entry, link, &attribute), &linked) != nullptr) entry = linked;
  }
  return entry;
}

// The inlined call within `scope` that holds the address.
std::optional<Dwarf_Die> inlined_at(Dwarf_Die scope, std::uint64_t address) {
  std::optional<Dwarf_Die> found;
  for_each_child(scope, [&](Dwarf_Die child) {
    const int tag = dwarf_tag(&child);
    if (found) return;
    if (tag == DW_TAG_lexical_block) found = inlined_at(child, address);
    if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&child, address) > 0) found = child;
  });
  return found;
}

// What Go's compiler writes in place, such as a stack check or a locked operation, is in C++ a small function
// marked `artificial`. So is a lambda's body, though, which is the programmer's own.
bool is_part_of_caller(Dwarf_Die inlined) {
  const char* name = dwarf_diename(&inlined);
  return dwarf_hasattr_integrate(&inlined, DW_AT_artificial) != 0 && name != nullptr &&
         !std::string_view(name).starts_with("operator()");
}

}  // namespace

// A unit is read only once an address falls in it.
class Source::Reader {
 public:
  explicit Reader(const std::filesystem::path& file)
      : stream_(std::fopen(file.c_str(), "re"), std::fclose),
        dwarf_(stream_ ? dwarf_begin(fileno(stream_.get()), DWARF_C_READ) : nullptr, dwarf_end) {
    Dwarf_CU* unit = nullptr;
    for (Dwarf_Die entry;
         dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, nullptr, &entry, nullptr) == 0;) {
      units_.add(entry);
    }
  }

  std::vector<SourceFrame> frames_at(std::uint64_t address) {
    std::optional<Dwarf_Die> unit = units_.at(address);
    if (!unit) return {};
    if (indexed_.insert(unit->addr).second) index(*unit, dwarf_srclang(&*unit) != DW_LANG_Go);
    std::optional<Dwarf_Die> function = functions_.at(address);
    if (!function) return {};
    std::vector<SourceFrame> frames = {{name_of(*function), "", 0}};
    Dwarf_Files* files = nullptr;
    dwarf_getsrcfiles(&*unit, &files, nullptr);
    while ((function = inlined_at(*function, address))) {
      frames.back().file =
          base_name(dwarf_filesrc(files, number_of(*function, DW_AT_call_file), nullptr, nullptr));
      frames.back().line = number_of(*function, DW_AT_call_line);
      if (is_part_of_caller(*function)) return frames;
      frames.push_back({name_of(*function), "", 0});
    }
    Dwarf_Line* line = dwarf_getsrc_die(&*unit, address);
    int number = 0;
    dwarf_lineno(line, &number);
    frames.back().file = base_name(dwarf_linesrc(line, nullptr, nullptr));
    frames.back().line = number;
    return frames;
  }

 private:
  // Go's names are whole. Those of C++ need the scopes around them.
  void index(Dwarf_Die scope, bool nested) {
    for_each_child(scope, [&](Dwarf_Die child) {
      const int tag = dwarf_tag(&child);
      if (tag == DW_TAG_subprogram) functions_.add(child);
      if (nested && (tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_lexical_block ||
                     tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type)) {
        scopes_.try_emplace(child.addr, scope);
        index(child, nested);
      }
    });
  }

  const std::string& name_of(Dwarf_Die entry) {
    entry = declaration_of(entry);
    if (const auto known = names_.find(entry.addr); known != names_.end()) return known->second;
    const auto scope = scopes_.find(entry.addr);
    const int tag = dwarf_tag(&entry);
    std::string name = scope == scopes_.end() ? "" : name_of(scope->second);
    std::string_view own =
        tag == DW_TAG_compile_unit || dwarf_diename(&entry) == nullptr ? "" : dwarf_diename(&entry);
    if (scope != scopes_.end() && !own.starts_with("operator")) own = own.substr(0, own.find('<'));
    if (own.empty() && (tag == DW_TAG_class_type || tag == DW_TAG_structure_type)) own = "lambda";
    // A lambda's call operator, and the plain function that calls it, go by the lambda's name.
    if (!own.empty() && !(name.ends_with("lambda") && tag == DW_TAG_subprogram)) {
      name.append(name.empty() ? "" : "::").append(own);
    }
    return names_[entry.addr] = name;
  }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
  Ranges units_;
  Ranges functions_;
  std::unordered_set<const void*> indexed_;
  std::unordered_map<const void*, Dwarf_Die> scopes_;
  std::unordered_map<const void*, std::string> names_;
};

Source::Source(const std::filesystem::path& file) : reader_(std::make_unique<Reader>(file)) {}
Source::~Source() = default;

std::vector<SourceFrame> Source::frames_at(std::uint64_t address) { return reader_->frames_at(address); }

}  // namespace instruments
