// Alone in its file, because the linker wraps only calls that cross from one object to another.
#include "core/os.hpp"

namespace gmp {

extern "C" void gmp_idle_wait(const IdleWait* wait, std::int64_t deadline) {
  wait->call(wait->function, deadline);
}

}  // namespace gmp
