#include "probes/profile/binary/layout.hpp"

#include <algorithm>
#include <set>

#include "probes/go/functions.hpp"
#include "probes/profile/binary/types.hpp"

namespace profile {
namespace {

// An argument is loaded at most this many bytes before its call.
constexpr std::uint64_t kArgumentReach = 32;
// Bytes of a g, an m or a timer, and of `sched` before its histogram.
constexpr std::uint64_t kLargestRecord = 4096;

// Takes the offsets of fields, and remembers whether one was missing.
class Offsets {
 public:
  Offset operator()(const Type& field) {
    complete_ = complete_ && field;
    return field.offset();
  }
  Offset size_of(const Type& type) {
    complete_ = complete_ && type.size() != 0 && type.size() <= kLargestRecord;
    return type.size();
  }
  [[nodiscard]] bool complete() const { return complete_; }

 private:
  bool complete_ = true;
};

class Finder {
 public:
  Finder(const Image& image, const FunctionTable& functions, const Architecture& architecture)
      : image_(image), functions_(functions), architecture_(architecture) {}

  [[nodiscard]] std::vector<Reference> references_of(std::string_view name) const {
    const std::vector<Function> found = functions_.functions_named(name);
    if (found.empty()) return {};
    return architecture_.references_in(image_.from(found[0].entry).substr(0, found[0].end - found[0].entry),
                                       found[0].entry);
  }

  // In the order of their first use. With `inlined`, only those that this callee's inlined code uses.
  [[nodiscard]] std::vector<Address> variables_of(std::string_view name,
                                                  std::string_view inlined = {}) const {
    std::vector<Address> variables;
    for (const Reference& reference : references_of(name)) {
      if (reference.kind == Reference::call || reference.kind == Reference::field ||
          std::ranges::count(variables, reference.target) != 0)
        continue;
      if (inlined.empty() ||
          std::ranges::count(functions_.frames_at(reference.pc), inlined, &Frame::function) != 0)
        variables.push_back(reference.target);
    }
    return variables;
  }

  // The struct with this field, which the function allocates.
  [[nodiscard]] Type struct_in(std::string_view function, std::string_view field) const {
    for (const Address candidate : variables_of(function)) {
      if (const Type type(image_, candidate); type[field]) return type;
    }
    return {};
  }

  // casgstatus records a wait. The histogram is the receiver of that call, or where the call was inlined, a
  // variable that it uses. The word after the buckets must be used too, which checks their number.
  [[nodiscard]] std::optional<Address> wait_histogram(std::size_t buckets) const {
    const std::vector<Address> inlined = variables_of(go::name::changes_status, go::name::records_wait);
    for (const Address start : inlined) {
      if (std::ranges::count(inlined, start + 8 * buckets) != 0) return start;
    }
    const std::vector<Function> record = functions_.functions_named(go::name::records_wait);
    if (std::ranges::count(references_of(go::name::records_wait), 8 * buckets, &Reference::target) == 0 &&
        8 * buckets < kLargestRecord)  // arm64 needs two instructions for a larger offset
      return std::nullopt;
    std::optional<Reference> argument;
    for (const Reference& reference : references_of(go::name::changes_status)) {
      if (reference.kind == Reference::first_argument) argument = reference;
      if (reference.kind == Reference::call && !record.empty() && reference.target == record[0].entry &&
          argument && reference.pc - argument->pc <= kArgumentReach)
        return argument->target;
    }
    return std::nullopt;
  }

  // Each is found by its use, and they must lie in the order of the struct, with the histogram last.
  [[nodiscard]] std::optional<SchedulerAddresses> scheduler(Address waits) const {
    const auto before_waits = [&](std::vector<Address> variables) {
      std::erase_if(variables, [&](Address one) { return waits - one > kLargestRecord; });
      return variables;
    };
    const std::vector<Address> polls = before_waits(variables_of(go::name::reads_last_poll));
    const std::vector<Address> stops = before_waits(variables_of(go::name::obeys_stop));
    const std::vector<Address> in_queue =
        before_waits(variables_of(go::name::yields, go::name::queues_globally));
    const std::vector<Address> in_restart = before_waits(variables_of(go::name::makes_p));
    const std::set<Address> queue(in_queue.begin(), in_queue.end());
    if (polls.empty() || stops.empty() || queue.empty()) return std::nullopt;
    // The time of the last restart is followed by a sum of times.
    const auto restart = std::ranges::find_if(in_restart, [&](Address one) {
      return one > stops[0] && std::ranges::count(in_restart, one + 8) != 0;
    });
    const Address head = *queue.begin();
    if (queue != std::set{head, head + 8, head + 16} || polls[0] >= head || head >= stops[0] ||
        restart == in_restart.end())
      return std::nullopt;
    return SchedulerAddresses{polls[0], head, stops[0], *restart};
  }

  // On arm64 each atomic operation also reads whether the CPU has instructions for it, as a lock's does.
  [[nodiscard]] std::optional<Address> poll_waiters() const {
    std::vector<Address> variables = variables_of(go::name::counts_poll_waiter);
    for (const Address other : variables_of(go::name::locks)) std::erase(variables, other);
    return variables.size() == 1 ? std::optional(variables[0]) : std::nullopt;
  }

 private:
  const Image& image_;
  const FunctionTable& functions_;
  const Architecture& architecture_;
};

// Go 1.23 gathered a P's timers into a struct, and put each one's time beside its pointer.
std::optional<TimerFields> timers_of(const Type& p) {
  const Type heap = p["timers"]["heap"] || p["timers"];
  const Type timer = (heap.element()["timer"] || heap.element()).element();
  Offsets at;
  const TimerFields fields{.earliest = at(p["timers"]["minWhenHeap"] || p["timer0When"]),
                           .heap = at(heap),
                           .stride = at.size_of(heap.element()),
                           .size = at.size_of(timer),
                           .when = at(timer["when"]),
                           .period = at(timer["period"]),
                           .function = at(timer["f"]),
                           .argument = at(timer["arg"]),
                           .state = at(timer["state"] || timer["status"]),
                           .state_is_bits = static_cast<bool>(timer["state"])};
  return at.complete() && heap.element()["timer"].offset() == 0 ? std::optional(fields) : std::nullopt;
}

}  // namespace

std::optional<Layout> layout_of(const Image& image, const FunctionTable& functions,
                                const Architecture& architecture, const go::Release& release) {
  const Finder finder(image, functions, architecture);
  const Type g = finder.struct_in(go::name::makes_g, "atomicstatus");
  const Type m = g["m"].element();
  const Type p = finder.struct_in(go::name::makes_p, "runqhead");
  const Type saved = g["sched"];
  Offsets at;
  Layout layout{};
  layout.g = {.size = at.size_of(g),
              .stack_low = at(g["stack"]["lo"]),
              .stack_high = at(g["stack"]["hi"]),
              .thread = at(g["m"]),
              .status = at(g["atomicstatus"]),
              .creator = at(g["gopc"]),
              .start = at(g["startpc"]),
              .asked_to_stop = at(g["preempt"]),
              .stops = at(g["trackingSeq"]),
              .ready_since = at(g["trackingStamp"] || g["runnableStamp"]),
              .saved_sp = at(saved["sp"]),
              .saved_pc = at(saved["pc"]),
              .saved_fp = at(saved["bp"]),
              .saved_link = at(saved["lr"]),
              .self = at(saved["g"])};
  layout.m = {.g0 = at(m["g0"]),
              .id = at(m["procid"]),
              .start = at(m["mstartfn"]),
              .current = at(m["curg"]),
              .processor = at(m["p"]),
              .last_processor = at(m["oldp"]),
              .allocating = at(m["mallocing"]),
              .locks = at(m["locks"]),
              .in_c = at(m["incgo"]),
              .next = at(m["alllink"])};
  layout.p = {.id = at(p["id"]),
              .status = at(p["status"]),
              .ticks = at(p["schedtick"]),
              .system_calls = at(p["syscalltick"]),
              .thread = at(p["m"]),
              .next_number = at(p["goidcache"]),
              .last_number = at(p["goidcacheend"]),
              .head = at(p["runqhead"]),
              .tail = at(p["runqtail"]),
              .queue = at(p["runq"]),
              .next = at(p["runnext"])};
  if (!at.complete() || p["runq"].size() != 8UL * go::kQueueSize || layout.p.tail > kLargestRecord)
    return std::nullopt;
  layout.near_processors = finder.variables_of(go::name::makes_p);
  layout.near_goroutines = finder.variables_of(go::name::lists_g);
  layout.near_threads = finder.variables_of(go::name::lists_m);
  layout.timers = timers_of(p);
  layout.waits = finder.wait_histogram(release.waits.buckets);
  if (layout.waits) layout.scheduler = finder.scheduler(*layout.waits);
  layout.poll_waiters = finder.poll_waiters();
  return layout;
}

}  // namespace profile
