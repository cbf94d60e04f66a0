// SPDX-License-Identifier: MIT
#include <set>

#include "compiler/analysis/float_rules.h"
#include "compiler/nir/fields.h"
#include "compiler/nir/integers/clamps.h"
#include "compiler/nir/integers/float_bytes.h"
#include "compiler/nir/integers/integers.h"
#include "compiler/nir/integers/operands.h"
#include "compiler/nir/integers/parts.h"

namespace halfwave {
namespace integers {
namespace {

constexpr std::uint32_t kEachByte = 0x01010101;

struct Average {
  std::array<Lane, 2> operands;
  bool rounds_up;
};

// (a & b) + ((a ^ b) >> 1) or (a | b) - ((a ^ b) >> 1), with the halved difference masked by `kept` or not at all.
std::optional<Average> as_carry_free_average(Lane lane, std::uint32_t kept) {
  const bool rounds_up = lane.op() == nir_op_isub;
  for (unsigned side = 0; is_addition(lane) && side < (rounds_up ? 1 : 2); side++) {
    const Lane common = lane.source(side);
    Lane half = lane.source(1 - side);
    std::uint32_t mask = BITFIELD_MASK(lane.bits() - 1);
    unsigned shift = 0;
    for (unsigned step = 0;
         step < 3 && (half.op() == nir_op_iand || half.op() == nir_op_ushr) && half.source(1).is_constant();
         step++, half = half.source(0)) {
      if (half.op() == nir_op_iand) mask &= half.source(1).as_uint() >> std::min(shift, 31u);
      if (half.op() == nir_op_ushr) shift += half.source(1).as_uint() % lane.bits();
    }
    if (common.op() != (rounds_up ? nir_op_ior : nir_op_iand) || half.op() != nir_op_ixor || shift != 1 || mask != kept)
      continue;
    const std::array operands = {common.source(0), common.source(1)};
    if (std::ranges::is_permutation(operands, std::array{half.source(0), half.source(1)}))
      return Average{operands, rounds_up};
  }
  return std::nullopt;
}

nir_def* pack_pair(nir_builder* b, nir_op op, Lane low, Lane high) {
  nir_def* first = low.read(b);
  return nir_build_alu1(b, op, nir_vec2(b, first, high.read(b)));
}

class WordPacker {
 public:
  explicit WordPacker(const PassContext& context) : context_(context), floats_(context.nir, context.impl) {}

  bool visit(Lane word) {
    nir_builder b = nir_builder_at(nir_before_instr(word.instr()));
    const auto [rule, packed] = pack(&b, word);
    if (!packed) return false;
    context_.made(rule, word.instr());
    nir_def_rewrite_uses(word.def, packed);
    return true;
  }

 private:
  std::pair<Rule, nir_def*> pack(nir_builder* b, Lane word) {
    if (const std::optional<Average> average = as_carry_free_average(word, 0x7f * kEachByte)) {
      const std::array words = {average->operands[0].read(b), average->operands[1].read(b)};
      return {Rule::AverageBytes,
              nir_average_4x8_amd(b, words[0], words[1], nir_imm_int(b, average->rounds_up ? kEachByte : 0))};
    }
    if (!joins_parts(word.op()) || replaced_.contains(word)) return {};
    if (const std::optional<Parts> bytes = parts_of(word, 8); bytes && bytes->count() > 1) {
      for (const auto& [rule, build] : {std::pair(Rule::FloatsToBytes, &WordPacker::convert_floats),
                                        {Rule::SaturatingPack, &WordPacker::saturate_bytes},
                                        {Rule::AverageBytes, &WordPacker::average_bytes}}) {
        nir_def* packed = (this->*build)(b, *bytes);
        if (!packed) continue;
        replaced_.insert(bytes->joints.begin(), bytes->joints.end());
        return {rule, packed};
      }
    }
    const std::optional<Parts> halves = parts_of(word, 16);
    return {Rule::SaturatingPack, halves && halves->count() == 2 ? saturate_halves(b, *halves) : nullptr};
  }

  Expander& expander() { return expander_ ? *expander_ : expander_.emplace(context_); }

  // Otherwise its instructions would stay, beside the new ones.
  bool is_only_packed(Lane part) { return expander().reads().at(part) == 1 || context_.settings.eager; }

  nir_def* convert_floats(nir_builder* b, const Parts& bytes) {
    std::vector<std::pair<int, FloatByte>> floats;
    for (int i = 0; i < 4; i++) {
      const std::optional<FloatByte> byte =
          bytes.values[i] ? FloatByte::of(bytes.values[i], !floats_.truncates(32)) : std::nullopt;
      if (bytes.values[i] && (!byte || !is_only_packed(bytes.values[i]))) return nullptr;
      if (byte) floats.emplace_back(i, *byte);
    }
    nir_def* word = nir_imm_int(b, static_cast<int>(bytes.constant));
    for (const auto& [place, byte] : floats) {
      nir_def* whole = byte.has_fraction ? nir_ftrunc(b, byte.value.read(b)) : byte.value.read(b);
      word = nir_insert_f2u8_amd(b, whole, nir_imm_int(b, place), word);
    }
    return word;
  }

  nir_def* saturate_bytes(nir_builder* b, const Parts& bytes) {
    if (bytes.count() < 4 || !context_.chip.has_packed_math()) return nullptr;
    std::array<Lane, 4> values;
    for (unsigned i = 0; i < 4; i++) {
      const Clamp clamp = Clamp::of(bytes.values[i], nir_op_imin, nir_op_imax);
      values[i] = clamp.value;
      if (!clamp.is(0, UINT8_MAX) || values[i].bits() != values[0].bits() || !is_only_packed(bytes.values[i]))
        return nullptr;
    }
    const auto saturate = [&](Lane low, Lane high) {
      if (low.bits() == 32) return nir_saturate_2x8_amd(b, pack_pair(b, nir_op_pack_sint_2x16, low, high));
      nir_def* first = low.read(b);
      return nir_saturate_2x8_amd(b, nir_pack_32_2x16_split(b, first, high.read(b)));
    };
    nir_def* low = saturate(values[0], values[1]);
    return nir_pack_32_2x16_split(b, low, saturate(values[2], values[3]));
  }

  nir_def* saturate_halves(nir_builder* b, const Parts& halves) {
    const auto clamps = [&](nir_op min, nir_op max) {
      return std::array{Clamp::of(halves.values[0], min, max), Clamp::of(halves.values[1], min, max)};
    };
    const auto pack = [&](nir_op op, const std::array<Clamp, 2>& both, double low, double high) {
      const auto fits = [&](unsigned i) {
        return both[i].is(low, high) && both[i].value.bits() == 32 && is_only_packed(halves.values[i]);
      };
      return fits(0) && fits(1) ? pack_pair(b, op, both[0].value, both[1].value) : nullptr;
    };
    // A negative half needs its mask.
    nir_def* signed_halves = halves.is_masked[0] && halves.is_masked[1]
                                 ? pack(nir_op_pack_sint_2x16, clamps(nir_op_imin, nir_op_imax), INT16_MIN, INT16_MAX)
                                 : nullptr;
    return signed_halves ? signed_halves
                         : pack(nir_op_pack_uint_2x16, clamps(nir_op_umin, nir_op_umax), -INFINITY, UINT16_MAX);
  }

  // a + b + 0 or 1, for a part that is half of that.
  std::optional<Polynomial> doubled(Lane byte) {
    if (const std::optional<Average> average = as_carry_free_average(byte, BITFIELD_MASK(byte.bits() - 1))) {
      Polynomial sum{{}, average->rounds_up};
      for (const Lane operand : average->operands)
        sum.terms.push_back({Term::Kind::Single, {expander().slice_of(operand, false).first}});
      return sum;
    }
    const bool halves =
        (byte.op() == nir_op_ushr || byte.op() == nir_op_ishr || byte.op() == nir_op_ubfe) && byte.bits() > 8;
    const std::optional<Field> field = halves ? find_field(context_, expander().reads(), byte, true) : std::nullopt;
    return field && field->offset == 1 && field->shift == 0 && field->width >= (field->is_signed ? 9 : 8)
               ? expander().expand(field->word)
               : std::nullopt;
  }

  nir_def* average_bytes(nir_builder* b, const Parts& bytes) {
    if (bytes.count() < 3 || bytes.constant != 0) return nullptr;
    std::array<Operand, 2> operands = {
        {{.lane_bits = 8, .clears_the_rest = true}, {.lane_bits = 8, .clears_the_rest = true}}};
    std::uint32_t roundings = 0;
    for (unsigned i = 0; i < 4; i++) {
      if (!bytes.values[i]) continue;
      std::optional<Polynomial> sum = doubled(bytes.values[i]);
      if (!sum || sum->terms.size() != 2 || (sum->constant & ~1) != 0 || !is_only_packed(bytes.values[i]))
        return nullptr;
      std::ranges::sort(sum->terms, {}, [](const Term& term) { return term.slices[0]; });
      for (unsigned side = 0; side < 2; side++) {
        const auto& [kind, slices, coefficient] = sum->terms[side];
        if (kind != Term::Kind::Single || coefficient != 1 || slices[0].width != 8 || slices[0].is_signed ||
            !fits_lane(slices[0], 8))
          return nullptr;
        operands[side].slices[i] = slices[0];
      }
      roundings |= sum->constant << 8 * i;
    }
    if (!operands[0].cost(context_) || !operands[1].cost(context_)) return nullptr;
    const std::array words = {operands[0].build(b), operands[1].build(b)};
    return nir_average_4x8_amd(b, words[0], words[1], nir_imm_int(b, static_cast<int>(roundings)));
  }

  const PassContext& context_;
  FloatRules floats_;
  std::optional<Expander> expander_;
  std::set<Lane> replaced_;
};

}  // namespace
}  // namespace integers

bool pack_words(const PassContext& context) {
  nir_metadata_require(context.impl, nir_metadata_divergence);
  integers::WordPacker packer(context);
  bool progress = false;
  // From the end, so that a whole word comes before its parts.
  nir_foreach_block_reverse (block, context.impl) {
    nir_foreach_instr_reverse_safe (instr, block) {
      const Lane word{nir_instr_def(instr)};
      if (word && word.bits() == 32 && word.def->num_components == 1 && word.def->divergent)
        progress |= packer.visit(word);
    }
  }
  return progress;
}

}  // namespace halfwave
