// Takes the place of bare.cpp in a build without Boost.Context.
#include "probes/workloads/peers.hpp"

namespace workloads {

std::span<const Scenario> boost_scenarios() { return {}; }

std::string boost_version() { return ""; }

}  // namespace workloads
