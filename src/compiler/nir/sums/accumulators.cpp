// SPDX-License-Identifier: MIT

#include "compiler/nir/sums/accumulators.h"

#include <algorithm>

#include "compiler/analysis/halves.h"
#include "compiler/analysis/loops.h"
#include "compiler/target/occupancy.h"
#include "compiler/target/tuning.h"

namespace halfwave::sums {
namespace {

bool contains(nir_loop* loop, const nir_block* block) {
  return block->index >= nir_loop_first_block(loop)->index && block->index <= nir_loop_last_block(loop)->index;
}

nir_phi_src* phi_source(Lane phi, nir_loop* loop, bool from_inside) {
  nir_foreach_phi_src (source, nir_def_as_phi(phi.def)) {
    if (contains(loop, source->pred) == from_inside) return source;
  }
  return nullptr;
}

bool may_still_be_loading(Lane lane) {
  const Lane word = Half::of(lane).word;
  nir_block* block = word.instr()->block;
  const bool starts_a_loop = innermost_loop(block) && nir_loop_first_block(innermost_loop(block)) == block;
  return nir_def_is_phi(word.def) ? !starts_a_loop : !word.alu() && !word.is_constant();
}

// To the least often run block that still comes before all its readers.
void sink(nir_def* def) {
  nir_block* common = nullptr;
  nir_foreach_use_including_if (use, def) common = nir_dominance_lca(common, nir_src_get_block(use));
  nir_block* home = nir_def_block(def);
  nir_block* best = common;
  for (nir_block* block = common; block && block != home; block = block->imm_dom) {
    if (block_weight(block->imm_dom) <= block_weight(best)) best = block->imm_dom;
  }
  if (best && best != home) nir_instr_move(nir_after_phis(best), nir_def_instr(def));
}

}  // namespace

Lane Accumulator::initial() const { return Lane::of(phi_source(phi, loop, false)->src.ssa, phi.component); }

Accumulators::Accumulators(const PassContext& context) : context_(context), reads_in_loop_(context.impl, 0) {
  nir_foreach_block (block, context.impl) {
    if (!innermost_loop(block)) continue;
    nir_foreach_instr (instr, block) {
      if (is_move(instr)) continue;
      for_each_source_lane(instr, [&](Lane lane) {
        nir_loop* loop = lane.bits() == 16 ? innermost_loop(lane.instr()->block) : nullptr;
        if (loop && contains(loop, block)) reads_in_loop_[lane]++;
      });
    }
  }
}

std::optional<Accumulator> Accumulators::find(Lane phi, Lane result) const {
  nir_loop* loop = innermost_loop(result.instr()->block);
  if (!loop || phi.bits() != 16 || !nir_def_is_phi(phi.def) || phi.instr()->block != nir_loop_first_block(loop) ||
      exec_list_length(&nir_def_as_phi(phi.def)->srcs) != 2) {
    return std::nullopt;
  }
  const bool is_cycle = Lane::of(phi_source(phi, loop, true)->src.ssa, phi.component) == result;
  if (!is_cycle || reads_in_loop_.at(phi) != 1 || reads_in_loop_.at(result) != 1) return std::nullopt;
  const Accumulator accumulator{phi, loop};
  // Widening it would make the shader wait for the load before the loop has started its own.
  return may_still_be_loading(accumulator.initial()) ? std::nullopt : std::optional(accumulator);
}

bool Accumulators::reserve(const Accumulator& accumulator) {
  const auto [entry, is_new] = spare_.try_emplace(nir_loop_first_block(accumulator.loop)->index);
  if (is_new) {
    if (!pressure_) pressure_.emplace(context_.impl);
    const unsigned demand = pressure_->vgprs(accumulator.loop) + tuning::kMarginVgprs;
    const unsigned limit = vgprs_at_same_occupancy(context_.chip, context_.nir, context_.wave_size, demand);
    entry->second = 2 * (static_cast<int>(std::max(limit, tuning::kVgprsOfPlentyOfWaves)) - static_cast<int>(demand));
  }
  return --entry->second >= 0 || context_.settings.eager;
}

nir_def* Accumulators::widen(const Accumulator& accumulator, const Convert& start, const Convert& finish) {
  nir_block* before = preheader(accumulator.loop);
  nir_builder b = nir_builder_at(nir_after_block(before));
  nir_def* initial = start(&b, accumulator.initial().read(&b));

  nir_phi_instr* phi = nir_phi_instr_create(b.shader);
  nir_def_init(&phi->instr, &phi->def, initial->num_components, initial->bit_size);
  nir_phi_instr_add_src(phi, before, initial);
  nir_instr_insert_before(accumulator.phi.instr(), &phi->instr);
  finishes_.push_back({accumulator.phi, &phi->def, finish});
  return &phi->def;
}

void Accumulators::close(const Accumulator& accumulator, nir_def* wide_phi, nir_def* wide_result) {
  assert(wide_phi->bit_size == wide_result->bit_size && wide_phi->num_components == wide_result->num_components);
  nir_block* latch = phi_source(accumulator.phi, accumulator.loop, true)->pred;
  nir_phi_src* source = nir_phi_instr_add_src(nir_def_as_phi(wide_phi), latch, wide_result);
  list_addtail(&source->src.use_link, &wide_result->uses);
}

void Accumulators::sink_finishes() {
  if (finishes_.empty()) return;
  std::map<unsigned, nir_def*> phis;
  std::map<Lane, const Finish*> by_lane;
  for (const Finish& finish : finishes_) {
    phis.emplace(finish.phi.def->index, finish.phi.def);
    by_lane.emplace(finish.phi, &finish);
  }
  for (const auto& [index, phi] : phis) {
    rewrite_lanes(phi, [&](nir_builder* b, Lane lane) -> nir_def* {
      const auto found = by_lane.find(lane);
      return found == by_lane.end() ? nullptr : found->second->finish(b, found->second->wide_phi);
    });
  }

  // What is left in a loop and read only after it can go, now that the old phis are dead.
  nir_progress(true, context_.impl, nir_metadata_control_flow);
  NIR_PASS(_, context_.nir, nir_opt_copy_prop);
  NIR_PASS(_, context_.nir, nir_opt_dce);
  nir_metadata_require(context_.impl, nir_metadata_control_flow);
  nir_foreach_block_reverse (block, context_.impl) {
    nir_loop* loop = innermost_loop(block);
    if (!loop || !spare_.contains(nir_loop_first_block(loop)->index)) continue;
    nir_foreach_instr_reverse_safe (instr, block) {
      nir_def* def = nir_instr_def(instr);
      if (instr->type != nir_instr_type_alu || def->bit_size != 16) continue;
      bool read_inside = false;
      nir_foreach_use (use, def) read_inside |= contains(loop, nir_src_parent_instr(use)->block);
      if (!read_inside) sink(def);
    }
  }
}

}  // namespace halfwave::sums
