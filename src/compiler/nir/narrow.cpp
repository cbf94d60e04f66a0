// SPDX-License-Identifier: MIT

#include "compiler/nir/narrow.h"

#include "compiler/analysis/conversions.h"
#include "compiler/analysis/float_rules.h"
#include "compiler/analysis/ranges.h"

namespace halfwave {
namespace {

using Operation = Narrowing::Operation;

constexpr unsigned kMaxDepth = 6;

class Narrower {
 public:
  explicit Narrower(const PassContext& context)
      : context_(context),
        floats_(context.nir, context.impl),
        ranges_(context.nir),
        reads_(count_reads(context.impl)) {}

  // Returns the lane's new value, if it has one.
  nir_def* visit(nir_builder* b, Lane lane) {
    if (lane.op() == nir_op_u2f16 || lane.op() == nir_op_i2f16) {
      return lane.source(0).bits() == 32 && is_small_integer(lane) ? build_integer(b, lane) : nullptr;
    }
    const Lane wide = lane.source(0);
    if (wide.bits() != 32 || is_shared(wide) || !wide.alu() || wide.instr()->block != lane.instr()->block) {
      return nullptr;
    }
    const std::optional<Operation> operation = classify(wide);
    if (!operation) return nullptr;

    const unsigned ctrl = lane.alu()->fp_math_ctrl | wide.alu()->fp_math_ctrl | product_ctrl(wide);
    const bool truncates = floats_.truncates(16);
    if (lane.op() != nir_op_f2f16 && (lane.op() == nir_op_f2f16_rtz) != truncates && operation != Operation::None) {
      return nullptr;
    }
    const Narrowing narrowing{*operation, !(ctrl & nir_fp_no_contract), floats_.keeps_denormals(16),
                              floats_.truncates(32), truncates};
    if (const std::optional<Refusal> refusal = why_not(narrowing)) {
      context_.missed(Rule::Narrow, lane.instr(), *refusal);
      return nullptr;
    }
    context_.made(Rule::Narrow, lane.instr());
    return operation == Operation::None ? build_exact(b, wide) : build_operation(b, wide, ctrl);
  }

 private:
  // Narrowing it would repeat its work.
  bool is_shared(Lane lane) const { return reads_.at(lane) != 1 && !context_.settings.eager; }

  bool is_small_integer(Lane lane) {
    const std::optional<Conversion> conversion = Conversion::of(lane, reads_);
    if (!conversion || conversion->integer.bits() > 32) return false;
    const Range range =
        conversion->is_signed ? ranges_.of(conversion->integer) : Range{0, ranges_.unsigned_bound(conversion->integer)};
    const Range biased{range.low + conversion->bias, range.high + conversion->bias};
    return range.is_within(kExactInF16) && biased.is_within(kExactInF16);
  }

  // Whether f16 holds the value exactly, and computing it there repeats no work.
  bool is_exact(Lane lane, unsigned depth = 0) {
    if (lane.is_constant()) return is_exact_in_f16(lane.as_float());
    if (lane.op() == nir_op_f2f32) return lane.source(0).bits() == 16;
    if (depth == kMaxDepth) return false;
    if (lane.op() == nir_op_fneg || lane.op() == nir_op_fabs) return is_exact(lane.source(0), depth + 1);
    if (is_shared(lane)) return false;
    switch (lane.op()) {
      case nir_op_fsat: return is_exact(lane.source(0), depth + 1);
      case nir_op_fmin:
      case nir_op_fmax: return is_exact(lane.source(0), depth + 1) && is_exact(lane.source(1), depth + 1);
      case nir_op_bcsel: return is_exact(lane.source(1), depth + 1) && is_exact(lane.source(2), depth + 1);
      default: return is_small_integer(lane);
    }
  }

  // Of a sum, the operand that is a product of exact values. Such a product is itself exact in f32.
  std::optional<unsigned> product_operand(Lane sum) {
    for (unsigned i = 0; (sum.op() == nir_op_fadd || sum.op() == nir_op_fsub) && i < 2; i++) {
      const Lane product = sum.source(i);
      if (product.op() == nir_op_fmul && reads_.at(product) == 1 && is_exact(product.source(0)) &&
          is_exact(product.source(1)) && is_exact(sum.source(1 - i))) {
        return i;
      }
    }
    return std::nullopt;
  }

  unsigned product_ctrl(Lane sum) {
    const std::optional<unsigned> product = product_operand(sum);
    return product ? sum.source(*product).alu()->fp_math_ctrl : 0;
  }

  std::optional<Operation> classify(Lane wide) {
    if (is_exact(wide)) return Operation::None;
    const bool is_sum = wide.op() == nir_op_fadd || wide.op() == nir_op_fsub;
    if ((is_sum || wide.op() == nir_op_fmul) && is_exact(wide.source(0)) && is_exact(wide.source(1))) {
      return is_sum ? Operation::Add : Operation::Multiply;
    }
    const bool is_fma =
        wide.op() == nir_op_ffma && is_exact(wide.source(0)) && is_exact(wide.source(1)) && is_exact(wide.source(2));
    if (context_.chip.has_packed_math() && (is_fma || product_operand(wide))) return Operation::MultiplyAdd;
    return std::nullopt;
  }

  nir_def* build_integer(nir_builder* b, Lane lane) {
    assert(is_small_integer(lane));
    const Conversion conversion = *Conversion::of(lane, reads_);
    context_.made(Rule::NarrowInteger, lane.instr());
    nir_def* integer = conversion.integer.read(b);
    if (integer->bit_size == 32) integer = nir_u2u16(b, integer);
    b->fp_math_ctrl = lane.alu()->fp_math_ctrl;
    nir_def* value = conversion.is_signed ? nir_i2f16(b, integer) : nir_u2f16(b, integer);
    return conversion.bias ? nir_fadd_imm(b, value, conversion.bias) : value;
  }

  nir_def* build_exact(nir_builder* b, Lane lane) {
    assert(lane.bits() == 32 && is_exact(lane));
    if (lane.is_constant()) return nir_imm_floatN_t(b, lane.as_float(), 16);
    if (lane.op() == nir_op_f2f32) return lane.source(0).read(b);
    if (Conversion::of(lane, reads_)) return build_integer(b, lane);
    return build_on_exact_operands(b, lane, lane.alu()->fp_math_ctrl);
  }

  nir_def* build_on_exact_operands(nir_builder* b, Lane lane, unsigned ctrl) {
    std::array<nir_def*, 3> x{};
    for (unsigned i = 0; i < nir_op_infos[lane.op()].num_inputs; i++) {
      x[i] = lane.source(i).bits() == 1 ? lane.source(i).read(b) : build_exact(b, lane.source(i));
    }
    b->fp_math_ctrl = ctrl;
    return nir_build_alu_src_arr(b, lane.op(), x.data());
  }

  nir_def* build_operation(nir_builder* b, Lane wide, unsigned ctrl) {
    const std::optional<unsigned> index = product_operand(wide);
    if (!index) return build_on_exact_operands(b, wide, ctrl);

    const Lane product = wide.source(*index);
    std::array<nir_def*, 3> x = {build_exact(b, product.source(0)), build_exact(b, product.source(1)),
                                 build_exact(b, wide.source(1 - *index))};
    b->fp_math_ctrl = ctrl;
    if (wide.op() == nir_op_fsub) x[*index == 0 ? 2 : 0] = nir_fneg(b, x[*index == 0 ? 2 : 0]);
    return nir_ffma(b, x[0], x[1], x[2]);
  }

  const PassContext& context_;
  FloatRules floats_;
  Ranges ranges_;
  LaneMap<unsigned> reads_;
};

bool is_candidate(nir_op op) {
  return op == nir_op_f2f16 || op == nir_op_f2f16_rtne || op == nir_op_f2f16_rtz || op == nir_op_u2f16 ||
         op == nir_op_i2f16;
}

}  // namespace

bool narrow_to_f16(const PassContext& context) {
  std::vector<nir_def*> candidates;
  for_each_alu_lane(context.impl, [&](Lane lane) {
    if (lane.component == 0 && is_candidate(lane.op())) candidates.push_back(lane.def);
  });
  if (candidates.empty()) return false;

  nir_metadata_require(context.impl, nir_metadata_divergence);
  Narrower narrower(context);
  bool progress = false;
  for (nir_def* def : candidates) {
    if (context.runs_on_scalar_unit(def, true) && !context.settings.eager) continue;
    progress |= rewrite_lanes(def, [&](nir_builder* b, Lane lane) { return narrower.visit(b, lane); });
  }
  return progress;
}

}  // namespace halfwave
