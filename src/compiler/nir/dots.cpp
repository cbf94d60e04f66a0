// SPDX-License-Identifier: MIT
#include "compiler/nir/dots.h"

#include "compiler/analysis/loops.h"

namespace halfwave {
namespace {

constexpr float kBias = 12582912;
constexpr unsigned kLargestSum = (1 << 22) - 1;
constexpr unsigned kProductsOfMatrix = 16;

constexpr Refusal kTooLong{"its sum may pass 2^22", "convert shorter sums"};

// One instruction of a sum.
struct Link {
  nir_src* addend;
  unsigned largest;
};

unsigned largest_byte(bool is_signed) { return is_signed ? 128 : 255; }

std::optional<Link> as_link(nir_def* def) {
  if (nir_intrinsic_instr* matrix = nir_def_as_intrinsic_or_null(def)) {
    if (matrix->intrinsic != nir_intrinsic_cmat_muladd_amd || matrix->src[0].ssa->bit_size != 8 ||
        nir_intrinsic_saturate(matrix))
      return std::nullopt;
    const glsl_base_type a = nir_intrinsic_src_base_type(matrix), b = nir_intrinsic_src_base_type2(matrix);
    if (!glsl_base_type_is_integer(a)) return std::nullopt;
    return Link{&matrix->src[2],
                kProductsOfMatrix * largest_byte(a == GLSL_TYPE_INT8) * largest_byte(b == GLSL_TYPE_INT8)};
  }
  const nir_op op = Lane{def, 0}.op();
  if ((op != nir_op_sdot_4x8_iadd && op != nir_op_sudot_4x8_iadd && op != nir_op_udot_4x8_uadd) ||
      def->num_components != 1)
    return std::nullopt;
  return Link{&nir_def_as_alu(def)->src[2].src,
              4 * largest_byte(op != nir_op_udot_4x8_uadd) * largest_byte(op == nir_op_sdot_4x8_iadd)};
}

bool is_zero(nir_def* def) {
  for (unsigned c = 0; c < def->num_components; c++) {
    const Lane lane = Lane::of(def, c);
    if (!lane.is_constant() || lane.as_uint() != 0) return false;
  }
  return true;
}

bool is_only_converted(nir_def* def) {
  nir_foreach_use_including_if (use, def) {
    if (nir_src_is_if(use) || nir_src_parent_instr(use)->type != nir_instr_type_alu) return false;
    const nir_alu_instr* reader = nir_instr_as_alu(nir_src_parent_instr(use));
    if (reader->op != nir_op_i2f32 || reader->def.num_components != 1) return false;
  }
  return !nir_def_is_unused(def);
}

bool rewrite(const PassContext& context, nir_def* sum) {
  std::optional<Link> link = as_link(sum);
  if (!link || !sum->divergent || !is_only_converted(sum)) return false;
  std::uint64_t largest = link->largest;
  while (!is_zero(link->addend->ssa)) {
    nir_def* earlier = link->addend->ssa;
    link = list_is_singular(&earlier->uses) ? as_link(earlier) : std::nullopt;
    if (!link) return false;
    largest += link->largest;
  }
  if (largest > kLargestSum) {
    context.missed(Rule::DotFromFloat, nir_def_instr(sum), kTooLong);
    return false;
  }

  context.made(Rule::DotFromFloat, nir_def_instr(sum));
  nir_builder b = nir_builder_at(nir_before_src(link->addend));
  nir_src_rewrite(link->addend, nir_replicate(&b, nir_imm_float(&b, kBias), link->addend->ssa->num_components));
  std::vector<nir_alu_instr*> conversions;
  nir_foreach_use (use, sum) conversions.push_back(nir_instr_as_alu(nir_src_parent_instr(use)));
  for (nir_alu_instr* conversion : conversions) {
    b.cursor = nir_before_instr(&conversion->instr);
    // Reassociation would move the large constant past a rounding.
    b.fp_math_ctrl = nir_fp_exact;
    nir_def_rewrite_uses(&conversion->def,
                         nir_fadd_imm(&b, nir_channel(&b, sum, conversion->src[0].swizzle[0]), -kBias));
  }
  return true;
}

}  // namespace

bool start_dots_from_floats(const PassContext& context) {
  if (!context.chip.has_dual_issue() && !context.settings.eager) return false;
  nir_metadata_require(context.impl, nir_metadata_divergence);
  bool progress = false;
  for_each_instr_in(&context.impl->cf_node, [&](nir_instr* instr) {
    if (nir_def* def = nir_instr_def(instr)) progress |= rewrite(context, def);
  });
  return progress;
}

}  // namespace halfwave
