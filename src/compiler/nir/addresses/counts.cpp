// SPDX-License-Identifier: MIT
#include "compiler/analysis/ranges.h"
#include "compiler/nir/addresses/addresses.h"

namespace halfwave {
namespace {

bool has_one_use(Lane lane) { return list_is_singular(&lane.def->uses); }

nir_def* compare_with_rest(nir_builder* b, Lane test, Ranges& ranges) {
  const Lane sum = test.source(0), limit = test.source(1);
  if (sum.op() != nir_op_iadd || sum.bits() != 32 || !has_one_use(sum) || limit.def->divergent) return nullptr;
  const unsigned first = sum.source(0).def->divergent ? 1 : 0;
  const Lane start = sum.source(first), own = sum.source(1 - first);
  // Otherwise ACO makes one instruction of the addition and what comes before it.
  const bool is_needed_anyway = !own.alu() || !has_one_use(own);
  if (start.def->divergent || !is_needed_anyway ||
      std::uint64_t{ranges.unsigned_bound(start)} + ranges.unsigned_bound(own) > UINT32_MAX)
    return nullptr;
  nir_def* taken = start.read(b);
  nir_def* rest = nir_usub_sat(b, limit.read(b), taken);
  return nir_build_alu2(b, test.op(), own.read(b), rest);
}

bool is_one_more(Lane sum, Lane of) {
  for (unsigned i = 0; sum.op() == nir_op_iadd && i < 2; i++) {
    if (sum.source(i) == of && sum.source(1 - i).is_constant()) return sum.source(1 - i).as_uint() == 1;
  }
  return false;
}

// A selection between two SGPRs needs a move first.
nir_def* add_as_carry(nir_builder* b, Lane select) {
  const Lane taken = select.source(1), other = select.source(2);
  if (select.bits() != 32 || other.def->divergent || !(is_one_more(taken, other) || is_one_more(other, taken)))
    return nullptr;
  nir_def* carry = nir_b2i32(b, select.source(0).read(b));
  return nir_build_alu2(b, is_one_more(taken, other) ? nir_op_iadd : nir_op_isub, other.read(b), carry);
}

}  // namespace

bool cheapen_counts(const PassContext& context) {
  nir_metadata_require(context.impl, nir_metadata_divergence);
  Ranges ranges(context.nir);
  bool progress = false;
  for_each_alu_lane(context.impl, [&](Lane lane) {
    const bool compares = lane.op() == nir_op_ult || lane.op() == nir_op_uge;
    if ((!compares && lane.op() != nir_op_bcsel) || !lane.def->divergent || lane.def->num_components != 1) return;
    nir_builder b = nir_builder_at(nir_before_instr(lane.instr()));
    nir_def* cheaper = compares ? compare_with_rest(&b, lane, ranges) : add_as_carry(&b, lane);
    if (!cheaper) return;
    context.made(compares ? Rule::CompareWithRest : Rule::AddAsCarry, lane.instr());
    nir_def_rewrite_uses(lane.def, cheaper);
    progress = true;
  });
  return progress;
}

}  // namespace halfwave
