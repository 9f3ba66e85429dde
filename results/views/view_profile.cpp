// The short report, for a terminal and as Markdown.
#include "results/views/view_profile.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "results/views/profile_parts.hpp"

namespace results {
namespace {

constexpr std::size_t most_lines = 6;
constexpr std::size_t most_shares = 4;
constexpr std::size_t most_waiters = 3;

bool is_delay(const ProfileFinding& finding) {
  return std::ranges::count(kLayerNames, std::string_view(finding.cause)) > 0;
}

Document document_of(const Profile& profile) {
  Document document;
  add_profile_head(document, profile);
  document.emplace_back(Heading{"Findings"});
  for (std::size_t rank = 0; rank < profile.findings.size(); ++rank) {
    document.emplace_back(Text(fmt::format("{}. {}", rank + 1, finding_text(profile.findings[rank])),
                               rank == 0 ? Tone::strong : Tone::plain));
  }
  add_other_sentences(document, profile);
  add_totals(document, profile);
  add_lines(document, profile, most_lines);
  add_delays(document, profile);
  if (std::ranges::any_of(profile.findings, is_delay)) {
    add_waiters(document, profile, most_waiters);
    add_moments(document, profile, most_waiters);
  }
  for (const char* group : {"phase", "activity", "rest"}) add_shares(document, profile, group, most_shares);
  add_profile_notes(document, profile);
  return document;
}

}  // namespace

std::string write_profile_table(const Profile& profile, Style style) {
  return terminal_text(document_of(profile), style.colour);
}

std::string write_profile_markdown(const Profile& profile, Style /*style*/) {
  return markdown_text(document_of(profile));
}

}  // namespace results
