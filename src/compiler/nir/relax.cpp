// SPDX-License-Identifier: MIT

#include "compiler/nir/relax.h"

#include <algorithm>

#include "compiler/analysis/disjoint_sets.h"
#include "compiler/analysis/lanes.h"
#include "compiler/analysis/loops.h"
#include "compiler/spirv/GLSL.std.450.h"
#include "compiler/spirv/spirv.h"

namespace halfwave {
namespace {

// Only operations with a packed form.
constexpr std::array kCoreOpcodes = {SpvOpFNegate,
                                     SpvOpFAdd,
                                     SpvOpFSub,
                                     SpvOpFMul,
                                     SpvOpVectorTimesScalar,
                                     SpvOpDot,
                                     SpvOpMatrixTimesScalar,
                                     SpvOpMatrixTimesVector,
                                     SpvOpVectorTimesMatrix};
constexpr std::array kExtendedOpcodes = {GLSLstd450FAbs,   GLSLstd450FMin, GLSLstd450FMax,
                                         GLSLstd450FClamp, GLSLstd450FMix, GLSLstd450Fma};

constexpr unsigned kF32Modes = FLOAT_CONTROLS_DENORM_PRESERVE_FP32 | FLOAT_CONTROLS_DENORM_FLUSH_TO_ZERO_FP32 |
                               FLOAT_CONTROLS_ROUNDING_MODE_RTE_FP32 | FLOAT_CONTROLS_ROUNDING_MODE_RTZ_FP32;

// One part in this many. The optimiser finds less in f16, behind the conversions.
constexpr Cost kLeastGain = 16;

constexpr Refusal kTooShort{"converting its inputs and results would cost more than f16 saves",
                            "keep longer computations in mediump vectors, or store their inputs as f16"};

// Connected f16 values.
struct Region {
  std::vector<nir_def*> defs;
  // Every input is an f32 that was relaxed, and every result goes back to f32.
  bool is_only_relaxed = true;
  bool has_relaxed_input = false;
  Cost narrow_cost = 0;
  // The part of that which may_vanish().
  Cost doubtful_cost = 0;
  Cost wide_cost = 0;
};

// Whether an instruction means the same at any float width.
bool is_generic(const nir_instr* instr) {
  if (instr->type != nir_instr_type_alu) return instr->type == nir_instr_type_phi;
  const nir_op op = nir_instr_as_alu(instr)->op;
  const nir_op_info& info = nir_op_infos[op];
  const auto takes_floats = [](nir_alu_type type) { return type == nir_type_float; };
  return nir_op_is_vec_or_mov(op) || op == nir_op_bcsel ||
         ((info.output_type == nir_type_float || info.output_type == nir_type_bool1) &&
          std::all_of(info.input_types, info.input_types + info.num_inputs, takes_floats));
}

bool is_constant_or_undefined(const nir_def* def) { return nir_def_is_const(def) || nir_def_is_undef(def); }

template <typename Visit>
void for_each_half_source(nir_instr* instr, Visit visit) {
  const auto visit_src = [](nir_src* src, void* state) {
    if (src->ssa->bit_size == 16) (*static_cast<Visit*>(state))(src);
    return true;
  };
  nir_foreach_src(instr, visit_src, &visit);
}

// A conversion that NIR has yet to take out of its loop, or through a phi.
bool may_vanish(Lane conversion) {
  if (conversion.op() == nir_op_f2fmp) {
    const Lane source = conversion.source(0);
    return nir_def_is_phi(source.def) || loop_depth(source.instr()->block) < loop_depth(conversion.instr()->block);
  }
  nir_foreach_use (use, conversion.def) {
    if (conversion.op() == nir_op_f2f32 && nir_src_parent_instr(use)->type == nir_instr_type_phi) return true;
  }
  return false;
}

void add_costs(const Costs& costs, Region& region, nir_def* def) {
  const Lane lane{def};
  const Cost weight = block_weight(lane.instr()->block),
             width = lane.alu() ? std::max(def->num_components, nir_op_infos[lane.op()].input_sizes[0])
                                : def->num_components;
  if (lane.op() == nir_op_f2fmp) {
    region.has_relaxed_input = true;
    if (!lane.source(0).is_constant()) region.narrow_cost += Costs::shared_by_two(weight * width * costs.ordinary);
  } else if (lane.op() == nir_op_f2f32) {
    region.narrow_cost += weight * width * costs.ordinary;
  } else if (lane.alu() && !is_move(lane.instr()) && lane.op() != nir_op_fneg && lane.op() != nir_op_fsat) {
    // A product is usually half of a multiply-add.
    const Cost share = lane.op() == nir_op_fmul ? Costs::shared_by_two(weight) : weight;
    region.narrow_cost += share * (width / 2 * costs.ordinary + width % 2 * costs.simple_16bit);
    region.wide_cost += share * width * costs.simple_f32;
  }
}

std::vector<Region> find_regions(const PassContext& context) {
  DisjointSets sets(context.impl->ssa_alloc);
  std::vector<nir_def*> members;
  std::vector<unsigned> native;
  nir_foreach_block (block, context.impl) {
    nir_foreach_instr (instr, block) {
      nir_def* def = nir_instr_def(instr);
      const nir_op op = def ? Lane{def}.op() : nir_op_mov;
      const bool belongs = op == nir_op_f2f32 || op == nir_op_f2fmp || is_generic(instr);
      bool reads_half = false;
      for_each_half_source(instr, [&](nir_src* src) {
        if (is_constant_or_undefined(src->ssa)) return;
        reads_half = true;
        if (belongs) sets.unite(src->ssa->index, def->index);
        if (!belongs) native.push_back(src->ssa->index);
      });
      const bool is_half = def && def->bit_size == 16 && !is_constant_or_undefined(def);
      if (belongs && (is_half || reads_half)) members.push_back(def);
      if (!belongs && is_half) native.push_back(def->index);
    }
  }

  std::vector<Region> regions;
  std::vector<int> region_of(context.impl->ssa_alloc, -1);
  for (nir_def* def : members) {
    int& index = region_of[sets.find(def->index)];
    if (index < 0) {
      index = static_cast<int>(regions.size());
      regions.emplace_back();
    }
    regions[index].defs.push_back(def);
    Region& region = regions[index];
    const Cost before = region.narrow_cost;
    add_costs(context.costs, region, def);
    if (may_vanish({def})) region.doubtful_cost += region.narrow_cost - before;
  }
  for (const unsigned index : native) {
    if (region_of[sets.find(index)] >= 0) regions[region_of[sets.find(index)]].is_only_relaxed = false;
  }
  return regions;
}

// Each relaxed operation is translated with conversions of its own.
nir_def* skip_round_trip(nir_builder* b, Lane narrowing) {
  const Lane wide = narrowing.source(0);
  return wide.op() == nir_op_f2f32 && wide.source(0).bits() == 16 ? wide.source(0).read(b) : nullptr;
}

void widen(nir_def* def) {
  nir_instr* instr = nir_def_instr(def);
  assert(is_generic(instr) || Lane{def}.op() == nir_op_f2fmp || Lane{def}.op() == nir_op_f2f32);
  for_each_half_source(instr, [](nir_src* src) {
    if (!is_constant_or_undefined(src->ssa)) return;
    nir_builder b = nir_builder_at(nir_after_def(src->ssa));
    nir_src_rewrite(src, nir_f2f32(&b, src->ssa));
  });
  const Lane lane{def};
  if (lane.op() == nir_op_f2fmp || lane.op() == nir_op_f2f32) {
    lane.alu()->op = nir_op_mov;
    lane.alu()->fp_math_ctrl = 0;
  }
  if (def->bit_size == 16) def->bit_size = 32;
}

// Returns whether anything is relaxed.
bool join_relaxed_operations(const PassContext& context) {
  if (!context.settings.is_fast()) return false;
  bool any = false;
  for_each_alu_lane(context.impl, [&](Lane lane) {
    if (lane.op() != nir_op_f2fmp || lane.component != 0) return;
    any = true;
    rewrite_lanes(lane.def, skip_round_trip);
  });
  if (!any) return false;

  nir_progress(true, context.impl, nir_metadata_control_flow);
  NIR_PASS(_, context.nir, nir_opt_copy_prop);
  NIR_PASS(_, context.nir, nir_opt_dce);
  NIR_PASS(_, context.nir, nir_opt_cse);
  return true;
}

}  // namespace

bool may_relax(const halfwave_options& options, const nir_builder& builder, const glsl_type* result_type,
               unsigned spirv_opcode, unsigned extended_opcode) {
  const bool is_listed = spirv_opcode == SpvOpExtInst
                             ? std::ranges::count(kExtendedOpcodes, static_cast<GLSLstd450>(extended_opcode))
                             : std::ranges::count(kCoreOpcodes, static_cast<SpvOp>(spirv_opcode));
  return is_listed && options.settings.is_fast() && options.settings.runs(kRelaxPass) &&
         options.chip.has_packed_math() && glsl_get_base_type(result_type) == GLSL_TYPE_FLOAT &&
         builder.fp_math_ctrl == nir_fp_fast_math && !(builder.shader->info.float_controls_execution_mode & kF32Modes);
}

bool widen_hopeless_relaxations(const PassContext& context) {
  if (context.settings.eager || !join_relaxed_operations(context)) return false;
  nir_metadata_require(context.impl, nir_metadata_block_index);
  for (const Region& region : find_regions(context)) {
    const bool may_pay = region.narrow_cost - region.doubtful_cost < region.wide_cost - region.wide_cost / kLeastGain;
    if (!region.has_relaxed_input || !region.is_only_relaxed || may_pay) continue;
    context.missed(Rule::Relax, nir_def_instr(region.defs.back()), kTooShort);
    std::ranges::for_each(region.defs, widen);
  }
  return true;
}

bool widen_unprofitable_relaxations(const PassContext& context) {
  if (!join_relaxed_operations(context)) return false;
  nir_metadata_require(context.impl, nir_metadata_divergence);
  const bool is_plain = context.settings.attempt && context.settings.attempt->is_plain;
  for (const Region& region : find_regions(context)) {
    if (!region.has_relaxed_input) continue;
    const nir_instr* last = nir_def_instr(region.defs.back());
    if (!region.is_only_relaxed || (region.narrow_cost < region.wide_cost && !is_plain) || context.settings.eager) {
      context.made(Rule::Relax, last);
      continue;
    }
    if (!is_plain) context.missed(Rule::Relax, last, kTooShort);
    std::ranges::for_each(region.defs, widen);
  }
  return true;
}

}  // namespace halfwave
