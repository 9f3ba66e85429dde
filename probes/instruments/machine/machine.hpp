// Facts about the machine that this process runs on, and the CPUs and memory that it may use.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace instruments {

// "amd64" or "arm64": what this program was built for.
std::string_view native_arch();

// A name that tells CPU generations apart, such as "AMD EPYC (family 25 model 17)" or "Arm Neoverse V1".
// Where cores of one model differ, it ends in the kind, such as ", E-core".
std::string cpu_model(int cpu);

// The keys are kernel, hypervisor, smt, governor, mitigations, page_size and store_bypass. What is not known
// is left out.
std::map<std::string, std::string> machine_facts(int cpu);

// Why this process seems to be emulated, if it does. GMPBENCH_EMULATED=1 says so where nothing else can.
std::optional<std::string> emulation();

// Whether the emulator is one like qemu-user, which has no kernel of its own. There, ptrace and counters do
// not work, and another program of this architecture has to be started through the emulator.
bool user_mode_emulation();

// The CPUs that the calling thread may run on, in ascending order.
std::vector<int> allowed_cpus();

// Confines the calling thread to exactly these CPUs, or throws.
void pin_to(std::span<const int> cpus);

// The other hardware threads of this CPU's core.
std::vector<int> siblings_of(int cpu);

// The bytes that this process can still take: the least that the system, its cgroups and its rlimits leave.
std::uint64_t available_memory();

}  // namespace instruments
