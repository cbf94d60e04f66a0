// SPDX-License-Identifier: MIT
#include <algorithm>

#include "compiler/analysis/pressure.h"
#include "compiler/nir/loads/loads.h"
#include "compiler/nir/loads/safety.h"
#include "compiler/target/occupancy.h"

namespace halfwave {
namespace loads {
namespace {

constexpr Refusal kLoopWrites{"its loop may write to a buffer", "store the results after the loop"};
constexpr Refusal kNoRegisters{"the registers for it would cost a wave", "use a smaller tile"};

// The start of a loop, up to its first barrier.
struct Fill {
  std::vector<nir_intrinsic_instr*> loads;
  nir_instr* barrier = nullptr;
};

bool has_jump(nir_cf_node* node) {
  nir_foreach_block_in_cf_node(block, node) {
    if (nir_block_ends_in_jump(block)) return true;
  }
  return false;
}

// Only loads that run in every iteration. Those under a guard count, since its fallback uses the same descriptors.
Fill find_fill(nir_loop* loop) {
  Fill fill;
  foreach_list_typed(nir_cf_node, node, node, &loop->body) {
    if (has_jump(node)) break;
    nir_block* block = node->type == nir_cf_node_block ? nir_cf_node_as_block(node) : nullptr;
    if (node->type == nir_cf_node_if && is_fallback(nir_if_first_else_block(nir_cf_node_as_if(node))))
      block = nir_if_first_then_block(nir_cf_node_as_if(node));
    if (!block) continue;
    nir_foreach_instr (instr, block) {
      if (is_barrier(instr)) return {fill.loads, instr};
      nir_intrinsic_instr* load = as_buffer_load(instr);
      if (load && is_read_only(load) && binding_of(load)) fill.loads.push_back(load);
    }
  }
  return {};
}

// Then each iteration waits for memory anyway, and a prefetch only adds loads to the last one.
bool streams(nir_loop* loop, const Fill& fill) {
  bool found = false;
  for_each_instr_in(&loop->cf_node, [&](nir_instr* instr) {
    found |= instr->index > fill.barrier->index && as_buffer_load(instr) != nullptr;
  });
  return found;
}

class Prefetcher {
 public:
  Prefetcher(nir_function_impl* impl, nir_loop* loop) : builder_(nir_builder_create(impl)), loop_(loop) {}

  // Whether its address is computed from the loop's phis, and their next values from nothing that has to be waited for.
  bool can_foresee(nir_intrinsic_instr* load) const {
    return !cone_of(
                &load->instr, [&](const nir_instr* instr) { return is_inside(instr->block, loop_); },
                [&](nir_instr* instr) {
                  return is_carried(instr) || is_movable(instr) || instr == descriptor_of(load);
                })
                .empty();
  }

  void prefetch(const Fill& fill) {
    nir_cursor after_barrier = nir_after_instr(fill.barrier);
    // While the old values are live, the addresses cannot take the registers that the new ones must arrive in.
    builder_.cursor = nir_after_phis(nir_loop_first_block(loop_));
    for (nir_intrinsic_instr* load : fill.loads) copy(load->src[1].ssa, Iteration::Next);
    for (nir_intrinsic_instr* load : fill.loads) {
      builder_.cursor = nir_after_block(preheader(loop_));
      nir_def* first = widen(&builder_, copy(&load->def, Iteration::First));
      builder_.cursor = after_barrier;
      nir_def* early = copy(&load->def, Iteration::Next);
      keep_behind_barrier(nir_def_as_intrinsic(early));
      nir_def* next = widen(&builder_, early);
      after_barrier = builder_.cursor;

      nir_phi_instr* phi = nir_phi_instr_create(builder_.shader);
      nir_def_init(&phi->instr, &phi->def, next->num_components, next->bit_size);
      nir_phi_instr_add_src(phi, preheader(loop_), first);
      nir_phi_instr_add_src(phi, nir_loop_last_block(loop_), next);
      nir_instr_insert(nir_before_block(nir_loop_first_block(loop_)), &phi->instr);
      builder_.cursor = nir_before_instr(&load->instr);
      nir_def_replace(&load->def, nir_u2uN(&builder_, &phi->def, load->def.bit_size));
    }
  }

 private:
  enum class Iteration { First, Present, Next };

  bool is_carried(const nir_instr* instr) const {
    return instr->type == nir_instr_type_phi && instr->block == nir_loop_first_block(loop_);
  }

  // Computes at the cursor what the value is in that iteration.
  nir_def* copy(nir_def* def, Iteration iteration) {
    nir_instr* instr = nir_def_instr(def);
    if (!is_inside(instr->block, loop_)) return def;
    if (is_carried(instr)) {
      nir_phi_instr* phi = nir_instr_as_phi(instr);
      if (iteration == Iteration::First) return nir_phi_get_src_from_block(phi, preheader(loop_))->src.ssa;
      return iteration == Iteration::Present
                 ? def
                 : copy(nir_phi_get_src_from_block(phi, nir_loop_last_block(loop_))->src.ssa, Iteration::Present);
    }
    if (const auto found = copies_.find({def, iteration}); found != copies_.end()) return found->second;
    nir_def* clone = copy_with_sources(&builder_, def, [&](nir_def* source) { return copy(source, iteration); });
    return copies_[{def, iteration}] = clone;
  }

  nir_builder builder_;
  nir_loop* loop_;
  std::map<std::pair<const nir_def*, Iteration>, nir_def*> copies_;
};

}  // namespace
}  // namespace loads

bool prefetch_tiles(const PassContext& context) {
  using namespace loads;
  nir_metadata_require(context.impl, nir_metadata_block_index | nir_metadata_divergence | nir_metadata_instr_index);
  std::optional<Pressure> pressure;
  std::vector<std::pair<nir_loop*, Fill>> chosen;
  for (nir_loop* loop : loops_of(context.impl)) {
    Fill fill = find_fill(loop);
    if (!has_one_way_back(loop)) continue;
    const Prefetcher prefetcher(context.impl, loop);
    std::erase_if(fill.loads, [&](nir_intrinsic_instr* load) { return !prefetcher.can_foresee(load); });
    if (fill.loads.empty() || (streams(loop, fill) && !context.settings.eager)) continue;

    bool writes = false;
    for_each_instr_in(&loop->cf_node, [&](nir_instr* instr) { writes |= may_write_buffers(instr); });
    if (!pressure) pressure.emplace(context.impl);
    unsigned vgprs = pressure->vgprs(fill.barrier->index, nir_loop_last_block(loop)->end_ip);
    for (const nir_intrinsic_instr* load : fill.loads) vgprs += vgprs_of(&load->def);
    const bool fits = context.settings.eager || vgprs <= vgprs_at_fewest_waves(context.chip, context.wave_size) ||
                      vgprs <= affordable_vgprs(context.chip, context.nir, context.wave_size, pressure->peak_vgprs());
    for (const nir_intrinsic_instr* load : fill.loads) {
      if (fits && !writes) {
        context.made(Rule::Prefetch, &load->instr);
      } else {
        context.missed(Rule::Prefetch, &load->instr, writes ? kLoopWrites : kNoRegisters);
      }
    }
    if (fits && !writes) chosen.emplace_back(loop, fill);
  }
  for (const auto& [loop, fill] : chosen) Prefetcher(context.impl, loop).prefetch(fill);
  return !chosen.empty();
}

}  // namespace halfwave
