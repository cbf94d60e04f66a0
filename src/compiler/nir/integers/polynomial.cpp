// SPDX-License-Identifier: MIT
#include "compiler/nir/integers/polynomial.h"

#include <algorithm>

#include "compiler/nir/fields.h"
#include "compiler/nir/integers/distance.h"

namespace halfwave::integers {
namespace {

constexpr unsigned kMaxDepth = 6;
constexpr std::size_t kMaxTerms = 16;
constexpr unsigned kWidestField = 16;

using Kind = Term::Kind;

// Coefficients count modulo 2^32.
std::int64_t wrapped(std::int64_t value) { return static_cast<std::int32_t>(value); }

void add_term(Polynomial& sum, const Term& term) {
  const auto like = std::ranges::find_if(
      sum.terms, [&](const Term& other) { return other.kind == term.kind && other.slices == term.slices; });
  Term& total = like == sum.terms.end() ? sum.terms.emplace_back(term.kind, term.slices, 0) : *like;
  total.coefficient = wrapped(total.coefficient + term.coefficient);
  std::erase_if(sum.terms, [](const Term& each) { return each.coefficient == 0; });
}

std::optional<Polynomial> multiplied(const Polynomial& a, const Polynomial& b) {
  Polynomial product;
  product.add(a, b.constant);
  product.add({b.terms}, a.constant);
  product.cost = a.cost + b.cost;
  for (const Term& x : a.terms) {
    for (const Term& y : b.terms) {
      if (x.kind != Kind::Single || y.kind != Kind::Single) return std::nullopt;
      const auto [first, second] = std::minmax(x.slices[0], y.slices[0]);
      add_term(product, {Kind::Product, {first, second}, wrapped(x.coefficient * y.coefficient)});
    }
  }
  return product;
}

// Whether the polynomial's exact value always lies in a range of at most 16 bits.
bool stays_within(const Polynomial& polynomial, Range allowed) {
  Range sum{polynomial.constant, polynomial.constant};
  for (const Term& term : polynomial.terms) {
    if (std::abs(term.coefficient) > UINT16_MAX) return false;
    Range range = term.slices[0].range();
    if (term.kind == Kind::Product) range = range * term.slices[1].range();
    if (term.kind == Kind::Distance) range = {0, std::max(range.high, term.slices[1].range().high)};
    sum = sum + range * Range{term.coefficient, term.coefficient};
  }
  return sum.is_within(allowed);
}

Slice in_register(const Field& field) {
  const Lane word = field.word;
  const bool is_upper = word.bits() == 16 && word.component % 2 == 1;
  return {{word.def, word.component - is_upper}, field.offset + (is_upper ? 16 : 0), field.width, field.is_signed};
}

}  // namespace

Range Slice::range() const { return is_signed ? Range::of_signed(width) : Range::of_unsigned(width); }

nir_def* Slice::read_word(nir_builder* b) const {
  nir_def* first = word.read(b);
  if (word.bits() == 32 || !has_own_register()) return nir_u2u32(b, first);
  return nir_pack_32_2x16_split(b, first, nir_channel(b, word.def, word.component + 1));
}

void Polynomial::add(const Polynomial& other, std::int64_t factor) {
  for (const Term& term : other.terms) add_term(*this, {term.kind, term.slices, wrapped(term.coefficient * factor)});
  constant = wrapped(constant + other.constant * factor);
  cost += other.cost;
}

Cost Expander::share_of(Lane lane, Cost sources) const {
  const Costs& costs = context_.costs;
  Cost own = lane.bits() == 16 ? costs.simple_16bit : costs.ordinary;
  // An addition usually joins another, or a product.
  if (lane.def->num_components > 1 || (lane.op() == nir_op_iadd && lane.bits() == 32))
    own = Costs::shared_by_two(costs.ordinary);
  if (!lane.def->divergent) own = costs.scalar();
  return (own + sources) / std::max(reads_.at(lane), 1u);
}

std::pair<Slice, Cost> Expander::slice_of(Lane lane, bool read_as_signed) const {
  const std::optional<Field> field = find_field(context_, reads_, lane, read_as_signed);
  if (field && field->shift == 0) return {in_register(*field), lane.def->divergent ? field->cost : 0};
  return {in_register({.word = lane, .width = lane.bits(), .is_signed = read_as_signed}), 0};
}

std::optional<Polynomial> Expander::expand_operation(Lane lane, unsigned depth) {
  if (is_conversion(lane)) {
    std::optional<Polynomial> inner = expand(lane.source(0), depth);
    const unsigned bits = lane.source(0).bits();
    const Range kept = extends_sign(lane) ? Range::of_signed(bits) : Range::of_unsigned(bits);
    return inner && (bits > lane.bits() || stays_within(*inner, kept)) ? inner : std::nullopt;
  }
  const nir_op op = lane.op();
  if (!is_addition(lane) && op != nir_op_imul && op != nir_op_ineg &&
      (op != nir_op_ishl || !lane.source(1).is_constant()))
    return std::nullopt;
  const std::optional<Polynomial> first = expand(lane.source(0), depth);
  const std::optional<Polynomial> second = first && op != nir_op_ineg ? expand(lane.source(1), depth) : Polynomial{};
  if (!first || !second) return std::nullopt;
  if (op == nir_op_imul) return multiplied(*first, *second);
  Polynomial result;
  result.add(*first, op == nir_op_ineg   ? -1
                     : op == nir_op_ishl ? wrapped(std::int64_t{1} << lane.source(1).as_uint() % lane.bits())
                                         : 1);
  if (is_addition(lane)) result.add(*second, op == nir_op_isub ? -1 : 1);
  return result;
}

std::optional<Polynomial> Expander::expand(Lane lane, unsigned depth) {
  if (lane.is_constant()) return Polynomial{{}, lane.as_int()};
  if (std::optional<Polynomial> distance = as_distance(*this, lane)) return distance;
  if (std::optional<Polynomial> result =
          depth < kMaxDepth && lane.alu() ? expand_operation(lane, depth + 1) : std::nullopt) {
    const bool only_converts = is_conversion(lane) && (context_.chip.has_sdwa() || lane.bits() < lane.source(0).bits());
    if (!only_converts) result->cost = share_of(lane, result->cost);
    // That is a field, and is priced as one.
    const bool only_extracts = is_conversion(lane) && result->terms.size() == 1 &&
                               result->terms[0].kind == Kind::Single && result->terms[0].coefficient == 1 &&
                               result->constant == 0;
    if (result->terms.size() <= kMaxTerms && !only_extracts) return result;
  }
  std::optional<Field> field = find_field(context_, reads_, lane, true);
  if (!field || field->width > kWidestField) return std::nullopt;
  // What the top bit stands for makes no difference modulo 2^bits.
  if (field->shift + field->width == lane.bits()) field->is_signed = false;
  // A 32-bit instruction reads a byte or a half only by SDWA, and then cannot have a third operand.
  const Cost widening =
      context_.chip.has_sdwa() ? Costs::shared_by_two(context_.costs.ordinary) : context_.costs.ordinary;
  const Cost cost = std::max(field->cost, lane.bits() == 32 ? widening / std::max(reads_.at(lane), 1u) : 0);
  const Term term{Kind::Single, {in_register(*field)}, wrapped(std::int64_t{1} << field->shift)};
  return Polynomial{{term}, 0, lane.def->divergent ? cost : 0};
}

std::vector<Addend> Expander::flatten(Lane root, std::vector<Lane>& additions) {
  std::vector<Addend> addends;
  for (std::vector<Addend> pending = {{root, 1, root.instr()}}; !pending.empty();) {
    const Addend next = pending.back();
    pending.pop_back();
    const Lane lane = next.lane;
    // What is uniform stays together, on the scalar unit.
    const bool belongs = lane == root || (reads_.at(lane) == 1 && lane.def->divergent &&
                                          lane.def->num_components == 1 && lane.instr()->block == root.instr()->block);
    if (!belongs || !is_addition(lane) || as_distance(*this, lane)) {
      addends.push_back(next);
      continue;
    }
    additions.push_back(lane);
    pending.push_back({lane.source(1), lane.op() == nir_op_isub ? -next.coefficient : next.coefficient, lane.instr()});
    pending.push_back({lane.source(0), next.coefficient, lane.instr()});
  }
  return addends;
}

}  // namespace halfwave::integers
