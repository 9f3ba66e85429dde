#include "results/model/run_id.hpp"

#include <fmt/chrono.h>

#include <random>

namespace results {

std::string new_run_id() {
  return fmt::format("{:%Y%m%dT%H%M%SZ}-{:06x}", fmt::gmtime(std::time(nullptr)),
                     std::random_device()() & 0xffffff);
}

}  // namespace results
