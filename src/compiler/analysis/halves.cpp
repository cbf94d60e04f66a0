// SPDX-License-Identifier: MIT

#include "compiler/analysis/halves.h"

#include <array>
#include <cmath>

namespace halfwave {
namespace {

Lane whole_source(Lane lane) { return Lane::of(lane.alu()->src[0].src.ssa, lane.alu()->src[0].swizzle[0]); }

bool has_constant_source(Lane lane, unsigned index, std::uint64_t value) {
  return lane.source(index).is_constant() && lane.source(index).as_uint() == value;
}

Half half_of_word(Lane word, bool upper) {
  if (word.op() == nir_op_pack_32_2x16_split) return Half::of(word.source(upper));
  if (!upper && ((word.op() == nir_op_ushr && has_constant_source(word, 1, 16)) ||
                 (word.op() == nir_op_extract_u16 && has_constant_source(word, 1, 1)))) {
    return half_of_word(word.source(0), true);
  }
  return {word, upper};
}

// The index of a factor that is 1 or -1.
std::optional<unsigned> unit_factor(Lane lane) {
  for (unsigned i = 0; lane.op() == nir_op_fmul && i < 2; i++) {
    if (lane.source(i).is_constant() && std::abs(lane.source(i).as_float()) == 1) return i;
  }
  return std::nullopt;
}

}  // namespace

Half Half::of(Lane lane) {
  switch (lane.op()) {
    case nir_op_unpack_32_2x16: return half_of_word(whole_source(lane), lane.component == 1);
    case nir_op_unpack_32_2x16_split_x: return half_of_word(lane.source(0), false);
    case nir_op_unpack_32_2x16_split_y: return half_of_word(lane.source(0), true);
    case nir_op_u2u16:
    case nir_op_i2i16: {
      // The packer can move the low half of a v_perm elsewhere for free.
      const Lane word = lane.source(0);
      return word.bits() == 32 && word.op() != nir_op_byte_perm_amd ? half_of_word(word, false) : Half{lane};
    }
    default: return {lane};
  }
}

nir_def* Half::read(nir_builder* b) const {
  return word.bits() == 32 ? nir_channel(b, nir_unpack_32_2x16(b, word.read(b)), upper) : word.read(b);
}

bool is_sign_modifier(Lane lane) {
  return lane.bits() == 16 && (lane.op() == nir_op_fneg || lane.op() == nir_op_fabs || unit_factor(lane));
}

FloatHalf FloatHalf::of(Lane lane, const nir_shader* nir) {
  FloatHalf result{Half::of(lane)};
  const auto negate = [&](bool flips) { result.negated ^= flips && !result.absolute; };
  // An f32 negation flips the sign of the upper half, unless it has to flush as well.
  const bool f32_negation_is_bitwise = !nir_is_denorm_flush_to_zero(nir->info.float_controls_execution_mode, 32);
  for (;;) {
    const Lane word = result.half.word;
    if (word.bits() == 32 && word.op() == nir_op_fneg && f32_negation_is_bitwise) {
      negate(result.half.upper);
      result.half = half_of_word(word.source(0), result.half.upper);
    } else if (!is_sign_modifier(word)) {
      return result;
    } else if (const std::optional<unsigned> unit = unit_factor(word)) {
      negate(word.source(*unit).as_float() < 0);
      result.half = Half::of(word.source(1 - *unit));
    } else {
      negate(word.op() == nir_op_fneg);
      result.absolute |= word.op() == nir_op_fabs;
      result.half = Half::of(word.source(0));
    }
  }
}

nir_def* build_pair(nir_builder* b, const Half& low, const Half& high) {
  if (low.word.bits() == 32 && low.shares_register_with(high)) {
    const std::array<unsigned, 2> swizzle = {low.upper, high.upper};
    return nir_swizzle(b, nir_unpack_32_2x16(b, low.word.read(b)), swizzle.data(), 2);
  }
  nir_def* first = low.read(b);
  nir_def* second = high.read(b);
  // Copy propagation would turn a vec2 into a swizzle across two registers, which ACO cannot select.
  if (low.word.bits() == 16 && low.word.def == high.word.def && !low.shares_register_with(high)) {
    return nir_unpack_32_2x16(b, nir_pack_32_2x16_split(b, first, second));
  }
  return nir_vec2(b, first, second);
}

nir_def* negate_halves(nir_builder* b, nir_def* pair, bool low, bool high) {
  assert(pair->bit_size == 16 && pair->num_components == 2);
  if (low == high) return low ? nir_fneg(b, pair) : pair;
  nir_def* low_sign = nir_imm_float16(b, low ? -1 : 1);
  nir_def* high_sign = nir_imm_float16(b, high ? -1 : 1);
  return nir_fmul(b, pair, nir_vec2(b, low_sign, high_sign));
}

nir_def* absolute_halves(nir_builder* b, nir_def* pair, bool low, bool high) {
  if (low == high) return low ? nir_fabs(b, pair) : pair;
  return nir_fmax(b, pair, negate_halves(b, pair, low, high));
}

}  // namespace halfwave
