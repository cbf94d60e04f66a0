// SPDX-License-Identifier: MIT
// Shared memory, loops and branches.
#include <algorithm>
#include <utility>

#include "tools/check/fuzz/generator.h"

namespace halfwave::check {

using enum Scalar;

constexpr unsigned kMaxNesting = 2;
constexpr unsigned kMaxPasses = 3;

void Generator::shared_memory() {
  if (diverged_) return shuffle();
  const Value x = pool_.operand(type());
  pool_.add(exchange(x, random_.below(std::min(b_.program.workgroup_size, 64U))));
}

// Bit fields of one word as indices into a table in shared memory.
void Generator::table_lookup() {
  if (diverged_) return bit_field();
  const Value table = pool_.operand(usable(random_.pick({F16, F32})));
  const Value word = pool_.operand(U32);
  const unsigned bits = random_.pick({2, 4, 4, 4, 5});
  const unsigned start = random_.below(9 - bits);
  Values entries(4);
  for (unsigned n = 0; n < 4; n++) entries[n] = exchange(table, field_of(word, start + 8 * n, bits));
  pool_.add(vec(entries));
}

Values Generator::nested(bool diverges, bool hides_its_values, const std::function<Values()>& body) {
  const bool was_diverged = std::exchange(diverged_, diverged_ || diverges);
  const size_t outer = pool_.size();
  nesting_++;
  Values results = body();
  nesting_--;
  diverged_ = was_diverged;
  if (hides_its_values) pool_.truncate(outer);
  return results;
}

// Adds a few idioms, and returns what becomes of `values`.
Values Generator::advanced(const Values& values) {
  for (Value value : values) pool_.add(value);
  add_idioms(random_.between(0, 2));
  const Scalar of = values[0].type().scalar;
  const Op shared = operation(of);
  const Value ys = pool_.operand({of, kMaxWidth});
  const Value zs = pool_.operand({of, kMaxWidth});
  Values results;
  for (unsigned n = 0; n < values.size(); n++) {
    const Value x = random_.percent(85) ? values[n] : random_.pick(values);
    if (x.type().width > 1 || random_.percent(15)) {
      results.push_back(random_.percent(75) ? step(x) : pool_.operand(x.type()));
    } else {
      results.push_back(shared == Op::Fma ? compute(shared, ys[n], zs[n], x) : compute(shared, x, ys[n], zs[n]));
    }
  }
  return results;
}

// Several scalars, which phis can carry in pairs, or some vectors.
Values Generator::carried_values() {
  const Type of = type();
  if (random_.percent(60)) return components(pool_.operand({of.scalar, random_.pick({2U, 2U, 3U, 4U})}));
  return pool_.operands(of, random_.between(1, 2));
}

void Generator::add_together(const Values& values) {
  if (values[0].type().width == 1 && random_.percent(60)) return pool_.add(vec(values));
  for (Value value : values) pool_.add(value);
}

Values Generator::repeat(const Values& first, const std::function<Values(const Values&)>& body) {
  const bool is_fixed = random_.percent(50);
  const Value count = is_fixed ? b_.constant(U32, random_.between(2, kMaxPasses)) : pool_.input(U32) & 3;
  const bool tests_first = random_.percent(60);
  const auto scoped_body = [&](Value pass, const Values& carried) {
    const Value outer_record = pool_.read_from(b_.invocation() ^ pass);
    Values next = nested(!is_fixed, tests_first, [&] { return body(carried); });
    pool_.read_from(outer_record);
    return next;
  };
  return tests_first ? b_.while_loop(count, kMaxPasses, first, scoped_body)
                     : b_.loop(count, kMaxPasses, first, scoped_body);
}

void Generator::loop() {
  if (nesting_ >= kMaxNesting) return twins();
  add_together(repeat(carried_values(), [&](const Values& carried) { return advanced(carried); }));
}

// Sums of products that a loop carries.
void Generator::accumulation() {
  if (nesting_ >= kMaxNesting) return dot_product();
  const Scalar of = usable(random_.pick({F16, F16, F32}));
  Values first(random_.between(1, 3));
  for (Value& value : first) value = random_.percent(50) ? step(pool_.operand(of)) : pool_.factor(of);
  add_together(repeat(first, [&](Values sums) {
    for (Value& sum : sums) {
      const unsigned count = random_.pick({2, 3, 4, 4, 4});
      const auto factor = [&] { return of == F32 ? widened_halves(count) : pool_.factor({F16, count}); };
      const Value x = factor();
      Values terms = components(random_.percent(85) ? x * factor() : x);
      terms.push_back(sum);
      sum = combine_in_any_order(Op::Add, terms);
    }
    return sums;
  }));
}

void Generator::branch() {
  if (nesting_ >= kMaxNesting) return selection();
  const Values before = carried_values();
  add_together(b_.branch(condition(pool_.operand(scalar())), before,
                         [&] { return nested(true, true, [&] { return advanced(before); }); }));
}

}  // namespace halfwave::check
