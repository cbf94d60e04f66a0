// SPDX-License-Identifier: MIT
#include "vgpu/device/gpu.h"

#include <algorithm>
#include <cstdlib>

#include "support/cores.h"
#include "support/number.h"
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
  const u64 value = support::parse_number<u64>(text).value_or(0);
  if (value == 0) throw Fault("{} is '{}', but must be a positive whole number", name, text);
  return value;
}

}  // namespace

Settings Settings::from_environment() {
  Settings settings;
  settings.budget = positive_variable("HALFWAVE_BUDGET", settings.budget);
  settings.threads = std::min<u64>(positive_variable("HALFWAVE_THREADS", support::usable_cores()), CPU_SETSIZE);
  settings.interleave_seed = positive_variable("HALFWAVE_INTERLEAVE", 0);
  settings.profile_path = variable("HALFWAVE_PROFILE");
  return settings;
}

}  // namespace halfwave::vgpu
