// Sums of weighted samples, in tables whose size does not grow with the duration.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

namespace profile {

// Each sample stands for some seconds.
struct Tally {
  std::uint64_t count = 0;
  double seconds = 0;
  double squares = 0;  // of each sample's seconds

  void add(double weight) { *this += {1, weight, weight * weight}; }
  Tally& operator+=(const Tally& other) {
    count += other.count;
    seconds += other.seconds;
    squares += other.squares;
    return *this;
  }
  [[nodiscard]] Tally scaled(double factor) const {
    return {count, seconds * factor, squares * factor * factor};
  }
  // Where this part of the samples belongs to one thing, and the rest to another.
  [[nodiscard]] Tally part(double share) const { return {0, seconds * share, squares * share}; }
};

// A key's size() is the number of its frames.
template <typename Key, std::size_t kMostFrames = 250'000>
class Tallies {
 public:
  void add(const Key& key, double seconds) { add(key, Tally{1, seconds, seconds * seconds}); }

  void add(const Key& key, const Tally& tally) {
    const auto [entry, is_new] = table_.try_emplace(key);
    entry->second += tally;
    if (is_new) size_ += size_of(key);
    while (size_ > kMostFrames && table_.size() > 2) thin();
  }

  [[nodiscard]] auto begin() const { return table_.begin(); }
  [[nodiscard]] auto end() const { return table_.end(); }
  [[nodiscard]] bool empty() const { return table_.empty(); }

  [[nodiscard]] Tally sum() const {
    Tally all;
    for (const auto& entry : table_) all += entry.second;
    return all;
  }

 private:
  static std::size_t size_of(const Key& key) {
    return key.size() + 40;
  }  // an entry takes as much as 40 frames

  // Each run of light entries is folded into one of them, chosen in proportion to its weight. So the sum
  // stays, and neighbours, whose stacks are alike, take each other's time.
  void thin() {
    std::vector<double> weights;
    for (const auto& entry : table_) weights.push_back(entry.second.seconds);
    const auto middle = weights.begin() + weights.size() / 2;
    std::nth_element(weights.begin(), middle, weights.end());
    const double heavy = 2 * *middle;
    auto holder = table_.end();
    for (auto entry = table_.begin(); entry != table_.end();) {
      const auto light = entry++;
      if (light->second.seconds > heavy) continue;
      if (holder == table_.end() || holder->second.seconds > heavy) {
        holder = light;
        continue;
      }
      Tally both = holder->second;
      both += light->second;
      both.squares += 2 * holder->second.seconds * light->second.seconds;
      const bool stays = next_fraction() * both.seconds < holder->second.seconds;
      const auto dropped = stays ? light : holder;
      if (!stays) holder = light;
      holder->second = both;
      size_ -= size_of(dropped->first);
      table_.erase(dropped);
    }
  }

  // Steps of the golden ratio spread evenly over 0 to 1.
  double next_fraction() { return static_cast<double>(phase_ += 0x9e3779b9U) / 0x1p32; }

  std::map<Key, Tally> table_;
  std::size_t size_ = 0;
  std::uint32_t phase_ = 0;
};

}  // namespace profile
