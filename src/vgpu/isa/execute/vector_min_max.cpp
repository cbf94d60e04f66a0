// SPDX-License-Identifier: MIT
// min, max, and their three-operand forms.
#include "vgpu/isa/execute/catalogue.h"
#include "vgpu/isa/execute/lanes.h"
#include "vgpu/isa/float/min_max.h"

namespace halfwave::vgpu {
namespace {

constexpr bool kMin = false;
constexpr bool kMax = true;

template <bool Greater, typename T>
T pick(T a, T b, Env env) {
  if constexpr (std::is_integral_v<T>) {
    return (Greater ? a < b : b < a) ? b : a;
  } else {
    return pick_number<Greater>(a, b, env);
  }
}

template <typename T>
T middle(T a, T b, T c, Env env) {
  if constexpr (std::is_integral_v<T>) {
    return pick<kMax>(pick<kMin>(a, b, env), pick<kMin>(pick<kMax>(a, b, env), c, env), env);
  } else {
    return median(a, b, c, env);
  }
}

// Runs one two-operand kernel on the result of another, so that min3 and its kin need no kernels of their own.
template <auto First, auto Second>
void run_chained(const LaneJob& job) {
  LaneResult partial;
  LaneJob step = job;
  step.result = &partial;
  static const LaneKernel first = First().lanes;
  static const LaneKernel second = Second().lanes;
  first(step);
  step.sources = {partial.value.data(), job.sources[2], nullptr};
  step.result = job.result;
  second(step);
}

template <auto First, auto Second>
Operation chained() {
  Operation operation = First();
  operation.sources[2] = operation.sources[0];
  operation.lanes = run_chained<First, Second>;
  return operation;
}

template <typename T>
void add_family(Catalogue& catalogue, std::string_view type) {
  constexpr auto kMinimum = &all_lanes<pick<kMin, T>>;
  constexpr auto kMaximum = &all_lanes<pick<kMax, T>>;
  catalogue.add("v_min_*", type, kMinimum());
  catalogue.add("v_max_*", type, kMaximum());
  catalogue.add("v_min3_*", type, chained<kMinimum, kMinimum>());
  catalogue.add("v_max3_*", type, chained<kMaximum, kMaximum>());
  catalogue.add("v_minmax_*", type, chained<kMinimum, kMaximum>());
  catalogue.add("v_maxmin_*", type, chained<kMaximum, kMinimum>());
  catalogue.add("v_med3_*", type, all_lanes<middle<T>>());
}

template <typename F>
void add_nan_propagating_family(Catalogue& catalogue, std::string_view type) {
  constexpr auto kMinimum = &each_lane<pick_or_nan<kMin, F>>;
  constexpr auto kMaximum = &each_lane<pick_or_nan<kMax, F>>;
  catalogue.add("v_minimum_*", type, kMinimum());
  catalogue.add("v_maximum_*", type, kMaximum());
  catalogue.add("v_minimum3_*", type, chained<kMinimum, kMinimum>());
  catalogue.add("v_maximum3_*", type, chained<kMaximum, kMaximum>());
  catalogue.add("v_minimummaximum_*", type, chained<kMinimum, kMaximum>());
  catalogue.add("v_maximumminimum_*", type, chained<kMaximum, kMinimum>());
}

}  // namespace

void add_min_max_operations(Catalogue& catalogue) {
  add_family<u16>(catalogue, "u16");
  add_family<i16>(catalogue, "i16");
  add_family<u32>(catalogue, "u32");
  add_family<i32>(catalogue, "i32");
  add_family<F16>(catalogue, "f16");
  add_family<F32>(catalogue, "f32");
  catalogue.add("v_min_f64", each_lane<pick<kMin, F64>>());
  catalogue.add("v_max_f64", each_lane<pick<kMax, F64>>());

  add_nan_propagating_family<F16>(catalogue, "f16");
  add_nan_propagating_family<F32>(catalogue, "f32");
  catalogue.add("v_minimum_f64", each_lane<pick_or_nan<kMin, F64>>());
  catalogue.add("v_maximum_f64", each_lane<pick_or_nan<kMax, F64>>());
}

}  // namespace halfwave::vgpu
