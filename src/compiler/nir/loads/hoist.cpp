// SPDX-License-Identifier: MIT

#include "compiler/analysis/pressure.h"
#include "compiler/nir/loads/loads.h"
#include "compiler/nir/loads/safety.h"
#include "compiler/target/tuning.h"

namespace halfwave {
namespace loads {
namespace {

// The scalar loads of a loop's own blocks that go before it.
class DescriptorHoister {
 public:
  DescriptorHoister(const PassContext& context, const Invariance& invariance)
      : context_(context), invariance_(invariance) {}

  bool run(nir_loop* loop) {
    std::map<Binding, unsigned> taken;
    unsigned sgprs = 0;
    bool progress = false;
    nir_foreach_block_in_cf_node(block, &loop->cf_node) {
      if (innermost_loop(block) != loop || invariance_.is_optional(block) || is_fallback(block)) continue;
      nir_foreach_instr_safe (instr, block) {
        const std::optional<Binding> place = place_of(instr);
        if (!place || (!is_movable(instr) && !runs_first(block, loop))) continue;
        nir_def* def = nir_instr_def(instr);
        unsigned& size = taken[*place];
        if (size < def->num_components) {
          if (sgprs + def->num_components > tuning::kMaxHoistedDescriptorSgprs && !context_.settings.eager) continue;
          sgprs += size = def->num_components;
        }
        for_each_source(instr, [&](nir_def* source) { make_available(source, preheader(loop)); });
        nir_instr_move(nir_after_block(preheader(loop)), instr);
        context_.made(Rule::HoistLoad, instr);
        progress = true;
      }
    }
    return progress;
  }

 private:
  // Whenever the loop is entered. A guard's fallback loads the same.
  static bool runs_first(nir_block* block, nir_loop* loop) {
    nir_cf_node* parent = block->cf_node.parent;
    nir_block* header = nir_loop_first_block(loop);
    return block == header || (is_guard(parent) && nir_cf_node_prev(parent) == &header->cf_node);
  }

  const PassContext& context_;
  const Invariance& invariance_;
};

}  // namespace
}  // namespace loads

bool hoist_loads(const PassContext& context) {
  nir_metadata_require(context.impl, nir_metadata_block_index | nir_metadata_dominance | nir_metadata_divergence);
  const std::vector<nir_loop*> loops = loops_of(context.impl);
  if (loops.empty()) return false;
  nir_metadata_require(context.impl, nir_metadata_instr_index);
  if (!context.settings.eager && Pressure(context.impl).peak_sgprs() > tuning::kManySgprs) return false;
  const Invariance invariance(context.impl);
  bool progress = false;
  for (nir_loop* loop : loops) progress |= loads::DescriptorHoister(context, invariance).run(loop);
  return progress;
}

}  // namespace halfwave
