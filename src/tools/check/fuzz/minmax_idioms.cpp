// SPDX-License-Identifier: MIT
// Medians, clamps, networks and selects.
#include "tools/check/fuzz/generator.h"

namespace halfwave::check {

using enum Scalar;

MinMax Generator::spelling(Scalar of) {
  if (random_.percent(20)) return compare_and_select(random_.pick({Op::Less, Op::LessEqual}));
  return is_float(of) && random_.percent(30) ? nan_aware_min_max() : glsl_min_max();
}

// Sometimes an operation has its own spelling, modifiers, flags or signedness.
MinMax Generator::unreliable(Scalar of) {
  const MinMax usual = spelling(of);
  const auto vary = [this, usual, of](bool is_min) {
    return [this, usual, of, is_min](Value x, Value y) {
      if (random_.percent(10)) decorate();
      const MinMax ops = random_.percent(10) ? spelling(of) : usual;
      const auto& op = is_min ? ops.min : ops.max;
      if (!random_.percent(6)) return op(x, y);
      if (is_float(of)) return random_.percent(50) ? op(-x, y) : -(is_min ? ops.max : ops.min)(-x, -y);
      const Scalar other = with_other_sign(of);
      return bitcast(op(bitcast(x, other), bitcast(y, other)), of);
    };
  };
  return {vary(true), vary(false)};
}

void Generator::median_or_near_miss() {
  const Type of = type();
  Values v = pool_.operands(of, 2);
  v.push_back(pool_.factor(of));
  if (features_.trinary_minmax && random_.percent(25)) {
    return pool_.add(b_.apply(random_.pick({Op::Mid3, Op::Mid3, Op::Min3, Op::Max3}), {v[0], v[1], v[2]}));
  }
  const MinMax ops = unreliable(of.scalar);
  const unsigned order = random_.below(kMedianOrders);
  pool_.add(pool_.modified(median(random_.percent(50) ? ops : ops.dual(), v[0], v[1], v[2], order)));
}

void Generator::bounded() {
  const Type of = type();
  const Value x = pool_.operand(of);
  Value low = random_.percent(60) ? pool_.constant(of) : pool_.operand(of);
  Value high = random_.percent(60) ? pool_.constant(of) : pool_.operand(of);
  if (random_.percent(50)) {
    const MinMax ops = unreliable(of.scalar);
    return pool_.add(random_.percent(50) ? ops.min(ops.max(x, low), high) : ops.max(ops.min(x, high), low));
  }
  // Reversed bounds make a clamp undefined, which tests nothing.
  if (random_.percent(70)) {
    const Value least = min(low, high);
    high = max(low, high);
    low = least;
  }
  pool_.add(b_.apply(is_float(of.scalar) && random_.percent(30) ? Op::NClamp : Op::Clamp, {x, low, high}));
}

void Generator::network() {
  const Scalar of = scalar();
  const Type each(of, random_.pick({1, 1, 1, 2}));
  Values v(random_.percent(10) ? 9 : random_.between(3, 5));
  for (Value& value : v) value = pool_.factor(each);
  const Network regular = v.size() == 9 ? median_of_nine_network() : sorting_network(v.size());
  std::vector steps(regular.begin(), regular.end());
  for (auto& [first, second] : steps) {
    if (random_.percent(10)) second = (first + 1 + random_.below(v.size() - 1)) % v.size();
  }
  v = run_network(unreliable(of), steps, v);
  for (size_t n = 0; n < v.size(); n++) {
    if (n == v.size() / 2 || random_.percent(30)) pool_.add(v[n]);
  }
}

Value Generator::condition(Value x) {
  const Value y = random_.percent(45) ? b_.constant(x.type(), 0) : pool_.factor(x.type());
  const Op op = random_.pick({Op::Less, Op::Less, Op::Less, Op::LessEqual, Op::Equal});
  const Value holds = random_.percent(70) ? b_.apply(op, {x, y}) : b_.apply(op, {y, x});
  return random_.percent(15) ? ~holds : holds;
}

void Generator::selection() {
  const Type of = type();
  const Value x = pool_.operand(of);
  const Value tested = random_.percent(70) ? x : pool_.operand(random_.percent(50) ? of : Type(scalar()));
  const Value holds = condition(tested);
  const Value changed = random_.percent(60) ? step(x) : pool_.factor(of);
  const Value kept = random_.percent(70) ? x : pool_.factor(of);
  pool_.add(random_.percent(50) ? select(holds, changed, kept) : select(holds, kept, changed));
}

void Generator::leaky_relu() {
  const Value x = pool_.operand({usable(F16), random_.pick({2U, 4U})});
  const Value zero = b_.constant(x.type(), random_.percent(90) ? 0 : 0.5);
  const Op op = random_.pick({Op::Less, Op::LessEqual});
  const Value holds = random_.percent(50) ? b_.apply(op, {x, zero}) : b_.apply(op, {zero, x});
  const Value scaled = x * (random_.percent(60) ? pool_.input(x.type()) : pool_.factor(x.type()));
  const Value other = random_.percent(75) ? x : step(x);
  pool_.add(random_.percent(50) ? select(holds, scaled, other) : select(holds, other, scaled));
}

}  // namespace halfwave::check
