// SPDX-License-Identifier: MIT
// Lane loops are plain C++. The hot ones are compiled once for each width of the host's vector unit.
#pragma once

namespace halfwave::vgpu {

enum class HostVectors { Baseline, Avx2, Avx512 };

// The best that the CPU has, or less if HALFWAVE_HOST_VECTORS says so.
HostVectors host_vectors();

template <auto Function>
struct Vectorized;

template <typename R, typename... Args, R (*Function)(Args...)>
struct Vectorized<Function> {
  [[gnu::flatten]] static R baseline(Args... args) { return Function(args...); }
#ifdef __x86_64__
  [[gnu::flatten, gnu::target("avx2,fma,bmi,bmi2")]] static R avx2(Args... args) { return Function(args...); }
  [[gnu::flatten, gnu::target("avx512f,avx512bw,avx512dq,avx512vl,fma,bmi,bmi2")]] static R avx512(Args... args) {
    return Function(args...);
  }
#endif
};

template <auto Function>
auto vectorized() {
#ifdef __x86_64__
  if (host_vectors() == HostVectors::Avx512) return Vectorized<Function>::avx512;
  if (host_vectors() == HostVectors::Avx2) return Vectorized<Function>::avx2;
#endif
  return Vectorized<Function>::baseline;
}

// Calls body(first) for each 32 lanes. With a constant trip count, the loop inside needs no scalar remainder.
template <typename Body>
void for_each_block(unsigned lanes, Body body) {
  for (unsigned long first = 0; first < lanes; first += 32) body(first);
}

template <typename Body>
void for_each_lane(unsigned lanes, Body body) {
  for_each_block(lanes, [&](unsigned long first) {
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (unsigned long lane = 0; lane < 32; ++lane) body(first + lane);
  });
}

}  // namespace halfwave::vgpu
