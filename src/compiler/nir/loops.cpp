// SPDX-License-Identifier: MIT
#include "compiler/nir/loops.h"

#include <map>

#include "compiler/analysis/loops.h"
#include "compiler/analysis/ranges.h"
#include "compiler/target/tuning.h"
#include "halfwave/hooks.h"
#include "nir_control_flow.h"
#include "nir_loop_analyze.h"

namespace halfwave {
namespace {

constexpr unsigned kMaxDepth = 4;
// NIR goes over the whole shader for each.
constexpr unsigned kMaxRotations = 64;
// Within it, signed and unsigned comparisons agree.
constexpr Range kNonNegative{0, INT32_MAX};

constexpr Refusal kTooLarge{"the unrolled loop would be too large", "mark it [[unroll]]"};

// `if (condition) break`, straight after the loop's first block.
nir_if* first_exit(nir_loop* loop) {
  nir_if* exit = nir_block_get_following_if(nir_loop_first_block(loop));
  const bool breaks = exit && nir_block_ends_in_break(nir_if_last_then_block(exit));
  return breaks && has_one_way_back(loop) ? exit : nullptr;
}

struct Contents {
  unsigned instructions = 0;
  bool accesses_memory = false;
};

Contents contents_of(nir_loop* loop) {
  Contents contents;
  for_each_instr_in(&loop->cf_node, [&](nir_instr* instr) {
    contents.instructions += instr->type != nir_instr_type_load_const && !is_move(instr);
    if (instr->type != nir_instr_type_intrinsic) return;
    const nir_intrinsic_instr* intrinsic = nir_instr_as_intrinsic(instr);
    contents.accesses_memory |=
        nir_intrinsic_has_align_mul(intrinsic) && intrinsic->intrinsic != nir_intrinsic_load_push_constant;
  });
  return contents;
}

bool tests_first(nir_loop* loop, nir_if* exit) {
  unsigned test_size = 0;
  nir_foreach_instr (instr, nir_loop_first_block(loop)) test_size += instr->type != nir_instr_type_phi;
  return test_size <= tuning::kMaxRotatedInstructions &&
         nir_block_contains_work(nir_cf_node_cf_tree_next(&exit->cf_node));
}

// The outcome of an integer comparison, if `range(Lane)` settles it.
template <typename RangeOf>
std::optional<bool> decide(Lane condition, RangeOf range) {
  const nir_op op = condition.op();
  const bool is_less = op == nir_op_ult || op == nir_op_ilt;
  if ((!is_less && op != nir_op_uge && op != nir_op_ige) || condition.source(0).bits() != 32) return std::nullopt;
  const std::optional<Range> a = range(condition.source(0)), b = range(condition.source(1));
  if (!a || !b || !a->is_within(kNonNegative) || !b->is_within(kNonNegative) || (a->high >= b->low && a->low < b->high))
    return std::nullopt;
  return (a->high < b->low) == is_less;
}

// Every invocation runs the body at least `least` times, and at most `most`.
struct Trips {
  unsigned least;
  unsigned most;
};

// Runs a loop on ranges in place of values.
class TripCounter {
 public:
  TripCounter(nir_loop* loop, Ranges& ranges) : loop_(loop), ranges_(ranges) {}

  std::optional<Trips> count(Lane exit) {
    unsigned least = 0;
    enter_from(preheader(loop_));
    for (unsigned trip = 0; trip <= tuning::kMaxUnrolledTrips && !phis_.empty(); trip++) {
      const std::optional<bool> leaves = decide(exit, [&](Lane lane) {
        const std::optional<Range> side = range(lane, 0);
        compared_ranges_ |= side && side->low != side->high;
        return side;
      });
      if (leaves == true) return Trips{least, trip};
      if (leaves == false && least == trip) least++;
      enter_from(nir_loop_last_block(loop_));
    }
    return std::nullopt;
  }

  // Otherwise NIR counts by itself.
  bool compared_ranges() const { return compared_ranges_; }

 private:
  void enter_from(nir_block* block) {
    std::map<Lane, Range> next;
    nir_foreach_phi (phi, nir_loop_first_block(loop_)) {
      const Lane lane{&phi->def, 0};
      if (lane.bits() != 32 || (block != preheader(loop_) && !phis_.contains(lane))) continue;
      const std::optional<Range> value = range(Lane::of(nir_phi_get_src_from_block(phi, block)->src.ssa), 0);
      if (value) next.emplace(lane, *value);
    }
    phis_ = std::move(next);
  }

  std::optional<Range> range(Lane lane, unsigned depth) {
    const std::optional<Range> result = unchecked_range(lane, depth);
    return result && result->is_within(kNonNegative) ? result : std::nullopt;
  }

  std::optional<Range> unchecked_range(Lane lane, unsigned depth) {
    if (const auto found = phis_.find(lane); found != phis_.end()) return found->second;
    const nir_op op = lane.op();
    const bool shifts = (op == nir_op_ishl || op == nir_op_ushr) && lane.source(1).is_constant();
    if (depth == kMaxDepth || (op != nir_op_iadd && op != nir_op_imul && !shifts)) return ranges_.of(lane);
    // A step may be negative.
    const auto operand = [&](unsigned i) {
      return lane.source(i).is_constant() && op == nir_op_iadd ? ranges_.of(lane.source(i))
                                                               : range(lane.source(i), depth + 1);
    };
    const std::optional<Range> a = operand(0), b = a ? operand(1) : std::nullopt;
    if (!a || !b) return std::nullopt;
    if (op == nir_op_iadd) return Range{a->low + b->low, a->high + b->high};
    if (op == nir_op_imul) return Range{a->low * b->low, a->high * b->high};
    const std::int64_t count = b->low % 32;
    return op == nir_op_ishl ? Range{a->low << count, a->high << count} : Range{a->low >> count, a->high >> count};
  }

  nir_loop* loop_;
  Ranges& ranges_;
  // In the present iteration.
  std::map<Lane, Range> phis_;
  bool compared_ranges_ = false;
};

void exit_by_count(nir_loop* loop, nir_if* exit, Trips trips) {
  nir_def* counter = add_counter(loop);
  nir_builder b = nir_builder_at(nir_before_cf_node(&exit->cf_node));
  nir_def* may_leave = nir_uge_imm(&b, counter, trips.least);
  nir_src_rewrite(&exit->condition,
                  trips.least == trips.most ? may_leave : nir_iand(&b, may_leave, exit->condition.ssa));
  loop->control = nir_loop_control_unroll;
  if (trips.least == trips.most) return;

  // NIR unrolls up to an exit that it can count. This one is never taken, so no value leaves through it.
  nir_convert_loop_to_lcssa(loop);
  b.cursor = nir_after_cf_node_and_phis(&exit->cf_node);
  nir_if* last = nir_push_if(&b, nir_uge_imm(&b, counter, trips.most));
  nir_jump(&b, nir_jump_break);
  nir_pop_if(&b, last);
  nir_insert_phi_undef(nir_cf_node_cf_tree_next(&loop->cf_node), nir_if_last_then_block(last));
}

}  // namespace

bool count_trips(const PassContext& context) {
  const std::vector<nir_loop*> loops = loops_of(context.impl);
  if (loops.empty()) return false;
  Ranges ranges(context.nir);

  std::vector<std::pair<nir_loop*, Trips>> counted;
  for (nir_loop* loop : loops) {
    const nir_if* exit = first_exit(loop);
    if (!exit || loop->control == nir_loop_control_dont_unroll) continue;
    const Lane condition = Lane::of(exit->condition.ssa);
    TripCounter counter(loop, ranges);
    const std::optional<Trips> trips = counter.count(condition);
    if (!trips || !counter.compared_ranges()) continue;
    // NIR unrolls no loop with three exits.
    const unsigned exits =
        nir_block_num_preds(nir_cf_node_cf_tree_next(&loop->cf_node)) + (trips->least != trips->most);
    // Each pass that only some invocations run keeps its test, and its loads wait for that.
    const bool is_nearly_fixed = trips->most - trips->least <= 1;
    if ((exits > 2 || !is_nearly_fixed) && !context.settings.eager) continue;
    if (loop->control != nir_loop_control_unroll && !context.settings.eager &&
        trips->most * contents_of(loop).instructions > tuning::kMaxUnrolledInstructions) {
      context.missed(Rule::CountTrips, condition.instr(), kTooLarge);
      continue;
    }
    context.made(Rule::CountTrips, condition.instr());
    counted.emplace_back(loop, *trips);
  }
  for (const auto& [loop, trips] : counted) {
    exit_by_count(loop, first_exit(loop), trips);
    nir_progress(true, context.impl, nir_metadata_none);
  }
  return !counted.empty();
}

bool settle_branches(const PassContext& context) {
  Ranges ranges(context.nir);
  bool progress = false;
  nir_foreach_block (block, context.impl) {
    nir_if* branch = nir_block_get_following_if(block);
    const Lane condition = branch ? Lane::of(branch->condition.ssa) : Lane{};
    const std::optional<bool> taken =
        branch ? decide(condition, [&](Lane lane) { return ranges.of(lane); }) : std::nullopt;
    if (!taken) continue;
    context.made(Rule::SettleBranch, condition.instr());
    nir_builder b = nir_builder_at(nir_after_block(block));
    nir_src_rewrite(&branch->condition, nir_imm_bool(&b, *taken));
    progress = true;
  }
  return progress;
}

bool rotate_loops(const PassContext& context) {
  unsigned rotations = 0;
  for (nir_loop* loop : loops_of(context.impl)) {
    if (rotations == kMaxRotations) break;
    nir_if* exit = first_exit(loop);
    if (!exit || !tests_first(loop, exit)) continue;
    if (!contents_of(loop).accesses_memory && !context.settings.eager) continue;
    const nir_instr* condition = nir_def_instr(exit->condition.ssa);
    if (!nir_loop_peel_initial_break(loop)) continue;
    mark_as_rotated(loop);
    context.made(Rule::Rotate, condition);
    nir_progress(true, context.impl, nir_metadata_none);
    rotations++;
  }
  if (rotations > 0) nir_lower_reg_intrinsics_to_ssa_impl(context.impl);
  return rotations > 0;
}

}  // namespace halfwave
