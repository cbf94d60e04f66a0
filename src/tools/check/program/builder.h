// SPDX-License-Identifier: MIT
// Writes programs as expressions: `b.output(max(min(x, y), z))`.
#pragma once

#include <functional>
#include <initializer_list>
#include <vector>

#include "tools/check/program/program.h"

namespace halfwave::check {

class Builder;

struct Value {
  Type type() const;
  Value operator[](unsigned component) const;

  Builder* builder = nullptr;
  Id id = 0;
};
using Values = std::vector<Value>;

// A value, or a number that takes the type of the value beside it.
struct Operand {
  Operand(Value of) : value(of) {}
  Operand(double of) : number(of) {}

  Value value;
  double number = 0;
};

class Builder {
 public:
  Value add(Node node);
  // Scalars and numbers among the operands are widened to the type of the widest.
  Value apply(Op op, std::initializer_list<Operand> operands);

  Value invocation() { return {this, kInvocation}; }
  Value group_start() { return {this, kGroupStart}; }
  Value constant(Type type, double number);
  Value constants(Scalar scalar, const std::vector<double>& numbers);

  // A new field of the input record, read at the invocation's own record or at the one given.
  Value input(Type type) { return input(type, invocation()); }
  Value input(Type type, Value record);
  Value uniform_input(Type type) { return input(type, group_start()); }
  // A uniform stride or offset that the compiler knows nothing of.
  Value size();
  Value fetch(Type type, Value index, unsigned stride, unsigned offset = 0) {
    return add({Op::Fetch, type, {index.id}, {stride, offset}});
  }
  Values inputs(Type type, unsigned count);
  void output(Value value) { program.outputs.push_back(value.id); }

  // Maps the pass number and the carried values to those of the next pass.
  using LoopBody = std::function<Values(Value, const Values&)>;
  // Returns what the last pass gave.
  Values loop(Value count, unsigned limit, const Values& first, const LoopBody& body);
  // The same, as a `for` loop that may not run at all.
  Values while_loop(Value count, unsigned limit, const Values& first, const LoopBody& body);
  // What the body returns where the condition holds, and `otherwise` elsewhere.
  Values branch(Value condition, const Values& otherwise, const std::function<Values()>& body);

  Value variable(Value first, unsigned length = 1, bool is_shared = false) {
    return add({Op::Variable, first.type(), {first.id}, {length, is_shared}});
  }
  Value read(Value variable, Value index) { return add({Op::Read, variable.type(), {variable.id, index.id}}); }
  void write(Value variable, Value index, Value value) { add({Op::Write, {}, {variable.id, index.id, value.id}}); }

  Program program = starting_program();
  // The decorations of the operations that are added from now on, as far as they apply.
  bool precise = false;
  bool relaxed = false;
  std::optional<FastMath> fast_math;

 private:
  static constexpr Id kInvocation = 0;
  static constexpr Id kGroupStart = 1;
  static Program starting_program();
  Values add_loop(Node start, const Values& first, const LoopBody& body);
};

Value operator+(Operand a, Operand b);
Value operator-(Operand a, Operand b);
Value operator*(Operand a, Operand b);
Value operator&(Operand a, Operand b);
Value operator|(Operand a, Operand b);
Value operator^(Operand a, Operand b);
Value operator<<(Operand a, Operand b);
Value operator>>(Operand a, Operand b);
Value operator-(Value a);
Value operator~(Value a);

Value abs(Value a);
Value floor(Value a);
Value fma(Operand a, Operand b, Operand c);
Value dot(Value a, Value b);
Value dot_bytes(Value a, Value b, unsigned signed_words);
Value min(Operand a, Operand b);
Value max(Operand a, Operand b);
Value nmin(Operand a, Operand b);
Value nmax(Operand a, Operand b);
Value clamp(Operand x, Operand low, Operand high);
Value less(Operand a, Operand b);
Value less_equal(Operand a, Operand b);
Value select(Value condition, Operand if_true, Operand if_false);

Value extract_bits(Value base, unsigned offset, unsigned count);
Value insert_bits(Value base, Value insert, unsigned offset, unsigned count);
Value convert(Value a, Scalar to);
Value bitcast(Value a, Scalar to);
Value pack_half(Value pair);
Value unpack_half(Value bits);
Value swizzle(Value vector, const std::vector<uint64_t>& components);
Value vec(const Values& parts);
Values components(Value vector);
Value exchange(Value a, Value partner);
Value exchange(Value a, unsigned partner_xor);

}  // namespace halfwave::check
