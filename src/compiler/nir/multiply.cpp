// SPDX-License-Identifier: MIT

#include "compiler/nir/multiply.h"

#include <bit>

#include "compiler/analysis/ranges.h"

namespace halfwave {
namespace {

constexpr std::uint32_t kLargest24Bit = 0xffffff;

struct Factors {
  Lane divergent;
  Lane other;
};

std::optional<Factors> as_multiplication(Lane lane) {
  if (lane.op() != nir_op_imul || lane.bits() != 32 || lane.def->num_components != 1) return std::nullopt;
  const bool first = lane.source(0).def->divergent;
  if (!first && !lane.source(1).def->divergent) return std::nullopt;
  return Factors{lane.source(!first), lane.source(first)};
}

// By Horner's rule, one shift-and-add for each set bit after the first.
nir_def* build_shifts(nir_builder* b, nir_def* value, std::uint32_t factor) {
  assert(factor != 0);
  nir_def* result = value;
  int place = static_cast<int>(std::bit_width(factor)) - 1;
  for (int bit = place - 1; bit >= 0; bit--) {
    if (!(factor >> bit & 1)) continue;
    result = nir_iadd(b, nir_ishl_imm(b, result, place - bit), value);
    place = bit;
  }
  return nir_ishl_imm(b, result, place);
}

class Multiplier {
 public:
  explicit Multiplier(const PassContext& context) : context_(context), ranges_(context.nir) {}

  bool visit(Lane lane) {
    const std::optional<Factors> factors = as_multiplication(lane);
    // ACO finds the unsigned 24-bit multiplications by itself.
    if (!factors || (!context_.settings.eager && ranges_.unsigned_bound(factors->divergent) <= kLargest24Bit &&
                     ranges_.unsigned_bound(factors->other) <= kLargest24Bit)) {
      return false;
    }
    nir_builder b = nir_builder_at(nir_before_instr(lane.instr()));
    const auto [rule, result] = cheaper(&b, lane, *factors);
    if (!result) return false;
    context_.made(rule, lane.instr());
    result->divergent = true;
    nir_def_rewrite_uses(lane.def, result);
    return true;
  }

 private:
  std::pair<Rule, nir_def*> cheaper(nir_builder* b, Lane lane, const Factors& factors) {
    const auto [value, other] = factors;
    if (ranges_.of(value).is_within(Range::of_signed(24)) && ranges_.of(other).is_within(Range::of_signed(24))) {
      return {Rule::Multiply24, nir_imul24_relaxed(b, value.read(b), other.read(b))};
    }
    const std::optional<Factors> inner = as_multiplication(value);
    const bool frees_inner = list_is_singular(&value.def->uses) || context_.settings.eager;
    if (inner && !other.def->divergent && !inner->other.def->divergent && frees_inner &&
        value.instr()->block == lane.instr()->block) {
      nir_def* uniform = nir_imul(b, inner->other.read(b), other.read(b));
      uniform->divergent = false;
      return {Rule::UniformFactors, nir_imul(b, inner->divergent.read(b), uniform)};
    }
    const auto factor = static_cast<std::uint32_t>(other.is_constant() ? other.as_uint() : 0);
    const unsigned zeros = std::countr_zero(factor);
    if (factor > kLargest24Bit && std::popcount(factor) > 2 && factor >> zeros <= kLargest24Bit &&
        ranges_.unsigned_bound(value) <= kLargest24Bit) {
      return {Rule::MultiplyOddPart, nir_ishl_imm(b, nir_imul_imm(b, value.read(b), factor >> zeros), zeros)};
    }
    if (other.is_constant() && context_.chip.has_shift_add() &&
        (!Costs::ignores_top_byte(factor) || context_.settings.eager)) {
      const Cost steps = std::popcount(factor) - static_cast<int>(factor & 1);
      const bool pays = steps * context_.costs.ordinary < context_.costs.quarter_rate || context_.settings.eager;
      if (std::popcount(factor) > 1 && pays) {
        return {Rule::MultiplyByShifts, build_shifts(b, value.read(b), factor)};
      }
    }
    return {};
  }

  const PassContext& context_;
  Ranges ranges_;
};

}  // namespace

bool cheapen_multiplications(const PassContext& context) {
  nir_metadata_require(context.impl, nir_metadata_divergence);
  Multiplier multiplier(context);
  bool progress = false;
  for_each_alu_lane(context.impl, [&](Lane lane) { progress |= multiplier.visit(lane); });
  return progress;
}

}  // namespace halfwave
