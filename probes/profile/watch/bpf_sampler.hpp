// Samples by a timer on each CPU, whose ticks run sampler.bpf.c. No thread stops, and none gets a signal. A
// thread's own timer would be set again at each of its context switches, which can take a third of its time.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "probes/profile/binary/go_binary.hpp"
#include "probes/profile/watch/capture.h"
#include "probes/profile/watch/proc.hpp"

struct bpf_object;
struct ring_buffer;

namespace profile {

class BpfSampler {
 public:
  // In a virtual machine a tick takes some 15 µs. It is not a round number, so that the samples do not keep
  // step with a program's own timers.
  static constexpr double kPeriod = 3.371e-3;

  // Throws std::runtime_error, with the reason and the smallest fix, if the machine does not permit it.
  BpfSampler();

  // Returns the key with which to remove it.
  capture_key add_process(pid_t process, const GoBinary& binary, capture_layout layout);
  void remove_process(const capture_key& key);
  // `thread` is its ID as the process sees it.
  void add_thread(unsigned target, pid_t thread, Address record);

  // Starts the timers of the CPUs that this thread may use. In a virtual machine, waking another CPU for
  // nothing can slow the busy ones.
  void cover(pid_t thread);

  // Hands over the captures since the last call.
  void drain(const std::function<void(const capture&)>& take);

 private:
  struct Close {
    void operator()(bpf_object* object) const;
    void operator()(ring_buffer* ring) const;
  };

  void open_timers();
  void load();
  void set(const char* table, const void* key, const void* value);

  struct Timer {
    int cpu;
    Descriptor event;
    bool runs = false;
  };

  std::vector<Timer> timers_;
  std::unique_ptr<bpf_object, Close> object_;
  std::unique_ptr<ring_buffer, Close> ring_;
  const std::function<void(const capture&)>* take_ = nullptr;
  std::vector<capture_word> namespaces_;
  std::map<const GoBinary*, unsigned> binaries_;
};

}  // namespace profile
