#include "probes/profile/binary/layout.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "probes/profile/arch.hpp"

namespace profile {
namespace {

// A struct type's description holds a slice of fields, each a name, a type and an offset.
constexpr std::uint64_t kFieldSize = 24, kFieldsOfStruct = 56, kElementOfPointer = 48;
constexpr int kMostFields = 200;
// An argument is loaded at most this many bytes before its call.
constexpr std::uint64_t kArgumentReach = 32;

struct Field {
  Address type;
  std::uint64_t offset;
};
using Fields = std::map<std::string_view, Field>;

// A name is a byte of flags, a length and the text.
std::string_view name_at(const Image& image, Address address) {
  const std::string_view bytes = image.from(address);
  return bytes.size() < 2 ? "" : bytes.substr(2, static_cast<std::uint8_t>(bytes[1]));
}

Fields fields_from(const Image& image, Address first, std::uint64_t count) {
  Fields fields;
  for (std::uint64_t index = 0; index < std::min<std::uint64_t>(count, kMostFields); ++index) {
    const Address field = first + index * kFieldSize;
    fields.emplace(name_at(image, image.word(field).value_or(0)),
                   Field{image.word(field + 8).value_or(0), image.word(field + 16).value_or(0)});
  }
  return fields;
}

Fields fields_of(const Image& image, Address type) {
  return fields_from(image, image.word(type + kFieldsOfStruct).value_or(0),
                     image.word(type + kFieldsOfStruct + 8).value_or(0));
}

// The struct that has a field of this name. Its description comes shortly before its fields.
Fields struct_with(const Image& image, std::string_view name) {
  const std::string encoded = std::string{'\0', static_cast<char>(name.size())} + std::string(name);
  for (const Address text : image.find(encoded, 1, Image::Where::anywhere)) {
    for (const Address field : image.pointers_to(text, Image::Where::anywhere)) {
      for (Address type = field; field - type < kMostFields * kFieldSize; type -= 8) {
        const Address first = image.word(type + kFieldsOfStruct).value_or(0);
        if (first <= type || first > field || (field - first) % kFieldSize != 0) continue;
        if (Fields fields = fields_of(image, type); fields.contains(name)) return fields;
      }
    }
  }
  return {};
}

bool has_all(const Fields& fields, std::initializer_list<std::string_view> names) {
  return std::all_of(names.begin(), names.end(),
                     [&](std::string_view name) { return fields.contains(name); });
}

std::vector<Reference> references_of(const Image& image, const FunctionTable& functions,
                                     std::string_view name) {
  const auto function = functions.function_named(name);
  if (!function) return {};
  return references_in(image.from(function->entry).substr(0, function->end - function->entry),
                       function->entry);
}

std::vector<Address> variables_of(const Image& image, const FunctionTable& functions, std::string_view name) {
  std::vector<Address> variables;
  for (const Reference& reference : references_of(image, functions, name)) {
    if (reference.kind != Reference::call) variables.push_back(reference.target);
  }
  std::sort(variables.begin(), variables.end());
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
  return variables;
}

// casgstatus records a wait. The histogram is the receiver of that call, or where the call was inlined, the
// variable that it uses along with the word after the buckets.
std::optional<Address> wait_histogram(const Image& image, const FunctionTable& functions,
                                      std::size_t buckets) {
  constexpr std::string_view name = "runtime.(*timeHistogram).record";
  const auto record = functions.function_named(name);
  std::optional<Reference> argument;
  std::set<Address> inlined;
  for (const Reference& reference : references_of(image, functions, "runtime.casgstatus")) {
    if (reference.kind == Reference::first_argument) argument = reference;
    if (reference.kind != Reference::call) {
      const std::vector<Frame> frames = functions.frames_at(reference.pc);
      if (!frames.empty() && frames.front().function == name) inlined.insert(reference.target);
    } else if (record && reference.target == record->entry && argument &&
               reference.pc - argument->pc <= kArgumentReach) {
      return argument->target;
    }
  }
  const auto found = std::find_if(inlined.begin(), inlined.end(),
                                  [&](Address start) { return inlined.contains(start + 8 * buckets); });
  return found == inlined.end() ? std::nullopt : std::optional(*found);
}

}  // namespace

std::optional<GoroutineLayout> goroutine_layout(const Image& image) {
  const Fields g = struct_with(image, "atomicstatus");
  if (!has_all(g, {"stack", "m", "sched", "gopc"})) return std::nullopt;
  const Field stack = g.at("stack");
  const Field saved = g.at("sched");
  const Fields bounds = fields_of(image, stack.type);
  const Fields gobuf = fields_of(image, saved.type);
  const Fields m = fields_of(image, image.word(g.at("m").type + kElementOfPointer).value_or(0));
  if (!has_all(bounds, {"lo", "hi"}) || !has_all(gobuf, {"sp", "pc", "bp", "g"}) || !m.contains("curg")) {
    return std::nullopt;
  }
  return GoroutineLayout{.stack_low = stack.offset + bounds.at("lo").offset,
                         .stack_high = stack.offset + bounds.at("hi").offset,
                         .thread = g.at("m").offset,
                         .status = g.at("atomicstatus").offset,
                         .creator = g.at("gopc").offset,
                         .saved_sp = saved.offset + gobuf.at("sp").offset,
                         .saved_pc = saved.offset + gobuf.at("pc").offset,
                         .saved_fp = saved.offset + gobuf.at("bp").offset,
                         .self = saved.offset + gobuf.at("g").offset,
                         .current = m.at("curg").offset};
}

std::optional<CounterLayout> counter_layout(const Image& image, const FunctionTable& functions, int release) {
  const auto waits = wait_histogram(image, functions, wait_buckets(release));
  const Fields p = struct_with(image, "goidcacheend");
  if (!waits || !has_all(p, {"id", "syscalltick", "goidcache"})) return std::nullopt;
  return CounterLayout{.waits = *waits,
                       .near_processors = variables_of(image, functions, "runtime.procresize"),
                       .near_goroutines = variables_of(image, functions, "runtime.allgadd"),
                       .id = p.at("id").offset,
                       .system_calls = p.at("syscalltick").offset,
                       .next_id = p.at("goidcache").offset,
                       .last_id = p.at("goidcacheend").offset};
}

}  // namespace profile
