// SPDX-License-Identifier: MIT
#include "tools/check/fuzz/ordinary/expressions.h"

#include <algorithm>
#include <cmath>

namespace halfwave::check {
namespace {

using enum Scalar;

// Four products of these, and a subgroup's sum of them, stay within kMaxExactFloat.
constexpr double kMaxFactor = 16;
constexpr unsigned kLargestSubgroup = 128;
static_assert(kMaxFactor * kLargestSubgroup <= kMaxExactFloat);

}  // namespace

Expressions::Expressions(Builder& builder, Random& random, const Features& features, const Place& place)
    : b_(builder),
      random_(random),
      features_(features),
      place_(place),
      kinds_(random, {30, 24, 12, 6, 12, 10, 4, 8}),
      variable_percent_(random.pick({50, 75, 95})),
      repeat_percent_(random.pick({0, 10, 50})) {
  for (Scalar& favourite : favourites_) favourite = any_scalar();
}

Scalar Expressions::any_scalar() {
  const Scalar scalar = random_.pick({F16, F16, F16, F16, U16, U16, I16, I16, U8, U8, I8, F32, U32, I32});
  return scalar == F16 && !features_.f16_arithmetic ? F32 : scalar;
}

Type Expressions::type() {
  const Scalar scalar = random_.percent(88) ? favourites_[random_.percent(25)] : any_scalar();
  return {scalar, random_.pick({1U, 2U, 2U, 3U, 4U, 4U, 4U})};
}

Value Expressions::storable(Type type, int depth) { return within(type, depth, kMaxExactInput).value; }

Value Expressions::input(Type type) {
  Value record = random_.percent(15) ? b_.group_start() : b_.invocation();
  if (!place_.passes.empty() && random_.percent(60)) record = record + random_.pick(place_.passes);
  const Value value = b_.input(type, record);
  b_.program.inputs.back() = {type, random_.below(1000000), Draw::Exact};
  return value;
}

Value Expressions::constant(Type type) {
  const auto number = [&]() -> double {
    if (is_float(type.scalar) || random_.percent(70))
      return random_.between(is_signed_integer(type.scalar) || is_float(type.scalar) ? -4 : 0, 7);
    return random_.pick<double>({15, 64, 127, 128, 255, 256, 0x3c00, 0x7fff, 0x8000, -1, -17});
  };
  std::vector<double> numbers(type.width, number());
  if (random_.percent(50)) std::ranges::generate(numbers, number);
  return b_.constants(type.scalar, numbers);
}

Value Expressions::small_number(unsigned count, bool is_uniform) {
  if (!place_.passes.empty() && random_.percent(25)) return random_.pick(place_.passes) & (count - 1);
  if (!is_uniform) return (random_.percent(50) ? input(U32) : any(U32, 1).value) & (count - 1);
  const Value value = b_.uniform_input(U32);
  b_.program.inputs.back() = {U32, random_.below(1000000), Draw::Exact};
  return value & (count - 1);
}

Value Expressions::index_into(Value variable) {
  const uint64_t length = b_.program.nodes[variable.id].literals[0];
  if (length == 1 || random_.percent(50)) return b_.constant(U32, random_.below(length));
  if (!place_.passes.empty() && random_.percent(40)) return random_.pick(place_.passes);
  return input(U32);
}

Value Expressions::reshaped(Value value, unsigned width) {
  const unsigned available = value.type().width;
  if (available == width && random_.percent(50)) return value;
  std::vector<uint64_t> order(width);
  for (uint64_t& component : order) component = random_.below(available);
  // Pairs that move whole, or twice, give the copies that overlap in part.
  if (width == 4 && random_.percent(45)) order = {order[0], order[1], order[0], order[1]};
  return swizzle(value, order);
}

Value Expressions::mixture(Type type, Value chief, const Values& sources) {
  if (random_.percent(70)) return reshaped(chief, type.width);
  Values parts;
  for (unsigned left = type.width; left > 0; left -= parts.back().type().width) {
    const Type part(type.scalar, random_.percent(30) ? left : 1 + random_.below(left));
    if (random_.percent(90)) {
      parts.push_back(reshaped(random_.pick(sources), part.width));
    } else {
      parts.push_back(random_.percent(50) ? constant(part) : input(part));
    }
  }
  return vec(parts);
}

Expressions::Term Expressions::leaf(Type type) {
  Values fitting;
  std::ranges::copy_if(place_.variables, std::back_inserter(fitting),
                       [&](Value each) { return each.type().scalar == type.scalar; });
  if (!fitting.empty() && random_.percent(variable_percent_))
    return {reshaped(read(random_.pick(fitting)), type.width)};
  if (random_.percent(35)) return {constant(type)};
  return {reshaped(input({type.scalar, random_.percent(60) ? type.width : kMaxWidth}), type.width)};
}

Expressions::Term Expressions::any(Type type, int depth) {
  if (depth <= 0 || random_.percent(12)) return leaf(type);
  const Kind kind = kinds_.draw(random_);
  if (kind == Kind::Bounded) return bounded(type, depth - 1);
  if (kind == Kind::Absorbed) return absorbed(type, depth - 1);
  if (kind == Kind::Conversion) return conversion(type, depth - 1);
  if (kind == Kind::Selection) return selection(type, depth - 1);
  if (kind == Kind::Branch && !is_in_branch_) return branch(type, depth - 1);
  if (kind == Kind::Joined && type.width > 1) return joined(type, depth - 1);
  if (kind == Kind::AcrossSubgroup && features_.subgroups && !place_.is_in_switch && !is_in_branch_)
    return across_subgroup(type, depth - 1);
  return is_float(type.scalar) ? float_arithmetic(type, depth - 1) : Term{integer_arithmetic(type, depth - 1)};
}

Expressions::Term Expressions::within(Type type, int depth, double bound) {
  const Term term = any(type, depth);
  if (!is_float(type.scalar) || term.bound <= bound) return term;
  const double low = -bound + random_.below(2);
  const double high = bound - random_.below(2);
  switch (random_.below(4)) {
    case 0: return {max(min(term.value, high), low), bound};
    // Unlike a clamp, this keeps large values apart.
    case 1: return {convert((convert(term.value, I16) & 7) - 3, type.scalar)};
    default: return {clamp(term.value, low, high), bound};
  }
}

Expressions::Term Expressions::float_arithmetic(Type type, int depth) {
  const Op op = random_.pick(
      {Op::Add, Op::Add, Op::Add, Op::Sub, Op::Sub, Op::Mul, Op::Mul, Op::Fma, Op::Fma, Op::Dot, Op::Neg, Op::Abs});
  if (op == Op::Neg || op == Op::Abs) {
    const Term a = any(type, depth);
    return {b_.apply(op, {a.value}), a.bound};
  }
  const bool multiplies = op != Op::Add && op != Op::Sub;
  const Type operands = op == Op::Dot ? Type(type.scalar, random_.between(2, kMaxWidth)) : type;
  const Term a = within(operands, depth, multiplies ? kMaxFactor : kMaxExactFloat / 2.0);
  const Term b = within(operands, depth, multiplies ? kMaxFactor : kMaxExactFloat / 2.0);
  if (op == Op::Dot) return {reshaped(dot(a.value, b.value), type.width), a.bound * b.bound * operands.width};
  if (op != Op::Fma) return {b_.apply(op, {a.value, b.value}), multiplies ? a.bound * b.bound : a.bound + b.bound};
  const Term c = within(type, depth, kMaxExactFloat / 2.0);
  return {fma(a.value, b.value, c.value), a.bound * b.bound + c.bound};
}

Value Expressions::integer_arithmetic(Type type, int depth) {
  using enum Op;
  const Op op = random_.pick({Add, Add, Add,       Sub,        Sub,        Mul, Mul, And, And,    Or,
                              Xor, Xor, ShiftLeft, ShiftRight, ShiftRight, Not, Neg, Abs, Divide, Remainder});
  const Value a = any(type, depth).value;
  if (op == Not || op == Neg || op == Abs) return b_.apply(is_signed_integer(type.scalar) ? op : Not, {a});
  const bool is_special = op == ShiftLeft || op == ShiftRight || op == Divide || op == Remainder;
  if (!is_special) return b_.apply(op, {a, random_.percent(repeat_percent_ / 4) ? a : any(type, depth).value});

  const unsigned mask = bit_size(type.scalar) - 1;
  const bool shifts = op == ShiftLeft || op == ShiftRight;
  const Value b =
      random_.percent(shifts ? 60 : 85) ? b_.constant(type, 1 + random_.below(mask)) : leaf(type).value & mask;
  if (shifts) return b_.apply(op, {a, b});
  return b_.apply(op, {op == Remainder ? a & low_bits(mask) : a, b | 1});
}

// Minima, maxima and clamps, whose operands often repeat.
Expressions::Term Expressions::bounded(Type type, int depth) {
  const Term a = any(type, depth);
  const Term b = any(type, depth - 1);
  const Term c = random_.percent(repeat_percent_) ? b : leaf(type);
  const double bound = std::max({a.bound, b.bound, c.bound});
  const auto either = [&](Value x, Value y) { return b_.apply(random_.pick({Op::Min, Op::Max}), {x, y}); };
  switch (random_.below(5)) {
    case 0: return {either(a.value, b.value), bound};
    case 1: {
      const Value inner = either(a.value, b.value);
      return {either(inner, c.value), bound};
    }
    case 2: return {select(less(a.value, b.value), a.value, b.value), bound};
    default: {
      // Vulkan wants the bounds in order.
      const Value high = c.value.id == b.value.id ? b.value : max(b.value, c.value);
      return {clamp(a.value, b.value, high), bound};
    }
  }
}

// A value that turns out not to matter. What computed it dies late, and may leave empty control flow behind.
Expressions::Term Expressions::absorbed(Type type, int depth) {
  const Term idle = !is_in_branch_ && random_.percent(60) ? branch(type, depth) : any(type, depth);
  const Term kept = leaf(type);
  const double bound = std::max(idle.bound, kept.bound);
  switch (random_.below(is_float(type.scalar) ? 3 : 4)) {
    case 0: return {clamp(idle.value, kept.value, kept.value), bound};
    case 1: return {max(min(idle.value, kept.value), kept.value), bound};
    case 2: return {min(max(kept.value, idle.value), kept.value), bound};
    default: return {(idle.value & kept.value) | kept.value};
  }
}

Expressions::Term Expressions::conversion(Type type, int depth) {
  const Scalar from = this->type().scalar;
  if (from == type.scalar) return any(type, depth);
  if (is_integer(from) && is_integer(type.scalar)) {
    const unsigned width = type.bits() / bit_size(from);
    const bool fits = width * bit_size(from) == type.bits() && width <= kMaxWidth;
    if (fits && random_.percent(50)) return {bitcast(any({from, width}, depth).value, type.scalar)};
    return {convert(any(type.with(from), depth).value, type.scalar)};
  }
  if (is_integer(from)) {
    const double mask = random_.pick({7, 15, 127});
    const Value bits = any(type.with(from), depth).value;
    return bit_size(from) == 8 ? Term{convert(bits, type.scalar), 255} : Term{convert(bits & mask, type.scalar), mask};
  }
  const Term source = within(type.with(from), depth, bit_size(type.scalar) == 8 ? 127 : kMaxExactFloat);
  const bool has_sign = is_float(type.scalar) || is_signed_integer(type.scalar);
  return {convert(has_sign ? source.value : abs(source.value), type.scalar), source.bound};
}

Expressions::Term Expressions::selection(Type type, int depth) {
  const Term otherwise = any(type, depth);
  const bool is_vector = type.width > 1 && random_.percent(60);
  const Value test = is_vector ? comparison({this->type().scalar, type.width}, depth - 1)
                               : vec(Values(type.width, condition(depth - 1, false)));
  const Term chosen = any(type, depth);
  return {select(test, chosen.value, otherwise.value), std::max(chosen.bound, otherwise.bound)};
}

// A ?: that computes its first value only where it is chosen.
Expressions::Term Expressions::branch(Type type, int depth) {
  const Term otherwise = random_.percent(80) ? leaf(type) : any(type, depth);
  const Value test = condition(depth - 1, random_.percent(15));
  Term chosen;
  is_in_branch_ = true;
  const Values merged = b_.branch(test, {otherwise.value}, [&] {
    b_.program.nodes.back().unhinted = true;
    chosen = random_.percent(70) ? Term{input(type)} : any(type, depth);
    return Values{chosen.value};
  });
  is_in_branch_ = false;
  return {merged[0], std::max(chosen.bound, otherwise.bound)};
}

Expressions::Term Expressions::joined(Type type, int depth) {
  const unsigned split = 1 + random_.below(type.width - 1);
  const Term low = any({type.scalar, split}, depth);
  const Term high = any({type.scalar, type.width - split}, depth);
  return {vec({low.value, high.value}), std::max(low.bound, high.bound)};
}

Expressions::Term Expressions::across_subgroup(Type type, int depth) {
  using enum Op;
  Op op = random_.pick(
      {GroupAdd, GroupAdd, GroupMin, GroupMax, GroupXor, GroupFirst, GroupShuffle, GroupShuffle, QuadSwap});
  // These two need their partner to be active.
  if (place_.is_diverged && (op == GroupShuffle || op == QuadSwap)) op = GroupFirst;
  if (op == GroupXor && is_float(type.scalar)) op = GroupMax;
  const Term a = within(type, depth, op == GroupAdd ? kMaxFactor : kMaxExactFloat);

  Node node{op, type, {a.value.id}};
  if (op == GroupShuffle)
    node.operands.push_back((random_.percent(70) ? b_.constant(U32, random_.between(1, 3)) : input(U32)).id);
  if (op == QuadSwap) node.literals = {1 + random_.below(3)};
  if (is_group_arithmetic(op)) {
    const uint64_t cluster = random_.pick({0, 0, 2, 4});
    node.literals = {cluster > 0 ? uint64_t{kReduce} : random_.below(op == GroupAdd || op == GroupXor ? 3 : 2),
                     cluster};
  }
  return {b_.add(node), op == GroupAdd ? a.bound * kLargestSubgroup : a.bound};
}

Value Expressions::comparison(Type type, int depth) {
  const Value a = any(type, depth).value;
  const Value b = leaf(type).value;
  const Value result = b_.apply(random_.pick({Op::Less, Op::Less, Op::LessEqual, Op::Equal}), {a, b});
  return random_.percent(30) ? ~result : result;
}

Value Expressions::condition(int depth, bool is_uniform) {
  if (!is_uniform && !place_.conditions.empty() && random_.percent(variable_percent_))
    return random_.pick(place_.conditions);
  if (is_uniform || random_.percent(30)) {
    const Value number = small_number(4, is_uniform);
    return less(number, random_.between(1, 3));
  }
  const Value first = comparison(type().scalar, depth);
  if (random_.percent(80)) return first;
  const Value second = comparison(type().scalar, 0);
  return b_.apply(random_.pick({Op::And, Op::Or}), {first, second});
}

}  // namespace halfwave::check
