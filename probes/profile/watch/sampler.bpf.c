// Runs in the kernel at each tick of a CPU's timer. If a watched process was running, it captures that
// thread's stacks. Of any other process it reads and keeps nothing.
typedef unsigned char __u8;
typedef unsigned short __u16, __be16;
typedef short __s16;
typedef unsigned __u32, __be32, __wsum;
typedef int __s32;
typedef unsigned long long __u64;
typedef long long __s64;

#include <bpf/bpf_helpers.h>

#include "probes/profile/watch/capture.h"

// From linux/bpf.h, which would need the headers of the target's architecture.
enum { HASH = 1, ARRAY = 2, PER_CPU_ARRAY = 6, LRU_HASH = 9, RING = 27, NO_WAKEUP = 1 };
enum { FIRST_PAGE = 4096 };
struct bpf_pidns_info {
  __u32 pid, tgid;
};

// The places of the registers in the kernel's pt_regs. Go keeps the goroutine in G.
#if GMPBENCH_ARM64
enum { G = 28, FP = 29, LINK = 30, SP = 31, PC = 32, REGISTERS };
#else
enum { G = 1, FP = 4, LINK = 0, PC = 16, SP = 19, REGISTERS };
#endif

#define TABLE(name, kind, entries, key_type, value_type) \
  struct {                                               \
    __uint(type, kind);                                  \
    __uint(max_entries, entries);                        \
    __uint(key_size, sizeof(key_type));                  \
    __uint(value_size, sizeof(value_type));              \
  } name SEC(".maps")

TABLE(namespaces, ARRAY, CAPTURE_NAMESPACES, __u32, struct capture_key);  // device and inode
TABLE(processes, HASH, 1024, struct capture_key, struct capture_layout);  // by namespace and PID
TABLE(threads, LRU_HASH, 16384, struct capture_key, capture_word);        // by target and ID
TABLE(marks, HASH, 16384, struct capture_key, struct capture_mark);       // by binary and address
TABLE(scratch, PER_CPU_ARRAY, 1, __u32, struct capture);

struct {
  __uint(type, RING);
  __uint(max_entries, 4096);  // set when it is loaded
} captures SEC(".maps");

static __always_inline int capture_read(void* source, void* into, unsigned size, capture_word address) {
  if (address >= FIRST_PAGE) return bpf_probe_read_user(into, size, (const void*)address) == 0;
  __builtin_memset(into, 0, size);  // a page fault would cost as much as the rest of the sample
  return 0;
}

static __always_inline const struct capture_mark* capture_mark_at(void* source,
                                                                  const struct capture_layout* layout,
                                                                  capture_word pc) {
  struct capture_key key = {layout->binary, pc};
  return bpf_map_lookup_elem(&marks, &key);
}

#include "probes/profile/watch/capture_steps.h"

static __always_inline const struct capture_layout* watched_process(struct bpf_pidns_info* ids) {
  for (__u32 index = 0; index < CAPTURE_NAMESPACES; ++index) {
    __u32 place = index;
    const struct capture_key* space = bpf_map_lookup_elem(&namespaces, &place);
    if (!space || space->number == 0) break;
    if (bpf_get_ns_current_pid_tgid(space->owner, space->number, ids, sizeof *ids) != 0) continue;
    struct capture_key key = {space->number, ids->tgid};
    return bpf_map_lookup_elem(&processes, &key);
  }
  return 0;
}

// C code uses the goroutine's register for its own ends, so each thread's record is remembered.
static __always_inline capture_word thread_record(const struct capture_layout* layout, __u32 id,
                                                  capture_word g) {
  struct capture_key key = {layout->target, id};
  const capture_word* known = bpf_map_lookup_elem(&threads, &key);
  if (known && capture_word_at(0, *known + layout->thread_id) == id) return *known;
  capture_word m = capture_word_at(0, g + layout->thread);
  if (capture_word_at(0, m + layout->thread_id) != id) return 0;
  bpf_map_update_elem(&threads, &key, &m, 0);
  return m;
}

// Returns 0, so that perf itself records nothing.
SEC("perf_event")
int sample(const __u64* interrupted) {
  struct bpf_pidns_info ids;
  const struct capture_layout* layout = watched_process(&ids);
  if (!layout) return 0;
  __u32 only = 0;
  struct capture* out = bpf_map_lookup_elem(&scratch, &only);
  if (!out) return 0;

  __u64 user[REGISTERS];
  if (bpf_probe_read_kernel(user, sizeof user, (const void*)bpf_task_pt_regs(bpf_get_current_task_btf())) !=
      0)
    return 0;
  out->target = layout->target;
  out->in_kernel = interrupted[PC] >> 63;
  out->pc = user[PC];
  out->sp = user[SP];
  out->fp = user[FP];
  out->link = layout->has_link_register ? user[LINK] : 0;
  capture_thread(0, layout, out, thread_record(layout, ids.pid, user[G]));
  const __u64 size = __builtin_offsetof(struct capture, returns) + 8 * (out->used & (CAPTURE_RETURNS - 1));
  bpf_ringbuf_output(&captures, out, size, NO_WAKEUP);
  return 0;
}

// The kernel lets only a program that says this read a process's memory.
char licence_name[] SEC("license") = "Dual MIT/GPL";
