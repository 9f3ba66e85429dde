// The runtimes that are linked into the workers that come with gmpbench.
#pragma once

#include "probes/subjects/subject.hpp"

namespace probes {

std::shared_ptr<Subject> built_in_subject(const workloads::Runtime& runtime, const std::string& arch);

}  // namespace probes
