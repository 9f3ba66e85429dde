// The tables of the forms in which profiles, and a comparison of them, can be written.
#pragma once

#include "results/formats/profile_formats.hpp"
#include "results/views/view_profile.hpp"
#include "results/views/view_profile_comparison.hpp"

namespace results {

// People get one report of all the runs of one side, and a comparison of several sides. Programs get each
// run.
std::string write_profiles_table(Profiles profiles, Style style);
std::string write_profiles_markdown(Profiles profiles, Style style);
std::string write_profiles_html(Profiles profiles, Style style);
std::string write_profiles_json(Profiles profiles, Style style);
std::string write_profiles_pprof(Profiles profiles, Style style);
std::string write_profiles_benchstat(Profiles profiles, Style style);

inline constexpr Format<Profiles> profiles_formats[] = {
    {"table", write_profiles_table},        {"csv", write_profiles_csv},   {"json", write_profiles_json},
    {"markdown", write_profiles_markdown},  {"html", write_profiles_html}, {"pprof", write_profiles_pprof},
    {"benchstat", write_profiles_benchstat}};

std::string write_profile_comparison_csv(const ProfileComparison& comparison, Style style);
std::string write_profile_comparison_json(const ProfileComparison& comparison, Style style);
std::string write_profile_comparison_benchstat(const ProfileComparison& comparison, Style style);

inline constexpr Format<const ProfileComparison&> profile_comparison_formats[] = {
    {"table", write_profile_comparison_table}, {"csv", write_profile_comparison_csv},
    {"json", write_profile_comparison_json},   {"markdown", write_profile_comparison_markdown},
    {"html", write_profile_comparison_html},   {"benchstat", write_profile_comparison_benchstat}};

}  // namespace results
