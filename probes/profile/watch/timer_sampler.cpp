#include "probes/profile/watch/timer_sampler.hpp"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <cerrno>

namespace profile {
namespace {

// Half of what any user may lock for each CPU, and about a second of deep stacks.
constexpr std::size_t kRingBytes = 256 << 10;
constexpr std::uint32_t kStackBytes = 128;

std::size_t mapped_bytes() { return kRingBytes + sysconf(_SC_PAGESIZE); }

Descriptor open_event(pid_t thread, int cpu, Timer kind) {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_CPU_CLOCK;
  event.sample_period = static_cast<std::uint64_t>(TimerSampler::kPeriod * 1e9);
  event.sample_type =
      PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  event.sample_regs_user = kSampledRegisters;
  event.sample_stack_user = kStackBytes;
  event.inherit = 1;
  event.exclude_kernel = kind == Timer::user ? 1 : 0;
  event.exclude_callchain_kernel = 1;
  return Descriptor(
      static_cast<int>(syscall(SYS_perf_event_open, &event, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

// `words` follow the header, in the order that perf_event_open(2) gives.
std::optional<TimerSampler::Tick> tick_of(const perf_event_header& header,
                                          std::span<const std::uint64_t> words) {
  const auto take = [&words](std::size_t count) {
    const auto taken = words.first(count);
    words = words.subspan(count);
    return taken;
  };
  const auto process = static_cast<pid_t>(take(1)[0] & 0xffffffff);
  const std::span<const Address> chain = take(take(1)[0]);
  if (take(1)[0] != PERF_SAMPLE_REGS_ABI_64) return std::nullopt;
  const Registers registers = sampled_registers(take(std::popcount(kSampledRegisters)));
  const auto stack = take(take(1)[0] / 8);
  // The chain begins with a marker and the instruction pointer.
  return TimerSampler::Tick{process,
                            (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER,
                            registers,
                            {reinterpret_cast<const char*>(stack.data()), stack.empty() ? 0 : take(1)[0]},
                            chain.subspan(std::min<std::size_t>(2, chain.size()))};
}

}  // namespace

void TimerSampler::Unmap::operator()(void* ring) const { munmap(ring, mapped_bytes()); }

TimerSampler::TimerSampler(pid_t process) {
  for (const Timer kind : {Timer::user_and_kernel, Timer::user}) {
    if (open(process, kind)) {
      kind_ = kind;
      return;
    }
    rings_.clear();
    events_.clear();
  }
}

// An event that new threads inherit can have a ring only if it is bound to a CPU.
bool TimerSampler::open(pid_t process, Timer kind) {
  const std::vector<pid_t> threads = threads_of(process);
  for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); ++cpu) {
    int owner = -1;
    for (const pid_t thread : threads) {
      Descriptor event = open_event(thread, cpu, kind);
      if (!event && (errno == ESRCH || errno == ENODEV)) continue;  // the thread has ended, or the CPU is off
      if (!event) return false;
      if (owner < 0) {
        void* const ring =
            mmap(nullptr, mapped_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, event.number(), 0);
        if (ring == MAP_FAILED) return false;
        rings_.emplace_back(ring);
        owner = event.number();
      } else if (ioctl(event.number(), PERF_EVENT_IOC_SET_OUTPUT, owner) != 0) {
        return false;
      }
      events_.push_back(std::move(event));
    }
  }
  return !rings_.empty();
}

void TimerSampler::drain(const std::function<void(const Tick&)>& take) {
  std::vector<std::uint64_t> words;
  for (const auto& ring : rings_) {
    auto& page = *static_cast<perf_event_mmap_page*>(ring.get());
    const auto* const data = static_cast<const std::uint64_t*>(ring.get()) + page.data_offset / 8;
    const auto word_at = [&](std::uint64_t offset) { return data[offset % kRingBytes / 8]; };
    const std::uint64_t head = std::atomic_ref(page.data_head).load(std::memory_order_acquire);
    for (std::uint64_t at = page.data_tail; at < head;) {
      const auto header = std::bit_cast<perf_event_header>(word_at(at));
      words.clear();
      for (unsigned offset = 8; offset < header.size; offset += 8) words.push_back(word_at(at + offset));
      at += header.size;
      if (header.type != PERF_RECORD_SAMPLE) continue;
      if (const auto tick = tick_of(header, words)) take(*tick);
    }
    std::atomic_ref(page.data_tail).store(head, std::memory_order_release);
  }
}

}  // namespace profile
