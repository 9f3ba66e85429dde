// Real Go, from the user's own toolchains.
#pragma once

#include "probes/subjects/subject.hpp"

namespace probes {

// With no toolchain named, the one on the PATH.
std::vector<std::shared_ptr<Subject>> go_subjects(const workloads::Runtime& runtime, const std::string& arch,
                                                  const std::vector<std::string>& toolchains);

}  // namespace probes
