// SPDX-License-Identifier: MIT
#include <algorithm>
#include <map>

#include "compiler/analysis/loops.h"
#include "compiler/analysis/pressure.h"
#include "compiler/nir/loads/safety.h"
#include "compiler/nir/shared/access.h"
#include "compiler/nir/shared/shared.h"
#include "compiler/target/occupancy.h"

namespace halfwave {
namespace shared {
namespace {

constexpr Refusal kWritten{"a later store may reach the same place", "bound the index of each store to shared memory"};

class Hoister {
 public:
  Hoister(const PassContext& context, std::vector<Access> accesses)
      : context_(context), accesses_(std::move(accesses)), invariance_(context.impl), ranges_(context.nir) {}

  // Behind `barrier`, which every wave passes once, only the later stores can change anything.
  bool run(nir_loop* loop, const nir_instr* barrier) {
    const unsigned start = nir_loop_first_block(loop)->start_ip, end = nir_loop_last_block(loop)->end_ip;
    std::vector<nir_instr*> chosen;
    unsigned vgprs = 0;
    for (const Access& load : std::span(from(start), from(end))) {
      nir_instr* instr = &load.intrinsic->instr;
      if (load.writes || !is_invariant(load, loop)) continue;
      if (is_written(span_of(ranges_, load), barrier)) {
        context_.missed(Rule::HoistShared, instr, kWritten);
      } else if (has_room(loop, vgprs + vgprs_of(nir_instr_def(instr)) + 1)) {
        vgprs += vgprs_of(nir_instr_def(instr));
        chosen.push_back(instr);
      }
    }
    for (nir_instr* load : chosen) {
      for_each_source(load, [&](nir_def* source) { make_available(source, preheader(loop)); });
      nir_instr_move(nir_after_block(preheader(loop)), load);
      context_.made(Rule::HoistShared, load);
    }
    return !chosen.empty();
  }

 private:
  std::vector<Access>::const_iterator from(unsigned index) const {
    return std::ranges::lower_bound(accesses_, index, {},
                                    [](const Access& each) { return each.intrinsic->instr.index; });
  }

  bool is_invariant(const Access& load, nir_loop* loop) const {
    const nir_block* block = load.intrinsic->instr.block;
    return innermost_loop(block) == loop && load.intrinsic->def.divergent && load.intrinsic->def.bit_size >= 16 &&
           !(nir_intrinsic_access(load.intrinsic) & (ACCESS_VOLATILE | ACCESS_ATOMIC)) &&
           invariance_.depth(load.address()->ssa, block) < loop_depth(block) &&
           (context_.settings.eager || (!invariance_.is_optional(block) && !is_fallback(block)));
  }

  bool is_written(Span span, const nir_instr* barrier) {
    if (barrier != barrier_) {
      barrier_ = barrier;
      written_.clear();
      for (const Access& access : std::span(from(barrier->index), accesses_.end())) {
        if (!access.writes) continue;
        const Span more = span_of(ranges_, access);
        written_[more.start] = std::max(written_[more.start], more.end);
      }
      std::uint64_t furthest = 0;
      for (auto& [start, end] : written_) furthest = end = std::max(end, furthest);
    }
    const auto next = written_.lower_bound(span.end);
    return next != written_.begin() && std::prev(next)->second > span.start;
  }

  bool has_room(nir_loop* loop, unsigned vgprs) {
    if (!pressure_) {
      pressure_.emplace(context_.impl);
      available_ = affordable_vgprs(context_.chip, context_.nir, context_.wave_size, pressure_->peak_vgprs());
    }
    return context_.settings.eager || pressure_->vgprs(loop) + vgprs <= available_;
  }

  const PassContext& context_;
  const std::vector<Access> accesses_;
  const Invariance invariance_;
  Ranges ranges_;
  std::optional<Pressure> pressure_;
  unsigned available_ = 0;
  // For each place where a store behind `barrier_` starts, how far it and those before it reach.
  const nir_instr* barrier_ = nullptr;
  std::map<std::uint64_t, std::uint64_t> written_;
};

// Then the scheduler has better use for the registers: in attention, starting those loads early gains more.
bool reads_memory(nir_loop* loop) {
  bool reads = false;
  for_each_instr_in(&loop->cf_node, [&](nir_instr* instr) {
    reads |= loads::as_buffer_load(instr) || instr->type == nir_instr_type_tex;
  });
  return reads;
}

// Each outermost loop, with the last barrier before it in the function's own blocks.
std::vector<std::pair<nir_loop*, const nir_instr*>> loops_behind_barriers(const PassContext& context) {
  const bool is_one_wave = nir_static_workgroup_size(context.nir) <= context.wave_size;
  std::vector<std::pair<nir_loop*, const nir_instr*>> loops;
  const nir_instr* barrier = nullptr;
  nir_foreach_block (block, context.impl) {
    if (block->cf_node.parent == &context.impl->cf_node) {
      nir_foreach_instr (instr, block) barrier = orders_the_workgroup(instr, is_one_wave) ? instr : barrier;
    }
    nir_loop* loop = nir_block_get_following_loop(block);
    if (loop && barrier && !innermost_loop(block) && (context.settings.eager || !reads_memory(loop)))
      loops.emplace_back(loop, barrier);
  }
  return loops;
}

}  // namespace
}  // namespace shared

bool hoist_shared_loads(const PassContext& context) {
  if (context.nir->info.shared_size == 0) return false;
  const auto loops = shared::loops_behind_barriers(context);
  std::optional<std::vector<shared::Access>> accesses =
      loops.empty() ? std::nullopt : shared::accesses_of(context.impl);
  if (!accesses) return false;
  nir_metadata_require(context.impl, nir_metadata_block_index | nir_metadata_dominance | nir_metadata_divergence |
                                         nir_metadata_instr_index);
  shared::Hoister hoister(context, std::move(*accesses));
  bool progress = false;
  for (const auto& [loop, barrier] : loops) progress |= hoister.run(loop, barrier);
  return progress;
}

}  // namespace halfwave
