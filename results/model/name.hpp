// Text that is stored once, however many frames hold it.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace results {

// Four bytes. The text stays until the program ends, so a view of it never dangles.
class Name {
 public:
  Name() = default;
  Name(std::string_view text);
  Name(const std::string& text) : Name(std::string_view(text)) {}
  Name(const char* text) : Name(std::string_view(text)) {}

  [[nodiscard]] const std::string& str() const;
  operator std::string_view() const { return str(); }
  [[nodiscard]] bool empty() const { return id_ == 0; }
  // The same for equal names, and in no useful order.
  [[nodiscard]] std::uint32_t id() const { return id_; }

  bool operator==(const Name&) const = default;
  template <std::convertible_to<std::string_view> Text>
  bool operator==(const Text& text) const {
    return std::string_view(str()) == std::string_view(text);
  }

 private:
  std::uint32_t id_ = 0;
};

}  // namespace results
