// SPDX-License-Identifier: MIT
#pragma once

#include <sched.h>
#include <unistd.h>

namespace halfwave::support {

inline unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN);
}

}  // namespace halfwave::support
