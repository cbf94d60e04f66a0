// SPDX-License-Identifier: MIT
#include "vgpu/device/gpu.h"

#include <sched.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "vgpu/isa/fault.h"

namespace halfwave::vgpu {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

u64 positive_variable(const char* name, u64 if_unset) {
  const std::string_view text = variable(name);
  if (text.empty()) return if_unset;
  u64 value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value == 0) {
    throw Fault("{} is '{}', but must be a positive whole number", name, text);
  }
  return value;
}

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

Settings Settings::from_environment() {
  Settings settings;
  settings.budget = positive_variable("HALFWAVE_BUDGET", settings.budget);
  settings.threads = std::min<u64>(positive_variable("HALFWAVE_THREADS", usable_cores()), CPU_SETSIZE);
  settings.profile_path = variable("HALFWAVE_PROFILE");
  return settings;
}

}  // namespace halfwave::vgpu
