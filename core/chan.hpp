// Channels.
//
// A channel's lock covers all of its fields and the sudogs in its queues. Goroutines wait to receive only
// while the buffer is empty, and to send only while it is full. So at most one queue is in use, unless a
// single select both sends and receives on an unbuffered channel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>

#include "core/g.hpp"
#include "core/lock.hpp"

namespace gmp {

// Waiting goroutines, in order of arrival.
class WaitQueue {
 public:
  [[gnu::always_inline]] void enqueue(Sudog* waiter) {
    store_pointer(waiter->next, nullptr);
    store_pointer(waiter->prev, last_);
    if (last_ == nullptr) {
      first_ = waiter;
    } else {
      last_->next = waiter;
    }
    last_ = waiter;
  }

  // Skips, and drops, any waiter whose select has been won through another channel.
  [[gnu::always_inline]] Sudog* dequeue() {
    for (Sudog* waiter = first_; waiter != nullptr; waiter = first_) {
      Sudog* second = std::exchange(waiter->next, nullptr);
      store_pointer(first_, second);
      (second == nullptr ? last_ : second->prev) = nullptr;
      std::uint32_t undecided = 0;
      if (!waiter->is_select || waiter->g->select_done.compare_exchange_strong(undecided, 1)) return waiter;
    }
    return nullptr;
  }

  // Takes out a losing case of a select, if dequeue has not dropped it.
  void remove(Sudog* waiter);

  [[nodiscard]] bool empty() const { return first_.acquire() == nullptr; }

 private:
  Relaxed<Sudog*> first_;  // non-blocking operations look without the lock
  Sudog* last_ = nullptr;
};

// What a channel knows of its values' type.
struct ElementType {
  std::size_t size = 0;
};

// Each field lies where Go 1.26's does.
struct Channel {
  Relaxed<std::size_t> count;
  std::size_t capacity = 0;
  std::byte* buffer = nullptr;
  std::uint16_t element_size = 0;
  Atomic<std::uint32_t> closed{0};
  OffPointer timer;
  const ElementType* element_type = nullptr;
  std::size_t send_index = 0;
  std::size_t receive_index = 0;
  WaitQueue receivers;
  WaitQueue senders;
  OffPointer bubble;
  Lock lock;
};
static_assert(offsetof(Channel, closed) == 28 && offsetof(Channel, receivers) == 64 &&
              sizeof(Channel) == 112);

// Any thread may make or free a channel, even outside the runtime.
struct FreeChannel {
  void operator()(Channel* channel) const;
};
using OwnedChannel = std::unique_ptr<Channel, FreeChannel>;
OwnedChannel makechan(const ElementType& type, std::int64_t capacity);

struct Received {
  bool selected = false;  // false if it would have blocked
  bool received = false;  // false if the channel was closed and empty
};

// What Go's compiler calls. The channel may be null, and so may a receive's destination.
bool chansend(Channel* channel, const void* value, bool block);
Received chanrecv(Channel* channel, void* destination, bool block);
void chansend1(Channel* channel, const void* value);
bool chanrecv2(Channel* channel, void* destination);
void closechan(Channel* channel);

// A channel of T. It must outlive its users; one made by nil() blocks for ever.
template <typename T>
class Chan {
 public:
  static_assert(std::is_trivially_copyable_v<T> && sizeof(T) < 65536);

  explicit Chan(std::int64_t capacity = 0) : channel_(makechan(kType, capacity)) {}

  static Chan nil() { return Chan(OwnedChannel()); }

  void send(const T& value) { chansend1(get(), &value); }

  // Empty once the channel is closed and drained.
  std::optional<T> receive() {
    T value{};
    return chanrecv2(get(), &value) ? std::optional(value) : std::nullopt;
  }

  // A select with one case and a default.
  bool try_send(const T& value) { return chansend(get(), &value, false); }
  Received try_receive(T& value) { return chanrecv(get(), &value, false); }

  void close() { closechan(get()); }

  [[nodiscard]] std::size_t size() const { return channel_ ? std::size_t{channel_->count} : 0; }
  [[nodiscard]] std::size_t capacity() const { return channel_ ? channel_->capacity : 0; }
  [[nodiscard]] Channel* get() const { return channel_.get(); }

 private:
  static constexpr ElementType kType{std::is_empty_v<T> ? 0 : sizeof(T)};

  explicit Chan(OwnedChannel channel) : channel_(std::move(channel)) {}

  OwnedChannel channel_;
};

}  // namespace gmp
