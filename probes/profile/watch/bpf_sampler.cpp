#include "probes/profile/watch/bpf_sampler.hpp"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fmt/format.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <bit>
#include <cerrno>

extern "C" const char gmpbench_sampler_object[];
extern "C" const std::size_t gmpbench_sampler_object_size;

namespace profile {
namespace {

// For each CPU, a tenth of a second of the deepest stacks.
constexpr std::size_t kRingBytesForEachCpu = 256 << 10, kMostRingBytes = 8 << 20;
constexpr unsigned kKernelMinorBits = 20;

static_assert(int{Mark::end} == MARK_END && int{Mark::end_and_stopped} == MARK_END_AND_STOPPED &&
              int{Mark::stopped} == MARK_STOPPED && int{Mark::woken} == MARK_WOKEN &&
              int{Mark::interrupted} == MARK_INTERRUPTED);

[[noreturn]] void refuse(std::string_view call, int error) {
  if (error == EPERM || error == EACCES) {
    throw std::runtime_error(
        geteuid() == 0
            ? "it needs the capabilities BPF and PERFMON, and a seccomp profile that allows their calls"
            : "it needs sudo, or the capabilities BPF and PERFMON");
  }
  if (error == EMFILE) throw std::runtime_error("it needs an open file for each CPU; raise ulimit -n");
  throw std::runtime_error(
      fmt::format("it needs Linux 5.15 or later, with BTF, and {} failed: {}", call, std::strerror(error)));
}

}  // namespace

void BpfSampler::Close::operator()(bpf_object* object) const { bpf_object__close(object); }
void BpfSampler::Close::operator()(ring_buffer* ring) const { ring_buffer__free(ring); }

BpfSampler::BpfSampler() {
  open_timers();
  load();
  const int program = bpf_program__fd(bpf_object__find_program_by_name(object_.get(), "sample"));
  for (const Timer& timer : timers_) {
    if (ioctl(timer.event.number(), PERF_EVENT_IOC_SET_BPF, program) != 0)
      refuse("attaching it to a timer", errno);
  }
}

void BpfSampler::cover(pid_t thread) {
  const CpuSet cpus(thread);
  for (Timer& timer : timers_) {
    if (!timer.runs && cpus.has(timer.cpu))
      timer.runs = ioctl(timer.event.number(), PERF_EVENT_IOC_ENABLE, 0) == 0;
  }
}

void BpfSampler::open_timers() {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_CPU_CLOCK;
  event.sample_period = static_cast<std::uint64_t>(kPeriod * 1e9);
  event.disabled = 1;
  for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); ++cpu) {
    Descriptor timer(
        static_cast<int>(syscall(SYS_perf_event_open, &event, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
    if (!timer && errno == ENODEV) continue;  // the CPU is offline
    if (!timer) refuse("perf_event_open", errno);
    timers_.push_back({cpu, std::move(timer)});
  }
}

void BpfSampler::load() {
  libbpf_set_print(nullptr);
  object_.reset(bpf_object__open_mem(gmpbench_sampler_object, gmpbench_sampler_object_size, nullptr));
  if (!object_) refuse("reading the BPF program", errno);
  bpf_map* const ring = bpf_object__find_map_by_name(object_.get(), "captures");
  bpf_map__set_max_entries(ring,
                           std::min(kMostRingBytes, std::bit_ceil(kRingBytesForEachCpu * timers_.size())));
  if (const int error = bpf_object__load(object_.get()); error != 0)
    refuse("loading the BPF program", -error);
  const auto receive = [](void* self, void* bytes, std::size_t /*size*/) {
    (*static_cast<BpfSampler*>(self)->take_)(*static_cast<const capture*>(bytes));
    return 0;
  };
  ring_.reset(ring_buffer__new(bpf_map__fd(ring), receive, this, nullptr));
  if (!ring_) refuse("mapping the ring", errno);
}

// If a table is full, the samples miss some CPU time, which the figures allow for.
void BpfSampler::set(const char* table, const void* key, const void* value) {
  bpf_map_update_elem(bpf_object__find_map_fd_by_name(object_.get(), table), key, value, BPF_ANY);
}

// The kernel's side knows a process by its PID in its own namespace, since gmpbench may be in one too.
capture_key BpfSampler::add_process(pid_t process, const GoBinary& binary, capture_layout layout) {
  struct stat space {};
  stat(proc_path(process, "ns/pid").c_str(), &space);
  if (std::ranges::count(namespaces_, space.st_ino) == 0 && space.st_ino != 0) {
    const auto place = static_cast<unsigned>(namespaces_.size());
    const capture_key name{major(space.st_dev) << kKernelMinorBits | minor(space.st_dev), space.st_ino};
    set("namespaces", &place, &name);
    namespaces_.push_back(space.st_ino);
  }
  const auto [known, is_new] = binaries_.try_emplace(&binary, binaries_.size());
  layout.binary = known->second;
  for (auto mark = binary.marks.begin(); is_new && mark != binary.marks.end(); ++mark) {
    const capture_key key{layout.binary, mark->first};
    const capture_mark value{mark->second.kind, mark->second.slot};
    set("marks", &key, &value);
  }
  const capture_key key{space.st_ino, static_cast<capture_word>(inner_id(process))};
  set("processes", &key, &layout);
  cover(process);
  return key;
}

void BpfSampler::remove_process(const capture_key& key) {
  bpf_map_delete_elem(bpf_object__find_map_fd_by_name(object_.get(), "processes"), &key);
}

void BpfSampler::add_thread(unsigned target, pid_t thread, Address record) {
  const capture_key key{target, static_cast<capture_word>(thread)};
  set("threads", &key, &record);
}

void BpfSampler::drain(const std::function<void(const capture&)>& take) {
  take_ = &take;
  ring_buffer__consume(ring_.get());
}

}  // namespace profile
