#include "probes/profile/binary/types.hpp"

namespace profile {
namespace {

// Bytes of a description. A struct's has a slice of fields, each a name, a type and an offset.
constexpr std::uint64_t kKind = 23, kElement = 48, kFields = 56, kFieldSize = 24;
constexpr unsigned kKindMask = 31, kPointer = 22, kSlice = 23, kStruct = 25;
constexpr std::uint64_t kMostFields = 500;

// A name is a byte of flags, a length and the text.
std::string_view name_at(const Image& image, Address address) {
  const std::string_view bytes = image.from(address);
  return bytes.size() < 2 ? "" : bytes.substr(2, static_cast<std::uint8_t>(bytes[1]));
}

}  // namespace

unsigned Type::kind() const {
  const std::string_view bytes = *this ? image_->from(description_) : "";
  return bytes.size() > kKind ? static_cast<std::uint8_t>(bytes[kKind]) & kKindMask : 0;
}

std::uint64_t Type::size() const { return *this ? image_->word(description_).value_or(0) : 0; }

Type Type::operator[](std::string_view field) const {
  if (kind() != kStruct) return {};
  const auto word = [this](Address address) { return image_->word(address).value_or(0); };
  const std::uint64_t count = word(description_ + kFields + 8);
  for (std::uint64_t index = 0; index < count && count <= kMostFields; ++index) {
    const Address place = word(description_ + kFields) + index * kFieldSize;
    if (name_at(*image_, word(place)) != field || word(place + 16) >= size()) continue;
    Type found(*image_, word(place + 8));
    found.offset_ = offset_ + word(place + 16);
    return found;
  }
  return {};
}

Type Type::element() const {
  if (kind() != kPointer && kind() != kSlice) return {};
  return {*image_, image_->word(description_ + kElement).value_or(0)};
}

}  // namespace profile
