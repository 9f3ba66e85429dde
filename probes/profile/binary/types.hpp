// The descriptions of its own types that a Go binary keeps for the collector and for reflection.
#pragma once

#include <optional>
#include <string_view>

#include "probes/profile/binary/image.hpp"

namespace profile {

// A type, at an offset within another. One that is not there answers every question with another that is not.
class Type {
 public:
  Type() = default;
  Type(const Image& image, Address description) : image_(&image), description_(description) {}

  explicit operator bool() const { return image_ != nullptr; }
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] std::uint64_t size() const;

  // Of a struct. The offsets add up.
  [[nodiscard]] Type operator[](std::string_view field) const;
  // What a pointer or a slice leads to, at offset 0.
  [[nodiscard]] Type element() const;
  [[nodiscard]] Type operator||(const Type& other) const { return *this ? *this : other; }

 private:
  [[nodiscard]] unsigned kind() const;

  const Image* image_ = nullptr;
  Address description_ = 0;
  std::uint64_t offset_ = 0;
};

}  // namespace profile
