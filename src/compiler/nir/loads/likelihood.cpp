// SPDX-License-Identifier: MIT
#include "compiler/nir/loads/likelihood.h"

namespace halfwave::loads {
namespace {

constexpr unsigned kMaxDepth = 6;

bool depends_on_data(Lane lane, unsigned depth) {
  if (!lane.alu()) return lane.def->divergent && !nir_def_is_phi(lane.def) && !is_movable(lane.instr());
  bool depends = depth == kMaxDepth;
  for (unsigned i = 0; !depends && i < nir_op_infos[lane.op()].num_inputs; i++)
    depends = lane.source(i).def->divergent && depends_on_data(lane.source(i), depth + 1);
  return depends;
}

}  // namespace

bool depends_on_data(Lane lane) { return depends_on_data(lane, 0); }

bool Likelihood::is_usually_taken(nir_if* branch) {
  return is_likely(Lane::of(branch->condition.ssa), 0) && !invariance_.is_optional(nir_if_first_then_block(branch));
}

bool Likelihood::is_likely(Lane condition, unsigned depth) {
  if (depth == kMaxDepth) return false;
  switch (condition.op()) {
    case nir_op_inot: return is_likely(condition.source(0), depth + 1);
    case nir_op_iand:
    case nir_op_ior: return is_likely(condition.source(0), depth + 1) && is_likely(condition.source(1), depth + 1);
    case nir_op_ult:
    case nir_op_ilt:
    case nir_op_uge:
    case nir_op_ige: return checks_bounds(condition) && !depends_on_data(condition);
    case nir_op_ieq:
    case nir_op_ine:
    case nir_op_bitz:
    case nir_op_bitnz: return condition.def->divergent && !depends_on_data(condition);
    default: return !condition.alu() && condition.def->divergent && is_movable(condition.instr());
  }
}

// A constant is a tensor's size too, unless what it limits is only a place in the workgroup.
bool Likelihood::checks_bounds(Lane comparison) {
  if (!comparison.source(0).is_constant() && !comparison.source(1).is_constant()) return true;
  const Lane index = comparison.source(comparison.source(0).is_constant() ? 1 : 0);
  return index.bits() == 32 && ranges_.unsigned_bound(index) > UINT16_MAX;
}

}  // namespace halfwave::loads
