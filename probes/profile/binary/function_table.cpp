#include "probes/profile/binary/function_table.hpp"

namespace profile {
namespace {

// Bytes of the table's header.
constexpr unsigned kInstructionStep = 6, kFunctionCount = 8, kNamesOffset = 32;
// Words of the module's record, whose first word points to that header.
constexpr unsigned kNames = 1, kUnits = 4, kFiles = 7, kValues = 10, kFunctions = 13, kLastPc = 21,
                   kText = 22;
// Bytes of a function's record. The offsets of its further tables and of its data follow the record.
constexpr unsigned kName = 4, kSpTable = 16, kFileTable = 20, kLineTable = 24, kTableCount = 28, kUnit = 32;
constexpr unsigned kInlineIndexTable = 2, kInlineTreeData = 3;

constexpr std::size_t kLongestName = 4096;
constexpr std::size_t kDeepestInlining = 100;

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

const FunctionTable::Format FunctionTable::formats[2] = {{0xfffffff1, 44, 40, 16, 4, 8},
                                                         {0xfffffff0, 40, 38, 20, 12, 16}};

FunctionTable::FunctionTable(const Image& image, bool inlining) {
  // Section names vary with the linker and the build mode, so the header is known by its first bytes, and
  // told from a copy in embedded data by the module's record, which points to it and to its names.
  for (const Format& format : formats) {
    const std::uint64_t start = format.magic;
    for (const Address header :
         image.find({reinterpret_cast<const char*>(&start), 6}, 8, Image::Where::anywhere)) {
      const auto names = image.word(header + kNamesOffset);
      if (!names) continue;
      for (const Address module : image.pointers_to(header, Image::Where::writable)) {
        if (image.word(module + 8UL * kNames) != header + *names) continue;
        format_ = format;
        read_module(image, header, module, inlining);
        return;
      }
    }
  }
  throw BadBinary(
      "has no function table that gmpbench can read: it is damaged, packed or obfuscated, or from a later "
      "release of Go; build it again with plain 'go build', or update gmpbench");
}

void FunctionTable::read_module(const Image& image, Address header, Address module, bool inlining) {
  const auto word = [&](unsigned index) { return read_at<std::uint64_t>(image.from(module), 8UL * index); };
  const auto slice = [&](unsigned index, unsigned element_size) {
    const std::string_view bytes = image.from(word(index));
    if (word(index + 1) > bytes.size() / element_size) throw_damaged("its function table ends too early");
    return bytes.substr(0, word(index + 1) * element_size);
  };
  names_ = slice(kNames, 1);
  // Some releases give this one's length in bytes, and others in elements.
  units_ = image.from(word(kUnits));
  files_ = slice(kFiles, 1);
  values_ = slice(kValues, 1);
  functions_ = slice(kFunctions, 1);
  if (inlining) function_data_ = image.from(word(format_.function_data_word));
  text_ = word(kText);
  instruction_step_ = read_at<std::uint8_t>(image.from(header), kInstructionStep);
  count_ = read_at<std::uint64_t>(image.from(header), kFunctionCount);
  check_functions(word(kLastPc));
}

void FunctionTable::check_functions(Address end) const {
  if (count_ == 0 || count_ >= functions_.size() / 8 || instruction_step_ == 0 || entry_of(count_) != end) {
    throw_damaged("its function table has a wrong header");
  }
  for (std::size_t index = 0; index < count_; ++index) {
    const std::uint64_t record = read_at<std::uint32_t>(functions_, 8 * index + 4);
    if (entry_of(index) > entry_of(index + 1) || record + format_.function_size > functions_.size() ||
        text_ + read_at<std::uint32_t>(functions_, record) != entry_of(index) ||
        read_at<std::uint32_t>(functions_, record + kName) >= names_.size()) {
      throw_damaged("its function table has a wrong entry");
    }
  }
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

std::optional<Function> FunctionTable::function_named(std::string_view name) const {
  for (std::size_t index = 0; index < count_; ++index) {
    if (const Function candidate = function(index); candidate.name == name) return candidate;
  }
  return std::nullopt;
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
  const std::uint64_t tables = read_at<std::uint32_t>(function->record, kTableCount);
  const unsigned data = read_at<std::uint8_t>(function->record, format_.function_size - 1);
  const auto trailer = [&](std::uint64_t index) {
    return number_at(function->record, format_.function_size + 4 * index);
  };
  const auto indices = tables > kInlineIndexTable ? trailer(kInlineIndexTable) : std::nullopt;
  const auto tree = data > kInlineTreeData ? trailer(tables + kInlineTreeData) : std::nullopt;

  std::vector<Frame> frames;
  while (indices && tree && frames.size() < kDeepestInlining) {
    const auto index = value_at(*indices, *function, pc);
    if (!index) break;
    const std::uint64_t call = *tree + static_cast<std::uint64_t>(*index) * format_.call_size;
    const auto parent = number_at(function_data_, call + format_.call_parent);
    if (!parent) break;
    frames.push_back(position(*function, pc));
    frames.back().function = text_at(names_, number_at(function_data_, call + format_.call_name));
    pc = function->entry + *parent;
  }
  frames.push_back(position(*function, pc));
  return frames;
}

}  // namespace profile
