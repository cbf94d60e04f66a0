// SPDX-License-Identifier: MIT
#include "compiler/analysis/samples.h"

#include "compiler/analysis/loops.h"
#include "nir_constant_expressions.h"

namespace halfwave {
namespace {

constexpr unsigned kMaxDepth = 24;
constexpr unsigned kBitsPerId = 10;

}  // namespace

std::optional<Samples::Values> Samples::of(Lane lane, unsigned depth) {
  if (const auto found = known_.find(lane); found != known_.end()) return found->second;
  const std::optional<Values> values = depth < kMaxDepth ? compute(lane, depth + 1) : std::nullopt;
  return known_[lane] = values;
}

std::optional<Samples::Values> Samples::exactly(Lane lane, Lane index) {
  const auto is_known = [&](nir_instr* instr) {
    if (instr->type != nir_instr_type_alu) return instr->type == nir_instr_type_load_const || instr == index.instr();
    const nir_op_info& info = nir_op_infos[nir_instr_as_alu(instr)->op];
    return nir_instr_def(instr)->divergent && nir_alu_type_get_base_type(info.output_type) != nir_type_float &&
           nir_alu_type_get_base_type(info.input_types[0]) != nir_type_float;
  };
  const bool is_exact =
      is_known(lane.instr()) && !cone_of(lane.instr(), [](nir_instr*) { return true; }, is_known).empty();
  return is_exact ? of(lane) : std::nullopt;
}

std::optional<Samples::Values> Samples::compute(Lane lane, unsigned depth) {
  Values values{};
  if (lane.is_constant()) values.fill(nir_scalar_as_const_value(lane.scalar()));
  if (!lane.def->divergent) return values;
  if (nir_def_is_intrinsic(lane.def)) return of_intrinsic(lane, depth);
  if (const std::optional<Lane> start = start_of(lane)) return of(*start, depth);

  const nir_op_info& info = nir_op_infos[lane.op()];
  if (!lane.alu() || info.output_size != 0 || info.input_sizes[0] != 0) return std::nullopt;
  // The size of the types that the operation leaves open.
  unsigned bits = lane.bits();
  std::array<Values, NIR_ALU_MAX_INPUTS> sources{};
  std::array<nir_const_value*, NIR_ALU_MAX_INPUTS> pointers{};
  for (unsigned i = 0; i < info.num_inputs; i++) {
    const std::optional<Values> source = of(lane.source(i), depth);
    if (!source) return std::nullopt;
    if (nir_alu_type_get_type_size(info.input_types[i]) == 0) bits = lane.source(i).bits();
    sources[i] = *source;
    pointers[i] = sources[i].data();
  }
  nir_eval_const_opcode(lane.op(), values.data(), nullptr, kLanes, bits, pointers.data(), 0);
  return values;
}

std::optional<Samples::Values> Samples::of_intrinsic(Lane lane, unsigned depth) {
  const nir_intrinsic_instr* intrinsic = nir_def_as_intrinsic(lane.def);
  const bool counts_lanes = intrinsic->intrinsic == nir_intrinsic_mbcnt_amd && nir_src_is_const(intrinsic->src[0]) &&
                            nir_src_as_int(intrinsic->src[0]) == -1;
  std::optional<Values> values = counts_lanes ? of(Lane::of(intrinsic->src[1].ssa), depth) : Values{};
  const unsigned width = nir_->info.workgroup_size[0], height = nir_->info.workgroup_size[1];
  for (unsigned i = 0, index = 0; values && i < kLanes; i++, index += step_) {
    const std::array id = {index % width, index / width % height, index / width / height};
    std::uint32_t& value = (*values)[i].u32;
    switch (counts_lanes ? nir_intrinsic_load_subgroup_invocation : intrinsic->intrinsic) {
      case nir_intrinsic_load_subgroup_invocation:
      case nir_intrinsic_load_local_invocation_index: value += index; break;
      case nir_intrinsic_load_local_invocation_id: value = id[lane.component]; break;
      case nir_intrinsic_load_vector_arg_amd: value = id[0] | id[1] << kBitsPerId | id[2] << 2 * kBitsPerId; break;
      default: return std::nullopt;
    }
  }
  return values;
}

}  // namespace halfwave
