#include "results/model/text.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace results {
namespace {

struct Character {
  std::string_view bytes;
  utf8proc_int32_t code;  // a stray byte's own value
  bool valid;
};

Character first_character(std::string_view text) {
  utf8proc_int32_t code = 0;
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                     static_cast<utf8proc_ssize_t>(text.size()), &code);
  if (size <= 0) return {text.substr(0, 1), static_cast<unsigned char>(text.front()), false};
  return {text.substr(0, size), code, true};
}

template <typename Visit>
void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const Character character = first_character(text);
    visit(character);
    text.remove_prefix(character.bytes.size());
  }
}

bool plain_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; });
}

// Controls, line breaks, and the marks that reorder text.
bool is_control(utf8proc_int32_t code) {
  const utf8proc_property_t& property = *utf8proc_get_property(code);
  if (property.category == UTF8PROC_CATEGORY_CF) {
    return property.ignorable != 0 && property.bidi_class != UTF8PROC_BIDI_CLASS_BN;
  }
  return property.category == UTF8PROC_CATEGORY_CC || property.category == UTF8PROC_CATEGORY_ZL ||
         property.category == UTF8PROC_CATEGORY_ZP;
}

std::size_t width_of(const Character& character) { return utf8proc_charwidth(character.code); }

// The bytes that the leading characters take, of as many as fit in `width` columns.
template <typename Iterator>
std::size_t bytes_that_fit(Iterator character, Iterator end, std::size_t width) {
  std::size_t bytes = 0;
  for (; character != end && width_of(*character) <= width; ++character) {
    width -= width_of(*character);
    bytes += character->bytes.size();
  }
  return bytes;
}

std::string with_commas(std::string digits) {
  const std::size_t sign = digits.starts_with('-') ? 1 : 0;
  for (std::size_t at = digits.size(); at > sign + 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  if (plain_ascii(text)) return std::string(text);
  std::string result;
  for_each_character(text, [&](const Character& c) { result += c.valid ? c.bytes : "\ufffd"; });
  return result;
}

std::string printable(std::string_view text) {
  if (plain_ascii(text)) return std::string(text);
  std::string result;
  for_each_character(text, [&](const Character& c) {
    const auto code = static_cast<std::uint32_t>(c.code);
    if (c.valid && !is_control(c.code)) {
      result += c.bytes;
    } else {
      result += c.bytes.size() == 1 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
    }
  });
  return result;
}

std::size_t display_width(std::string_view text) {
  if (plain_ascii(text)) return text.size();
  std::size_t width = 0;
  for_each_character(text, [&](const Character& c) { width += width_of(c); });
  return width;
}

std::string shortened(std::string_view text, std::size_t width) {
  if (display_width(text) <= width) return std::string(text);
  std::vector<Character> all;
  for_each_character(text, [&](const Character& c) { all.push_back(c); });
  const std::size_t room = std::max<std::size_t>(width, 1) - 1;
  const std::size_t head = bytes_that_fit(all.begin(), all.end(), room / 2);
  const std::size_t tail = bytes_that_fit(all.rbegin(), all.rend(), room - room / 2);
  return fmt::format("{}…{}", text.substr(0, head), text.substr(text.size() - tail));
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
  return result;
}

std::string figure_text(double value) {
  const double size = std::abs(value);
  if (size == 0) return "0";
  if (size < 0.01 || size >= 1e15) return fmt::format("{:.2g}", value);
  if (size < 0.995) return fmt::format("{:.2f}", value);
  if (size < 9999.95) return fmt::format("{:.1f}", value);
  return with_commas(fmt::format("{:.0f}", value));
}

std::string count_text(double value) {
  if (std::abs(value) < 0.001 || std::abs(value) >= 10000) return figure_text(value);
  std::string text = fmt::format("{:.{}f}", value, std::abs(value) < 100 ? 3 : 2);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string percent_text(double share) {
  const double percent = share * 100;
  const double size = std::abs(percent);
  if (size >= 1e6) return fmt::format("{:.2g}%", percent);
  if (percent > 0 && percent < 0.005) return "<0.01%";
  return fmt::format("{:.{}f}%", percent, size == 0 || size >= 9.95 ? 0 : size >= 0.095 ? 1 : 2);
}

std::string bytes_text(std::uint64_t bytes) {
  constexpr std::string_view units[] = {"B", "KiB", "MiB", "GiB"};
  std::size_t unit = 0;
  for (; bytes != 0 && bytes % 1024 == 0 && unit + 1 < std::size(units); ++unit) bytes /= 1024;
  return fmt::format("{}{}", bytes, units[unit]);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(std::to_string(count)), noun, count == 1 ? "" : "s");
}

}  // namespace results
