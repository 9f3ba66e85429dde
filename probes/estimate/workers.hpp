// From one number for each worker process to an estimate.
#pragma once

#include <span>
#include <string_view>

#include "results/model/statistics.hpp"

namespace probes {

constexpr std::string_view kNotQuiet =
    "too little of the time was on a quiet core with no other work on its CPU or in its caches; "
    "try a longer --max-time, another --pin or a less busy machine";

// Half of the interval; 0 if there is none.
double margin_of(const results::Estimate& estimate);

// The trimmed mean, which one process's unlucky layout cannot move. Workers that ran close together, or that
// share a link order, are not independent, so the interval is the widest of three: across the workers, across
// the quarters of the run, and across the `link_orders`, which has one entry for each sample or none.
results::Estimate estimate_across_workers(std::span<const double> samples,
                                          std::span<const std::size_t> link_orders = {});

// Whether so many quiet workers out of so many make a figure `ok`.
bool has_enough(std::size_t quiet_workers, std::size_t workers);

}  // namespace probes
