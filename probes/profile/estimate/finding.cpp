#include "probes/profile/estimate/finding.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "probes/profile/estimate/policy.hpp"
#include "results/model/profile.hpp"
#include "results/model/profile_names.hpp"
#include "results/model/text.hpp"

namespace profile {

using results::percent_text;

std::string share_text(const results::Estimate& share) {
  return fmt::format("{} ({} to {})", percent_text(share.value), percent_text(*share.low),
                     percent_text(*share.high));
}

void Ranking::add(const Site* site, double seconds) {
  if (site != nullptr && seconds > 0) seconds_[site] += seconds;
  sum_ += seconds;
}

std::vector<std::pair<const Site*, double>> Ranking::all() const {
  std::vector<std::pair<const Site*, double>> list(seconds_.begin(), seconds_.end());
  std::ranges::sort(list, [](const auto& a, const auto& b) {
    return std::tie(b.second, a.first->name) < std::tie(a.second, b.first->name);
  });
  return list;
}

const Site* Ranking::leader(double share) const {
  const auto list = all();
  return !list.empty() && list[0].second >= share * sum_ ? list[0].first : nullptr;
}

std::string Ranking::text(bool as_functions) const {
  std::vector<std::pair<std::string, double>> parts;
  for (const auto& [site, seconds] : all()) {
    if (site->name == results::not_placed) continue;
    const std::string name =
        as_functions && site->place != nullptr ? results::brief_site(site->place->function) : site->brief();
    auto part = std::ranges::find(parts, name, &std::pair<std::string, double>::first);
    (part != parts.end() ? *part : parts.emplace_back(name, 0)).second += seconds / sum_;
  }
  std::vector<std::string> items;
  for (const auto& [name, share] : parts) {
    if (share > 1 - policy::kNamedShare) return name;
    if (share >= policy::kNamedShare) items.push_back(fmt::format("{} ({})", name, percent_text(share)));
  }
  return listed(items);
}

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (std::size_t index = 0; index < items.size(); ++index)
    text += (index == 0 ? "" : index + 1 == items.size() ? " and " : ", ") + items[index];
  return text;
}

}  // namespace profile
