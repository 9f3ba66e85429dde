#include "results/profile_writers.hpp"

#include "results/compare/profiles.hpp"
#include "results/formats/formats.hpp"

namespace results {
namespace {

std::string view_of(Profiles profiles, Style style, std::string (*one)(const Profile&, Style),
                    std::string (*several)(const ProfileComparison&, Style)) {
  if (profiles.size() == 1) return one(profiles.front(), style);
  const std::vector<ProfileSide> sides = pools_of(profiles);
  return sides.size() == 1 ? one(pooled(sides.front()), style) : several(compare_profiles(sides), style);
}

}  // namespace

std::string write_profiles_table(Profiles profiles, Style style) {
  return view_of(profiles, style, write_profile_table, write_profile_comparison_table);
}

std::string write_profiles_markdown(Profiles profiles, Style style) {
  return view_of(profiles, style, write_profile_markdown, write_profile_comparison_markdown);
}

std::string write_profiles_html(Profiles profiles, Style style) {
  return view_of(profiles, style, write_profile_html, write_profile_comparison_html);
}

std::string write_profiles_json(Profiles profiles, Style style) {
  if (profiles.size() == 1) return write_profile_json(profiles.front(), style);
  const std::vector<ProfileSide> sides = pools_of(profiles);
  std::vector<Profile> pools;
  pools.reserve(sides.size());
  for (const ProfileSide& side : sides) pools.push_back(pooled(side));
  return json_of_runs(profiles, pools,
                      sides.size() == 1 ? pools.front().verdict : best_procs(compare_profiles(sides)));
}

std::string write_profiles_pprof(Profiles profiles, Style style) {
  if (profiles.size() == 1) return write_profile_pprof(profiles.front(), style);
  const std::vector<ProfileSide> sides = pools_of(profiles);
  Profile all = pooled(sides.front());
  if (sides.size() == 1) return write_profile_pprof(all, style);
  all.verdict = {"Each side's mean run has its name in the tag 'side'; choose one with -tagfocus."};
  for (const auto stacks : {&Profile::stacks, &Profile::waits}) {
    (all.*stacks).clear();
    for (const ProfileSide& side : sides) {
      for (Stack& stack : merged_stacks(side, stacks, 1.0 / side.runs.size()))
        (all.*stacks).emplace_back(std::move(stack)).labels.emplace_back("side", side.name);
    }
  }
  return write_profile_pprof(all, style);
}

std::string write_profiles_benchstat(Profiles profiles, Style /*style*/) {
  return benchstat_of_sides(pools_of(profiles));
}

std::string write_profile_comparison_csv(const ProfileComparison& comparison, Style style) {
  return write_comparison_csv(comparison.figures, style);
}

std::string write_profile_comparison_json(const ProfileComparison& comparison, Style style) {
  return write_comparison_json(comparison.figures, style);
}

std::string write_profile_comparison_benchstat(const ProfileComparison& comparison, Style /*style*/) {
  std::vector<ProfileSide> sides;
  for (const Side& side : comparison.figures.sides) {
    sides.push_back({side.name, {}});
    for (const Run* run : runs_of(side)) sides.back().runs.push_back(comparison.sources.at(run).profile);
  }
  return benchstat_of_sides(sides);
}

}  // namespace results
