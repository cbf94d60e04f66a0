// SPDX-License-Identifier: MIT
// Rounding to integers, frexp, transcendentals and cube coordinates.
#include <numbers>

#include "vgpu/isa/execute/catalogue.h"
#include "vgpu/isa/execute/lanes.h"
#include "vgpu/isa/float/exact.h"

namespace halfwave::vgpu {
namespace {

using Function = double (*)(double);

// The argument is in turns. Reducing it exactly first keeps the zeros of sine and cosine exact.
double sine_of_turns(double turns) {
  if (turns == 0) return turns;
  const double reduced = std::remainder(turns, 1.0);
  const double folded = std::abs(reduced) > 0.25 ? std::copysign(0.5, reduced) - reduced : reduced;
  return std::sin(2 * std::numbers::pi * folded) + 0.0;
}

double cosine_of_turns(double turns) { return sine_of_turns(0.25 - std::abs(std::remainder(turns, 1.0))); }

// A finite argument must not give infinity before the result is rounded.
double power_of_two(double x) { return std::exp2(std::isfinite(x) ? std::clamp(x, -400.0, 400.0) : x); }

double mantissa_of(double x) {
  int exponent = 0;
  return std::frexp(x, &exponent);
}

struct NamedFunction {
  const char* names;
  Function function;
  bool transcendental;
};

constexpr std::array<NamedFunction, 12> kFunctions = {{
    {"v_floor_*", [](double x) { return std::floor(x); }, false},
    {"v_ceil_*", [](double x) { return std::ceil(x); }, false},
    {"v_trunc_*", [](double x) { return std::trunc(x); }, false},
    {"v_rndne_*", [](double x) { return std::nearbyint(x); }, false},
    {"v_frexp_mant_*", mantissa_of, false},
    {"v_rcp_* v_rcp_iflag_*", [](double x) { return 1 / x; }, true},
    {"v_sqrt_*", [](double x) { return std::sqrt(x); }, true},
    {"v_rsq_*", [](double x) { return 1 / std::sqrt(x); }, true},
    {"v_exp_*", power_of_two, true},
    {"v_log_*", [](double x) { return std::log2(x); }, true},
    {"v_sin_*", sine_of_turns, false},
    {"v_cos_*", cosine_of_turns, false},
}};

// The hardware approximates the transcendentals to about one unit in the last place, by unpublished tables.
// This gives the nearest value. Their f32 forms flush denormals in every mode.
template <typename F>
F evaluate(F x, Env env) {
  const NamedFunction& named = kFunctions[env.parameter];
  if (x.is_nan()) return propagate<F>(x, env);
  if (F::kWidth == 32 && named.transcendental) env = env.flushing();
  return result<F>(named.function(as_double(env.input(x))), env.with_mode(kModeRounding, 0));
}

// Never reaches 1, even for a tiny negative argument.
template <typename F>
F fraction(F x, Env env) {
  if (x.is_nan()) return propagate<F>(x, env);
  const F difference = subtract(x, round_to<F>(std::floor(as_double(env.input(x))), Rounding::Nearest), env);
  return difference.bits == F::kOne ? F{F::kOne - 1} : difference;
}

template <typename R, typename F>
R exponent_of(F x, Env env) {
  int exponent = 0;
  if (!x.is_nan() && !x.is_infinite()) std::frexp(as_double(env.input(x)), &exponent);
  return static_cast<R>(exponent);
}

template <typename F>
void add_functions(Catalogue& catalogue, std::string_view type) {
  for (u32 index = 0; index < kFunctions.size(); ++index) {
    catalogue.add(kFunctions[index].names, type, each_lane<evaluate<F>>().with_parameter(index));
  }
  catalogue.add("v_fract_*", type, each_lane<fraction<F>>());
}

struct CubeCoordinates {
  F32 face;
  F32 s;
  F32 t;
  F32 major;
};

CubeCoordinates project_on_cube(F32 x, F32 y, F32 z, Env env) {
  const auto size = [&](F32 value) { return std::abs(as_float(env.input(value))); };
  const auto negative = [&](F32 value) { return as_float(env.input(value)) < 0; };
  if (size(z) >= size(x) && size(z) >= size(y)) return {as_f32(negative(z) ? 5 : 4), negative(z) ? -x : x, -y, z};
  if (size(y) >= size(x)) return {as_f32(negative(y) ? 3 : 2), x, negative(y) ? -z : z, y};
  return {as_f32(negative(x) ? 1 : 0), negative(x) ? z : -z, -y, x};
}

template <F32 CubeCoordinates::* Part>
F32 cube(F32 x, F32 y, F32 z, Env env) {
  const F32 part = project_on_cube(x, y, z, env).*Part;
  return Part == &CubeCoordinates::major ? scale(part, 1, env) : env.input(part);
}

}  // namespace

void add_float_functions(Catalogue& catalogue) {
  add_functions<F16>(catalogue, "f16");
  add_functions<F32>(catalogue, "f32");
  add_functions<F64>(catalogue, "f64");
  catalogue.add("v_frexp_exp_i16_f16", each_lane<exponent_of<i16, F16>>());
  catalogue.add("v_frexp_exp_i32_f32", each_lane<exponent_of<i32, F32>>());
  catalogue.add("v_frexp_exp_i32_f64", each_lane<exponent_of<i32, F64>>());
  catalogue.add("v_cubeid_f32", each_lane<cube<&CubeCoordinates::face>>());
  catalogue.add("v_cubesc_f32", each_lane<cube<&CubeCoordinates::s>>());
  catalogue.add("v_cubetc_f32", each_lane<cube<&CubeCoordinates::t>>());
  catalogue.add("v_cubema_f32", each_lane<cube<&CubeCoordinates::major>>());
}

}  // namespace halfwave::vgpu
