#include "results/formats/pprof.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <cmath>
#include <map>
#include <protozero/pbf_writer.hpp>
#include <span>
#include <stdexcept>
#include <unordered_map>

#include "results/model/text.hpp"

namespace results {
namespace {

using protozero::pbf_writer;

// Field numbers of profile.proto, by message.
// clang-format off
namespace field {
namespace profile { enum { sample_type = 1, sample, mapping, location, function, string_table, time = 9, duration, period_type, period, comment, default_type }; }
namespace value_type { enum { type = 1, unit }; }
namespace sample { enum { location = 1, value, label }; }
namespace label { enum { key = 1, text }; }
namespace mapping { enum { id = 1, file = 5, has_functions = 7, has_files, has_lines, has_inlined_frames }; }
namespace location { enum { id = 1, mapping, line = 4 }; }
namespace line { enum { function = 1, number }; }
namespace function { enum { id = 1, name, system_name, file, start_line }; }
}  // namespace field
// clang-format on

constexpr std::uint64_t only_mapping = 1;

std::string gzipped(std::string_view bytes) {
  constexpr int with_gzip_header = MAX_WBITS + 16;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, with_gzip_header, MAX_MEM_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  const int outcome = deflate(&stream, Z_FINISH);
  deflateEnd(&stream);
  if (outcome != Z_STREAM_END || stream.total_in != bytes.size())
    throw std::length_error("the profile is too large to compress");
  packed.resize(stream.total_out);
  return packed;
}

// Strings, functions and locations are each written when first met. The format allows fields in any order.
class Encoder {
 public:
  explicit Encoder(const StackProfile& profile) : columns_(profile.columns.size()) {
    string_index("");
    for (const auto& column : profile.columns) add_value_type(field::profile::sample_type, column);
    add_mapping(profile.program);
    for (const Stack& stack : profile.stacks) add_sample(stack, stack.values);
    for (const std::string& comment : profile.comments)
      out_.add_int64(field::profile::comment, string_index(comment));
    if (profile.default_column < profile.columns.size())
      out_.add_int64(field::profile::default_type,
                     string_index(profile.columns[profile.default_column].name));
    out_.add_int64(field::profile::duration, profile.duration_ns);
  }

  void add_sample(const Stack& stack, const std::vector<double>& figures) {
    const std::vector<std::uint64_t> locations = locations_of(stack.frames);
    std::vector<std::int64_t> values(columns_);
    for (std::size_t index = 0; index < columns_; ++index) values[index] = std::llround(figures.at(index));
    std::vector<std::pair<std::int64_t, std::int64_t>> labels;
    for (const auto& [key, text] : stack.labels) {
      const auto key_index = string_index(key);
      labels.emplace_back(key_index, string_index(text));
    }
    pbf_writer sample(out_, field::profile::sample);
    sample.add_packed_uint64(field::sample::location, locations.begin(), locations.end());
    sample.add_packed_int64(field::sample::value, values.begin(), values.end());
    for (const auto& [key, text] : labels) {
      pbf_writer label(sample, field::sample::label);
      label.add_int64(field::label::key, key);
      label.add_int64(field::label::text, text);
    }
  }

  void add_sampling(const StackProfile::Column& column, std::int64_t period, std::int64_t started_unix_ns) {
    add_value_type(field::profile::period_type, column);
    out_.add_int64(field::profile::period, period);
    out_.add_int64(field::profile::time, started_unix_ns);
  }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  using Line = std::pair<std::uint64_t, std::uint32_t>;  // a function's id and a line number

  // pprof prints these on terminals as they are.
  std::int64_t string_index(const std::string& text) {
    const auto [place, added] = strings_.try_emplace(text, strings_.size());
    if (added) out_.add_string(field::profile::string_table, printable(text));
    return place->second;
  }

  void add_value_type(protozero::pbf_tag_type tag, const StackProfile::Column& column) {
    const auto name = string_index(column.name);
    const auto unit = string_index(column.unit);
    pbf_writer type(out_, tag);
    type.add_int64(field::value_type::type, name);
    type.add_int64(field::value_type::unit, unit);
  }

  // Says that the names are complete, so that pprof does not look for the program's file.
  void add_mapping(const std::string& program) {
    using namespace field::mapping;
    const auto name = string_index(program);
    pbf_writer mapping(out_, field::profile::mapping);
    mapping.add_uint64(id, only_mapping);
    mapping.add_int64(file, name);
    for (const auto fact : {has_functions, has_files, has_lines, has_inlined_frames})
      mapping.add_bool(fact, true);
  }

  std::uint64_t function_id(const Frame& frame) {
    const std::pair key{string_index(frame.function.str()), string_index(frame.file.str())};
    const auto [place, added] = functions_.try_emplace(key, functions_.size() + 1);
    if (added) {
      pbf_writer function(out_, field::profile::function);
      function.add_uint64(field::function::id, place->second);
      function.add_int64(field::function::name, key.first);
      function.add_int64(field::function::system_name, key.first);
      function.add_int64(field::function::file, key.second);
      function.add_int64(field::function::start_line, frame.start_line);
    }
    return place->second;
  }

  // The lines are of one real frame, the innermost inlined function first.
  std::uint64_t location_id(const std::vector<Line>& lines) {
    const auto [place, added] = locations_.try_emplace(lines, locations_.size() + 1);
    if (added) {
      pbf_writer location(out_, field::profile::location);
      location.add_uint64(field::location::id, place->second);
      location.add_uint64(field::location::mapping, only_mapping);
      for (const auto& [function, number] : lines) {
        pbf_writer line(location, field::location::line);
        line.add_uint64(field::line::function, function);
        line.add_int64(field::line::number, number);
      }
    }
    return place->second;
  }

  std::vector<std::uint64_t> locations_of(std::span<const Frame> frames) {
    std::vector<std::uint64_t> locations;
    std::vector<Line> lines;
    for (std::size_t index = frames.size(); index-- > 0;) {
      lines.emplace_back(function_id(frames[index]), frames[index].line);
      if (!frames[index].inlined || index == 0) locations.push_back(location_id(std::exchange(lines, {})));
    }
    return locations;
  }

  std::size_t columns_;
  std::string bytes_;
  pbf_writer out_{bytes_};
  std::unordered_map<std::string, std::int64_t> strings_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::uint64_t> functions_;
  std::map<std::vector<Line>, std::uint64_t> locations_;
};

}  // namespace

std::string pprof_bytes(const StackProfile& profile) { return gzipped(Encoder(profile).bytes()); }

std::string cpu_pprof_bytes(StackProfile head, const CpuSamples& samples) {
  head.columns = {{"samples", "count"}, {"cpu", "nanoseconds"}};
  head.default_column = 1;
  if (!samples.waits.empty()) head.columns.push_back({"wait", "nanoseconds"});
  Encoder encoder(head);
  encoder.add_sampling(head.columns[1], samples.period_ns, samples.started_unix_ns);
  // A stack may hold a part of a sample. What rounding leaves goes to the next, so that the sum holds.
  double owed = 0;
  for (const Stack& stack : samples.cpu) {
    if (samples.period_ns > 0) owed += stack.values.front() / samples.period_ns;
    const double count = std::floor(owed + 0.5);
    owed -= count;
    encoder.add_sample(stack, {count, stack.values.front(), 0});
  }
  for (const Stack& stack : samples.waits) encoder.add_sample(stack, {0, 0, stack.values.front()});
  return gzipped(encoder.bytes());
}

}  // namespace results
