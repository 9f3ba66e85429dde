// The table of the forms in which a profile can be written.
#pragma once

#include "results/formats/profile_formats.hpp"
#include "results/views/view_profile.hpp"

namespace results {

inline constexpr Format<const Profile&> profile_formats[] = {
    {"table", write_profile_table},       {"csv", write_profile_csv},   {"json", write_profile_json},
    {"markdown", write_profile_markdown}, {"html", write_profile_html}, {"pprof", write_profile_pprof}};

}  // namespace results
