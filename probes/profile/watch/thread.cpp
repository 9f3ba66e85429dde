#include "probes/profile/watch/thread.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace profile {
namespace {

constexpr double kFading = 0.9;
// A thread that is new to us counts as having just run for at most this long.
constexpr double kFirstSeconds = 0.01;
constexpr int kLastCpuField = 39;  // of /proc/PID/stat

// Takes the next number off the text; 0 if there is none.
std::int64_t take_number(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
  std::int64_t number = 0;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), number).ptr - text.data());
  return number;
}

}  // namespace

Thread::Thread(pid_t process, pid_t id)
    : id_(id),
      stat_(proc_path(process, id, "stat")),
      status_(proc_path(process, id, "status")),
      schedstat_(proc_path(process, id, "schedstat")) {}

Thread::Accounts Thread::accounts() const {
  std::array<char, 96> buffer{};
  std::string_view text = schedstat_.read(buffer);
  return {1e-9 * static_cast<double>(take_number(text)), 1e-9 * static_cast<double>(take_number(text)),
          take_number(text)};
}

std::optional<std::int64_t> Thread::last_cpu() const {
  std::array<char, 1024> buffer{};
  return stat_field(stat_.read(buffer), kLastCpuField);
}

// A thread on a CPU has arrived there once more often than it has left. The kernel misses an arrival now and
// then, so the count that goes with being off the CPU is learnt along the way.
Thread::Look Thread::look() {
  std::array<char, 8192> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init): read fills it
  const std::string_view status = status_.read(buffer);
  const Accounts now = accounts();
  std::string_view switches =
      status.substr(std::min(status.rfind("\nvoluntary_ctxt_switches"), status.size()));
  if (switches.empty()) return {Look::asleep, now};
  const std::int64_t voluntary = take_number(switches);
  const std::int64_t departures = voluntary + take_number(switches);
  const std::int64_t surplus = now.arrivals - departures;
  const bool never_left = ran_at_look_ && now.ran > *ran_at_look_ && departures == departures_at_look_;
  surplus_off_cpu_ = std::min(surplus_off_cpu_, never_left ? surplus - 1 : surplus);
  const std::int64_t sleeps = ran_at_look_ ? voluntary - sleeps_at_look_ : 0;
  sleeps_at_look_ = voluntary;
  ran_at_look_ = now.ran;
  departures_at_look_ = departures;
  if (surplus > surplus_off_cpu_) return {Look::running, now, sleeps};
  return {status.find("\nState:\tR") != std::string_view::npos ? Look::waiting : Look::asleep, now, sleeps};
}

void Thread::survey() {
  const double ran = accounts().ran;
  recent_ = kFading * recent_ + (ran_at_survey_ ? ran - *ran_at_survey_ : std::min(ran, kFirstSeconds));
  ran_at_survey_ = ran;
}

}  // namespace profile
