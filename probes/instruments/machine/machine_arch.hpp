// What each architecture's machine.cpp supplies, beside native_arch().
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace instruments {

// The architecture as the kernel spells it.
std::string_view kernel_arch();

// The name that the core gives itself.
std::string core_model(int cpu);

// What hypervisor() calls QEMU when it translates instructions instead of running them.
constexpr std::string_view kQemuTranslator = "QEMU TCG";

// The hypervisor's name, or "none", where that can be known.
std::optional<std::string> hypervisor();

}  // namespace instruments
