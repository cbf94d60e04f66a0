// SPDX-License-Identifier: MIT
#include "compiler/nir/addresses/addresses.h"

#include <algorithm>
#include <ranges>

#include "compiler/nir/addresses/emit.h"
#include "compiler/nir/addresses/guard.h"
#include "compiler/nir/addresses/profit.h"
#include "compiler/target/tuning.h"

namespace halfwave {
namespace addresses {
namespace {

constexpr Refusal kMayWrap{"a sum that it divides may wrap around, and testing for that would cost more than it saves",
                           "divide the uniform and the varying part of the sum separately"};

// An expression, and who reads it: a use, or else a guard.
struct Target {
  Request request;
  // The instruction index at which it is needed.
  unsigned position;
  nir_src* source;
  Guard* guard;
};

// A shift or a realignment may have turned out to be by nothing.
void skip_empty_shifts(nir_function_impl* impl) {
  for_each_alu_lane(impl, [](Lane lane) {
    const bool realigns = lane.op() == nir_op_alignbyte_amd;
    if ((!realigns && lane.op() != nir_op_ushr && lane.op() != nir_op_ishl) || lane.def->num_components != 1) return;
    const Lane count = lane.source(realigns + 1);
    if (!count.is_constant() || count.as_uint() != 0) return;
    nir_builder b = nir_builder_at(nir_before_instr(lane.instr()));
    nir_def_rewrite_uses(lane.def, lane.source(realigns).read(&b));
  });
}

class Splitter {
 public:
  explicit Splitter(const PassContext& context) : context_(context) {}

  bool run() {
    if (uses_.empty()) return false;
    const Spare spare = find_spare(context_, invariance_);
    if (spare.spills && !context_.settings.eager) return false;
    choose_guards(&context_.impl->body, false);
    if (!context_.settings.eager) uses_ = profit_.worthwhile(uses_, spare);
    if (uses_.empty()) return false;
    rewrite(spare);
    return true;
  }

 private:
  struct Choice {
    Region region;
    Expr violations;
  };

  // One guard for all that fills a tile costs less than one for each branch, and lets the loads be issued together.
  void choose_guards(exec_list* list, bool is_loop) {
    if (is_loop) {
      for (const Region& region : regions_of(list, true)) {
        if (region.first != region.last) consider_guard(region);
      }
    }
    for (const Region& region : regions_of(list, false)) consider_guard(region);
    foreach_list_typed(nir_cf_node, node, node, list) {
      if (node->type == nir_cf_node_loop) choose_guards(&nir_cf_node_as_loop(node)->body, true);
      if (node->type != nir_cf_node_if) continue;
      choose_guards(&nir_cf_node_as_if(node)->then_list, false);
      choose_guards(&nir_cf_node_as_if(node)->else_list, false);
    }
  }

  const Choice* guard_at(unsigned position) const {
    const auto found = choices_.upper_bound(position);
    return found != choices_.end() && found->second.region.start() <= position ? &found->second : nullptr;
  }

  std::span<Use> uses_in(const Region& region) {
    return {std::ranges::upper_bound(uses_, region.start(), {}, &Use::position),
            std::ranges::lower_bound(uses_, region.end(), {}, &Use::position)};
  }

  bool feeds_arithmetic(nir_instr* instr) const {
    nir_def* def = nir_instr_def(instr);
    if (!def) return false;
    nir_foreach_use (use, def) {
      const nir_def* result = nir_instr_def(nir_src_parent_instr(use));
      if (result && indices_.is_arithmetic(result)) return true;
    }
    return false;
  }

  // The test cannot come before the loads of what it tests.
  void skip_parameters(Region& region) {
    const std::span<Use> uses = uses_in(region);
    const auto first = std::ranges::find_if(uses, [&](const Use& use) { return indices_.has_conditions(use); });
    if (first == uses.end()) return;
    nir_instr* instr = region.after ? nir_instr_next(region.after) : nir_block_first_instr(region.first);
    for (; instr && instr->index < first->position; instr = nir_instr_next(instr)) {
      if (instr->type != nir_instr_type_phi && !is_movable(instr) && feeds_arithmetic(instr)) region.after = instr;
    }
  }

  void consider_guard(Region region) {
    skip_parameters(region);
    const std::span<Use> uses = uses_in(region);
    if (uses.empty() || guard_at(region.start())) return;

    std::vector<Use> guarded(uses.begin(), uses.end());
    Testability testability(expressions_, region);
    std::vector<Condition> conditions;
    const nir_instr* first = nullptr;
    for (Use& use : guarded) {
      use.is_guarded = true;
      const std::vector<Condition> own = indices_.form_for(use).conditions;
      use.is_guarded =
          !own.empty() && std::ranges::all_of(own, [&](const Condition& each) { return testability.can_test(each); });
      if (!use.is_guarded) continue;
      conditions.insert(conditions.end(), own.begin(), own.end());
      if (!first) first = nir_src_parent_instr(use.source);
    }
    if (!first || (delays_loads(region) && !context_.settings.eager)) return;

    const auto usual = [&](std::span<const Use> all) {
      std::vector<Use> some;
      std::ranges::copy_if(all, std::back_inserter(some), [&](const Use& use) {
        return region.first == region.last || !invariance_.is_optional(use.block());
      });
      return some;
    };
    const Cost gain = std::min(profit_.as_written(usual(uses), region.start()), profit_.as_rewritten(usual(uses))) -
                      profit_.as_rewritten(usual(guarded));
    const Cost needed =
        context_.costs.ordinary * (tuning::kCostOfGuard + (region.end() - region.start()) / tuning::kCopiedPerSaved);
    if (gain < needed && !context_.settings.eager) {
      if (gain > 0 && region.first == region.last) context_.missed(Rule::GuardAddresses, first, kMayWrap);
      return;
    }
    context_.made(Rule::GuardAddresses, first);
    std::ranges::copy(guarded, uses.begin());
    choices_.emplace(region.end(), Choice{region, violations(expressions_, conditions)});
  }

  void rewrite(const Spare& spare) {
    std::map<const Choice*, Guard> guards;
    std::vector<Target> targets;
    for (const auto& [end, choice] : choices_) {
      Guard& guard = guards.emplace(&choice, choice.region).first->second;
      targets.push_back({{choice.violations, choice.region.first}, choice.region.first->end_ip, nullptr, &guard});
    }
    for (const Use& use : uses_) {
      context_.made(Rule::SplitAddress, nir_src_parent_instr(use.source));
      Guard* guard = use.is_guarded ? &guards.at(guard_at(use.position)) : nullptr;
      targets.push_back({{indices_.expression_for(use), use.block()}, use.position, use.source, guard});
    }
    std::ranges::stable_sort(targets, {}, &Target::position);
    std::vector<Request> requests(targets.size());
    std::ranges::transform(targets, requests.begin(), &Target::request);
    Placement placement(expressions_, spare, requests);
    Emitter emitter(context_, expressions_, placement);

    for (const auto& [request, position, source, guard] : targets) {
      nir_def* value =
          emitter.emit(request.expr, source ? nir_before_src(source) : nir_after_block_before_jump(request.block));
      if (!guard) {
        nir_src_rewrite(source, value);
      } else if (source) {
        guard->replacements.emplace_back(source, value);
      } else {
        guard->test(value);
      }
    }
    // The last first, while all that it reads from earlier regions still reaches it without a phi.
    for (const auto& [end, choice] : std::views::reverse(choices_)) {
      for (const auto& [source, value] : install(context_.impl, guards.at(&choice))) nir_src_rewrite(source, value);
    }
    skip_empty_shifts(context_.impl);
  }

  const PassContext& context_;
  Expressions expressions_;
  Invariance invariance_{context_.impl};
  Indices indices_{context_, invariance_, expressions_};
  Profit profit_{context_, expressions_, indices_};
  std::vector<Use> uses_ = indices_.take_uses();
  // By their ends.
  std::map<unsigned, Choice> choices_;
};

}  // namespace
}  // namespace addresses

bool split_addresses(const PassContext& context) {
  nir_metadata_require(context.impl, nir_metadata_block_index | nir_metadata_dominance | nir_metadata_dominance_lca |
                                         nir_metadata_divergence);
  nir_metadata_require(context.impl, nir_metadata_instr_index);
  return addresses::Splitter(context).run();
}

}  // namespace halfwave
