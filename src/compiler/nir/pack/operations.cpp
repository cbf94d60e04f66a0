// SPDX-License-Identifier: MIT

#include "compiler/nir/pack/operations.h"

#include "compiler/analysis/halves.h"

namespace halfwave::pack {
namespace {

std::optional<Kind> classify_conversion(const PassContext& context, Lane lane) {
  const unsigned modes = context.nir->info.float_controls_execution_mode;
  if (lane.source(0).bits() != 32) return std::nullopt;
  if (lane.op() == nir_op_f2f16_rtz || nir_is_rounding_mode_rtz(modes, 16)) return Kind::Truncate;
  const bool declares_rounding = nir_has_any_rounding_mode_enabled(modes);
  const bool may_truncate = context.settings.is_fast() && !declares_rounding &&
                            !(lane.alu()->fp_math_ctrl & (nir_fp_exact | nir_fp_preserve_inf));
  return may_truncate ? std::optional(Kind::Truncate) : std::nullopt;
}

std::optional<Kind> classify_float(const PassContext& context, Lane lane) {
  if (is_sign_modifier(lane)) return Kind::Modifier;
  switch (lane.op()) {
    case nir_op_fadd:
    case nir_op_fsub: return Kind::Add;
    case nir_op_fmul: return Kind::Multiply;
    case nir_op_ffma: return Kind::MultiplyAdd;
    case nir_op_fsat: return Kind::Modifier;
    case nir_op_fmin:
    case nir_op_fmax: return Kind::FloatMinMax;
    case nir_op_f2f16:
    case nir_op_f2f16_rtz: return classify_conversion(context, lane);
    default: return std::nullopt;
  }
}

bool has_simple_shift_count(Lane lane) {
  const Lane first = Lane{lane.def, 0}.source(1), last = Lane{lane.def, lane.def->num_components - 1u}.source(1);
  return first == last || (first.is_constant() && last.is_constant()) ||
         (is_widened_count(first) && is_widened_count(last));
}

std::optional<Kind> classify_integer(Lane lane) {
  switch (lane.op()) {
    case nir_op_iadd:
    case nir_op_isub:
    case nir_op_imul:
    case nir_op_imin:
    case nir_op_imax:
    case nir_op_umin:
    case nir_op_umax:
    case nir_op_iabs:
    case nir_op_iadd_sat:
    case nir_op_isub_sat:
    case nir_op_uadd_sat:
    case nir_op_usub_sat: return Kind::Integer;
    case nir_op_ishl:
    case nir_op_ishr:
    case nir_op_ushr: return has_simple_shift_count(lane) ? std::optional(Kind::Shift) : std::nullopt;
    case nir_op_iand:
    case nir_op_ior:
    case nir_op_ixor:
    case nir_op_inot:
    case nir_op_bitfield_select: return Kind::Bitwise;
    case nir_op_bcsel: return Kind::Select;
    case nir_op_u2u16: {
      const Lane word = lane.source(0);
      const bool is_permute = word.op() == nir_op_byte_perm_amd && word.source(2).is_constant();
      return is_permute ? std::optional(Kind::Permute) : std::nullopt;
    }
    default: return std::nullopt;
  }
}

}  // namespace

bool is_widened_count(Lane count) {
  return (count.op() == nir_op_u2u32 || count.op() == nir_op_i2i32) && count.source(0).bits() == 16;
}

std::optional<Kind> classify(const PassContext& context, Lane lane) {
  if (lane.bits() != 16 || lane.def->num_components > 2) return std::nullopt;
  if (nir_def_is_phi(lane.def)) {
    const bool fits = lane.def->divergent && exec_list_length(&nir_def_as_phi(lane.def)->srcs) <= kMaxOperands;
    return fits ? std::optional(Kind::Phi) : std::nullopt;
  }
  if (!lane.alu()) return std::nullopt;
  const bool is_float = nir_alu_type_get_base_type(nir_op_infos[lane.op()].output_type) == nir_type_float;
  if (context.runs_on_scalar_unit(lane.def, is_float)) return std::nullopt;
  return is_float ? classify_float(context, lane) : classify_integer(lane);
}

}  // namespace halfwave::pack
