#include "probes/instruments/machine/machine.hpp"

#include <cpuid.h>
#include <fmt/format.h>

#include <array>
#include <cstring>
#include <sstream>

#include "probes/instruments/machine/core_id.hpp"
#include "probes/instruments/machine/machine_arch.hpp"

namespace instruments {
namespace {

struct Leaf {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

Leaf cpuid(unsigned number) {
  Leaf leaf;
  __cpuid(number, leaf.eax, leaf.ebx, leaf.ecx, leaf.edx);
  return leaf;
}

// CPUID pads its strings with spaces and zeros.
template <typename Registers>
std::string text_in(const Registers& registers) {
  std::array<char, sizeof(Registers) + 1> bytes{};
  std::memcpy(bytes.data(), &registers, sizeof(Registers));
  std::istringstream words(bytes.data());
  std::string text;
  for (std::string word; words >> word;) text += (text.empty() ? "" : " ") + word;
  return text;
}

}  // namespace

std::string_view native_arch() { return "amd64"; }
std::string_view kernel_arch() { return "x86_64"; }

// Both kinds of core in a hybrid CPU give the same brand, family and model.
std::string core_model(int /*cpu*/) {
  const CoreId core = core_id();
  const std::string brand = text_in(std::array{cpuid(0x80000002), cpuid(0x80000003), cpuid(0x80000004)});
  return fmt::format("{} (family {} model {})", brand.empty() ? "amd64" : brand, core.family, core.model);
}

CoreId core_id() {
  const unsigned signature = cpuid(1).eax;
  CoreId core;
  core.vendor = __builtin_cpu_is("amd") ? kAmd : __builtin_cpu_is("intel") ? kIntel : kOtherVendor;
  core.family = (signature >> 8) & 0xf;
  if (core.family == 0xf) core.family += (signature >> 20) & 0xff;
  core.model = (signature >> 4) & 0xf;
  if (core.family >= 6) core.model += ((signature >> 16) & 0xf) << 4;
  core.has_avx2 = __builtin_cpu_supports("avx2") ? 1 : 0;
  return core;
}

std::optional<std::string> hypervisor() {
  constexpr unsigned kHypervisorPresent = 1U << 31;
  if ((cpuid(1).ecx & kHypervisorPresent) == 0) return "none";
  const Leaf leaf = cpuid(0x40000000);
  const std::string vendor = text_in(std::array{leaf.ebx, leaf.ecx, leaf.edx});
  if (vendor == "KVMKVMKVM") return "KVM";
  if (vendor == "Microsoft Hv") return "Hyper-V";
  if (vendor == "VMwareVMware") return "VMware";
  if (vendor == "XenVMMXenVMM") return "Xen";
  if (vendor == "TCGTCGTCGTCG") return std::string(kQemuTranslator);
  return vendor.empty() ? "unnamed" : vendor;
}

}  // namespace instruments
