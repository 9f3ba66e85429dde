#include "core/functions.hpp"

#include <algorithm>

#include "core/state.hpp"

namespace gmp {
namespace {

[[gnu::noinline]] std::string_view name_of(const GoFunction& function) {
  stack_check();
  return function.name;
}

}  // namespace

FunctionTable::FunctionTable(const GoFunction* first) {
  for (const GoFunction* function = first; function != nullptr; function = function->next)
    entries_.push_back({function->entry, function});
  if (entries_.empty()) return;
  std::ranges::sort(entries_, {}, &Entry::offset);
  lowest_ = entries_.front().offset;
  highest_ = entries_.back().offset;
  for (Entry& entry : entries_) entry.offset -= lowest_;
  entries_.push_back({UINTPTR_MAX, nullptr});

  blocks_.resize((highest_ - lowest_) / kBlockBytes + 1);
  std::uint32_t index = 0;
  for (std::size_t slice = 0; slice < blocks_.size() * kSlices; ++slice) {
    while (entries_[index + 1].offset <= slice * kSliceBytes) ++index;
    Block& block = blocks_[slice / kSlices];
    if (slice % kSlices == 0) block.first = index;
    block.further[slice % kSlices] = std::min<std::uint32_t>(index - block.first, UINT8_MAX);
  }
}

[[gnu::noinline]] const GoFunction* FunctionTable::find(std::uintptr_t pc) const {
  if (pc < lowest_ || pc > highest_) return nullptr;
  const std::uintptr_t offset = pc - lowest_;
  const Block& block = blocks_[offset / kBlockBytes];
  std::size_t index = block.first + block.further[offset / kSliceBytes % kSlices];
  while (entries_.at(index + 1).offset <= offset) ++index;
  return entries_[index].function;
}

[[gnu::noinline]] bool is_system_goroutine(const G* g) {
  stack_check();
  constexpr std::string_view kLocalToRuntime = "ZN3gmp";  // how a lambda in one of gmp's functions is mangled
  const GoFunction* function = sched->functions.find(g->start_pc);
  return function != nullptr && name_of(*function).starts_with(kLocalToRuntime);
}

}  // namespace gmp
