#pragma once

#include <string>
#include <string_view>

namespace results {

// A whole page around this HTML. It may load nothing from the network.
std::string framed_page(std::string_view title, std::string_view body);

}  // namespace results
