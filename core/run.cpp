// Setting the runtime up, and taking it down again.
#include <sched.h>

#include <exception>
#include <memory>
#include <thread>

#include "core/scheduler.hpp"
#include "core/signals.hpp"

namespace gmp {
namespace {

constexpr std::size_t kLeastStack = std::size_t{8} << 10;

void validate(const Config& config) {
  if (config.procs == 0 || config.procs > kMaxProcs) throw std::invalid_argument("gmp needs 1 to 1024 Ps");
  if (!config.cpus.empty() && config.cpus.size() < config.procs) {
    throw std::invalid_argument("gmp needs a CPU for each P, or none");
  }
  if (std::min(config.stack_bytes, config.main_stack_bytes) < kLeastStack) {
    throw std::invalid_argument("gmp needs stacks of at least 8 KiB");
  }
}

// Owns the scheduler, and gives the calling thread its CPUs back afterwards.
class Session {
 public:
  explicit Session(const Config& config) {
    if (active_.exchange(true)) throw std::logic_error("gmp is already running in this process");
    sched_getaffinity(0, sizeof cpus_, &cpus_);
    sched.create(config);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  ~Session() {
    setg(nullptr);
    if (!sched->config.cpus.empty()) sched_setaffinity(0, sizeof cpus_, &cpus_);
    sched.destroy();
    active_ = false;
  }

 private:
  static inline std::atomic<bool> active_{false};
  cpu_set_t cpus_{};
};

// Makes the calling thread the first M, and leaves the first goroutine in the queue of the P that it will
// take.
template <typename Function>
M* prepare_first_m(Function main) {
  M* m = allocate_m();
  bind_thread(m);
  for (int id = sched->procs - 1; id > 0; --id) pidleput(&sched->all_p[id]);
  m->p = &sched->all_p.front();
  sched->ps_with_timers.insert(m->p->id);
  m->p->free_goroutines.push(allocate_g(sched->config.main_stack_bytes));
  G* g = newproc1({&GoClosure<Function>::move_to, &main, sizeof(GoClosure<Function>)}, m->g0, 0);
  runqput(m->p, g, true);
  m->next_p = std::exchange(m->p, nullptr);
  return m;
}

}  // namespace

Scheduler::Scheduler(const Config& settings)
    : procs(static_cast<int>(settings.procs)),
      all_p(settings.procs),
      last_poll(nanotime()),
      config(settings) {
  for (unsigned id = 0; id < settings.procs; ++id) all_p[id].id = id;
}

void run(const Config& config, const std::function<void()>& main) {
  const ForeignCall from_program;
  validate(config);
  std::exception_ptr failure;
  {
    const Session session(config);
    const SignalHandlers handlers;
    M* first = prepare_first_m([&] {
      try {
        main();
      } catch (...) {
        failure = std::current_exception();
      }
      systemstack(stop_all);
    });
    std::thread sysmon;
    if (config.sysmon) sysmon = std::thread(run_sysmon);

    run_m(first);

    for (const M& m : sched->all_m) {
      if (&m != first) pthread_join(m.thread, nullptr);
    }
    sched->finished = true;
    sched->sysmon.wake();
    if (sysmon.joinable()) sysmon.join();
  }
  if (failure) std::rethrow_exception(failure);
}

Counts counts() {
  Counts sum{.handoffs = sched->handoffs};
  for (const P& p : sched->all_p) {
    sum.switches += p.counts.switches;
    sum.goroutines += p.counts.goroutines;
    sum.steals += p.counts.steals;
    sum.overflows += p.counts.overflows;
    sum.stack_growths += p.counts.stack_growths;
    sum.call_preemptions += p.counts.call_preemptions;
    sum.signal_preemptions += p.counts.signal_preemptions;
    sum.starving_handoffs += p.counts.starving_handoffs;
  }
  return sum;
}

}  // namespace gmp
