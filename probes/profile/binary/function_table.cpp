#include "probes/profile/binary/function_table.hpp"

#include <algorithm>

#include "probes/go/functions.hpp"

namespace profile {
namespace {

// Bytes of the table's header.
constexpr unsigned kInstructionStep = 6, kFunctionCount = 8, kNamesOffset = 32;
// Words of the module's record, whose first word points to that header.
constexpr unsigned kNames = 1, kUnits = 4, kFiles = 7, kValues = 10, kFunctions = 13, kLastPc = 21,
                   kText = 22;
// The word for the functions' data moves between releases, and is sought among these.
constexpr unsigned kFirstForData = 24, kLastForData = 64;
// Bytes of a function's record. The offsets of its further tables and of its data follow the record.
constexpr unsigned kName = 4, kSpTable = 16, kFileTable = 20, kLineTable = 24, kTableCount = 28, kUnit = 32;
constexpr unsigned kInlineIndexTable = 2, kInlineTreeData = 3;

constexpr std::size_t kLongestName = 4096;
constexpr std::size_t kDeepestInlining = 100;
constexpr int kInlinedCallsChecked = 50;
constexpr std::size_t kFunctionsSearched = 2000;

std::optional<std::uint32_t> number_at(std::string_view bytes, std::uint64_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(std::uint32_t)) return std::nullopt;
  return read_at<std::uint32_t>(bytes, offset);
}

std::string_view text_at(std::string_view bytes, std::optional<std::uint32_t> offset) {
  if (!offset || *offset >= bytes.size()) return {};
  bytes = bytes.substr(*offset, kLongestName);
  return bytes.substr(0, bytes.find('\0'));
}

std::optional<std::uint32_t> take_varint(std::string_view& bytes) {
  std::uint32_t value = 0;
  for (unsigned shift = 0; shift < 32 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= (byte & 0x7fU) << shift;
    if (byte < 0x80) return value;
  }
  return std::nullopt;
}

}  // namespace

const FunctionTable::Format FunctionTable::formats[2] = {{0xfffffff1, 44, 40, 36, 16, 0, 4, 8, 12},
                                                         {0xfffffff0, 40, 36, 0, 20, 2, 12, 16, 0}};

FunctionTable::FunctionTable(const Image& image) {
  for (const char* name : {".gopclntab", ".data.rel.ro.gopclntab"}) {
    if (const auto header = image.section(name); header && try_header(image, *header)) return;
  }
  // Some linkers merge that section into another, so then the header is known by its first bytes.
  for (const Format& format : formats) {
    const std::uint64_t start = format.magic;
    if (image.find({reinterpret_cast<const char*>(&start), 6}, 8, Image::Where::anywhere,
                   [&](Address header) { return try_header(image, header); }))
      return;
  }
  throw BadBinary(
      "has no function table that gmpbench can read: it is obfuscated, as by garble, or from a release of Go "
      "that has changed the table; build it again with plain 'go build', or update gmpbench");
}

// The header is told from a copy in embedded data by the module's record, which points to it and its names.
bool FunctionTable::try_header(const Image& image, Address header) {
  const auto* const format =
      std::ranges::find(formats, number_at(image.from(header), 0).value_or(0), &Format::magic);
  const auto names = image.word(header + kNamesOffset);
  if (format == std::end(formats) || !names) return false;
  format_ = *format;
  const auto read = [&](Address module) {
    if (image.word(module) != header || image.word(module + 8UL * kNames) != header + *names) return false;
    read_module(image, header, module);
    return true;
  };
  const auto module = image.section(".go.module");
  return (module && read(*module)) || image.find_pointer_to(header, read);
}

void FunctionTable::read_module(const Image& image, Address header, Address module) {
  const auto word = [&](unsigned index) { return image.word(module + 8UL * index).value_or(0); };
  const auto slice = [&](unsigned index) {
    const std::string_view bytes = image.from(word(index));
    if (word(index + 1) > bytes.size()) throw_damaged("its function table ends too early");
    return bytes.substr(0, word(index + 1));
  };
  names_ = slice(kNames);
  // Some releases give this one's length in bytes, and others in elements.
  units_ = image.from(word(kUnits));
  files_ = slice(kFiles);
  values_ = slice(kValues);
  functions_ = slice(kFunctions);
  text_ = word(kText);
  instruction_step_ = read_at<std::uint8_t>(image.from(header), kInstructionStep);
  count_ = read_at<std::uint64_t>(image.from(header), kFunctionCount);
  image.file().release();
  index_functions(word(kLastPc));
  image.file().release();
  find_function_data(image, module);
}

void FunctionTable::index_functions(Address end) {
  if (count_ == 0 || count_ >= functions_.size() / 8 || instruction_step_ == 0 || entry_of(count_) != end) {
    throw_damaged("its function table has a wrong header");
  }
  std::unordered_map<std::uint32_t, std::string_view> wanted;  // by their places among the names
  for (std::size_t at = 0; at < names_.size();) {
    const std::string_view name = names_.substr(at, names_.find('\0', at) - at);
    if (const std::string_view known = go::function_named(name).name; known == name && !name.empty()) {
      wanted[at] = known;
      mentioned_.insert(known);
    }
    is_toolchain_ = is_toolchain_ || name.starts_with(go::name::toolchain_prefix);
    at += name.size() + 1;
  }
  for (std::size_t index = 0; index < count_; ++index) {
    const std::uint64_t record = read_at<std::uint32_t>(functions_, 8 * index + 4);
    if (entry_of(index) > entry_of(index + 1) || record + format_.function_size > functions_.size() ||
        text_ + read_at<std::uint32_t>(functions_, record) != entry_of(index) ||
        read_at<std::uint32_t>(functions_, record + kName) >= names_.size()) {
      throw_damaged("its function table has a wrong entry");
    }
    if (const auto name = wanted.find(read_at<std::uint32_t>(functions_, record + kName));
        name != wanted.end())
      known_.emplace(name->second, index);
  }
  // The number that marks a wrapper changes between releases, so it is taken from one that is known by its
  // file.
  for (std::size_t index = 0; index < count_ && !wrapper_kind_; ++index) {
    const Function one = function(index);
    if (one.name.find(".(*") != std::string_view::npos && position(one, one.entry).file == "<autogenerated>")
      wrapper_kind_ = read_at<std::uint8_t>(one.record, format_.function_kind);
  }
  if (wrapper_kind_ == 0) wrapper_kind_.reset();
}

void FunctionTable::find_function_data(const Image& image, Address module) {
  for (unsigned index = kFirstForData; index <= kLastForData && function_data_.empty(); ++index) {
    const std::string_view data = image.from(image.word(module + 8UL * index).value_or(0));
    if (has_inlined_calls_in(data)) function_data_ = data;
  }
}

// Whether the first inlined call of each of many functions has a whole name, and a place within its function.
bool FunctionTable::has_inlined_calls_in(std::string_view data) const {
  int checked = 0;
  std::unordered_set<std::uint32_t> names;
  for (std::size_t index = 0; index < std::min(count_, kFunctionsSearched) && checked < kInlinedCallsChecked;
       ++index) {
    const Function one = function(index);
    const auto inlining = inlining_of(one);
    if (!inlining) continue;
    const auto name = number_at(data, std::uint64_t{inlining->tree} + format_.call_name);
    const auto parent = number_at(data, std::uint64_t{inlining->tree} + format_.call_parent);
    if (!name || !parent || *name >= names_.size() || (*name != 0 && names_[*name - 1] != '\0') ||
        *parent >= one.end - one.entry)
      return false;
    names.insert(*name);
    ++checked;
  }
  names.erase(0);  // which a stretch of zeros would give
  return !names.empty();
}

std::optional<FunctionTable::Inlining> FunctionTable::inlining_of(const Function& function) const {
  const std::uint64_t tables = read_at<std::uint32_t>(function.record, kTableCount);
  const unsigned data = read_at<std::uint8_t>(function.record, format_.function_size - 1);
  if (tables <= kInlineIndexTable || data <= kInlineTreeData) return std::nullopt;
  const auto trailer = [&](std::uint64_t index) {
    return number_at(function.record, format_.function_size + 4 * index);
  };
  const auto indices = trailer(kInlineIndexTable);
  const auto tree = trailer(tables + kInlineTreeData);
  if (!indices || !tree || *tree == UINT32_MAX) return std::nullopt;
  return Inlining{*indices, *tree};
}

Address FunctionTable::entry_of(std::size_t index) const {
  return text_ + read_at<std::uint32_t>(functions_, 8 * index);
}

Function FunctionTable::function(std::size_t index) const {
  const std::string_view record = functions_.substr(read_at<std::uint32_t>(functions_, 8 * index + 4));
  return {text_at(names_, number_at(record, kName)), entry_of(index), entry_of(index + 1), record};
}

std::optional<Function> FunctionTable::function_at(Address pc) const {
  if (pc < entry_of(0) || pc >= entry_of(count_)) return std::nullopt;
  std::size_t low = 0;
  for (std::size_t high = count_; high - low > 1;) {
    const std::size_t middle = low + (high - low) / 2;
    (entry_of(middle) <= pc ? low : high) = middle;
  }
  return function(low);
}

std::vector<Function> FunctionTable::functions_named(std::string_view name) const {
  std::vector<Function> found;
  for (auto [entry, end] = known_.equal_range(name); entry != end; ++entry)
    found.push_back(function(entry->second));
  // Where assembly calls it through a wrapper of the same name, that is the smaller.
  std::ranges::sort(found, std::greater(), [](const Function& one) { return one.end - one.entry; });
  return found;
}

// A table is a list of pairs: a change of the value, in zigzag form, and for how many instructions it holds.
std::optional<std::int64_t> FunctionTable::value_at(std::uint32_t table, const Function& function,
                                                    Address pc) const {
  if (table == 0 || table >= values_.size()) return std::nullopt;
  std::string_view bytes = values_.substr(table);
  std::int64_t value = -1;
  for (Address end = function.entry;;) {
    const auto change = take_varint(bytes);
    const auto length = take_varint(bytes);
    if (!change || !length || (*change == 0 && end != function.entry)) return std::nullopt;
    value += (*change & 1) != 0 ? -std::int64_t{*change / 2} - 1 : std::int64_t{*change / 2};
    end += std::uint64_t{*length} * instruction_step_;
    if (pc < end) return value < 0 ? std::nullopt : std::optional(value);
  }
}

std::optional<std::int64_t> FunctionTable::frame_size(const Function& function, Address pc) const {
  return value_at(read_at<std::uint32_t>(function.record, kSpTable), function, pc);
}

Frame FunctionTable::position(const Function& function, Address pc) const {
  const auto field = [&](unsigned offset) { return read_at<std::uint32_t>(function.record, offset); };
  Frame frame{function.name, {}, value_at(field(kLineTable), function, pc).value_or(0)};
  if (const auto file = value_at(field(kFileTable), function, pc)) {
    frame.file = text_at(files_, number_at(units_, 4 * (field(kUnit) + static_cast<std::uint64_t>(*file))));
  }
  return frame;
}

std::vector<Frame> FunctionTable::frames_at(Address pc) const {
  const auto function = function_at(pc);
  if (!function) return {};
  const auto is_wrapper = [this](std::optional<std::uint32_t> kind) {
    return kind && static_cast<std::uint8_t>(*kind) == wrapper_kind_;
  };
  const auto inlining = inlining_of(*function);
  std::vector<Frame> frames;
  while (inlining && frames.size() < kDeepestInlining) {
    const auto index = value_at(inlining->indices, *function, pc);
    if (!index) break;
    const std::uint64_t call = inlining->tree + static_cast<std::uint64_t>(*index) * format_.call_size;
    const auto field = [&](unsigned offset) { return number_at(function_data_, call + offset); };
    const auto parent = field(format_.call_parent);
    if (!parent) break;
    Frame& frame = frames.emplace_back(position(*function, pc));
    frame.function = text_at(names_, field(format_.call_name));
    frame.generated = is_wrapper(field(format_.call_kind));
    if (format_.call_start_line != 0) frame.start_line = field(format_.call_start_line).value_or(0);
    pc = function->entry + *parent;
  }
  Frame& frame = frames.emplace_back(position(*function, pc));
  frame.generated = is_wrapper(number_at(function->record, format_.function_kind));
  // Go 1.19 records no start, but its functions begin with an instruction of their first line.
  frame.start_line = format_.function_start_line != 0
                         ? read_at<std::uint32_t>(function->record, format_.function_start_line)
                         : position(*function, function->entry).line;
  return frames;
}

}  // namespace profile
