// What each architecture's machine.cpp supplies, beside native_arch() and cpu_model().
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace instruments {

// The architecture as the kernel spells it.
std::string_view kernel_arch();

// What hypervisor() calls QEMU when it translates instructions instead of running them.
constexpr std::string_view kQemuTranslator = "QEMU TCG";

// The hypervisor's name, or "none", where that can be known.
std::optional<std::string> hypervisor();

}  // namespace instruments
