// SPDX-License-Identifier: MIT
#include "compiler/nir/quads/quads.h"

#include <algorithm>
#include <set>

#include "compiler/analysis/loops.h"
#include "compiler/analysis/quads.h"
#include "compiler/nir/quads/plan.h"
#include "compiler/target/tuning.h"

namespace halfwave {
namespace quads {
namespace {

constexpr std::size_t kMaxRun = 192;
constexpr std::size_t kMaxBranches = 4;

constexpr Refusal kTooShort{"the like chains here are too short to pay for moving their values between lanes",
                            "compute the rows of a quad side by side, with no load or branch between their steps"};

using Run = std::vector<nir_instr*>;

// Each can be computed where its first instruction stands.
std::vector<Run> runs_of(nir_block* block, const Quads& quads) {
  std::vector<Run> runs(1);
  std::set<const nir_instr*> passed;
  nir_foreach_instr (instr, block) {
    bool is_same = nir_instr_def(instr) && is_movable(instr), is_late = false;
    for_each_source(instr, [&](nir_def* source) {
      is_same &= quads.is_same(source);
      is_late |= passed.contains(nir_def_instr(source));
    });
    if (!is_same || !quads.is_same(nir_instr_def(instr)) ||
        (instr->type == nir_instr_type_intrinsic && nir_instr_def(instr)->divergent)) {
      if (!runs.back().empty()) passed.insert(instr);
      continue;
    }
    if (is_late || runs.back().size() == kMaxRun) {
      runs.emplace_back();
      passed.clear();
    }
    runs.back().push_back(instr);
  }
  return runs;
}

// Builds the run again at the cursor, with one instruction for each spread team.
class Spreader {
 public:
  Spreader(const PassContext& context, nir_builder* b, const Plan& plan) : context_(context), b_(b), plan_(plan) {}

  void add(nir_instr* instr) {
    const unsigned number = plan_.team_of(instr);
    if (number == 0) {
      nir_def* copy = copy_with_sources(b_, nir_instr_def(instr), [&](nir_def* source) { return value_of(source); });
      values_[nir_instr_def(instr)] = copy;
    } else if (!registers_.contains(number)) {
      const nir_alu_instr* first = plan_.team(number).members[0];
      std::array<nir_def*, NIR_ALU_MAX_INPUTS> operands{};
      for (unsigned i = 0; i < nir_op_infos[first->op].num_inputs; i++) operands[i] = gather(plan_.team(number), i);
      b_->fp_math_ctrl = first->fp_math_ctrl;
      registers_[number] = nir_build_alu_src_arr(b_, first->op, operands.data());
      context_.made(Rule::SpreadOverQuad, instr);
    }
  }

  // What each lane had there before.
  nir_def* value_of(nir_def* def) {
    const unsigned number = plan_.team_of(nir_def_instr(def));
    if (number && !values_.contains(def)) {
      const unsigned lane = plan_.lane_of(nir_def_instr(def));
      values_[def] = swizzle(number, {lane, lane, lane, lane});
    }
    return values_.contains(def) ? values_[def] : def;
  }

 private:
  nir_def* swizzle(unsigned team, const std::array<unsigned, kQuad>& lanes) {
    _nir_quad_swizzle_amd_indices indices{};
    for (unsigned lane = 0; lane < kQuad; lane++) indices.swizzle_mask |= lanes[lane] << 2 * lane;
    indices.fetch_inactive = true;
    return _nir_build_quad_swizzle_amd(b_, registers_.at(team), indices);
  }

  nir_def* gather(const Team& team, unsigned operand) {
    constexpr std::uint64_t kEachQuad = 0x1111111111111111;
    const std::vector<Part> parts = plan_.parts_of(team, operand);
    nir_def*& all = gathered_[parts];
    if (all) return all;
    for (const Part& part : parts) {
      const Lane source = operand_of(team.of_lane(std::countr_zero(part.takers)), operand);
      nir_def* value = part.team == 0       ? nir_channel(b_, value_of(source.def), source.component)
                       : part.is_in_place() ? registers_.at(part.team)
                                            : swizzle(part.team, part.lanes);
      nir_def* takers = all ? nir_imm_intN_t(b_, part.takers * kEachQuad, context_.wave_size) : nullptr;
      all = all ? nir_bcsel(b_, nir_inverse_ballot(b_, takers), value, all) : value;
    }
    return all;
  }

  const PassContext& context_;
  nir_builder* b_;
  const Plan& plan_;
  std::map<unsigned, nir_def*> registers_;
  std::map<std::vector<Part>, nir_def*> gathered_;
  std::map<const nir_def*, nir_def*> values_;
};

struct Result {
  nir_def* before;
  nir_def* after;
  std::vector<nir_src*> uses;
};

// A half keeps a register of its own, since an instruction with DPP cannot write the upper one.
nir_def* merge(nir_if* guard, const Result& result) {
  const bool is_half = result.before->bit_size == 16 && result.before->num_components == 1;
  const auto whole = [&](exec_list* side, nir_def* value) {
    nir_builder b = nir_builder_at(nir_after_cf_list(side));
    return is_half ? nir_pack_32_2x16_split(&b, value, nir_undef(&b, 1, 16)) : value;
  };
  nir_def* after = whole(&guard->else_list, result.after);
  nir_def* before = whole(&guard->then_list, result.before);
  nir_builder b = nir_builder_at(nir_after_cf_node(&guard->cf_node));
  nir_def* merged = nir_if_phi(&b, before, after);
  b.cursor = nir_after_phis(nir_def_block(merged));
  return is_half ? nir_unpack_32_2x16_split_x(&b, merged) : merged;
}

// Without `splits`, no quad is ever split. Otherwise the old code stays for a wave in which one has been.
void spread(const PassContext& context, const Run& run, const Plan& plan, nir_variable* splits) {
  nir_builder b = nir_builder_at(nir_before_instr(run[0]));
  Run changed;
  std::set<const nir_instr*> is_changed;
  for (nir_instr* instr : plan.order()) {
    bool changes = plan.team_of(instr) != 0;
    for_each_source(instr, [&](nir_def* source) { changes |= is_changed.contains(nir_def_instr(source)); });
    if (changes) {
      changed.push_back(instr);
      is_changed.insert(instr);
    }
  }
  // The others may need each other, but none of those.
  for (nir_instr* instr : run) {
    if (is_changed.contains(instr)) continue;
    nir_instr_move(b.cursor, instr);
    b.cursor = nir_after_instr(instr);
  }

  // The new code comes second, since ACO gives a phi the register of its last operand.
  nir_if* guard = splits ? nir_push_if(&b, nir_ine_imm(&b, nir_load_var(&b, splits), 0)) : nullptr;
  if (guard) nir_push_else(&b, guard);
  Spreader spreader(context, &b, plan);
  for (nir_instr* instr : changed) spreader.add(instr);
  std::vector<Result> results;
  for (nir_instr* instr : changed) {
    Result result{nir_instr_def(instr), nullptr, {}};
    nir_foreach_use_including_if (use, result.before) {
      if (nir_src_is_if(use) || !is_changed.contains(nir_src_parent_instr(use))) result.uses.push_back(use);
    }
    if (result.uses.empty()) continue;
    result.after = spreader.value_of(result.before);
    results.push_back(result);
  }
  for (nir_instr* instr : run) {
    if (guard && is_changed.contains(instr)) nir_instr_move(nir_after_cf_list(&guard->then_list), instr);
  }
  for (const Result& result : results) {
    nir_def* value = guard ? merge(guard, result) : result.after;
    for (nir_src* use : result.uses) nir_src_rewrite(use, value);
  }
}

// A variable with the lanes that have ever left others of their quad behind at the branch.
nir_variable* watch(const PassContext& context, nir_if* branch) {
  nir_variable* splits = nir_local_variable_create(context.impl, glsl_uintN_t_type(context.wave_size), "splits");
  nir_builder b = nir_builder_at(nir_before_impl(context.impl));
  nir_store_var(&b, splits, nir_imm_intN_t(&b, 0, context.wave_size), 1);
  b.cursor = nir_before_cf_node(&branch->cf_node);
  nir_def* takes = branch->condition.ssa;
  nir_def* differs = nir_ixor(&b, nir_quad_vote_any(&b, 1, takes), takes);
  nir_def* before = nir_load_var(&b, splits);
  nir_store_var(&b, splits, nir_ior(&b, before, nir_ballot(&b, 1, context.wave_size, differs)), 1);
  return splits;
}

// The outermost divergent one around the block, if all lanes reach it.
nir_if* branch_around(nir_block* block) {
  for (nir_cf_node* node = block->cf_node.parent; block->divergent && node; node = node->parent) {
    if (node->type == nir_cf_node_if && !nir_cf_node_as_block(nir_cf_node_prev(node))->divergent)
      return nir_cf_node_as_if(node);
  }
  return nullptr;
}

struct Choice {
  nir_if* branch;
  Run run;
  Plan plan;
};

void choose(const PassContext& context, nir_if* branch, std::vector<Choice>& choices) {
  const Quads quads(context.nir, context.impl, branch);
  nir_foreach_block (block, context.impl) {
    if (!quads.is_whole(block) || branch_around(block) != branch || is_fallback(block)) continue;
    for (Run& run : runs_of(block, quads)) {
      if (std::ranges::count_if(run, [](nir_instr* instr) { return nir_instr_def(instr)->divergent; }) < 2) continue;
      Plan plan(run, context.costs, context.settings.eager);
      const auto spreads = [&](const nir_instr* instr) { return plan.team_of(instr) != 0; };
      const auto first = std::ranges::find_if(run, spreads);
      if (first == run.end()) continue;
      if (context.settings.eager ||
          plan.gain() >= (branch ? tuning::kCostOfGuard * 2 : tuning::kCostOfGuard) * context.costs.ordinary) {
        choices.push_back({branch, std::move(run), std::move(plan)});
      } else {
        context.missed(Rule::SpreadOverQuad, *first, kTooShort);
      }
    }
  }
}

}  // namespace
}  // namespace quads

bool spread_over_quads(const PassContext& context) {
  using namespace quads;
  // RADV dispatches its own shaders with partial workgroups too.
  if (context.nir->info.internal) return false;
  nir_metadata_require(context.impl, nir_metadata_divergence);
  std::vector<nir_if*> branches;
  nir_foreach_block (block, context.impl) {
    bool mixes = false;
    nir_foreach_instr (instr, block) mixes |= mixes_quad(instr);
    nir_if* branch = mixes ? branch_around(block) : nullptr;
    if (mixes && branches.size() < kMaxBranches && std::ranges::count(branches, branch) == 0)
      branches.push_back(branch);
  }
  std::vector<Choice> choices;
  for (nir_if* branch : branches) choose(context, branch, choices);

  std::map<const nir_if*, nir_variable*> splits;
  for (const auto& [branch, run, plan] : choices) {
    if (branch && !splits.contains(branch)) splits[branch] = watch(context, branch);
    spread(context, run, plan, branch ? splits[branch] : nullptr);
  }
  if (choices.empty()) return false;
  nir_progress(true, context.impl, nir_metadata_none);
  if (!splits.empty()) {
    nir_lower_vars_to_ssa(context.nir);
    nir_remove_dead_variables(context.nir, nir_var_function_temp, nullptr);
  }
  return true;
}

}  // namespace halfwave
