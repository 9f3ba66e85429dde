// The select statement.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/chan.hpp"

namespace gmp {

struct SelectCase {
  Channel* channel = nullptr;  // a nil channel is never ready
  void* element = nullptr;
  bool sends = false;
};

template <typename T>
SelectCase sending(const Chan<T>& channel, const T& value) {
  return {channel.get(), const_cast<T*>(&value), true};
}

template <typename T>
SelectCase receiving(const Chan<T>& channel, T& destination) {
  return {channel.get(), &destination, false};
}

template <typename T>
SelectCase receiving(const Chan<T>& channel) {
  return {channel.get(), nullptr, false};
}

struct Selected {
  static constexpr int kDefault = -1;

  int index = kDefault;
  bool received = false;  // the case got a value, rather than finding its channel closed
};

// `orders` is scratch space for two numbers a case.
Selected selectgo(std::span<const SelectCase> cases, std::uint16_t* orders, bool block);

template <std::same_as<SelectCase>... Cases>
[[gnu::always_inline]] inline Selected select_cases(bool block, Cases... each) {
  const std::array<SelectCase, sizeof...(each)> cases{each...};
  std::array<std::uint16_t, 2 * sizeof...(each)> orders;
  return selectgo(cases, orders.data(), block);
}

// Does one of the cases that are ready, chosen at random, and waits if none is.
template <typename... Cases>
[[gnu::always_inline]] inline Selected select(Cases... cases) {
  return select_cases(true, cases...);
}

// The same with a default case.
template <typename... Cases>
[[gnu::always_inline]] inline Selected try_select(Cases... cases) {
  return select_cases(false, cases...);
}

}  // namespace gmp
