// The steps that plain channel operations share with select. Each needs the channel's lock.
#pragma once

#include "core/chan.hpp"

namespace gmp {

// Releases whatever the caller has locked.
struct Unlocker {
  void (*unlock)(void*);
  void* argument;
};

// Completes an operation with a partner that was waiting, unlocks, and readies the partner.
void send_to_waiter(Channel* channel, Sudog* receiver, const void* value, Unlocker unlocker);
void receive_from_waiter(Channel* channel, Sudog* sender, void* destination, Unlocker unlocker);

void move_element(const ElementType* type, void* destination, const void* source);
void clear_element(const ElementType* type, void* destination);

inline std::byte* buffer_slot(Channel* channel, std::size_t index) {
  return channel->buffer + index * channel->element_size;
}

inline void advance(const Channel* channel, std::size_t& index) {
  if (++index == channel->capacity) index = 0;
}

[[gnu::always_inline]] inline void send_to_buffer(Channel* channel, const void* value) {
  move_element(channel->element_type, buffer_slot(channel, channel->send_index), value);
  advance(channel, channel->send_index);
  channel->count += 1;
}

[[gnu::always_inline]] inline void receive_from_buffer(Channel* channel, void* destination) {
  std::byte* slot = buffer_slot(channel, channel->receive_index);
  if (destination != nullptr) move_element(channel->element_type, destination, slot);
  clear_element(channel->element_type, slot);
  advance(channel, channel->receive_index);
  channel->count = channel->count - 1;
}

[[noreturn]] void panic_send_on_closed_channel();

}  // namespace gmp
