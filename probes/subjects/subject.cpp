#include "probes/subjects/subject.hpp"

#include "probes/instruments/machine/machine.hpp"
#include "probes/subjects/built_in.hpp"
#include "probes/subjects/go.hpp"

namespace probes {

std::vector<std::shared_ptr<Subject>> subjects_of(std::string_view runtime, const std::string& arch,
                                                  const std::vector<std::string>& toolchains) {
  const workloads::Runtime& found = *workloads::find_runtime(runtime);
  if (runtime == kToolchainRuntime) return go_subjects(found, arch, toolchains);
  return {built_in_subject(found, arch)};
}

bool runs_under_qemu(std::string_view arch) {
  static const bool emulated = instruments::user_mode_emulation();
  return emulated || arch != instruments::native_arch();
}

}  // namespace probes
