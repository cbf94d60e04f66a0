// SPDX-License-Identifier: MIT
#include "vgpu/isa/execute/host_vectors.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "vgpu/isa/fault.h"

namespace halfwave::vgpu {
namespace {

HostVectors supported() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v4")) return HostVectors::Avx512;
  if (__builtin_cpu_supports("x86-64-v3")) return HostVectors::Avx2;
#endif
  return HostVectors::Baseline;
}

HostVectors allowed() {
  const char* variable = std::getenv("HALFWAVE_HOST_VECTORS");
  const std::string_view name = variable ? variable : "avx512";
  if (name == "avx512") return HostVectors::Avx512;
  if (name == "avx2") return HostVectors::Avx2;
  if (name == "baseline") return HostVectors::Baseline;
  throw Fault("HALFWAVE_HOST_VECTORS is '{}', but must be baseline, avx2 or avx512", name);
}

}  // namespace

HostVectors host_vectors() {
  static const HostVectors chosen = std::min(supported(), allowed());
  return chosen;
}

}  // namespace halfwave::vgpu
