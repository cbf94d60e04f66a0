// SPDX-License-Identifier: MIT
#include "tools/check/program/builder.h"

#include "tools/check/program/float_format.h"

namespace halfwave::check {
namespace {

Value apply(Op op, std::initializer_list<Operand> operands) {
  Builder* builder = nullptr;
  for (const Operand& operand : operands) builder = builder != nullptr ? builder : operand.value.builder;
  return builder->apply(op, operands);
}

Value reinterpret(Op op, Value a, Type type) { return a.builder->add({op, type, {a.id}}); }

}  // namespace

Type Value::type() const { return builder->program.type_of(id); }
Value Value::operator[](unsigned component) const { return swizzle(*this, {component}); }

Program Builder::starting_program() {
  Program start;
  start.nodes = {{Op::Invocation}, {Op::GroupStart}};
  return start;
}

Value Builder::add(Node node) {
  if (is_float_operation(program, node)) {
    node.precise = precise && is_arithmetic(node.op);
    node.relaxed = relaxed && node.type.scalar == Scalar::F32 && node.op <= Op::Clamp;
    if (program.fast_math) node.fast_math = fast_math;
  }
  program.nodes.push_back(std::move(node));
  return {this, static_cast<Id>(program.nodes.size() - 1)};
}

Value Builder::apply(Op op, std::initializer_list<Operand> operands) {
  Type type(Scalar::Bool, 1);
  for (const Operand& operand : operands) {
    if (operand.value.builder == nullptr) continue;
    if (type.scalar == Scalar::Bool) type.scalar = operand.value.type().scalar;
    type.width = std::max(type.width, operand.value.type().width);
  }
  Node node{op, op >= Op::Less && op <= Op::Equal ? type.with(Scalar::Bool) : type};
  for (const Operand& operand : operands) {
    Value value = operand.value.builder != nullptr ? operand.value : constant(type, operand.number);
    if (value.type().width < type.width) value = vec(Values(type.width, value));
    node.operands.push_back(value.id);
  }
  return add(std::move(node));
}

Value Builder::constant(Type type, double number) {
  return constants(type.scalar, std::vector<double>(type.width, number));
}

Value Builder::constants(Scalar scalar, const std::vector<double>& numbers) {
  Node node{Op::Constant, Type(scalar, numbers.size())};
  for (double number : numbers) node.literals.push_back(to_bits(scalar, number));
  return add(std::move(node));
}

Value Builder::input(Type type, Value record) {
  const size_t field = program.inputs.size();
  program.inputs.push_back({type, static_cast<uint32_t>(field)});
  return add({Op::Load, type, {record.id}, {field}});
}

Value Builder::size() {
  const Value value = uniform_input(Scalar::U32);
  program.inputs.back().draw = Draw::Sizes;
  return value;
}

Values Builder::inputs(Type type, unsigned count) {
  Values values(count);
  for (Value& value : values) value = input(type);
  return values;
}

Values Builder::add_loop(Node start, const Values& first, const LoopBody& body) {
  const Value pass = add(std::move(start));
  Values carried;
  for (Value value : first) carried.push_back(add({Op::Carry, value.type(), {value.id, value.id}}));
  Values next = body(pass, carried);
  for (size_t n = 0; n < carried.size(); n++) program.nodes[carried[n].id].operands[1] = next[n].id;
  add({Op::EndLoop});
  return program.nodes[pass.id].op == Op::Loop ? next : carried;
}

Values Builder::loop(Value count, unsigned limit, const Values& first, const LoopBody& body) {
  return add_loop({Op::Loop, Scalar::U32, {count.id}, {limit}}, first, body);
}

Values Builder::while_loop(Value count, unsigned limit, const Values& first, const LoopBody& body) {
  return add_loop({Op::While, Scalar::U32, {count.id}, {limit}}, first, body);
}

Values Builder::branch(Value condition, const Values& otherwise, const std::function<Values()>& body) {
  add({Op::If, {}, {condition.id}});
  Values merged = body();
  add({Op::EndIf});
  for (size_t n = 0; n < merged.size(); n++) {
    merged[n] = add({Op::Merge, merged[n].type(), {merged[n].id, otherwise[n].id}});
  }
  return merged;
}

Value operator+(Operand a, Operand b) { return apply(Op::Add, {a, b}); }
Value operator-(Operand a, Operand b) { return apply(Op::Sub, {a, b}); }
Value operator*(Operand a, Operand b) { return apply(Op::Mul, {a, b}); }
Value operator&(Operand a, Operand b) { return apply(Op::And, {a, b}); }
Value operator|(Operand a, Operand b) { return apply(Op::Or, {a, b}); }
Value operator^(Operand a, Operand b) { return apply(Op::Xor, {a, b}); }
Value operator<<(Operand a, Operand b) { return apply(Op::ShiftLeft, {a, b}); }
Value operator>>(Operand a, Operand b) { return apply(Op::ShiftRight, {a, b}); }
Value operator-(Value a) { return apply(Op::Neg, {a}); }
Value operator~(Value a) { return apply(Op::Not, {a}); }

Value abs(Value a) { return apply(Op::Abs, {a}); }
Value floor(Value a) { return apply(Op::Floor, {a}); }
Value fma(Operand a, Operand b, Operand c) { return apply(Op::Fma, {a, b, c}); }
Value dot(Value a, Value b) { return a.builder->add({Op::Dot, a.type().scalar, {a.id, b.id}}); }
Value dot_bytes(Value a, Value b, unsigned signed_words) {
  return a.builder->add({Op::DotBytes, Scalar::U32, {a.id, b.id}, {signed_words}});
}
Value min(Operand a, Operand b) { return apply(Op::Min, {a, b}); }
Value max(Operand a, Operand b) { return apply(Op::Max, {a, b}); }
Value nmin(Operand a, Operand b) { return apply(Op::NMin, {a, b}); }
Value nmax(Operand a, Operand b) { return apply(Op::NMax, {a, b}); }
Value clamp(Operand x, Operand low, Operand high) { return apply(Op::Clamp, {x, low, high}); }
Value less(Operand a, Operand b) { return apply(Op::Less, {a, b}); }
Value less_equal(Operand a, Operand b) { return apply(Op::LessEqual, {a, b}); }
Value select(Value condition, Operand if_true, Operand if_false) {
  return apply(Op::Select, {condition, if_true, if_false});
}

Value extract_bits(Value base, unsigned offset, unsigned count) {
  return base.builder->add({Op::ExtractBits, base.type(), {base.id}, {offset, count}});
}

Value insert_bits(Value base, Value insert, unsigned offset, unsigned count) {
  return base.builder->add({Op::InsertBits, base.type(), {base.id, insert.id}, {offset, count}});
}

Value convert(Value a, Scalar to) {
  const Scalar from = a.type().scalar;
  if (bit_size(from) == bit_size(to) && is_float(from) == is_float(to)) return bitcast(a, to);
  return reinterpret(Op::Convert, a, a.type().with(to));
}

Value bitcast(Value a, Scalar to) {
  return a.type().scalar == to ? a : reinterpret(Op::Bitcast, a, {to, a.type().bits() / bit_size(to)});
}

Value pack_half(Value pair) { return reinterpret(Op::PackHalf, pair, Scalar::U32); }
Value unpack_half(Value bits) { return reinterpret(Op::UnpackHalf, bits, {Scalar::F32, 2}); }

Value swizzle(Value vector, const std::vector<uint64_t>& components) {
  if (vector.type().width == 1) return vec(Values(components.size(), vector));
  return vector.builder->add({Op::Swizzle, Type(vector.type().scalar, components.size()), {vector.id}, components});
}

Value vec(const Values& parts) {
  if (parts.size() == 1) return parts[0];
  Node node{Op::Construct, {parts[0].type().scalar, 0}};
  for (Value part : parts) {
    node.type.width += part.type().width;
    node.operands.push_back(part.id);
  }
  return parts[0].builder->add(std::move(node));
}

Values components(Value vector) {
  Values parts;
  for (unsigned n = 0; n < vector.type().width; n++) parts.push_back(vector[n]);
  return parts;
}

Value exchange(Value a, Value partner) { return a.builder->add({Op::Exchange, a.type(), {a.id, partner.id}}); }
Value exchange(Value a, unsigned partner_xor) { return exchange(a, a.builder->invocation() ^ partner_xor); }

}  // namespace halfwave::check
