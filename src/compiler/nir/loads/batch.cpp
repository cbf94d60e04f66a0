// SPDX-License-Identifier: MIT
#include <algorithm>

#include "compiler/analysis/pressure.h"
#include "compiler/nir/loads/likelihood.h"
#include "compiler/nir/loads/loads.h"
#include "compiler/nir/loads/safety.h"
#include "compiler/target/occupancy.h"
#include "compiler/target/tuning.h"

namespace halfwave {
namespace loads {
namespace {

constexpr unsigned kMaxUsesSearched = 256;

constexpr Refusal kWritable{"the shader may write that buffer", "declare the buffer readonly"};
constexpr Refusal kMayBeUnbound{"nothing shows that its descriptor is valid when the branch is not taken",
                                "also read from that binding outside the branch"};

// Then its loads are wanted early, and it can follow them later.
bool is_prefetch(nir_if* branch) {
  while (branch->cf_node.parent->type == nir_cf_node_if) branch = nir_cf_node_as_if(branch->cf_node.parent);
  return prepares_next_iteration(branch);
}

bool stops_loads(nir_instr* instr) {
  return instr->type == nir_instr_type_jump || is_barrier(instr) || may_write_buffers(instr);
}

// What loads from a branch can and must know of it.
struct Summary {
  bool stops = false;
  unsigned dwords = 0;
};

// Blocks and branches that follow each other, with nothing that stops a load.
struct Stretch {
  std::vector<nir_block*> blocks;
  // Each with the block of the stretch that holds it or that its branch follows.
  std::vector<std::pair<nir_intrinsic_instr*, nir_block*>> loads;
};

// The place to which loads are moving.
struct Batch {
  nir_block* block;
  nir_cursor end;
  // Its instruction index, which those that move there take.
  unsigned position;
  // What they hold beyond what they did.
  unsigned vgprs = 0;
};

// Registers that stay in use up to an instruction index.
struct Extension {
  unsigned vgprs = 0;
  unsigned end = 0;
};

// What leaves a branch also serves later branches that compute the same, since ACO merges the two.
Extension shared_with_twins(std::span<nir_instr* const> moved, const Batch& batch, unsigned after) {
  Extension extension;
  for (nir_instr* instr : moved) {
    nir_def* def = nir_instr_def(instr);
    if (instr->type != nir_instr_type_alu || !def->divergent || def->bit_size == 1) continue;
    nir_def* operand = nullptr;
    for_each_source(instr, [&](nir_def* source) { operand = source->divergent ? source : operand; });
    if (!operand) continue;
    unsigned last = 0, budget = kMaxUsesSearched;
    nir_foreach_use (use, operand) {
      if (budget-- == 0) break;
      nir_instr* other = nir_src_parent_instr(use);
      if (other->type == nir_instr_type_alu && other->index > after && nir_instrs_equal(instr, other) &&
          nir_block_dominates(batch.block, other->block))
        last = std::max(last, other->index);
    }
    if (last > 0) extension = {extension.vgprs + vgprs_of(def), std::max(extension.end, last)};
  }
  return extension;
}

class Batcher {
 public:
  explicit Batcher(const PassContext& context)
      : context_(context),
        invariance_(context.impl),
        bindings_(context.impl),
        likelihood_(context.nir, invariance_),
        pressure_(context.impl),
        affordable_(affordable_vgprs(context.chip, context.nir, context.wave_size, pressure_.peak_vgprs())),
        free_(vgprs_at_same_occupancy(context.chip, context.nir, context.wave_size, pressure_.peak_vgprs()) -
              tuning::kMarginVgprs) {}

  bool run() {
    summarise(&context_.impl->body);
    visit(&context_.impl->body);
    return progress_;
  }

 private:
  Summary summarise(exec_list* list) {
    Summary all;
    foreach_list_typed(nir_cf_node, node, node, list) {
      std::vector<Summary> parts;
      if (node->type == nir_cf_node_if) {
        parts = {summarise(&nir_cf_node_as_if(node)->then_list), summarise(&nir_cf_node_as_if(node)->else_list)};
      } else if (node->type == nir_cf_node_loop) {
        parts = {summarise(&nir_cf_node_as_loop(node)->body), {.stops = true}};
      } else {
        nir_foreach_instr (instr, nir_cf_node_as_block(node))
          parts.push_back({stops_loads(instr), as_buffer_load(instr) ? vgprs_of(nir_instr_def(instr)) : 0});
      }
      for (const Summary part : parts) all = {all.stops || part.stops, all.dwords + part.dwords};
    }
    return summaries_[list] = all;
  }

  // Where both sides load, they are alternatives. Loading for both pays only if that is little.
  std::vector<exec_list*> likely_sides(nir_if* branch) {
    if (is_fallback(nir_if_first_else_block(branch))) return {};
    std::vector<exec_list*> sides{&branch->then_list, &branch->else_list};
    std::erase_if(sides, [&](const exec_list* side) { return summaries_.at(side).dwords == 0; });
    if (sides.empty() || is_prefetch(branch)) return sides;
    const bool likely = sides.size() == 2 ? !depends_on_data(Lane::of(branch->condition.ssa)) &&
                                                summaries_.at(sides[0]).dwords + summaries_.at(sides[1]).dwords <=
                                                    tuning::kMaxDwordsOfAlternatives
                                          : likelihood_.is_usually_taken(branch);
    return likely || context_.settings.eager ? sides : std::vector<exec_list*>{};
  }

  void collect(exec_list* list, nir_block* anchor, Stretch& stretch) {
    foreach_list_typed(nir_cf_node, node, node, list) {
      if (node->type == nir_cf_node_if) {
        for (exec_list* side : likely_sides(nir_cf_node_as_if(node))) collect(side, anchor, stretch);
        continue;
      }
      nir_foreach_instr (instr, nir_cf_node_as_block(node)) {
        if (nir_intrinsic_instr* load = as_buffer_load(instr)) stretch.loads.emplace_back(load, anchor);
      }
    }
  }

  void visit(exec_list* list) {
    Stretch stretch;
    std::vector<exec_list*> inner;
    foreach_list_typed(nir_cf_node, node, node, list) {
      if (node->type == nir_cf_node_loop) {
        finish(stretch);
        inner.push_back(&nir_cf_node_as_loop(node)->body);
      } else if (node->type == nir_cf_node_if) {
        nir_if* branch = nir_cf_node_as_if(node);
        if (summaries_.at(&branch->then_list).stops || summaries_.at(&branch->else_list).stops) {
          finish(stretch);
        } else {
          for (exec_list* side : likely_sides(branch)) collect(side, stretch.blocks.back(), stretch);
        }
        inner.push_back(&branch->then_list);
        if (!is_fallback(nir_if_first_else_block(branch))) inner.push_back(&branch->else_list);
      } else {
        visit(nir_cf_node_as_block(node), stretch);
      }
    }
    finish(stretch);
    for (exec_list* each : inner) visit(each);
  }

  void visit(nir_block* block, Stretch& stretch) {
    stretch.blocks.push_back(block);
    nir_foreach_instr (instr, block) {
      if (stops_loads(instr)) {
        finish(stretch);
        stretch.blocks.push_back(block);
      } else if (nir_intrinsic_instr* load = as_buffer_load(instr)) {
        stretch.loads.emplace_back(load, block);
      }
    }
  }

  // Loads join a batch for as long as they can. ACO's scheduler does the rest within each block.
  void finish(Stretch& stretch) {
    std::optional<Batch> batch;
    for (const auto& [load, anchor] : stretch.loads) {
      if (batch && load->instr.block == batch->block) {
        batch = {anchor, nir_after_instr(&load->instr), load->instr.index};
        continue;
      }
      if (batch && join(*batch, load, anchor, stretch)) continue;
      const bool is_certain = load->instr.block == anchor;
      batch = is_certain ? Batch{anchor, nir_after_instr(&load->instr), load->instr.index}
                         : Batch{anchor, nir_after_block(anchor), anchor->end_ip};
      if (!is_certain && !join(*batch, load, anchor, stretch)) batch.reset();
    }
    stretch = {};
  }

  bool join(Batch& batch, nir_intrinsic_instr* load, nir_block* anchor, const Stretch& stretch) {
    if (!is_read_only(load)) {
      context_.missed(Rule::BatchLoads, &load->instr, kWritable);
      return false;
    }
    const std::optional<Binding> binding = binding_of(load);
    const auto later = std::ranges::lower_bound(stretch.blocks, batch.block->index, {}, &nir_block::index);
    const bool is_used = load->instr.block == anchor ||
                         (binding && bindings_.is_used(*binding, batch.block, {later, stretch.blocks.end()}));
    std::vector<nir_instr*> moved =
        with_sources(&load->instr, batch, is_used && binding ? descriptor_of(load) : nullptr);
    const std::vector<Side> sides = is_used ? std::vector<Side>{} : sides_around(load->instr.block, anchor);
    for (const Side side : sides) {
      nir_instr* test = nir_def_instr(side.condition);
      if (test->index <= batch.position || moved.empty()) continue;
      const std::vector<nir_instr*> more =
          is_movable(test) ? with_sources(test, batch, nullptr) : std::vector<nir_instr*>{};
      if (more.empty()) moved.clear();
      moved.insert(moved.end(), more.begin(), more.end());
    }
    if (moved.empty() || (!is_used && !binding)) {
      if (!is_used) context_.missed(Rule::BatchLoads, &load->instr, kMayBeUnbound);
      return false;
    }
    std::ranges::sort(moved, {}, &nir_instr::index);
    moved.erase(std::ranges::unique(moved).begin(), moved.end());

    const unsigned vgprs = batch.vgprs + vgprs_held(moved);
    // Code outside loops may be one of many variants that seldom run, and a wave that it costs is lost to all of them.
    const unsigned available = innermost_loop(anchor) ? affordable_ : std::min(affordable_, free_);
    if (!context_.settings.eager && pressure_.vgprs(batch.position, load->instr.index) + vgprs > available)
      return false;
    const Extension shared = shared_with_twins(moved, batch, load->instr.index);
    if (shared.vgprs > 0) {
      if (!context_.settings.eager && pressure_.vgprs(load->instr.index, shared.end) + shared.vgprs > available)
        return false;
      pressure_.add(load->instr.index, shared.end, shared.vgprs);
    }
    for (nir_instr* instr : moved) {
      nir_instr_move(batch.end, instr);
      instr->index = batch.position;
      batch.end = nir_after_instr(instr);
    }
    if (!is_used) disarm_unless_taken(load, sides);
    batch.vgprs = vgprs;
    context_.made(Rule::BatchLoads, &load->instr);
    return progress_ = true;
  }

  // Empty if something cannot move with it.
  static std::vector<nir_instr*> with_sources(nir_instr* root, const Batch& batch, const nir_instr* safe_descriptor) {
    return cone_of(
        root, [&](const nir_instr* instr) { return instr->index > batch.position; },
        [&](nir_instr* instr) { return is_movable(instr) || instr == safe_descriptor; });
  }

  static unsigned vgprs_held(std::span<nir_instr* const> moved) {
    unsigned vgprs = 0;
    for (nir_instr* instr : moved) {
      nir_def* def = nir_instr_def(instr);
      bool is_read_later = false;
      nir_foreach_use (use, def) is_read_later |= std::ranges::count(moved, nir_src_parent_instr(use)) == 0;
      if (is_read_later && def->divergent) vgprs += vgprs_of(def);
    }
    return vgprs;
  }

  const PassContext& context_;
  const Invariance invariance_;
  const UsedBindings bindings_;
  Likelihood likelihood_;
  Pressure pressure_;
  const unsigned affordable_;
  const unsigned free_;
  std::map<const exec_list*, Summary> summaries_;
  bool progress_ = false;
};

}  // namespace
}  // namespace loads

bool batch_loads(const PassContext& context) {
  nir_metadata_require(context.impl, nir_metadata_block_index | nir_metadata_dominance | nir_metadata_divergence |
                                         nir_metadata_instr_index);
  return loads::Batcher(context).run();
}

}  // namespace halfwave
