// The pieces of a profile's report, which the terminal, Markdown and the page share.
#pragma once

#include <string>
#include <string_view>

#include "results/model/profile.hpp"
#include "results/views/document.hpp"

namespace results {

// The flame graphs of a page, for links.
inline constexpr const char* switching_graph = "switching";
inline constexpr const char* cpu_graph = "cpu";
inline constexpr const char* waits_graph = "waits";

// The program, the sampler, the CPUs, and the cost of each unit of work.
void add_profile_head(Document& document, const Profile& profile);

// A finding's text, with its site's package path left out.
std::string finding_text(const ProfileFinding& finding);
// The sentences of the verdict that are no finding's.
void add_other_sentences(Document& document, const Profile& profile);

// Where a row's name leads on the page.
FlameLink link_to(std::string_view group, const std::string& name);

// Each table has at most `most` rows with a name, and then one for the others.
void add_totals(Document& document, const Profile& profile);
void add_lines(Document& document, const Profile& profile, std::size_t most);
void add_shares(Document& document, const Profile& profile, std::string_view group, std::size_t most);
void add_delays(Document& document, const Profile& profile);
void add_waiters(Document& document, const Profile& profile, std::size_t most);
void add_moments(Document& document, const Profile& profile, std::size_t most);

// Why figures are missing or in doubt, and the profile's own notes.
void add_profile_notes(Document& document, const Profile& profile);

}  // namespace results
