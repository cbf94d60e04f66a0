// SPDX-License-Identifier: MIT
#include "compiler/nir/integers/sums.h"

#include <map>

#include "compiler/nir/integers/integers.h"

namespace halfwave {
namespace integers {

Plan plan_addends(const PassContext& context, Expander& expander, std::span<const Addend> addends, Cost addition) {
  std::vector<std::optional<Polynomial>> polynomials(addends.size());
  bool has_terms = false;
  for (std::size_t i = 0; i < addends.size(); i++) {
    const Lane lane = addends[i].lane;
    const std::optional<Polynomial> polynomial =
        lane.def->divergent || lane.is_constant() ? expander.expand(lane) : std::nullopt;
    if (!polynomial) continue;
    polynomials[i].emplace(Polynomial{.terms = {}, .cost = addition}).add(*polynomial, addends[i].coefficient);
    has_terms |= !polynomial->terms.empty();
  }
  return has_terms ? plan_sum(context, polynomials) : Plan{};
}

namespace {

struct Sum {
  Lane root;
  // In program order.
  std::vector<Addend> addends;
  Plan plan;
};

bool may_be_root(Lane lane) {
  const nir_op op = lane.op();
  // ACO moves such a constant into the instruction that reads the address.
  const bool is_offset = op == nir_op_iadd && lane.alu()->no_unsigned_wrap &&
                         (lane.source(0).is_constant() || lane.source(1).is_constant());
  return (is_addition(lane) || op == nir_op_imul || op == nir_op_iabs || op == nir_op_imax || op == nir_op_bcsel ||
          op == nir_op_ior) &&
         is_vector_integer(lane) && !is_offset;
}

// What cannot be expanded is a field of itself.
bool is_product_or_distance(const std::optional<Polynomial>& polynomial) {
  return polynomial &&
         std::ranges::count(polynomial->terms, Term::Kind::Single, &Term::kind) < std::ssize(polynomial->terms);
}

nir_def* add_group(nir_builder* b, const Group& group, nir_def* total) {
  std::array<nir_def*, 2> operands{};
  for (unsigned i = 0; i < 2; i++) {
    const std::optional<Slice>& half = group.operands[i].slices[0];
    const bool reads_half = nir_op_infos[group.op].input_types[0] != nir_type_uint32 && half;
    operands[i] = !reads_half ? group.operands[i].build(b)
                  : half->word.bits() == 16
                      ? nir_channel(b, half->word.def, half->word.component + half->offset / 16)
                      : nir_channel(b, nir_unpack_32_2x16(b, half->read_word(b)), half->offset / 16);
  }
  return nir_build_alu3(b, group.op, operands[0], operands[1], total ? total : nir_imm_int(b, 0));
}

nir_def* add_multiple(nir_builder* b, nir_def* total, nir_def* value, std::int64_t factor) {
  if (!total) return nir_imul_imm(b, value, factor);
  return nir_build_alu2(b, factor < 0 ? nir_op_isub : nir_op_iadd, total, nir_imul_imm(b, value, std::abs(factor)));
}

// Each term is added where it was before, so that no value stays in a register for longer. A narrow sum is the low
// bits.
void rewrite(const PassContext& context, const Sum& sum) {
  const Plan& plan = sum.plan;
  nir_builder b = nir_builder_at(nir_before_instr(sum.addends[0].place));
  std::map<std::int64_t, nir_def*> by_scale;
  nir_def*& total = by_scale[1];
  if (static_cast<std::int32_t>(plan.constant) != 0) total = nir_imm_int(&b, static_cast<int>(plan.constant));

  std::vector<const Group*> groups(plan.groups.size());
  std::ranges::transform(plan.groups, groups.begin(), [](const Group& group) { return &group; });
  std::ranges::stable_sort(groups, {}, &Group::last_addend);
  auto next = groups.begin();
  for (std::size_t i = 0; i < sum.addends.size(); i++) {
    const Addend& addend = sum.addends[i];
    b.cursor = nir_before_instr(addend.place);
    if (!plan.is_replaced[i]) total = add_multiple(&b, total, nir_u2u32(&b, addend.lane.read(&b)), addend.coefficient);
    for (; next != groups.end() && (*next)->last_addend == i; ++next) {
      context.made((*next)->has_distances ? Rule::SumOfDistances : Rule::IntegerDot, sum.root.instr());
      by_scale[(*next)->scale] = add_group(&b, **next, by_scale[(*next)->scale]);
    }
  }
  b.cursor = nir_before_instr(sum.root.instr());
  for (const auto& [scale, part] : by_scale) {
    if (scale != 1) total = add_multiple(&b, total, part, scale);
  }
  nir_def_rewrite_uses(sum.root.def, nir_u2uN(&b, total, sum.root.bits()));
}

// What stays as written and is ready in time starts the sum for free.
void start_with_ready_addend(Sum& sum) {
  nir_instr* start = sum.addends[0].place;
  for (std::size_t i = 0; i < sum.addends.size(); i++) {
    const Addend& addend = sum.addends[i];
    if (sum.plan.is_replaced[i] || addend.coefficient != 1 || addend.lane.instr()->index >= start->index) continue;
    sum.addends.insert(sum.addends.begin(), {addend.lane, 1, start});
    sum.plan.is_replaced[i] = true;
    sum.plan.is_replaced.insert(sum.plan.is_replaced.begin(), false);
    for (Group& group : sum.plan.groups) group.last_addend++;
    return;
  }
}

}  // namespace
}  // namespace integers

bool form_integer_dots(const PassContext& context) {
  using namespace integers;
  nir_metadata_require(context.impl, nir_metadata_divergence | nir_metadata_instr_index);
  Expander expander(context);
  LaneMap<char> is_inner(context.impl, false);
  std::vector<Sum> sums;
  nir_foreach_block_reverse (block, context.impl) {
    nir_foreach_instr_reverse (instr, block) {
      const Lane root{nir_instr_def(instr)};
      if (!root || !may_be_root(root) || is_inner.at(root)) continue;
      std::vector<Lane> additions;
      Sum sum{root, expander.flatten(root, additions), {}};
      if (additions.empty() && !is_product_or_distance(expander.expand(root))) continue;
      std::ranges::stable_sort(sum.addends, {}, [](const Addend& addend) { return addend.place->index; });
      const Cost addition =
          additions.empty() ? 0
                            : expander.share_of(additions.back(), 0) * std::ssize(additions) / std::ssize(sum.addends);
      sum.plan = plan_addends(context, expander, sum.addends, addition);
      for (const Lane lane : additions) is_inner[lane] = true;
      if (sum.plan.groups.empty() || (sum.plan.saving < context.costs.min_gain_of_dots() && !context.settings.eager))
        continue;
      for (std::size_t i = 0; i < sum.addends.size(); i++)
        is_inner[sum.addends[i].lane] |= sum.plan.is_replaced[i] && expander.reads().at(sum.addends[i].lane) == 1;
      start_with_ready_addend(sum);
      sums.push_back(std::move(sum));
    }
  }
  // Readers go first, so that what they read is replaced in them too.
  for (const Sum& sum : sums) rewrite(context, sum);
  return !sums.empty();
}

}  // namespace halfwave
