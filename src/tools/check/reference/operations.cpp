// SPDX-License-Identifier: MIT
#include "tools/check/reference/operations.h"

#include <algorithm>

#include "tools/check/reference/integer.h"

namespace halfwave::check {
namespace {

// The instructions that Vulkan lists as bound by SignedZeroInfNanPreserve.
bool must_preserve_specials(Op op) {
  return op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::Neg || op == Op::Convert || op == Op::Select ||
         op == Op::Merge;
}

// A NaN has no known bits: any instruction may quiet it.
std::optional<uint64_t> known_bits(Scalar scalar, const Component& value) {
  if (!is_float(scalar)) return value.bits;
  const Real& real = value.real;
  if (!real.defined || real.may_be_nan || sorts_below(real.stored.lo, real.stored.hi)) return std::nullopt;
  return format_of(scalar).encode(real.stored.lo);
}

}  // namespace

Component Component::exactly(Scalar scalar, uint64_t bits) {
  if (!is_float(scalar)) return {{}, bits};
  return {Real::exactly(format_of(scalar).decode(bits), format_of(scalar)), {}};
}

Operation::Operation(const Program& program, const Node& node, const Contract& contract)
    : program_(program),
      node_(node),
      source_(node.operands.empty() ? node.type : program.type_of(node.operands[0])),
      relaxed_(node.relaxed && contract.narrows_relaxed_precision && !program.is_exact),
      defines_reversed_clamp_(contract.keeps_what_stock_gives) {
  in_ = rules_for(node.op == Op::UnpackHalf ? Scalar::F16 : source_.scalar, contract);
  out_ = rules_for(node.op == Op::PackHalf ? Scalar::F16 : node.type.scalar, contract);
  if (node.op == Op::PackHalf || node.op == Op::UnpackHalf) {
    // Their halves are no float type of the shader's, so no controls are declared for them.
    FloatRules& half = node.op == Op::PackHalf ? out_ : in_;
    half.rounding = Rounding::Undeclared;
    half.denormals = Denormals::Undeclared;
    half.keeps_nan = half.keeps_infinity = half.keeps_signed_zero = false;
    out_.keeps_signed_zero = false;
  } else if (node.op == Op::Convert && is_float(source_.scalar) && is_float(node.type.scalar)) {
    out_.keeps_signed_zero &= in_.keeps_signed_zero;
  }
}

FloatRules Operation::rules_for(Scalar scalar, const Contract& contract) const {
  const FloatControls& controls = program_.controls(scalar);
  const Op op = node_.op;
  FastMath flags = kRearrange | kIgnoreSpecials;
  if (program_.fast_math) {
    flags = node_.fast_math.value_or(*program_.fast_math);
  } else {
    const bool is_bound = must_preserve_specials(op) || (contract.preserves_specials_widely && op != Op::Clamp);
    if (controls.preserve_specials && is_bound) flags &= ~kIgnoreSpecials;
    // GLSL.std.450 itself defines these for NaN and infinity.
    if (op >= Op::NMin && op <= Op::NClamp) flags &= ~(kNotNan | kNotInf);
    if (op >= Op::Less && op <= Op::Select && contract.keeps_what_stock_gives) flags &= ~(kNotNan | kNotInf);
    if (op >= Op::Min && op <= Op::Clamp && contract.preserves_specials_widely) flags &= ~kNotInf;
  }
  if (op >= Op::Min3 && op <= Op::Mid3) flags |= kNotNan;  // Their extension leaves NaNs undefined.
  if (node_.precise || program_.is_exact) flags &= ~kRearrange;

  Freedom freedom = (flags & kAllowContract) != 0 ? Freedom::Contract : Freedom::None;
  if ((flags & kAllowReassoc) != 0) freedom = Freedom::Rearrange;
  const bool allows_dot2 = scalar == Scalar::F16
                               ? controls.rounding != Rounding::TowardZero
                               : controls.rounding == Rounding::Undeclared && controls.denormals != Denormals::Preserve;
  const bool may_use_dot2 = contract.uses_dot2 && freedom == Freedom::Rearrange && allows_dot2;
  return {&format_of(scalar),
          controls.rounding,
          controls.denormals,
          freedom,
          (flags & kNotNan) == 0,
          (flags & kNotInf) == 0,
          (flags & kNoSignedZeros) == 0,
          may_use_dot2};
}

void Operation::apply(const std::array<const Component*, kMaxWidth>& operands, Component* result) const {
  const auto [a, b, c, d] = operands;
  switch (node_.op) {
    case Op::Dot: result->real = dot(a, b); return;
    case Op::Bitcast: return bitcast(source_, a, node_.type, result);
    case Op::PackHalf: {
      const Component halves[] = {{convert(a[0].real, in_, out_), {}}, {convert(a[1].real, in_, out_), {}}};
      return bitcast({Scalar::F16, 2}, halves, Scalar::U32, result);
    }
    case Op::UnpackHalf:
      bitcast(Scalar::U32, a, {Scalar::F16, 2}, result);
      for (unsigned n = 0; n < 2; n++) result[n].real = convert(result[n].real, in_, out_);
      return;
    case Op::Construct:
      for (size_t n = 0; n < node_.operands.size(); n++) {
        result = std::copy_n(operands[n], program_.type_of(node_.operands[n]).width, result);
      }
      return;
    default: break;
  }
  for (unsigned n = 0; n < node_.type.width; n++) {
    if (node_.op == Op::Constant) {
      result[n] = Component::exactly(node_.type.scalar, node_.literals[n]);
    } else if (node_.op == Op::Merge) {
      result[n] = {pass_on(a[n].real, out_), a[n].bits};
    } else if (node_.op == Op::Swizzle) {
      result[n] = a[node_.literals[n]];
    } else {
      result[n] = per_component(a[n], (b != nullptr ? b : a)[n], (c != nullptr ? c : a)[n]);
    }
  }
}

Component Operation::per_component(const Component& a, const Component& b, const Component& c) const {
  if (is_float(source_.scalar)) {
    return relaxed_ ? from_floats(relax(a.real), relax(b.real), relax(c.real)) : from_floats(a.real, b.real, c.real);
  }
  if (!a.bits) return {};
  if (node_.op == Op::Select) {
    const Component& chosen = *a.bits != 0 ? b : c;
    return {select(chosen.real, (*a.bits != 0 ? c : b).real, out_), chosen.bits};
  }
  if (is_float(node_.type.scalar)) {
    return {convert(Real::exactly(from_bits(source_.scalar, *a.bits), kDouble), in_, out_), {}};
  }
  if (!b.bits || !c.bits) return {};
  const bool is_reversed =
      node_.op == Op::Clamp && integer_value(source_.scalar, *b.bits) > integer_value(source_.scalar, *c.bits);
  if (is_reversed && !defines_reversed_clamp_) return {};
  return {{}, integer_result(node_, source_.scalar, std::array{*a.bits, *b.bits, *c.bits})};
}

Component Operation::from_floats(const Real& a, const Real& b, const Real& c) const {
  if (is_float(node_.type.scalar)) return {float_result(a, b, c), {}};
  if (node_.op != Op::Convert) return {{}, compare(node_.op, a, b, in_)};

  const std::optional<double> whole = to_whole_number(a, in_);
  if (!whole || std::abs(*whole) > 0x1p32) return {};
  const uint64_t bits = to_bits(node_.type.scalar, *whole);
  return from_bits(node_.type.scalar, bits) == *whole ? Component{{}, bits} : Component{};
}

Real Operation::float_result(const Real& a, const Real& b, const Real& c) const {
  const OnNan on_nan = node_.op >= Op::NMin && node_.op <= Op::NClamp ? OnNan::OtherOperand : OnNan::EitherOperand;
  const auto min = [&](const Real& x, const Real& y) { return minimum(x, y, on_nan, out_); };
  const auto max = [&](const Real& x, const Real& y) { return maximum(x, y, on_nan, out_); };
  switch (node_.op) {
    case Op::Add: return add(a, b, out_);
    case Op::Sub: return subtract(a, b, out_);
    case Op::Mul: return multiply(a, b, out_);
    case Op::Fma: return multiply_add(a, b, c, out_);
    case Op::Neg: return negate(a, out_);
    case Op::Abs: return absolute(a, out_);
    case Op::Floor: return round_down(a, out_);
    case Op::Min:
    case Op::NMin: return min(a, b);
    case Op::Max:
    case Op::NMax: return max(a, b);
    case Op::Clamp:
    case Op::NClamp: return defines_reversed_clamp_ ? min(max(a, b), c) : clamp(a, b, c, on_nan, out_);
    case Op::Min3: return min(min(a, b), c);
    case Op::Max3: return max(max(a, b), c);
    case Op::Mid3: return min(max(a, b), max(min(a, b), c));
    default: return convert(a, in_, out_);
  }
}

// A dot product has no fixed order, even when it is precise.
Real Operation::dot(const Component* a, const Component* b) const {
  FloatRules any_order = out_;
  if (!program_.is_exact) any_order.freedom = Freedom::Rearrange;
  const auto factor = [&](const Component& value) { return relaxed_ ? relax(value.real) : value.real; };
  Real sum = multiply(factor(a[0]), factor(b[0]), any_order);
  for (unsigned n = 1; n < source_.width; n++) sum = multiply_add(factor(a[n]), factor(b[n]), sum, any_order);
  return out_.freedom == Freedom::None ? settle(sum, out_) : sum;
}

void Operation::bitcast(Type from, const Component* source, Type to, Component* result) const {
  const unsigned from_size = bit_size(from.scalar);
  const unsigned to_size = bit_size(to.scalar);
  for (unsigned n = 0; n < to.width; n++) {
    // Low-numbered components hold the low bits.
    const unsigned start = n * to_size;
    std::optional<uint64_t> bits = 0;
    for (unsigned done = 0; done < to_size && bits; done += from_size) {
      const auto part = known_bits(from.scalar, source[(start + done) / from_size]);
      bits = part ? std::optional(*bits | *part >> (start % from_size) << done) : std::nullopt;
    }
    result[n] = bits ? Component::exactly(to.scalar, *bits & low_bits(to_size)) : Component{};

    // Vulkan both forbids a bitcast to flush, and has one that unpacks an integer flush under DenormFlushToZero.
    const Real& real = result[n].real;
    if (real.defined && to_size < from_size && program_.controls(to.scalar).denormals == Denormals::Flush &&
        real.stored.magnitude() != 0 && real.stored.magnitude() < format_of(to.scalar).min_normal) {
      result[n].real = Real::within(real.stored.hull({-0.0, 0.0}), false, format_of(to.scalar));
    }
  }
}

}  // namespace halfwave::check
