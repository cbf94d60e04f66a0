// SPDX-License-Identifier: MIT
#include "compiler/nir/shared/access.h"

#include <algorithm>

#include "compiler/analysis/conditions.h"
#include "compiler/analysis/loops.h"

namespace halfwave::shared {
namespace {

constexpr unsigned kMaxDepth = 8;
constexpr std::size_t kMaxTerms = 12;

unsigned bytes_of(const nir_def* def) { return def->num_components * def->bit_size / 8; }

}  // namespace

std::optional<Access> Access::of(nir_instr* instr) {
  if (instr->type != nir_instr_type_intrinsic) return std::nullopt;
  nir_intrinsic_instr* intrinsic = nir_instr_as_intrinsic(instr);
  const auto whole = [&](const nir_def* data, bool writes) {
    const auto start = static_cast<unsigned>(nir_intrinsic_base(intrinsic));
    return Access{intrinsic, start, start + bytes_of(data), writes};
  };
  const auto pair = [&](const nir_def* data, bool writes) {
    const unsigned bytes = data->bit_size / 8, unit = bytes * (nir_intrinsic_st64(intrinsic) ? 64 : 1);
    const auto [first, last] = std::minmax({nir_intrinsic_offset0(intrinsic), nir_intrinsic_offset1(intrinsic)});
    return Access{intrinsic, first * unit, last * unit + bytes, writes};
  };
  switch (intrinsic->intrinsic) {
    case nir_intrinsic_load_shared: return whole(&intrinsic->def, false);
    case nir_intrinsic_store_shared: return whole(intrinsic->src[0].ssa, true);
    case nir_intrinsic_shared_atomic:
    case nir_intrinsic_shared_atomic_swap: return whole(&intrinsic->def, true);
    case nir_intrinsic_load_shared2_amd: return pair(&intrinsic->def, false);
    case nir_intrinsic_store_shared2_amd: return pair(intrinsic->src[0].ssa, true);
    default: return std::nullopt;
  }
}

std::optional<std::vector<Access>> accesses_of(nir_function_impl* impl) {
  std::vector<Access> accesses;
  nir_foreach_block (block, impl) {
    nir_foreach_instr (instr, block) {
      if (instr->type == nir_instr_type_call) return std::nullopt;
      if (instr->type != nir_instr_type_intrinsic) continue;
      nir_intrinsic_instr* intrinsic = nir_instr_as_intrinsic(instr);
      if (const std::optional<Access> access = Access::of(instr)) {
        accesses.push_back(*access);
      } else if (nir_is_shared_access(intrinsic) || intrinsic->intrinsic == nir_intrinsic_bvh_stack_rtn_amd) {
        return std::nullopt;
      }
    }
  }
  return accesses;
}

void Sum::add(Lane lane, std::uint32_t factor, unsigned depth) {
  const nir_op op = depth < kMaxDepth && terms.size() < kMaxTerms ? lane.op() : nir_op_mov;
  const bool multiplies = op == nir_op_imul || op == nir_op_amul;
  if (lane.is_constant()) {
    constant += lane.as_uint() * factor;
  } else if (op == nir_op_iadd) {
    add(lane.source(0), factor, depth + 1);
    add(lane.source(1), factor, depth + 1);
  } else if (op == nir_op_ishl && lane.source(1).is_constant()) {
    add(lane.source(0), factor << lane.source(1).as_uint() % 32, depth + 1);
  } else if (multiplies && (lane.source(0).is_constant() || lane.source(1).is_constant())) {
    const unsigned number = lane.source(0).is_constant() ? 0 : 1;
    add(lane.source(1 - number), factor * lane.source(number).as_uint(), depth + 1);
  } else {
    terms.push_back({lane, factor});
  }
}

std::uint64_t largest_sum(Ranges& ranges, std::span<const Sum::Term> terms, const nir_block* block) {
  const std::vector<Check> checks = checks_around(block);
  std::uint64_t sum = 0;
  for (const auto [value, factor] : terms) {
    std::uint64_t bound = ranges.unsigned_bound(value);
    for (const Check& check : checks) {
      if (check.index == value && check.holds && check.limit.is_constant() && (!check.is_signed || bound <= INT32_MAX))
        bound = std::min(bound, check.limit.as_uint() - 1);
    }
    sum = std::min(sum + bound * factor, std::uint64_t{1} << 32);
  }
  return sum;
}

// A sum that may wrap may lie anywhere.
Span span_of(Ranges& ranges, const Access& access) {
  const Sum sum(Lane::of(access.address()->ssa));
  const std::uint64_t end = sum.constant + largest_sum(ranges, sum.terms, access.intrinsic->instr.block) + access.end;
  return {end > UINT32_MAX ? 0 : sum.constant + access.start, end};
}

bool orders_the_workgroup(nir_instr* instr, bool is_one_wave) {
  if (!is_barrier(instr)) return false;
  const nir_intrinsic_instr* barrier = nir_instr_as_intrinsic(instr);
  return is_one_wave || (nir_intrinsic_execution_scope(barrier) >= SCOPE_WORKGROUP &&
                         (nir_intrinsic_memory_modes(barrier) & nir_var_mem_shared));
}

}  // namespace halfwave::shared
