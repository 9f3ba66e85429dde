#include "probes/profile/watch/threads.hpp"

#include <algorithm>

namespace profile {
namespace {

constexpr double kActiveSeconds = 2;       // after it last ran
constexpr double kLeastActivity = 0.3e-3;  // more than a thread takes to start
constexpr int kUserTimeField = 14, kSystemTimeField = 15;
// Without the kernel's count, a thread is taken to have arrived on a CPU as often as it can.
constexpr double kMostArrivalsPerSecond = 1e5;

}  // namespace

std::optional<Accounts> accounts_in(std::string_view schedstat) {
  const auto next = [&] { return static_cast<double>(take_number(schedstat).value_or(0)); };
  const Accounts accounts{1e-9 * next(), 1e-9 * next(), next()};
  return accounts.arrivals > 0 ? std::optional(accounts) : std::nullopt;
}

Threads::Threads(pid_t process, RuntimeReader* reader, Observations& seen, DelayLog& log, Listener listener)
    : process_(process),
      reader_(reader),
      log_(log),
      listener_(std::move(listener)),
      has_schedstat_(accounts_in(text_of("/proc/self/schedstat")).has_value()),
      in_other_namespace_(status_of(process, "NSpid").find('\t') != std::string::npos) {
  if (!has_schedstat_)
    seen.delays.layers[kKernelQueue].unavailable = "this kernel keeps no /proc/PID/schedstat";
}

std::optional<Accounts> Threads::read(Thread& thread, double time) {
  const std::string text = text_of(proc_path(process_, thread.id, has_schedstat_ ? "schedstat" : "stat"));
  if (text.empty()) return std::nullopt;
  const Accounts before = thread.accounts;
  thread.accounts = has_schedstat_ ? accounts_in(text).value_or(Accounts())
                                   : Accounts{stat_seconds(text, kUserTimeField, kSystemTimeField)};
  const double elapsed = time - std::exchange(thread.read_at, time);
  const double ran = thread.accounts.ran - before.ran;
  if (ran < 0) return Accounts();  // a new thread has taken its ID
  if (!has_schedstat_) return Accounts{ran, std::max(0.0, elapsed - ran), elapsed * kMostArrivalsPerSecond};
  return Accounts{ran, thread.accounts.waited - before.waited, thread.accounts.arrivals - before.arrivals};
}

void Threads::activate(Thread& thread, double time) {
  thread.active_at = time;
  if (std::ranges::count(active_, &thread) == 0) active_.push_back(&thread);
}

bool Threads::is_active(Address record) const {
  return std::ranges::count(active_, record, &Thread::record) != 0;
}

void Threads::notice(Address record, pid_t inner_id, double time) {
  auto known = threads_.find(inner_id);
  if (known == threads_.end() && in_other_namespace_) return;  // the next survey will find its outer ID
  Thread& thread = threads_.try_emplace(inner_id, Thread{inner_id}).first->second;
  thread.record = record;
  if (std::ranges::count(active_, &thread) != 0) return;
  const std::optional<Accounts> used = read(thread, time);
  if (used && has_schedstat_ && surveyed_) log_.add_kernel_waits(time, time, used->waited, 0, 0);
  activate(thread, time);
}

void Threads::survey(double time) {
  std::map<pid_t, pid_t> inner_ids;
  std::map<pid_t, Thread> threads;
  for (const pid_t id : threads_of(process_)) {
    const auto known = inner_ids_.find(id);
    const pid_t inner = !in_other_namespace_ ? id : known != inner_ids_.end() ? known->second : inner_id(id);
    if (in_other_namespace_) inner_ids[id] = inner;
    if (auto node = threads_.extract(inner)) threads.insert(std::move(node));
    threads.try_emplace(inner, Thread{id});
  }
  // Those that are left have ended.
  std::erase_if(active_, [&](const Thread* thread) {
    const bool has_ended =
        std::ranges::any_of(threads_, [&](const auto& entry) { return &entry.second == thread; });
    if (has_ended) listener_.used(*thread, {}, false);
    return has_ended;
  });
  threads_ = std::move(threads);
  inner_ids_ = std::move(inner_ids);

  bool needs_records = false;
  for (auto& [inner, thread] : threads_) {
    if (std::ranges::count(active_, &thread) == 0) {
      const Accounts used = read(thread, time).value_or(Accounts());
      if (has_schedstat_ && surveyed_) log_.add_kernel_waits(time, time, used.waited, 0, 0);
      if (surveyed_ && used.ran > kLeastActivity) activate(thread, time);
    }
    needs_records =
        needs_records || (thread.record == 0 && (!surveyed_ || std::ranges::count(active_, &thread) != 0));
  }
  surveyed_ = true;
  if (!needs_records || reader_ == nullptr) return;
  for (const auto& [inner, record] : reader_->thread_records()) {
    const auto thread = threads_.find(inner);
    if (thread != threads_.end() && std::exchange(thread->second.record, record) != record)
      listener_.found(inner, record);
  }
}

void Threads::read_active(double time) {
  Accounts worst;
  double waited = 0;
  std::erase_if(active_, [&](Thread* thread) {
    const std::optional<Accounts> used = read(*thread, time);
    if (used && used->ran > 0) thread->active_at = time;
    if (used && used->waited > worst.waited) worst = *used;
    waited += used ? used->waited : 0;
    const bool stays = used && time - thread->active_at < kActiveSeconds;
    listener_.used(*thread, used.value_or(Accounts()), stays);
    return !stays;
  });
  if (has_schedstat_) log_.add_kernel_waits(last_read_, time, waited, worst.waited, worst.arrivals);
  last_read_ = time;
}

}  // namespace profile
