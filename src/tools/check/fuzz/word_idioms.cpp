// SPDX-License-Identifier: MIT
// Sums of small integers, and words that are packed from their parts.
#include <algorithm>

#include "tools/check/fuzz/generator.h"
#include "tools/check/program/integer_spellings.h"

namespace halfwave::check {

using enum Scalar;

namespace {

Scalar with_bits(Scalar of, unsigned bits) {
  const Scalar unsigned_type = bits == 8 ? U8 : bits == 16 ? U16 : U32;
  return is_signed_integer(of) ? with_other_sign(unsigned_type) : unsigned_type;
}

}  // namespace

// Mostly the fields of one word, in order.
Values Generator::fields_of_words(Scalar of, unsigned count, unsigned stride) {
  const Scalar word_type = random_.percent(70) ? with_bits(of, 32) : random_.pick({U32, I32});
  const Values words = {random_.percent(15) ? pool_.uniform_input(word_type) : pool_.operand(word_type),
                        pool_.input(word_type)};
  const unsigned width = random_.percent(75) ? stride : random_.between(2, static_cast<int>(stride));
  const unsigned within = random_.percent(50) ? 0 : stride - width;
  const unsigned first = random_.percent(70) ? 0 : random_.below(32 / stride);
  const bool is_reversed = random_.percent(15), is_cast = stride >= 8 && width == stride && random_.percent(50);
  Values fields;
  for (unsigned n = 0; n < count; n++) {
    const unsigned place = random_.percent(4) ? random_.below(64 / stride) : first + (is_reversed ? count - 1 - n : n);
    const Value word = words[place * stride / 32 % 2];
    const unsigned offset = place * stride % 32;
    const Value field =
        is_cast ? bitcast(word, with_bits(word_type, stride))[offset / stride] : field_of(word, offset + within, width);
    fields.push_back(convert(field, of));
  }
  return fields;
}

// Products, squares, distances or weighted fields.
Values Generator::small_terms(Scalar of) {
  const unsigned stride = random_.pick({4, 8, 8, 8, 16});
  const unsigned count = random_.percent(65) ? 32 / stride : random_.between(1, 9);
  const Values first = fields_of_words(of, count, stride);
  const Values second = fields_of_words(of, count, random_.percent(85) ? stride : 8);
  const unsigned kind = random_.below(6), spelling = random_.below(is_signed_integer(of) ? kDistanceSpellings : 3);
  const double bias = random_.pick({0, 0, 0, 8, 128, -3}), scale = random_.pick({1, 1, 1, -1, 4, 77});
  Values terms;
  for (unsigned n = 0; n < count; n++) {
    const Value a = first[n], b = second[n];
    const double weight =
        random_.percent(85) ? random_.between(kind % 2 == 0 ? -128 : 0, 127) : random_.pick({128, 255, 256, -129, 15});
    terms.push_back(kind == 0   ? (a - bias) * b * scale
                    : kind == 1 ? a * b
                    : kind == 2 ? distance(a, b, spelling)
                    : kind == 3 ? (a - b) * (a - b)
                                : a * (scale == 1 ? weight : scale));
  }
  return terms;
}

void Generator::integer_sum() {
  const Scalar of = random_.pick({I32, I32, U32, U32, I16, U16});
  Values terms = small_terms(of);
  if (random_.percent(20)) std::ranges::copy(small_terms(of), std::back_inserter(terms));
  if (random_.percent(20)) {
    const Scalar wide = random_.pick({I32, U32});
    for (Value& term : terms) term = convert(term, wide);
  }
  if (random_.percent(60)) terms.push_back(pool_.factor(terms[0].type()));
  if (random_.percent(10)) keep(terms[0]);
  pool_.add(combine_in_any_order(Op::Add, terms));
}

// Each component has an accumulator of its own.
void Generator::integer_accumulators() {
  if (nesting_ > 0) return integer_sum();
  const Scalar of = random_.pick({I32, U32});
  const Values first = pool_.operands(of, 4);
  const Values last = repeat(first, [&](const Values& carried) {
    const Values a = fields_of_words(of, 4, 8), b = fields_of_words(of, 4, 8);
    Values next;
    for (unsigned n = 0; n < 4; n++) next.push_back(carried[random_.percent(95) ? n : 0] + a[n] * b[n]);
    return next;
  });
  if (random_.percent(15)) keep(last[1]);
  pool_.add(combine_in_any_order(Op::Add, last));
}

void Generator::packed_word() {
  const unsigned kind = random_.below(4), count = kind == 3 ? 2 : 4;
  const Scalar of = kind == 3 ? random_.pick({I32, U32}) : random_.pick({I32, I32, I16, U32, U16});
  const auto near = [&](double bound) { return random_.percent(96) ? bound : bound + random_.pick({-1, 1}); };
  Values parts;
  if (kind == 0) {
    const Values a = fields_of_words(of, count, 8), b = fields_of_words(of, count, 8);
    const unsigned spelling = random_.below(kAverageSpellings);
    for (unsigned n = 0; n < count; n++) parts.push_back(average(a[n], b[n], random_.percent(80), spelling));
  }
  const bool is_floored = random_.percent(50);
  while (parts.size() < count) {
    const double low = near(kind == 3 && of == I32 ? INT16_MIN : 0), high = near(kind != 3   ? UINT8_MAX
                                                                                 : of == I32 ? INT16_MAX
                                                                                             : UINT16_MAX);
    const Value x = kind == 1 ? pool_.operand(F32) * 40 : pool_.operand(of);
    const Value bounded = random_.percent(50) ? min(max(x, low), high) : max(min(x, high), low);
    parts.push_back(kind == 1 ? convert(is_floored ? floor(bounded) : bounded, U32) : bounded);
  }
  pool_.add(pack_parts(parts, random_.below(kPackSpellings)));
}

void Generator::sign_or_field() {
  if (random_.percent(50)) {
    const Value word = pool_.operand(U32);
    const Value half = convert(word, random_.pick({U16, I16}));
    const Value shifted = half >> random_.between(1, 12);
    const Value field = random_.percent(70) ? shifted & random_.pick({1, 15, 31, 0x1c}) : shifted;
    return pool_.add(convert(field, random_.pick({U32, I32})));
  }
  const Type of(usable(F16), random_.pick({1U, 2U, 2U}));
  const Scalar bits = of.scalar == F16 ? U16 : U32;
  const Value magnitude = bitcast(abs(pool_.operand(of)), bits);
  const double sign = of.scalar == F16 ? 0x8000 : 0x80000000;
  const Value other = pool_.operand(magnitude.type());
  pool_.add(magnitude | (other & (random_.percent(90) ? sign : sign + 1)));
}

void Generator::decision_tree() {
  const Values v = pool_.operands(scalar(), 3);
  const Value third = random_.percent(85) ? v[2] : v[0];
  pool_.add(median_by_decisions(v[0], v[1], third, random_.below(kDecisionSpellings)));
}

}  // namespace halfwave::check
