// SPDX-License-Identifier: MIT
#include "compiler/nir/quads/plan.h"

#include <algorithm>
#include <set>

#include "compiler/analysis/loops.h"

namespace halfwave::quads {
namespace {

bool can_spread(const nir_instr* instr) {
  if (instr->type != nir_instr_type_alu || is_move(instr)) return false;
  const nir_alu_instr* alu = nir_instr_as_alu(instr);
  bool is_of_words = alu->def.divergent && alu->def.bit_size == 32 && alu->def.num_components == 1;
  for (unsigned i = 0; i < nir_op_infos[alu->op].num_inputs; i++)
    is_of_words &= alu->src[i].src.ssa->bit_size == 32 && nir_op_infos[alu->op].input_sizes[i] == 0;
  return is_of_words;
}

unsigned operation_of(const nir_instr* instr) {
  if (instr->type == nir_instr_type_intrinsic) return nir_instr_as_intrinsic(instr)->intrinsic;
  return instr->type == nir_instr_type_alu ? nir_instr_as_alu(instr)->op : 0;
}

nir_instr* only_reader(const nir_def* def) {
  nir_src* use = list_is_singular(&def->uses) ? list_first_entry(&def->uses, nir_src, use_link) : nullptr;
  return use && !nir_src_is_if(use) ? nir_src_parent_instr(use) : nullptr;
}

}  // namespace

bool Part::is_in_place() const { return lanes == Part().lanes; }

Plan::Plan(std::span<nir_instr* const> run, const Costs& costs, bool spreads_all)
    : costs_(costs), order_(run.begin(), run.end()) {
  form_teams();
  Cost least = cost();
  // From the last to the first, since the ends of the chains pay for the broadcasts.
  for (auto team = teams_.rbegin(); !spreads_all && team != teams_.rend(); ++team) {
    team->is_spread = false;
    const Cost without = cost();
    team->is_spread = without > least;
    least = std::min(least, without);
  }
  const std::vector<Team> chosen = teams_;
  for (Team& team : teams_) team.is_spread = false;
  gain_ = cost() - least;
  teams_ = chosen;
}

// Two operations are alike if they compute the same expression, of inputs from the same kind of place.
void Plan::form_teams() {
  std::map<std::vector<unsigned>, unsigned> numbers;
  std::map<const nir_instr*, unsigned> shapes;
  for (nir_instr* instr : order_) {
    std::vector<unsigned> shape{instr->type, operation_of(instr), can_spread(instr)};
    if (instr->type == nir_instr_type_alu) shape.push_back(nir_instr_as_alu(instr)->fp_math_ctrl);
    for_each_source(instr, [&](nir_def* source) {
      const nir_instr* input = nir_def_instr(source);
      if (shapes.contains(input)) return shape.push_back(shapes[input]);
      const std::vector<unsigned> place{input->type, operation_of(input), input->block->index + 2};
      shape.push_back(
          numbers.try_emplace(source->divergent ? place : std::vector<unsigned>(), numbers.size()).first->second);
    });
    if (!nir_instr_def(instr)->divergent) shape.clear();
    shapes[instr] = numbers.try_emplace(shape, numbers.size()).first->second;
    teams_by_member_[instr] = 0;
  }
  // A shape is numbered after those of its operands. Uniform values come before all.
  const auto rank = [&](nir_instr* instr) { return nir_instr_def(instr)->divergent ? shapes[instr] + 1 : 0; };
  std::ranges::stable_sort(order_, {}, rank);
  for (std::span rest(order_); !rest.empty();) {
    Team team;
    for (nir_instr* instr : rest.first(std::min<std::size_t>(kQuad, rest.size()))) {
      if (can_spread(instr) && rank(instr) == rank(rest[0])) team.members.push_back(nir_instr_as_alu(instr));
    }
    rest = rest.subspan(std::max<std::size_t>(team.members.size(), 1));
    if (team.members.size() < 2) continue;
    teams_.push_back(team);
    for (const nir_alu_instr* member : team.members) teams_by_member_[&member->instr] = teams_.size();
  }
}

unsigned Plan::team_of(const nir_instr* instr) const {
  const auto found = teams_by_member_.find(instr);
  return found != teams_by_member_.end() && found->second && team(found->second).is_spread ? found->second : 0;
}

unsigned Plan::lane_of(const nir_instr* instr) const {
  const std::vector<nir_alu_instr*>& members = team(team_of(instr)).members;
  return std::ranges::find(members, nir_instr_as_alu(instr)) - members.begin();
}

std::vector<Part> Plan::parts_of(const Team& team, unsigned operand) const {
  std::vector<Part> parts;
  for (unsigned lane = 0; lane < kQuad; lane++) {
    const Lane value = operand_of(team.of_lane(lane), operand);
    const unsigned source = team_of(value.instr());
    const auto key = source ? std::pair(0u, 0u) : std::pair(value.def->index, value.component);
    auto part =
        std::ranges::find_if(parts, [&](const Part& each) { return each.team == source && each.value_key == key; });
    if (part == parts.end()) part = parts.insert(part, {source, key});
    part->takers |= 1 << lane;
    if (source && this->team(source).of_lane(lane) != value.alu()) part->lanes[lane] = lane_of(value.instr());
  }
  return parts;
}

Cost Plan::cost_of(const nir_alu_instr* alu) const {
  switch (alu->op) {
    case nir_op_fneg:
    case nir_op_fabs: return 0;
    case nir_op_fmul: {
      const nir_instr* reader = only_reader(&alu->def);
      const bool fuses = reader && reader->type == nir_instr_type_alu && nir_instr_as_alu(reader)->op == nir_op_fadd &&
                         (team_of(reader) == 0) == (team_of(&alu->instr) == 0);
      return fuses ? 0 : costs_.ordinary;
    }
    case nir_op_fexp2:
    case nir_op_flog2:
    case nir_op_frcp:
    case nir_op_frsq:
    case nir_op_fsqrt:
    case nir_op_fsin_normalized_2_pi:
    case nir_op_fcos_normalized_2_pi:
    case nir_op_imul:
    case nir_op_umul_high: return costs_.quarter_rate;
    default: return costs_.ordinary;
  }
}

// A single reader in the run takes it from the other lane by DPP.
bool Plan::needs_broadcast(nir_alu_instr* alu) const {
  unsigned in_run = 0;
  nir_foreach_use_including_if (use, &alu->def) {
    if (nir_src_is_if(use) || !teams_by_member_.contains(nir_src_parent_instr(use))) return true;
    in_run += team_of(nir_src_parent_instr(use)) == 0;
  }
  return in_run > 1;
}

Cost Plan::cost() const {
  Cost total = 0;
  std::set<std::vector<Part>> operands;
  for (const Team& team : teams_) {
    const nir_alu_instr* first = team.members[0];
    if (!team.is_spread) {
      for (const nir_alu_instr* member : team.members) total += cost_of(member);
      continue;
    }
    total += cost_of(first);
    for (unsigned i = 0; i < nir_op_infos[first->op].num_inputs; i++) operands.insert(parts_of(team, i));
    for (nir_alu_instr* member : team.members) total += needs_broadcast(member) * costs_.ordinary;
  }
  for (const std::vector<Part>& parts : operands) {
    const auto moves = std::ranges::count(parts, false, &Part::is_in_place);
    total += (std::ssize(parts) - 1 + moves) * costs_.ordinary;
  }
  return total;
}

}  // namespace halfwave::quads
