// SPDX-License-Identifier: MIT
#include "tools/check/fuzz/generate.h"

#include "tools/check/fuzz/generator.h"
#include "tools/check/fuzz/shrink.h"

namespace halfwave::check {

using enum Scalar;

constexpr uint32_t kInvocations = 256;  // Enough for each flavour of input.

Generator::Generator(uint64_t seed, const Features& features)
    : features_(features), random_(Random(seed).next()), pool_(b_, random_, features.f16_arithmetic) {}

Program Generator::generate() {
  choose_header();
  add_idioms(random_.between(2, 9));
  for (Value value : pool_.unused()) b_.output(value);
  if (b_.program.outputs.empty()) b_.output(pool_.operand(favourite_));
  return std::move(b_.program);
}

void Generator::choose_header() {
  Program& program = b_.program;
  program.invocations = kInvocations;
  program.workgroup_size = random_.pick({16, 32, 64, 64, 128});
  program.wave_size = features_.wave32 && random_.percent(50) ? 32 : features_.wave64 ? 64 : 0;
  if (features_.float_controls2 && random_.percent(15)) program.fast_math = fast_math();
  if (random_.percent(50)) program.f16_controls = program.f32_controls = controls();
  if (random_.percent(20)) program.f32_controls = controls();
  if (!features_.f16_arithmetic) program.f16_controls = {};
  precise_percent_ = random_.pick({0, 0, 0, 15, 50, 100});
  favourite_ = any_scalar();
}

FloatControls Generator::controls() {
  FloatControls modes;
  modes.rounding =
      random_.pick({Rounding::Undeclared, Rounding::NearestEven, Rounding::NearestEven, Rounding::TowardZero});
  modes.denormals = random_.pick({Denormals::Undeclared, Denormals::Preserve, Denormals::Flush});
  modes.preserve_specials = !b_.program.fast_math && random_.percent(50);
  return modes;
}

FastMath Generator::fast_math() {
  const FastMath ignored = random_.percent(30) ? kIgnoreSpecials : random_.below(kIgnoreSpecials + 1);
  return ignored |
         random_.pick<FastMath>({0, kAllowContract, kAllowReassoc, kAllowContract | kAllowReassoc, kRearrange});
}

Scalar Generator::usable(Scalar scalar) const { return scalar == F16 && !features_.f16_arithmetic ? F32 : scalar; }

Scalar Generator::any_scalar() {
  return usable(random_.pick({F16, F16, F16, F16, F16, F16, F32, F32, I16, U16, I32, U32, I8, U8}));
}

Scalar Generator::scalar() { return random_.percent(65) ? favourite_ : any_scalar(); }

unsigned Generator::width() { return random_.pick({1, 1, 2, 2, 2, 3, 4}); }

Type Generator::type() {
  const Scalar of = scalar();
  return {of, width()};
}

// Chooses the decorations of the operations that follow.
void Generator::decorate() {
  b_.precise = random_.percent(precise_percent_);
  b_.fast_math = b_.program.fast_math && random_.percent(25) ? std::optional(fast_math()) : std::nullopt;
}

void Generator::add_idioms(int count) {
  static constexpr struct {
    unsigned weight;
    void (Generator::*add)();
  } kIdioms[] = {
      {10, &Generator::arithmetic},
      {14, &Generator::twins},
      {8, &Generator::median_or_near_miss},
      {7, &Generator::bounded},
      {6, &Generator::network},
      {6, &Generator::reduction},
      {6, &Generator::dot_product},
      {6, &Generator::selection},
      {4, &Generator::leaky_relu},
      {6, &Generator::bit_field},
      {6, &Generator::bytes},
      {6, &Generator::dequantise},
      {4, &Generator::conversion},
      {5, &Generator::through_f32},
      {3, &Generator::relaxed},
      {3, &Generator::shared_memory},
      {5, &Generator::loop},
      {3, &Generator::branch},
      {3, &Generator::shuffle},
      {3, &Generator::halves_of_word},
      {3, &Generator::integer_product},
      {2, &Generator::table_lookup},
      {4, &Generator::accumulation},
      {4, &Generator::outer_product},
      {8, &Generator::integer_sum},
      {2, &Generator::integer_accumulators},
      {5, &Generator::packed_word},
      {2, &Generator::sign_or_field},
      {2, &Generator::decision_tree},
  };
  unsigned total = 0;
  for (const auto& idiom : kIdioms) total += idiom.weight;
  for (; count > 0; count--) {
    decorate();
    const auto* idiom = kIdioms;
    for (unsigned draw = random_.below(total); draw >= idiom->weight; idiom++) draw -= idiom->weight;
    (this->*idiom->add)();
  }
}

Op Generator::operation(Scalar of) {
  using enum Op;
  if (is_float(of))
    return random_.pick({Add, Add, Add, Sub, Sub, Mul, Mul, Mul, Fma, Fma, Fma, Min, Max, NMin, NMax, Floor});
  return random_.pick(
      {Add, Add, Sub, Mul, Min, Max, And, Or, Xor, ShiftLeft, ShiftRight, is_signed_integer(of) ? Abs : Not});
}

Value Generator::compute(Op op, Value x, Value y, Value z) {
  if (random_.percent(10)) decorate();
  switch (op) {
    case Op::Fma: return fma(x, y, z);
    case Op::Floor:
    case Op::Abs:
    case Op::Not: return b_.apply(op, {x});
    case Op::ShiftLeft:
    case Op::ShiftRight: return b_.apply(op, {x, y & (bit_size(x.type().scalar) - 1)});
    default: return b_.apply(op, {x, y});
  }
}

Value Generator::step(Value x) {
  const Op op = operation(x.type().scalar);
  const Value y = pool_.factor(x.type());
  return compute(op, x, y, op == Op::Fma ? pool_.factor(x.type()) : y);
}

// A value that the device may only be able to store.
void Generator::keep(Value value) {
  if (features_.f16_arithmetic || value.type().scalar != F16) return pool_.add(value);
  if (nesting_ == 0) b_.output(value);
}

Program generate_program(uint64_t seed, const Features& features) {
  return without_dead_code(Generator(seed, features).generate());
}

}  // namespace halfwave::check
