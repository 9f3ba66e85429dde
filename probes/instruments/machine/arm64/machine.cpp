#include "probes/instruments/machine/machine.hpp"

#include <fmt/format.h>
#include <sys/auxv.h>

#include "probes/instruments/machine/core_id.hpp"
#include "probes/instruments/machine/machine_arch.hpp"
#include "probes/instruments/machine/machine_files.hpp"

namespace instruments {
namespace {

std::optional<std::uint64_t> midr_of(int cpu) {
  // Cores of one CPU may differ, and only sysfs can speak for a core other than the one we are on.
  const auto path = fmt::format("/sys/devices/system/cpu/cpu{}/regs/identification/midr_el1", cpu);
  if (const auto midr = first_line(path)) return std::stoull(*midr, nullptr, 16);
  if ((getauxval(AT_HWCAP) & HWCAP_CPUID) == 0) return std::nullopt;
  std::uint64_t midr = 0;
  asm volatile("mrs %0, midr_el1" : "=r"(midr));
  return midr;
}

std::uint64_t counter_hz() {
  std::uint64_t hz = 0;
  asm volatile("mrs %0, cntfrq_el0" : "=r"(hz));
  return hz;
}

}  // namespace

std::string_view native_arch() { return "arm64"; }
std::string_view kernel_arch() { return "aarch64"; }

std::string core_model(int cpu) {
  const auto midr = midr_of(cpu);
  return midr ? name_of_midr(*midr) : "arm64";
}

CoreId core_id() { return {}; }

std::optional<std::string> hypervisor() {
  if (is_translated_by_qemu("", midr_of(0).value_or(0), counter_hz())) return std::string(kQemuTranslator);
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
