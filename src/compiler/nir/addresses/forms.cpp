// SPDX-License-Identifier: MIT
#include "compiler/nir/addresses/forms.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace halfwave::addresses {
namespace {

constexpr u64 kWraps = u64{1} << 32;
// Rows are padded to whole blocks of at most 256 elements.
constexpr unsigned kMaxAlignedBits = 8;
// A part below this needs no test, and all such parts of a sum stay below it together.
constexpr unsigned kSmallBits = 24;

unsigned zeros_of(u32 number) { return std::countr_zero(number); }

void tidy(std::vector<Condition>& conditions) {
  std::erase_if(conditions, [](const Condition& each) { return each.right_bits >= 32; });
  std::ranges::sort(conditions);
  const auto repeats =
      std::ranges::unique(conditions, {}, [](const Condition& each) { return std::pair(each.value, each.bits); });
  conditions.erase(repeats.begin(), repeats.end());
}

template <typename Predicate>
Form take_terms(Form& x, Predicate is_taken) {
  Form taken;
  std::ranges::copy_if(x.terms, std::back_inserter(taken.terms), is_taken);
  std::erase_if(x.terms, is_taken);
  return taken;
}

// Divides by the power of two that every factor has, and returns it.
unsigned take_common_zeros(Form& x, unsigned at_most) {
  unsigned common = std::min(at_most, zeros_of(x.constant));
  for (const Term term : x.terms) common = std::min(common, zeros_of(term.factor));
  for (Term& term : x.terms) term.factor >>= common;
  x.constant >>= common;
  return common;
}

}  // namespace

bool Form::is_right_in(unsigned bits) const {
  return std::ranges::all_of(conditions, [&](const Condition& each) { return each.right_bits >= bits; });
}

unsigned Algebra::zeros(Term term) const { return zeros_of(term.factor) + expressions_[term.atom].zeros; }

unsigned Algebra::zeros(const Form& x) const {
  unsigned fewest = zeros_of(x.constant);
  for (const Term term : x.terms) fewest = std::min(fewest, zeros(term));
  return fewest;
}

u64 Algebra::max(const Form& x) const {
  u64 sum = x.constant;
  for (const Term term : x.terms) sum += std::min(u64{term.factor} * expressions_[term.atom].max, kWraps);
  return sum;
}

bool Algebra::is_divergent(const Form& x) const {
  return std::ranges::any_of(x.terms, [&](Term term) { return expressions_[term.atom].divergent; });
}

Form Algebra::of(Expr expr) const {
  if (expressions_.is_constant(expr)) return {{}, expressions_[expr].max, {}};
  return {{{expr, 1}}, 0, {}};
}

Form Algebra::add(const Form& x, const Form& y) {
  Form sum{{}, x.constant + y.constant, x.conditions};
  std::ranges::merge(x.terms, y.terms, std::back_inserter(sum.terms), {}, &Term::atom, &Term::atom);
  for (std::size_t i = 1; i < sum.terms.size(); i++) {
    if (sum.terms[i].atom == sum.terms[i - 1].atom) sum.terms[i].factor += std::exchange(sum.terms[i - 1].factor, 0);
  }
  std::erase_if(sum.terms, [](Term term) { return term.factor == 0; });
  sum.conditions.insert(sum.conditions.end(), y.conditions.begin(), y.conditions.end());
  tidy(sum.conditions);
  return sum;
}

Form Algebra::scale(Form x, u32 factor) {
  for (Term& term : x.terms) term.factor *= factor;
  std::erase_if(x.terms, [](Term term) { return term.factor == 0; });
  x.constant *= factor;
  for (Condition& condition : x.conditions) condition.right_bits += zeros_of(factor);
  tidy(x.conditions);
  return x;
}

std::optional<Form> Algebra::multiply(const Form& x, const Form& y) {
  if (y.is_constant()) return scale(x, y.constant);
  if (x.is_constant()) return scale(y, x.constant);
  if (is_divergent(x) && is_divergent(y)) return std::nullopt;

  // The stride stays whole, and the other factor is taken apart.
  const auto rank = [&](const Form& form) {
    return std::tuple(is_divergent(form), expressions_[build(form)].depth, form.constant != 0);
  };
  const auto& [index, stride] = rank(x) >= rank(y) ? std::tie(x, y) : std::tie(y, x);
  Form product = add(scale({stride.terms, stride.constant, {}}, index.constant),
                     add({{}, 0, x.conditions}, {{}, 0, y.conditions}));
  Form unit = stride, rest = index;
  const u32 unit_factor = u32{1} << take_common_zeros(unit, 31);
  while (!rest.terms.empty()) {
    const Node first = expressions_[rest.terms[0].atom];
    Form part = take_terms(rest, [&](Term term) {
      const Node node = expressions_[term.atom];
      return node.divergent == first.divergent && node.depth == first.depth;
    });
    const u32 factor = unit_factor << take_common_zeros(part, 31);
    const Expr left = build(part), right = build(unit);
    product = add(product, scale(of(expressions_.multiply(left, right)), factor));
  }
  return product;
}

Form Algebra::take_multiples(Form& x, unsigned bits) const {
  Form multiples = take_terms(x, [&](Term term) { return zeros(term) >= bits; });
  multiples.constant = x.constant & ~low_bits(bits);
  x.constant -= multiples.constant;
  return multiples;
}

// The largest part that fits under the zeros of all else, and so carries into nothing: 3 * (id & 1) + 2 of
// 8 * x + 3 * (id & 1) + 10.
Form Algebra::take_low_terms(Form& x, unsigned bits) const {
  for (unsigned width = bits; width > 0; width--) {
    Form low{x.terms, x.constant, {}};
    Form high = take_multiples(low, width);
    if (max(low) >> width != 0) continue;
    high.conditions = std::move(x.conditions);
    x = std::move(high);
    return low;
  }
  return {};
}

// A product of variables, a quotient of one, or a factor of another term's: `(row + 1) * stride` leaves the last.
bool Algebra::is_stride(Expr atom, const Form& x) const {
  const auto unshifted = [&](Expr expr) {
    return expressions_[expr].kind == Kind::ShiftRight ? expressions_[expr].a : expr;
  };
  return std::ranges::any_of(x.terms, [&](Term term) {
    const Node product = expressions_[unshifted(term.atom)];
    if (product.kind != Kind::Multiply || expressions_.is_constant(product.b)) return false;
    return term.atom == atom || unshifted(product.a) == unshifted(atom) || unshifted(product.b) == unshifted(atom);
  });
}

// A program that divides `row * stride + column` by the size of a block nearly always has whole blocks in a row.
Form Algebra::assume_aligned(const Form& x, unsigned bits) {
  const auto is_unaligned_lane = [&](Term term) { return expressions_[term.atom].divergent && zeros(term) < bits; };
  if (bits > kMaxAlignedBits || std::ranges::none_of(x.terms, is_unaligned_lane)) return x;
  Form aligned{{}, x.constant, x.conditions};
  for (const Term term : x.terms) {
    Form part = of(term.atom);
    if (zeros(term) < bits && is_stride(term.atom, x)) {
      const Node node = expressions_[term.atom];
      const unsigned missing = bits - zeros_of(term.factor);
      Expr index = expressions_.constant(1), stride = term.atom;
      if (node.divergent && node.kind == Kind::Multiply) {
        std::tie(index, stride) =
            expressions_[node.a].divergent ? std::pair(node.a, node.b) : std::pair(node.b, node.a);
      }
      if (!expressions_[stride].divergent) {
        part = scale(of(expressions_.multiply(index, expressions_.shift_right(stride, missing))), u32{1} << missing);
        part.conditions = {{stride, low_bits(missing), 0}};
      }
    }
    aligned = add(aligned, scale(part, term.factor));
  }
  return aligned;
}

// A lane's index times a stride is tested by its stride, on the scalar unit.
Condition Algebra::below(Expr value, unsigned bits) {
  const Node node = expressions_[value];
  if (node.kind == Kind::Multiply && node.divergent) {
    const auto [index, stride] = expressions_[node.a].divergent ? std::pair(node.a, node.b) : std::pair(node.b, node.a);
    const unsigned index_bits = std::bit_width(expressions_[index].max);
    if (!expressions_.is_constant(stride) && index_bits <= bits / 2) return {stride, ~low_bits(bits - index_bits), 0};
  }
  return {value, ~low_bits(bits), 0};
}

// The first part that may be large has to be below 2^31, the next below 2^30, and so on.
std::vector<Condition> Algebra::conditions_of_no_wrap(const Form& rest, const Form& multiples) {
  if (max(rest) + max(multiples) < kWraps) return {};
  Form uniform = rest;
  const Form lanes = take_terms(uniform, [&](Term term) { return expressions_[term.atom].divergent; });
  std::vector<Term> terms = multiples.terms;
  if (max(lanes) >> kSmallBits == 0) {
    terms.insert(terms.end(), {{build(lanes), 1}, {build(uniform), 1}});
  } else {
    terms.push_back({build(rest), 1});
  }
  u64 small = multiples.constant;
  std::erase_if(terms, [&](Term term) {
    const u64 largest = u64{term.factor} * expressions_[term.atom].max;
    if (largest >> kSmallBits == 0) small += largest;
    return largest >> kSmallBits == 0;
  });

  // Where a row starts tends to be larger than how far a loop has come.
  std::ranges::stable_sort(
      terms, {}, [&](Term term) { return std::pair(expressions_[term.atom].depth, !is_stride(term.atom, multiples)); });
  const Condition never{expressions_.constant(1), 1, 0};
  std::vector<Condition> conditions;
  unsigned bits = 32;
  for (const Term term : terms) {
    const unsigned factor_bits = std::bit_width(term.factor - 1);
    if (--bits <= std::max(factor_bits, kSmallBits)) return {never};
    if (expressions_[term.atom].max >> (bits - factor_bits) != 0)
      conditions.push_back(below(term.atom, bits - factor_bits));
  }
  return small >> bits == 0 ? conditions : std::vector{never};
}

// 8 * id >> 5 is id >> 2, unless it wraps.
Expr Algebra::quotient(const Form& x, unsigned count) {
  Form reduced = x;
  const unsigned common = max(x) < kWraps ? take_common_zeros(reduced, count) : 0;
  return expressions_.shift_right(build(reduced), count - common);
}

Form Algebra::shift_right(const Form& x, unsigned count, Trust trust) {
  if (count == 0) return x;
  Form rest = trust == Trust::AlignedStrides ? assume_aligned(x, count) : x;
  take_low_terms(rest, count);
  // A negative constant would always wrap.
  const u32 negative = rest.constant > INT32_MAX ? std::exchange(rest.constant, 0) : 0;
  Form multiples = take_multiples(rest, count);
  rest.constant += negative;

  std::vector<Condition> no_wrap;
  if (multiples != Form{}) no_wrap = conditions_of_no_wrap(rest, multiples);
  if (!no_wrap.empty() && trust == Trust::Nothing) {
    rest = add(rest, std::exchange(multiples, {}));
    no_wrap.clear();
  }

  Form result = add(of(quotient(rest, count)), {{}, multiples.constant >> count, {}});
  for (const Term term : multiples.terms) {
    const unsigned from_factor = std::min(zeros_of(term.factor), count);
    result =
        add(result, scale(of(expressions_.shift_right(term.atom, count - from_factor)), term.factor >> from_factor));
  }
  for (const Condition& each : rest.conditions)
    result.conditions.push_back({each.value, each.bits, std::max(each.right_bits, count) - count});
  for (const Condition& each : no_wrap) result.conditions.push_back({each.value, each.bits, 32 - count});
  tidy(result.conditions);
  return result;
}

Form Algebra::truncate(Form x, unsigned bits) const {
  take_multiples(x, bits);
  std::erase_if(x.conditions, [&](const Condition& each) { return each.right_bits >= bits; });
  return x;
}

Form Algebra::mask(const Form& x, u32 bits, Trust trust) {
  if (bits == 0) return {};
  const unsigned low = zeros_of(bits), high = std::bit_width(bits);
  Form rest = truncate(trust == Trust::AlignedStrides ? assume_aligned(x, high) : x, high);
  Form kept;
  if (bits == (low_bits(high) & ~low_bits(low))) {
    take_low_terms(rest, low);
    if (high == 32 || max(rest) >> high == 0) {
      kept = take_multiples(rest, low);
    } else if (low == 0) {
      kept = take_low_terms(rest, high);
    }
  }
  kept.conditions = rest.conditions;
  return add(kept, of(expressions_.mask(build(rest), bits)));
}

// Terms with the same factor are added first.
Expr Algebra::build_in_order(std::vector<Term> terms) {
  const auto key = [&](Term term) { return std::pair(expressions_[term.atom].depth, term.factor); };
  std::ranges::stable_sort(terms, {}, key);
  Expr sum = Expressions::kZero, group = Expressions::kZero;
  for (std::size_t i = 0; i < terms.size(); i++) {
    group = expressions_.add(group, terms[i].atom);
    if (i + 1 < terms.size() && key(terms[i + 1]) == key(terms[i])) continue;
    sum = expressions_.add(sum, expressions_.scale(std::exchange(group, Expressions::kZero), terms[i].factor));
  }
  return sum;
}

Expr Algebra::build(const Form& x) {
  Form uniform = x;
  Form early = take_terms(uniform, [&](Term term) { return expressions_[term.atom].divergent; });
  const Expr terms = build_in_order(uniform.terms);
  const Expr scalar = expressions_.add(terms, expressions_.constant(x.constant));
  const Form late =
      take_terms(early, [&](Term term) { return expressions_[term.atom].depth > expressions_[scalar].depth; });
  if (early.terms.empty()) return expressions_.add(build_in_order(late.terms), scalar);
  const Expr first = expressions_.add(build_in_order(early.terms), scalar);
  return expressions_.add(first, build_in_order(late.terms));
}

}  // namespace halfwave::addresses
