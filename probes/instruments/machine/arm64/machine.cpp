#include "probes/instruments/machine/machine.hpp"

#include <fmt/format.h>
#include <sys/auxv.h>

#include "probes/instruments/machine/machine_arch.hpp"
#include "probes/instruments/machine/machine_files.hpp"

namespace instruments {

std::string_view native_arch() { return "arm64"; }
std::string_view kernel_arch() { return "aarch64"; }

std::string cpu_model(int cpu) {
  // Cores of one CPU may differ, and only sysfs can speak for a core other than the one we are on.
  const auto path = fmt::format("/sys/devices/system/cpu/cpu{}/regs/identification/midr_el1", cpu);
  if (const auto midr = first_line(path)) return name_of_midr(std::stoull(*midr, nullptr, 16));
  if ((getauxval(AT_HWCAP) & HWCAP_CPUID) == 0) return "arm64";
  std::uint64_t midr = 0;
  asm volatile("mrs %0, midr_el1" : "=r"(midr));
  return name_of_midr(midr);
}

// No register tells a process about a hypervisor, so this goes by what the firmware says.
// Few arm64 cores have a sibling, and their widths vary too much for one bound.
std::optional<double> highest_quiet_floor() { return std::nullopt; }

std::optional<std::string> hypervisor() {
  if (auto type = first_line("/sys/hypervisor/type")) return type;
  const std::string vendor = first_line("/sys/class/dmi/id/sys_vendor").value_or("");
  const std::string product = first_line("/sys/class/dmi/id/product_name").value_or("");
  if (vendor == "Amazon EC2") return product.find(".metal") == std::string::npos ? "Amazon Nitro" : "none";
  if (vendor == "Microsoft Corporation" && product == "Virtual Machine") return "Hyper-V";
  if (vendor == "QEMU" || product == "Google Compute Engine" || product.starts_with("Apple Virtualization")) {
    return product;
  }
  return std::nullopt;
}

}  // namespace instruments
