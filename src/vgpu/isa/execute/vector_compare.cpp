// SPDX-License-Identifier: MIT
// v_cmp, v_cmpx, and the scalar float comparisons.
#include <fmt/core.h>

#include "vgpu/isa/execute/catalogue.h"
#include "vgpu/isa/execute/compare.h"
#include "vgpu/isa/execute/lanes.h"

namespace halfwave::vgpu {
namespace {

// Both zeros give zero.
template <typename F>
auto signed_magnitude(F value) {
  const auto magnitude = static_cast<std::make_signed_t<typename F::Bits>>(value.magnitude());
  return value.sign() != 0 ? -magnitude : magnitude;
}

template <typename T>
bool compare(T a, T b, Env env) {
  if constexpr (std::is_integral_v<T>) {
    return (relation_of(a, b) & env.parameter) != 0;
  } else {
    const u32 ordered = relation_of(signed_magnitude(env.input(a)), signed_magnitude(env.input(b)));
    const T larger = {std::max(a.magnitude(), b.magnitude())};
    return ((larger.is_nan() ? kUnordered : ordered) & env.parameter) != 0;
  }
}

// The mask's bits are the two NaNs, then the classes in order from -infinity to +infinity.
template <typename F, typename Mask>
bool is_in_class(F value, Mask classes) {
  if (value.is_nan()) return bit(classes, value.is_signalling() ? 0 : 1);
  const unsigned from_zero = value.is_zero() ? 0 : value.is_tiny() ? 1 : value.is_infinite() ? 3 : 2;
  return bit(classes, value.sign() != 0 ? 5 - from_zero : 6 + from_zero);
}

void add_comparison(Catalogue& catalogue, std::string_view suffix, const Operation& operation) {
  catalogue.add("v_cmp_*", suffix, operation);
  catalogue.add("v_cmpx_*", suffix, operation.with(kWritesExec));
}

void add_conditions(Catalogue& catalogue, std::string_view type, const Operation& operation) {
  for (u32 relations = 0; relations < kConditionNames.size(); ++relations) {
    const std::string suffix = fmt::format("{}_{}", kConditionNames[relations], type);
    const Operation comparison = operation.with_parameter(relations);
    add_comparison(catalogue, suffix, comparison);
    if (is_float(operation.sources[0]))
      catalogue.add("s_cmp_*", suffix, comparison.with(0, vector_handlers().scalar_float));
  }
}

}  // namespace

void add_comparisons(Catalogue& catalogue) {
  add_conditions(catalogue, "u16", all_lanes<compare<u16>>());
  add_conditions(catalogue, "i16", all_lanes<compare<i16>>());
  add_conditions(catalogue, "u32", all_lanes<compare<u32>>());
  add_conditions(catalogue, "i32", all_lanes<compare<i32>>());
  add_conditions(catalogue, "u64", each_lane<compare<u64>>());
  add_conditions(catalogue, "i64", each_lane<compare<i64>>());
  add_conditions(catalogue, "f16", all_lanes<compare<F16>>());
  add_conditions(catalogue, "f32", all_lanes<compare<F32>>());
  add_conditions(catalogue, "f64", each_lane<compare<F64>>());
  add_comparison(catalogue, "class_f16", each_lane<is_in_class<F16, u16>>());
  add_comparison(catalogue, "class_f32", each_lane<is_in_class<F32, u32>>());
  add_comparison(catalogue, "class_f64", each_lane<is_in_class<F64, u32>>());
}

}  // namespace halfwave::vgpu
