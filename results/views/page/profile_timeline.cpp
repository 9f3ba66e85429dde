// A lane for each figure over time, as SVG that needs no script.
#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "results/model/profile_names.hpp"
#include "results/model/text.hpp"
#include "results/views/document.hpp"
#include "results/views/page/profile_sections.hpp"

namespace results {
namespace {

constexpr double width = 1000;
constexpr double height = 40;
// So that one short stall in a long profile can be seen.
constexpr double least_width = 1.5;

struct Lane {
  std::string title;
  std::string_view colour;
  std::function<double(const Period&)> value;
  std::string (*spell)(double);
  double top = 0;  // of the scale; the lane's own largest value if that is more
};

// The stretches between the periods.
std::string unseen_path(const std::vector<Period>& timeline, double scale) {
  std::string path;
  double seen = 0;
  for (const Period& period : timeline) {
    if (const double gap = (period.start - seen) * scale; gap >= 1)
      path += fmt::format("M{:.1f} 0h{:.1f}v{}h{:.1f}z", seen * scale, gap, height, -gap);
    seen = period.start + period.seconds;
  }
  return path;
}

std::string lane_html(const Lane& lane, const std::vector<Period>& timeline, double scale) {
  double most = 0;
  for (const Period& period : timeline) most = std::max(most, lane.value(period));
  if (most == 0) return "";
  std::string path;
  std::string tips;
  for (const Period& period : timeline) {
    const double value = lane.value(period);
    if (value == 0) continue;
    const double left = period.start * scale;
    const double across = std::max(period.seconds * scale, least_width);
    const double up = std::max(0.5, height * value / std::max(most, lane.top));
    path += fmt::format("M{:.1f} {}h{:.2f}v{:.1f}h{:.2f}z", left, height, across, -up, -across);
    tips +=
        fmt::format(R"(<rect x="{:.1f}" width="{:.2f}" height="{}"><title>at {:.2f} s: {}</title></rect>)",
                    left, across, height, period.start, html_escaped(lane.spell(value)));
  }
  return fmt::format(R"(<p class="lane"><span>{0}</span><span class="faint">up to {1}</span></p>)"
                     R"(<svg viewBox="0 0 {2} {3}" preserveAspectRatio="none" role="img" aria-label="{0}">)"
                     R"(<path class="unseen" d="{4}"/><path fill="{5}" d="{6}"/>{7}</svg>)"
                     "\n",
                     html_escaped(lane.title), html_escaped(lane.spell(most)), width, height,
                     unseen_path(timeline, scale), lane.colour, path, tips);
}

}  // namespace

std::string timeline_section(const Profile& profile) {
  double end = 0;
  double longest = 0;
  for (const Period& period : profile.timeline) {
    end = std::max(end, period.start + period.seconds);
    longest = std::max(longest, std::ranges::max(period.longest_ns));
  }
  if (end == 0) return "";
  std::vector<Lane> lanes{{"ready goroutines", "#2f8fd0", &Period::ready, figure_text},
                          {"busy Ps", "#22a37c", &Period::busy_procs, figure_text}};
  for (std::size_t layer = 0; layer < kLayerCount; ++layer) {
    lanes.push_back({fmt::format("{}: {}", kLayerNames[layer], meaning_of_row("delay", kLayerNames[layer])),
                     "#e0661b", [layer](const Period& period) { return period.longest_ns[layer]; }, time_text,
                     longest});
  }
  std::string text = R"(<div class="timeline">)";
  for (const Lane& lane : lanes) text += lane_html(lane, profile.timeline, width / end);
  text += R"(<p class="lane faint">)";
  for (int quarter = 0; quarter <= 4; ++quarter)
    text += fmt::format("<span>{} s</span>", figure_text(end * quarter / 4));
  return text + "</p></div>\n" +
         html_text({Text("Orange is the longest wait in each stretch, on one scale for all layers. A grey "
                         "stretch was not seen.",
                         Tone::faint)});
}

}  // namespace results
