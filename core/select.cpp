// A select locks all of its channels, in address order so that two selects cannot deadlock. If it has to
// wait, it waits in every channel's queue, and the first waker to set G::select_done wins.
#include "core/select.hpp"

#include <algorithm>
#include <functional>
#include <optional>

#include "core/chan_steps.hpp"
#include "core/scheduler.hpp"

namespace gmp {
namespace {

// One execution of a select. The orders hold the indexes of the cases whose channels are not nil.
struct Selection {
  std::span<const SelectCase> cases;
  std::span<std::uint16_t> poll_order;
  std::span<std::uint16_t> lock_order;
};

[[gnu::always_inline]] inline Selection put_in_order(std::span<const SelectCase> cases,
                                                     std::uint16_t* orders) {
  std::uint32_t count = 0;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    if (cases[index].channel == nullptr) continue;
    check_off(cases[index].channel->bubble, cases[index].channel->timer);
    orders[count] = index;
    std::swap(orders[count], orders[cheaprand_below(count + 1)]);
    ++count;
  }
  const Selection selection{cases, {orders, count}, {orders + count, count}};
  std::ranges::copy(selection.poll_order, selection.lock_order.begin());

  // A heap sort, whose use of the stack does not depend on the number of cases.
  const auto by_channel = [cases](int left, int right) {
    return std::less<>()(cases[left].channel, cases[right].channel);
  };
  std::ranges::make_heap(selection.lock_order, by_channel);
  std::ranges::sort_heap(selection.lock_order, by_channel);
  return selection;
}

[[gnu::noinline]] void lock_all(const Selection& selection) {
  stack_check();
  Channel* previous = nullptr;
  for (const int index : selection.lock_order) {
    Channel* channel = selection.cases[index].channel;
    if (channel != std::exchange(previous, channel)) channel->lock.lock();
  }
}

[[gnu::noinline]] void unlock_all(void* argument) {
  stack_check();
  const auto& selection = *static_cast<const Selection*>(argument);
  Channel* previous = nullptr;
  for (std::size_t position = selection.lock_order.size(); position-- > 0;) {
    Channel* channel = selection.cases[selection.lock_order[position]].channel;
    if (channel != std::exchange(previous, channel)) channel->lock.unlock();
  }
}

// Once one channel is unlocked the goroutine may be woken, but it changes nothing until it has relocked them
// all. So each sudog is read before its channel is unlocked.
bool selparkcommit(G* g, void* /*unused*/) {
  stack_check();
  g->active_stack_chans = true;
  g->parking_on_chan = false;
  Channel* held = nullptr;
  for (const Sudog* waiter = g->waiting; waiter != nullptr; waiter = waiter->waitlink) {
    if (held != nullptr && held != waiter->channel) held->lock.unlock();
    held = waiter->channel;
  }
  held->lock.unlock();
  return true;
}

WaitQueue& queue_of(const SelectCase& which) {
  return which.sends ? which.channel->senders : which.channel->receivers;
}

// These two unlock everything if the case could be done.
[[gnu::always_inline]] inline bool try_send(const SelectCase& which, Selection& selection) {
  Channel* channel = which.channel;
  if (channel->closed != 0) {
    unlock_all(&selection);
    panic_send_on_closed_channel();
  }
  if (Sudog* receiver = channel->receivers.dequeue()) {
    send_to_waiter(channel, receiver, which.element, {unlock_all, &selection});
    return true;
  }
  if (channel->count == channel->capacity) return false;
  send_to_buffer(channel, which.element);
  unlock_all(&selection);
  return true;
}

[[gnu::always_inline]] inline Received try_receive(const SelectCase& which, Selection& selection) {
  Channel* channel = which.channel;
  if (Sudog* sender = channel->senders.dequeue()) {
    receive_from_waiter(channel, sender, which.element, {unlock_all, &selection});
    return {true, true};
  }
  const bool has_value = channel->count > 0;
  if (!has_value && channel->closed == 0) return {};
  if (has_value) {
    receive_from_buffer(channel, which.element);
  } else if (which.element != nullptr) {
    clear_element(channel->element_type, which.element);
  }
  unlock_all(&selection);
  return {true, has_value};
}

[[gnu::always_inline]] inline void join_queues(G* g, const Selection& selection) {
  require(g->waiting == nullptr, "select: the goroutine is already waiting");
  Sudog** link = &g->waiting;
  for (const int index : selection.lock_order) {
    const SelectCase& which = selection.cases[index];
    Sudog* waiter = acquire_sudog();
    store_pointer(waiter->g, g);
    waiter->is_select = true;
    waiter->elem = which.element;
    waiter->release_time = 0;
    waiter->channel = which.channel;
    store_pointer(*link, waiter);
    link = &waiter->waitlink;
    queue_of(which).enqueue(waiter);
    check_off(which.channel->timer);
  }
}

// Returns the case that woke the goroutine, and whether that was by a value rather than by close.
[[gnu::always_inline]] inline Selected leave_queues(G* g, const Selection& selection) {
  g->select_done = 0;
  const void* winner = g->param;
  Sudog* waiter = g->waiting;
  store_pointer(g->param, nullptr);
  store_pointer(g->waiting, nullptr);
  Selected outcome;
  for (const int index : selection.lock_order) {
    check_off(selection.cases[index].channel->timer);
    if (waiter == winner) {
      outcome = {index, waiter->success};
      require(waiter->release_time == 0, "the block profile is not modelled");
    } else {
      queue_of(selection.cases[index]).remove(waiter);
    }
    waiter->is_select = false;
    waiter->elem = nullptr;
    waiter->channel = nullptr;
    Sudog* next = waiter->waitlink;
    store_pointer(waiter->waitlink, nullptr);
    release_sudog(std::exchange(waiter, next));
  }
  require(outcome.index != Selected::kDefault, "select: woken by none of its cases");
  return outcome;
}

}  // namespace

[[gnu::noinline]] Selected selectgo(std::span<const SelectCase> cases, std::uint16_t* orders, bool block) {
  stack_check();
  check_off(unmodelled.block_profile);
  Selection selection = put_in_order(cases, orders);
  if (block && selection.poll_order.empty()) gopark(nullptr, nullptr, WaitReason::empty_select);

  lock_all(selection);
  for (const int index : selection.poll_order) {
    if (cases[index].sends) {
      if (try_send(cases[index], selection)) return {index, false};
    } else if (const Received result = try_receive(cases[index], selection); result.selected) {
      return {index, result.received};
    }
  }
  if (!block) {
    unlock_all(&selection);
    return {};
  }

  G* g = getg();
  check_off(g->bubble);
  join_queues(g, selection);
  store_pointer(g->param, nullptr);
  g->parking_on_chan = true;
  gopark(selparkcommit, nullptr, WaitReason::select);
  g->active_stack_chans = false;

  lock_all(selection);
  const Selected outcome = leave_queues(g, selection);
  unlock_all(&selection);
  if (!cases[outcome.index].sends) return outcome;
  if (!outcome.received) panic_send_on_closed_channel();
  return {outcome.index, false};
}

}  // namespace gmp
