// SPDX-License-Identifier: MIT
// Arithmetic that can be paired, summed, narrowed or converted.
#include "tools/check/fuzz/generator.h"

namespace halfwave::check {

using enum Scalar;

void Generator::arithmetic() {
  Value x = pool_.operand(type());
  for (int n = random_.between(1, 3); n > 0; n--) x = step(pool_.modified(x));
  pool_.add(x);
}

// Scalar chains side by side, which mostly do the same to the components of the same vectors.
void Generator::twins() {
  const Scalar of = random_.percent(75) ? usable(F16) : random_.pick({I16, U16});
  const Type whole(of, random_.pick({2, 2, 3, 4, 4}));
  Values lanes = components(pool_.operand(whole));
  for (int depth = random_.between(1, 4); depth > 0; depth--) {
    const Op shared = operation(of);
    const Value ys = pool_.factor(whole);
    const Value zs = pool_.factor(whole);
    const Values before = lanes;
    for (unsigned n = 0; n < lanes.size(); n++) {
      const Op op = random_.percent(85) ? shared : operation(of);
      const Value y = pool_.modified(random_.percent(90) ? ys[n] : random_.pick(before));
      lanes[n] = random_.percent(80) ? compute(op, before[n], y, zs[n]) : compute(op, y, zs[n], before[n]);
      if (is_float(of) && random_.percent(4)) lanes[n] = clamp(lanes[n], 0, 1);
    }
  }
  if (random_.percent(80)) return pool_.add(vec(lanes));
  for (Value lane : lanes) pool_.add(lane);
}

Value Generator::combine_in_any_order(Op op, Values terms) {
  const bool in_order = random_.percent(50);
  while (terms.size() > 1) {
    const Value last = terms.back();
    terms.pop_back();
    Value& other = in_order ? terms.back() : terms[random_.below(terms.size())];
    other = compute(op == Op::Add && random_.percent(15) ? Op::Sub : op, other, last, last);
    if (terms.size() > 1 && random_.percent(4)) pool_.add(other);
  }
  return terms[0];
}

void Generator::reduction() {
  const Scalar of = scalar();
  Values terms;
  for (int n = random_.between(1, 3); n > 0; n--) {
    Value part = pool_.operand({of, random_.pick({2U, 3U, 4U, 4U})});
    if (random_.percent(30)) part = part * pool_.factor(part.type());
    for (Value term : components(part)) terms.push_back(term);
  }
  pool_.add(combine_in_any_order(random_.pick({Op::Add, Op::Add, Op::Add, Op::Min, Op::Max}), terms));
}

// Without f16 arithmetic, halves come straight from memory.
Value Generator::widened_halves(unsigned count) {
  const Type halves(F16, count);
  return convert(features_.f16_arithmetic ? pool_.factor(halves) : pool_.input(halves), F32);
}

void Generator::dot_product() {
  Values terms;
  if (random_.percent(70)) terms.push_back(pool_.factor(F32));
  for (int n = random_.between(1, 3); n > 0; n--) {
    const unsigned count = random_.pick({2, 2, 3, 4});
    const Value x = pool_.modified(widened_halves(count));
    const Value y = random_.percent(85) ? widened_halves(count) : pool_.factor({F32, count});
    const Values products = random_.percent(30) ? Values{dot(x, y)} : components(x * y);
    terms.insert(terms.end(), products.begin(), products.end());
  }
  pool_.add(combine_in_any_order(Op::Add, terms));
}

// Each half is read many times.
void Generator::outer_product() {
  const Value columns = convert(pool_.input({F16, 4}), F32);
  const Value rows = widened_halves(4);
  for (unsigned n = 0, count = random_.between(3, 4); n < count; n++) {
    const Value row = pool_.modified(rows[n]);
    pool_.add(fma(row, columns, pool_.operand({F32, 4})));
  }
}

void Generator::conversion() {
  if (random_.percent(15)) return pool_.add(pack_half(pool_.operand({F32, 2})));
  if (random_.percent(15)) return pool_.add(unpack_half(pool_.operand(U32)));
  if (random_.percent(25)) return keep(convert(pool_.modified(pool_.operand({F64, width()})), F16));
  Value x = pool_.operand(type());
  if (random_.percent(10)) x = convert(x, F64);
  pool_.add(convert(x, any_scalar()));
}

void Generator::through_f32() {
  const unsigned count = width();
  Value x = widened_halves(count);
  for (int n = random_.pick({0, 1, 1, 1, 2}); n > 0; n--) {
    const Op op = operation(F32);
    const Value y = random_.percent(65) ? widened_halves(count) : pool_.factor({F32, count});
    x = pool_.modified(compute(op, x, y, widened_halves(count)));
    if (random_.percent(10)) x = clamp(x, 0, 1);
    if (random_.percent(10)) x = select(condition(y), x, y);
  }
  keep(convert(random_.percent(15) ? pool_.operand({F32, count}) : x, F16));
}

void Generator::relaxed() {
  const Values v = pool_.operands({F32, width()}, 2);
  b_.relaxed = true;
  const Value x = clamp(v[0], -1, 1);
  Value result = v[1];
  for (int n = random_.between(2, 10); n > 0; n--) result = random_.percent(85) ? result * x + v[1] : step(result);
  b_.relaxed = false;
  pool_.add(result);
}

void Generator::shuffle() {
  const Type of(scalar(), 1);
  pool_.add(vec(pool_.operands(of, random_.between(2, 4))));
}

// The halves of a 32-bit result, which only some of its modifiers and shifts reach.
void Generator::halves_of_word() {
  Value word = pool_.operand(random_.pick({F32, U32, I32}));
  if (is_float(word.type().scalar)) {
    word = random_.percent(70) ? -word : abs(word);
  } else {
    const Op op = random_.pick({Op::ShiftRight, Op::ShiftLeft, Op::Xor, Op::And});
    const bool shifts = op == Op::ShiftRight || op == Op::ShiftLeft;
    word = b_.apply(op, {word, shifts ? 16 : random_.pick<double>({0x8000, 0x80008000, 0x7fff7fff, 0xffff0000})});
  }
  const Value halves = bitcast(word, features_.f16_arithmetic && random_.percent(75) ? F16 : I16);
  pool_.add(step(random_.percent(50) ? halves : swizzle(halves, {1, 0})));
}

}  // namespace halfwave::check
