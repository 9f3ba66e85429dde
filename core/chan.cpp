#include <cstring>

#include "core/chan_steps.hpp"
#include "core/scheduler.hpp"

namespace gmp {
namespace {

void unlock_channel(void* channel) {
  stack_check();
  static_cast<Channel*>(channel)->lock.unlock();
}

bool chanparkcommit(G* g, void* lock) {
  stack_check();
  g->active_stack_chans = true;
  g->parking_on_chan = false;
  static_cast<Lock*>(lock)->unlock();
  return true;
}

// Queues the goroutine on the locked channel and parks it. Returns false if it was woken by close.
[[gnu::always_inline]] inline bool wait_in(WaitQueue& queue, Channel* channel, void* element,
                                           WaitReason reason) {
  G* g = getg();
  Sudog* waiter = acquire_sudog();
  waiter->release_time = 0;
  waiter->elem = element;
  store_pointer(waiter->waitlink, nullptr);
  waiter->g = g;
  waiter->is_select = false;
  waiter->channel = channel;
  store_pointer(g->waiting, waiter);
  g->param = nullptr;
  queue.enqueue(waiter);
  g->parking_on_chan = true;
  check_off(channel->bubble);

  gopark(chanparkcommit, &channel->lock, reason);

  require(waiter == g->waiting, "a goroutine's list of sudogs is corrupt");
  store_pointer(g->waiting, nullptr);
  g->active_stack_chans = false;
  require(waiter->release_time == 0, "the block profile is not modelled");
  const bool success = waiter->success;
  store_pointer(g->param, nullptr);
  waiter->channel = nullptr;
  release_sudog(waiter);
  return success;
}

[[gnu::always_inline]] inline void wake_partner(Sudog* partner, Unlocker unlocker) {
  partner->elem = nullptr;
  G* g = partner->g;
  unlocker.unlock(unlocker.argument);
  store_pointer(g->param, partner);
  partner->success = true;
  require(partner->release_time == 0, "the block profile is not modelled");
  goready(g);
}

// Straight from one goroutine's stack to another's. Go first tells the collector, which is a call.
[[gnu::noinline]] void barrier_for_direct_copy(const ElementType* type, std::size_t size) {
  require(type != nullptr && type->size == size, "a copy of the wrong type");
  check_off(unmodelled.write_barrier);
}

[[gnu::noinline]] void copy_between_stacks(const ElementType* type, void* destination, const void* source) {
  stack_check();
  barrier_for_direct_copy(type, type->size);
  std::memmove(destination, source, type->size);
}

bool nothing_to_receive(const Channel* channel) {
  return channel->capacity == 0 ? channel->senders.empty() : channel->count.acquire() == 0;
}

bool no_room_to_send(const Channel* channel) {
  return channel->capacity == 0 ? channel->receivers.empty() : channel->count == channel->capacity;
}

void release_waiters(Channel* channel, WaitQueue& queue, bool receivers, GStack& released) {
  while (Sudog* waiter = queue.dequeue()) {
    if (receivers && waiter->elem != nullptr) clear_element(channel->element_type, waiter->elem);
    waiter->elem = nullptr;
    waiter->success = false;
    waiter->g->param = waiter;
    released.push(waiter->g);
  }
}

}  // namespace

[[gnu::noinline]] void WaitQueue::remove(Sudog* waiter) {
  Sudog* before = std::exchange(waiter->prev, nullptr);
  Sudog* after = std::exchange(waiter->next, nullptr);
  if (before != nullptr) {
    store_pointer(before->next, after);
  } else if (first_ == waiter) {
    store_pointer(first_, after);
  } else {
    return;
  }
  (after == nullptr ? last_ : after->prev) = before;
}

[[gnu::noinline]] void move_element(const ElementType* type, void* destination, const void* source) {
  if (destination == source || type->size == 0) return;
  check_off(unmodelled.write_barrier);
  std::memmove(destination, source, type->size);
}

[[gnu::noinline]] void clear_element(const ElementType* type, void* destination) {
  if (type->size == 0) return;
  check_off(unmodelled.write_barrier);
  std::memset(destination, 0, type->size);
}

[[gnu::noinline]] void send_to_waiter(Channel* channel, Sudog* receiver, const void* value,
                                      Unlocker unlocker) {
  stack_check();
  check_off(channel->bubble);
  if (receiver->elem != nullptr) copy_between_stacks(channel->element_type, receiver->elem, value);
  wake_partner(receiver, unlocker);
}

[[gnu::noinline]] void receive_from_waiter(Channel* channel, Sudog* sender, void* destination,
                                           Unlocker unlocker) {
  stack_check();
  check_off(channel->bubble);
  if (channel->capacity == 0) {
    if (destination != nullptr) copy_between_stacks(channel->element_type, destination, sender->elem);
  } else {
    // The buffer is full, so the slot of its oldest value is also where the sender's belongs.
    std::byte* slot = buffer_slot(channel, channel->receive_index);
    if (destination != nullptr) move_element(channel->element_type, destination, slot);
    move_element(channel->element_type, slot, sender->elem);
    advance(channel, channel->receive_index);
    channel->send_index = channel->receive_index;
  }
  wake_partner(sender, unlocker);
}

void panic_send_on_closed_channel() { throw Panic("send on closed channel"); }

[[gnu::noinline]] bool chansend(Channel* channel, const void* value, bool block) {
  stack_check();
  if (channel == nullptr) [[unlikely]] {
    if (block) gopark(nullptr, nullptr, WaitReason::nil_chan_send);
    return false;
  }
  check_off(channel->bubble);
  // A channel never reopens, so it was open and full at some moment whichever load came first.
  if (!block && channel->closed == 0 && no_room_to_send(channel)) return false;
  check_off(unmodelled.block_profile);

  channel->lock.lock();
  if (channel->closed.load(std::memory_order_relaxed) != 0) {
    channel->lock.unlock();
    panic_send_on_closed_channel();
  }
  if (Sudog* receiver = channel->receivers.dequeue()) {
    send_to_waiter(channel, receiver, value, {unlock_channel, channel});
    return true;
  }
  const bool has_room = channel->count < channel->capacity;
  if (has_room) send_to_buffer(channel, value);
  if (has_room || !block) {
    channel->lock.unlock();
    return has_room;
  }
  if (!wait_in(channel->senders, channel, const_cast<void*>(value), WaitReason::chan_send)) {
    panic_send_on_closed_channel();
  }
  return true;
}

[[gnu::noinline]] Received chanrecv(Channel* channel, void* destination, bool block) {
  stack_check();
  if (channel == nullptr) [[unlikely]] {
    if (block) gopark(nullptr, nullptr, WaitReason::nil_chan_receive);
    return {};
  }
  check_off(channel->bubble, channel->timer);
  // Empty first, open second: a channel seen open was also open when it was seen empty.
  if (!block && nothing_to_receive(channel) && channel->closed == 0) return {};
  check_off(unmodelled.block_profile);

  channel->lock.lock();
  if (channel->closed.load(std::memory_order_relaxed) == 0) {
    if (Sudog* sender = channel->senders.dequeue()) {
      receive_from_waiter(channel, sender, destination, {unlock_channel, channel});
      return {true, true};
    }
  } else if (channel->count == 0) {
    channel->lock.unlock();
    if (destination != nullptr) clear_element(channel->element_type, destination);
    return {true, false};
  }
  const bool has_value = channel->count > 0;
  if (has_value) receive_from_buffer(channel, destination);
  if (has_value || !block) {
    channel->lock.unlock();
    return {has_value, has_value};
  }
  check_off(channel->timer);
  return {true, wait_in(channel->receivers, channel, destination, WaitReason::chan_receive)};
}

// These two add the third frame that a goroutine returns through after it is resumed.
[[gnu::noinline]] void chansend1(Channel* channel, const void* value) { chansend(channel, value, true); }

[[gnu::noinline]] bool chanrecv2(Channel* channel, void* destination) {
  return chanrecv(channel, destination, true).received;
}

void closechan(Channel* channel) {
  stack_check();
  if (channel == nullptr) throw Panic("close of nil channel");
  channel->lock.lock();
  if (channel->closed != 0) {
    channel->lock.unlock();
    throw Panic("close of closed channel");
  }
  channel->closed = 1;
  GStack released;
  release_waiters(channel, channel->receivers, true, released);
  release_waiters(channel, channel->senders, false, released);
  channel->lock.unlock();
  while (G* g = released.pop()) goready(g);
}

}  // namespace gmp
