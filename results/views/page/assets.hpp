// The files that are built into the page.
#pragma once

#include <string_view>

namespace results::assets {

extern const std::string_view chart_library;
extern const std::string_view script;
extern const std::string_view style;
extern const std::string_view flame_style;
extern const std::string_view flame_script;
extern const std::string_view profile_style;

}  // namespace results::assets
