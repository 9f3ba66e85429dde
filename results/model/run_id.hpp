#pragma once

#include <string>

namespace results {

// The time in UTC and a random number, so that runs sort by their start and no two are alike.
std::string new_run_id();

}  // namespace results
