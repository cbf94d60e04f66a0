// SPDX-License-Identifier: MIT
// Conversions between number formats.
#include "vgpu/isa/execute/catalogue.h"
#include "vgpu/isa/execute/integer.h"
#include "vgpu/isa/execute/lanes.h"
#include "vgpu/isa/float/exact.h"
#include "vgpu/isa/float/float8.h"
#include "vgpu/isa/float/nearest.h"

namespace halfwave::vgpu {
namespace {

// Truncates and saturates. A NaN gives zero.
template <typename T>
T to_integer(double value) {
  return std::isnan(value) ? 0 : saturate_to<T>(static_cast<i64>(std::clamp(value, -0x1p40, 0x1p40)));
}

template <typename T, typename F>
T truncate(F value) {
  return to_integer<T>(as_double(value));
}

template <typename F, typename T>
F from_integer(T value, Env env) {
  return result<F>(value, env);
}

template <typename F, typename T>
F from_integer_nearest(T value, Env env) {
  return nearest::store<F>(static_cast<float>(value), env);
}

template <typename F, typename T>
Operation integer_to_float() {
  return nearest_or_exact<from_integer_nearest<F, T>, from_integer<F, T>>();
}

template <typename T, typename F>
T normalize(F value) {
  const double clamped = std::clamp(as_double(value), std::is_signed_v<T> ? -1.0 : 0.0, 1.0);
  return to_integer<T>(std::nearbyint(clamped * std::numeric_limits<T>::max()));
}

template <typename Source, auto Convert>
u32 pack(Source low, Source high) {
  return join_halves(Convert(low), Convert(high));
}

template <typename T, typename Source>
T saturate_integer(Source value) {
  return saturate_to<T>(value);
}

u32 pack_truncated(F32 low, F32 high, Env env) {
  const Env truncating = env.with_mode(kModeRounding, kModeRounding);
  return join_halves(convert<F16>(low, truncating).bits, convert<F16>(high, truncating).bits);
}

// Not a plain move: it flushes, and GFX12 quiets.
u32 pack_halves(F16 low, F16 high, Env env) {
  const u32 quiet = env.gfx >= Gfx::V12 ? F16::kQuiet : 0;
  const auto pass = [&](F16 half) { return env.input(half).bits | (half.is_nan() ? quiet : 0); };
  return join_halves(pass(low), pass(high));
}

// Unlike the other conversions to an integer, this one follows the rounding mode.
u32 insert_byte(F32 value, u32 position, u32 into, Env env) {
  const double x = as_double(env.input(value));
  const Rounding rounding = env.rounding<F32>();
  const double whole = rounding == Rounding::Nearest ? std::nearbyint(x) : rounding == Rounding::Up ? std::ceil(x) : x;
  const unsigned offset = 8 * (position & 3);
  return (into & ~(0xffU << offset)) | u32{to_integer<u8>(whole)} << offset;
}

void add_float_to_float(Catalogue& catalogue) {
  catalogue.add("v_cvt_f16_f32", nearest_or_exact<nearest::convert<F16, F32>, convert<F16, F32>>());
  catalogue.add("v_cvt_f32_f16", nearest_or_exact<nearest::convert<F32, F16>, convert<F32, F16>>());
  catalogue.add("v_cvt_f32_f64", each_lane<convert<F32, F64>>());
  catalogue.add("v_cvt_f64_f32", each_lane<convert<F64, F32>>());
  catalogue.add("v_cvt_pkrtz_f16_f32", each_lane<pack_truncated>());
  catalogue.add("v_pack_b32_f16", all_lanes<pack_halves>());
}

void add_integer_to_float(Catalogue& catalogue) {
  catalogue.add("v_cvt_f16_i16", integer_to_float<F16, i16>());
  catalogue.add("v_cvt_f16_u16", integer_to_float<F16, u16>());
  catalogue.add("v_cvt_f32_i32", integer_to_float<F32, i32>());
  catalogue.add("v_cvt_f32_u32", integer_to_float<F32, u32>());
  catalogue.add("v_cvt_f64_i32", each_lane<from_integer<F64, i32>>());
  catalogue.add("v_cvt_f64_u32", each_lane<from_integer<F64, u32>>());
  catalogue.add("v_cvt_off_f32_i4", each_lane<[](u32 a) { return as_f32(sign_extend(a, 4) / 16.0F); }>());
  const Operation from_byte =
      all_lanes<[](u32 a, Env env) { return as_f32(static_cast<i32>((a >> env.parameter) & 0xff)); }>();
  for (u32 byte = 0; byte < 4; ++byte) {
    catalogue.add("v_cvt_f32_ubyte*", std::to_string(byte), from_byte.with_parameter(8 * byte));
  }
}

void add_float_to_integer(Catalogue& catalogue) {
  catalogue.add("v_cvt_i16_f16", each_lane<truncate<i16, F16>>());
  catalogue.add("v_cvt_u16_f16", each_lane<truncate<u16, F16>>());
  catalogue.add("v_cvt_i32_f32", each_lane<truncate<i32, F32>>());
  catalogue.add("v_cvt_u32_f32", each_lane<truncate<u32, F32>>());
  catalogue.add("v_cvt_i32_f64", each_lane<truncate<i32, F64>>());
  catalogue.add("v_cvt_u32_f64", each_lane<truncate<u32, F64>>());
  catalogue.add("v_cvt_flr_i32_f32",
                each_lane<[](F32 a, Env env) { return to_integer<i32>(std::floor(as_double(env.input(a)))); }>());
  catalogue.add("v_cvt_rpi_i32_f32",
                each_lane<[](F32 a) { return to_integer<i32>(std::floor(as_double(a) + 0.5)); }>());
  catalogue.add("v_cvt_pk_i16_f32", each_lane<pack<F32, truncate<i16, F32>>>());
  catalogue.add("v_cvt_pk_u16_f32", each_lane<pack<F32, truncate<u16, F32>>>());
  catalogue.add("v_cvt_pk_u8_f32", each_lane<insert_byte>());
  catalogue.add("v_cvt_norm_i16_f16", each_lane<normalize<i16, F16>>());
  catalogue.add("v_cvt_norm_u16_f16", each_lane<normalize<u16, F16>>());
  catalogue.add("v_cvt_pknorm_i16_f16", each_lane<pack<F16, normalize<i16, F16>>>());
  catalogue.add("v_cvt_pknorm_u16_f16", each_lane<pack<F16, normalize<u16, F16>>>());
  catalogue.add("v_cvt_pknorm_i16_f32", each_lane<pack<F32, normalize<i16, F32>>>());
  catalogue.add("v_cvt_pknorm_u16_f32", each_lane<pack<F32, normalize<u16, F32>>>());
}

void add_integer_to_integer(Catalogue& catalogue) {
  catalogue.add("v_cvt_i32_i16", all_lanes<[](i16 a) -> i32 { return a; }>());
  catalogue.add("v_cvt_u32_u16", all_lanes<[](u16 a) -> u32 { return a; }>());
  catalogue.add("v_cvt_pk_i16_i32", each_lane<pack<i32, saturate_integer<i16, i32>>>());
  catalogue.add("v_cvt_pk_u16_u32", each_lane<pack<u32, saturate_integer<u16, u32>>>());
  catalogue.add("v_sat_pk_u8_i16", each_lane<[](u32 a) -> u16 {
                  return saturate_to<u8>(sign_extend(a, 16)) | saturate_to<u8>(sign_extend(a >> 16, 16)) << 8;
                }>());
}

// op_sel names the byte, with its two bits swapped.
template <Float8 Kind>
F32 unpack_float8(u32 bytes, Env env) {
  return from_float8(Kind, bytes >> (16 * bit(env.parameter, 0) + 8 * bit(env.parameter, 1)));
}

template <Float8 Kind>
u64 unpack_float8_pair(u16 pair) {
  return join(from_float8(Kind, pair).bits, from_float8(Kind, pair >> 8).bits);
}

template <Float8 Kind>
u16 pack_float8_pair(F32 low, F32 high, Env env) {
  return to_float8(Kind, low, env) | to_float8(Kind, high, env) << 8;
}

template <Float8 Kind>
void add_float8(Catalogue& catalogue, std::string_view type) {
  catalogue.add("v_cvt_f32_*", type, each_lane<unpack_float8<Kind>>().with(kOpSelIsVariant));
  catalogue.add("v_cvt_pk_f32_*", type, each_lane<unpack_float8_pair<Kind>>());
  catalogue.add("v_cvt_pk_*_f32", type, each_lane<pack_float8_pair<Kind>>());
}

}  // namespace

void add_conversions(Catalogue& catalogue) {
  add_float_to_float(catalogue);
  add_integer_to_float(catalogue);
  add_float_to_integer(catalogue);
  add_integer_to_integer(catalogue);
  add_float8<Float8::E4M3>(catalogue, "fp8");
  add_float8<Float8::E5M2>(catalogue, "bf8");
}

}  // namespace halfwave::vgpu
