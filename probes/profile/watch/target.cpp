#include "probes/profile/watch/target.hpp"

namespace profile {
namespace {

// Of processes this short, others may have come and gone between two looks for new ones.
constexpr double kBriefSeconds = 0.2;
constexpr double kSoonestPluginSearch = 0.05;

}  // namespace

Target::Inside::Inside(Code& code, const Memory& memory, Unwinder& unwinder, Observations& seen, bool samples)
    : reader(code.binary(), code.shift(), memory), delays(code, memory, unwinder, seen) {
  if (code.binary().layout->timers) census.emplace(code, memory, unwinder, seen);
  if (samples) sampler.emplace(code, memory, unwinder, seen);
}

Target::Target(Programs& programs, Program& program, Module module, Origin origin, BpfSampler* bpf)
    : program_(program),
      seen_(program.seen),
      origin_(origin),
      bpf_(bpf),
      first_memory_(open_to_read(proc_path(origin.process, "mem"))),
      memory_(origin.process),
      code_(std::move(module), program.places, [this, &programs] { return find_plugins(programs); }),
      unwinder_(code_, memory_),
      inside_(program.binary->layout
                  ? std::make_unique<Inside>(code_, memory_, unwinder_, seen_, bpf == nullptr)
                  : nullptr),
      log_(seen_.delays),
      quota_(cgroup_folders(origin.process), seen_, log_),
      threads_(origin.process, inside_ ? &inside_->reader : nullptr, seen_, log_, listener()),
      counts_(origin.from_start, origin.cpu_before),
      clock_lead_(clock_lead_of(origin.process)),
      cpu_seconds_(origin.cpu_before) {
  seen_.limits.cpus = std::max<std::uint32_t>(seen_.limits.cpus, CpuSet(origin.process).count());
  if (bpf == nullptr) return;
  capture_layout layout = capture_layout_of(code_.binary(), code_.shift());
  layout.target = origin.number;
  bpf_key_ = bpf->add_process(origin.process, code_.binary(), layout);
}

Target::~Target() {
  if (bpf_ != nullptr) bpf_->remove_process(bpf_key_);
}

Threads::Listener Target::listener() {
  return {[this](pid_t inner_id, Address record) {
            if (bpf_ != nullptr) bpf_->add_thread(origin_.number, inner_id, record);
          },
          [this](const Thread& thread, const Accounts& used, bool stays_active) {
            if (inside_ && inside_->sampler) inside_->sampler->account(thread, used, stays_active);
          }};
}

// C code lies in no module either, so the search is made more and more rarely.
std::vector<Module> Target::find_plugins(Programs& programs) {
  std::vector<Module> plugins;
  if (last_look_ < next_plugin_search_ || !code_.binary().functions.mentions(go::name::opens_plugin))
    return plugins;
  next_plugin_search_ = last_look_ + std::max(kSoonestPluginSearch, (last_look_ - first_look_) / 10);
  for (auto& found : programs.modules_of(origin_.process, true, &code_.binary()))
    plugins.push_back(std::move(found.first));
  return plugins;
}

// The open file stays with the memory that the process had then.
bool Target::runs() const {
  char byte = 0;
  return pread(first_memory_.number(), &byte, 1, code_.binary().functions.start() + code_.shift()) == 1;
}

void Target::look(const Turn& turn) {
  const double time = monotonic_seconds() - turn.start;
  if (last_look_ == 0) first_look_ = last_look_ = time;
  const double elapsed = time - std::exchange(last_look_, time);
  seen_.delays.unseen += std::max(0.0, elapsed - turn.longest);
  const double cpu = cpu_seconds_of(origin_.process).value_or(cpu_seconds_);
  seen_.cpu_seconds += cpu - std::exchange(cpu_seconds_, cpu);
  if (inside_) look_inside(turn, std::min(elapsed, turn.longest));
  quota_.look(time, cpu, has_work_);
  surveys_.do_if_due(time, [&] {
    threads_.survey(time);
    code_.release();
    for (const Thread* thread : threads_.active()) {
      if (bpf_ != nullptr) bpf_->cover(thread->id);
    }
  });
  readings_.do_if_due(time, [&] { threads_.read_active(time); });
}

void Target::look_inside(const Turn& turn, double seconds) {
  // First, since the longer gmpbench runs, the more the program may feel it.
  if (inside_->sampler && seconds > 0) inside_->sampler->look(threads_.active(), seconds, turn.is_late);
  const double before = monotonic_seconds() + clock_lead_;
  const std::optional<RuntimeState> state = inside_->reader.read();
  const ReadTime now{before, monotonic_seconds() + clock_lead_};
  // After an exec, the same addresses hold another program's data.
  if (!state || !runs()) {
    if (seen_.delays.looks > 0) ++seen_.delays.discarded;
    return;
  }
  seen_.limits.procs = state->processors.size();
  counts_.add(*state, cpu_seconds_, seen_.counts);
  Look look = inside_->delays.look(*state, now, seconds);
  look.time = last_look_;
  has_work_ = look.busy > 0 || look.held[kTimers];
  log_.add(std::move(look));
  for (const Processor& p : state->processors) {
    if (p.thread != 0 && !threads_.is_active(p.thread))
      threads_.notice(p.thread, static_cast<pid_t>(memory_.word(p.thread + code_.binary().layout->m.id)),
                      last_look_);
  }
  if (!inside_->census) return;
  inside_->census->end_if_due(now.before);
  if (!inside_->census->is_open())
    censuses_.do_if_due(last_look_, [&] { inside_->census->begin(*state, now.before); });
}

void Target::add(const capture& raw) { seen_.samples.add(unwinder_.sample_of(raw), BpfSampler::kPeriod); }

void Target::finish(const Turn& turn) {
  look(turn);
  threads_.read_active(last_look_);
  threads_.survey(last_look_);
  if (inside_ && inside_->sampler) inside_->sampler->finish();
  log_.finish();
  if (origin_.from_start && last_look_ - first_look_ < kBriefSeconds && !is_alive(origin_.process))
    program_.had_brief_process = true;
}

}  // namespace profile
