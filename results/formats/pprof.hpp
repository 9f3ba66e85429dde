// The gzipped profile.proto that `go tool pprof` opens.
#pragma once

#include <string>

#include "results/model/stacks.hpp"

namespace results {

// The format holds only integers, so values are rounded. Scale small ones first.
std::string pprof_bytes(const StackProfile& profile);

}  // namespace results
