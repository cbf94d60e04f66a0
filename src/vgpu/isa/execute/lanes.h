// SPDX-License-Identifier: MIT
// Turns a function of one lane into a vector operation. Its signature gives the operand types:
//
//   each_lane<[](u32 a, F16 b, bool carry, Env env) -> Flagged<u32> { ... }>()
//
// A bool is a bit of a lane mask, and the Env is optional.
#pragma once

#include <utility>

#include "vgpu/isa/execute/host_vectors.h"
#include "vgpu/isa/execute/vector_alu.h"
#include "vgpu/isa/float/format.h"
#include "vgpu/isa/operation.h"
#include "vgpu/isa/wave.h"

namespace halfwave::vgpu {

// A result and its carry.
template <typename T>
struct Flagged {
  T value;
  bool flag;
};

// Two f16 in a dword.
struct F16Pair {
  u32 bits;
};

template <typename T>
inline constexpr Type kTypeOf = sizeof(T) == 2 ? Type::Int16 : Type::Int32;
template <typename T>
inline constexpr Type kTypeOf<Flagged<T>> = kTypeOf<T>;
// clang-format off
template <> inline constexpr Type kTypeOf<Env> = Type::None;
template <> inline constexpr Type kTypeOf<bool> = Type::Mask;
template <> inline constexpr Type kTypeOf<u64> = Type::Uint64;
template <> inline constexpr Type kTypeOf<i64> = Type::Int64;
template <> inline constexpr Type kTypeOf<F16> = Type::Float16;
template <> inline constexpr Type kTypeOf<F32> = Type::Float32;
template <> inline constexpr Type kTypeOf<F64> = Type::Float64;
template <> inline constexpr Type kTypeOf<Bf16> = Type::Int16;
template <> inline constexpr Type kTypeOf<F16Pair> = Type::PackedF16;
// clang-format on

template <typename T>
T load_lane(const Row* rows, size_t lane, Env env) {
  if constexpr (std::is_same_v<T, Env>) {
    return env;
  } else if constexpr (width_of(kTypeOf<T>) == 64) {
    return std::bit_cast<T>(join(rows[0][lane], rows[1][lane]));
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(rows[0][lane]);
  } else {
    return {static_cast<u32>(rows[0][lane] & low_mask(width_of(kTypeOf<T>)))};
  }
}

template <typename T>
void store_lane(LaneResult& result, size_t lane, T value) {
  if constexpr (std::is_same_v<T, bool>) {
    result.flags[lane] = value;
  } else if constexpr (requires { value.flag; }) {
    store_lane(result, lane, value.value);
    result.flags[lane] = value.flag;
  } else if constexpr (requires { value.bits; }) {
    store_lane(result, lane, value.bits);
  } else {
    result.value[0][lane] = static_cast<std::make_unsigned_t<T>>(value);
    if constexpr (sizeof(T) == 8) result.value[1][lane] = value >> 32;
  }
}

template <auto Function, typename Signature = decltype(+Function)>
struct LaneLoops;

template <auto Function, typename R, typename... Args>
struct LaneLoops<Function, R (*)(Args...)> {
  using Result = R;

  template <size_t... I>
  static R compute(const LaneJob& job, size_t lane, std::index_sequence<I...> /*unused*/) {
    return Function(load_lane<Args>(job.sources[I % 3], lane, job.env)...);
  }

  static void one(const LaneJob& job, size_t lane) {
    store_lane(*job.result, lane, compute(job, lane, std::index_sequence_for<Args...>()));
  }

  [[gnu::noinline]] static void active(const LaneJob& job) {
    for (const unsigned lane : SetBits(job.active)) one(job, lane);
  }

  static void all(const LaneJob& shared) {
    // A copy, so that the compiler need not fear that storing a result changes the job.
    const LaneJob job = shared;
    for_each_lane(job.lanes, [&](size_t lane) { one(job, lane); });
  }

  static Operation describe(LaneKernel kernel) {
    constexpr std::array<Type, 4> kSources = {kTypeOf<Args>...};
    constexpr bool kIsComparison = std::is_same_v<R, bool>;
    return {.execute = vector_handlers().plain,
            .result = kIsComparison ? Type::None : kTypeOf<R>,
            .sources = {kSources[0], kSources[1], kSources[2]},
            .traits = kIsComparison || requires(R result) { result.flag; } ? kWritesMask : 0U,
            .lanes = kernel};
  }
};

// One active lane at a time.
template <auto Function>
Operation each_lane() {
  return LaneLoops<Function>::describe(LaneLoops<Function>::active);
}

// On the host's vector unit. The function also sees the junk in inactive lanes.
template <auto Function>
Operation all_lanes() {
  return LaneLoops<Function>::describe(vectorized<&LaneLoops<Function>::all>());
}

template <auto Nearest, auto Exact>
void run_nearest_or_exact(const LaneJob& job) {
  using F = typename LaneLoops<Exact>::Result;
  if (job.env.rounding<F>() != Rounding::Nearest || (job.env.mode & kModeF16Saturates) != 0) {
    return LaneLoops<Exact>::active(job);
  }
  LaneLoops<Nearest>::all(job);
  const Row& results = job.result->value[0];
  u32 largest = 0;
  for_each_lane(job.lanes, [&](size_t lane) { largest = std::max(largest, F{results[lane]}.magnitude()); });
  if (!F{largest}.is_nan()) return;
  LaneJob rest = job;
  rest.active &= mask_where(job.lanes, [&](size_t lane) { return F{results[lane]}.is_nan(); });
  LaneLoops<Exact>::active(rest);
}

// A function from nearest.h for most lanes, and its counterpart from exact.h for the others.
template <auto Nearest, auto Exact>
Operation nearest_or_exact() {
  return LaneLoops<Exact>::describe(vectorized<&run_nearest_or_exact<Nearest, Exact>>());
}

}  // namespace halfwave::vgpu
