#include "results/model/profile.hpp"

#include <fmt/format.h>

namespace results {

std::string resumed_site(std::string_view creator) {
  return fmt::format("(resumed; started by {})", creator);
}

bool is_line(std::string_view site) { return !site.starts_with('('); }

Reading Profile::total(std::string_view metric) const {
  const std::vector<const ProfileRow*> found = group("total", metric);
  return found.empty() ? Reading::unavailable("the file does not have it") : found.front()->reading;
}

std::vector<const ProfileRow*> Profile::group(std::string_view name, std::string_view metric) const {
  std::vector<const ProfileRow*> found;
  for (const ProfileRow& row : rows) {
    if (row.group == name && row.metric == metric) found.push_back(&row);
  }
  return found;
}

std::string_view label_of(const Stack& stack, std::string_view name) {
  for (const auto& [key, text] : stack.labels) {
    if (key == name) return text;
  }
  return {};
}

}  // namespace results
