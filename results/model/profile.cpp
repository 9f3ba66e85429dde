#include "results/model/profile.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "results/model/text.hpp"

namespace results {
namespace {

// Switching matters from this share of the CPU time on.
constexpr double telling_share = 0.05;

std::string first_line(const Profile& profile) {
  const std::vector<const ProfileRow*> sites = profile.group("site");
  const auto first = std::find_if(sites.begin(), sites.end(), [](const ProfileRow* row) {
    return is_line(row->name) && row->reading.value();
  });
  if (first == sites.end()) return "No line could be named.";
  return fmt::format("Look first at {}, which causes {}.", (*first)->name,
                     percent_text(*(*first)->reading.value()));
}

}  // namespace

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

std::vector<std::string> verdict_of(const Profile& profile) {
  const Reading share = profile.total("cpu_share");
  if (!share.value()) return {"No verdict: " + share.reason() + "."};
  const double low = share.low().value_or(*share.value());
  const double high = share.high().value_or(*share.value());
  const std::string taken = percent_text(*share.value());
  const std::string saving = fmt::format("Removing all of it would save at most {}.", percent_text(high));
  if (high < telling_share) {
    return {fmt::format("Switching does not matter here: it takes {} of the CPU time.", taken), saving};
  }
  if (low >= telling_share) {
    return {fmt::format("Switching matters here: it takes {} of the CPU time.", taken), saving,
            first_line(profile)};
  }
  return {fmt::format("Switching may matter here: it takes {} to {} of the CPU time.", percent_text(low),
                      percent_text(high)),
          saving, first_line(profile)};
}

}  // namespace results
