// SPDX-License-Identifier: MIT
// Float addition and multiplication.
#include "vgpu/isa/execute/catalogue.h"
#include "vgpu/isa/execute/lanes.h"
#include "vgpu/isa/float/exact.h"
#include "vgpu/isa/float/nearest.h"

namespace halfwave::vgpu {
namespace {

template <typename F, F (*Function)(F, F, Env)>
F reversed(F a, F b, Env env) {
  return Function(b, a, env);
}

// Direct3D 9's rule: a zero factor makes the product +0, whatever the other is.
bool has_zero_factor(F32 a, F32 b, Env env) { return env.input(a).is_zero() || env.input(b).is_zero(); }

F32 multiply_legacy(F32 a, F32 b, Env env) { return has_zero_factor(a, b, env) ? F32{0} : multiply(a, b, env); }

F32 fma_legacy(F32 a, F32 b, F32 c, Env env) {
  return has_zero_factor(a, b, env) ? add(F32{0}, c, env) : fma<F32>(a, b, c, env);
}

F32 mad_legacy(F32 a, F32 b, F32 c, Env env) { return add(multiply_legacy(a, b, env.flushing()), c, env.flushing()); }

F32 mad_nearest(F32 a, F32 b, F32 c, Env env) {
  return nearest::add(nearest::multiply(a, b, env.flushing()), c, env.flushing());
}

// Vega 10's mix rounds to f32 on the way, and flushes denormals of both widths.
F16 mad_f32_to_f16(F32 a, F32 b, F32 c, Env env) {
  return convert<F16>(unfused_multiply_add(a, b, c, env), env.flushing());
}

void execute_unfused_mix(Wave& wave, const Instruction& instruction) {
  const u32 mode = std::exchange(wave.mode, wave.mode & ~kModeDenormals);
  vector_handlers().plain(wave, instruction);
  wave.mode = mode;
}

template <typename F>
void add_arithmetic(Catalogue& catalogue, std::string_view type) {
  catalogue.add("v_add_*", type, nearest_or_exact<nearest::add<F>, add<F>>());
  catalogue.add("v_sub_*", type, nearest_or_exact<nearest::subtract<F>, subtract<F>>());
  catalogue.add("v_subrev_*", type, nearest_or_exact<reversed<F, nearest::subtract<F>>, reversed<F, subtract<F>>>());
  catalogue.add("v_mul_*", type, nearest_or_exact<nearest::multiply<F>, multiply<F>>());
}

enum class Fusion { Fused, Unfused };

// The short encodings take the addend from the destination, or a literal.
void add_multiply_add(Catalogue& catalogue, Fusion fusion, std::string_view type, const Operation& operation) {
  const bool fused = fusion == Fusion::Fused;
  catalogue.add(fused ? "v_fma_*" : "v_mad_*", type, operation);
  catalogue.add(fused ? "v_fmac_*" : "v_mac_*", type, operation.with(kAccumulates));
  catalogue.add(fused ? "v_fmaak_*" : "v_madak_*", type, operation.with(kLiteralAddend));
  catalogue.add(fused ? "v_fmamk_*" : "v_madmk_*", type, operation.with(kLiteralFactor));
}

void add_mixes(Catalogue& catalogue) {
  const Operation fused_to_f16 = nearest_or_exact<nearest::fma_f32_to_f16, fma<F16, F32>>().with(kMixed);
  catalogue.add("v_fma_mix_f32", catalogue["v_fma_f32"].with(kMixed));
  catalogue.add("v_fma_mixlo_f16", fused_to_f16);
  catalogue.add("v_fma_mixhi_f16", fused_to_f16.with(kWritesHighHalf));

  const Operation unfused_to_f16 = each_lane<mad_f32_to_f16>().with(kMixed, execute_unfused_mix);
  catalogue.add("v_mad_mix_f32", catalogue["v_mad_f32"].with(kMixed, execute_unfused_mix));
  catalogue.add("v_mad_mixlo_f16", unfused_to_f16);
  catalogue.add("v_mad_mixhi_f16", unfused_to_f16.with(kWritesHighHalf));
}

}  // namespace

void add_float_operations(Catalogue& catalogue) {
  add_arithmetic<F16>(catalogue, "f16");
  add_arithmetic<F32>(catalogue, "f32");
  catalogue.add("v_add_f64", each_lane<add<F64>>());
  catalogue.add("v_mul_f64", each_lane<multiply<F64>>());
  catalogue.add("v_fma_f64", each_lane<fma<F64>>());

  add_multiply_add(catalogue, Fusion::Fused, "f16", nearest_or_exact<nearest::fma_f16, fma<F16>>());
  add_multiply_add(catalogue, Fusion::Fused, "f32", nearest_or_exact<nearest::fma_f32, fma<F32>>());
  add_multiply_add(catalogue, Fusion::Unfused, "f16", each_lane<unfused_multiply_add<F16>>());
  add_multiply_add(catalogue, Fusion::Unfused, "f32", nearest_or_exact<mad_nearest, unfused_multiply_add<F32>>());
  add_mixes(catalogue);

  catalogue.add("v_mul_legacy_f32", each_lane<multiply_legacy>());
  add_multiply_add(catalogue, Fusion::Fused, "legacy_f32", each_lane<fma_legacy>());
  add_multiply_add(catalogue, Fusion::Unfused, "legacy_f32", each_lane<mad_legacy>());

  catalogue.add("v_ldexp_f16", each_lane<[](F16 a, i16 exponent, Env env) { return scale(a, exponent, env); }>());
  catalogue.add("v_ldexp_f32", each_lane<scale<F32>>());
  catalogue.add("v_ldexp_f64", each_lane<scale<F64>>());
}

}  // namespace halfwave::vgpu
