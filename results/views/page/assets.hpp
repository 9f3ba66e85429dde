// The files that are built into the page.
#pragma once

#include <string_view>

namespace results::assets {

extern const std::string_view chart_library;
extern const std::string_view script;
extern const std::string_view style;

}  // namespace results::assets
