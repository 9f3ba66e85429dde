// Making and freeing channels. A freed one is kept for the next, since its Lock may be reused only as a Lock.
#include <mutex>
#include <vector>

#include "core/chan.hpp"
#include "core/size_class.hpp"

namespace gmp {
namespace {

struct ChannelPool {
  std::mutex lock;
  SizeClass<Channel, 112> all;
  std::vector<Channel*> unused;
};

// Never destroyed, so that a channel may be a global.
ChannelPool& pool() {
  static auto* const the_pool = new ChannelPool;
  return *the_pool;
}

Channel* take_channel() {
  const std::scoped_lock hold(pool().lock);
  if (pool().unused.empty()) return pool().all.allocate();
  Channel* channel = pool().unused.back();
  pool().unused.pop_back();
  return channel;
}

std::size_t checked_capacity(std::size_t element_size, std::int64_t capacity) {
  constexpr std::uint64_t kAddressSpace = std::uint64_t{1} << 47;
  if (capacity < 0 ||
      (element_size != 0 && static_cast<std::uint64_t>(capacity) > kAddressSpace / element_size)) {
    throw Panic("makechan: size out of range");
  }
  return capacity;
}

}  // namespace

OwnedChannel makechan(const ElementType& type, std::int64_t capacity) {
  OwnedChannel channel(take_channel());
  channel->capacity = checked_capacity(type.size, capacity);
  channel->element_type = &type;
  channel->element_size = type.size;
  if (const std::size_t bytes = channel->capacity * type.size; bytes != 0)
    channel->buffer = new std::byte[bytes]();
  return channel;
}

void FreeChannel::operator()(Channel* channel) const {
  delete[] std::exchange(channel->buffer, nullptr);
  channel->count = channel->send_index = channel->receive_index = 0;
  channel->closed = 0;
  channel->receivers = channel->senders = {};
  const std::scoped_lock hold(pool().lock);
  pool().unused.push_back(channel);
}

}  // namespace gmp
