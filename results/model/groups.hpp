#pragma once

#include <cstddef>
#include <map>
#include <type_traits>
#include <vector>

namespace results {

// Gathers the items whose keys are equal. Groups keep the order in which they first appear.
template <typename Items, typename KeyOf>
auto group_by(const Items& items, KeyOf key_of) {
  using Item = std::remove_cvref_t<decltype(*items.begin())>;
  std::map<std::invoke_result_t<KeyOf, const Item&>, std::size_t> index;
  std::vector<std::vector<Item>> groups;
  for (const Item& item : items) {
    const auto [entry, is_new] = index.try_emplace(key_of(item), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(item);
  }
  return groups;
}

// The different values of a property, in the order in which they first appear.
template <typename Items, typename KeyOf>
auto distinct(const Items& items, KeyOf key_of) {
  using Key = std::invoke_result_t<KeyOf, decltype(*items.begin())>;
  std::map<Key, bool> seen;
  std::vector<Key> keys;
  for (const auto& item : items) {
    if (const auto [entry, is_new] = seen.try_emplace(key_of(item)); is_new) keys.push_back(entry->first);
  }
  return keys;
}

}  // namespace results
