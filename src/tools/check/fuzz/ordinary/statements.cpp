// SPDX-License-Identifier: MIT
// An ordinary program: variables, the statements that change them, and the control flow around those.
#include <algorithm>

#include "tools/check/fuzz/ordinary/expressions.h"
#include "tools/check/fuzz/shrink.h"

namespace halfwave::check {
namespace {

using enum Scalar;

constexpr unsigned kMaxDepth = 4;
constexpr unsigned kMaxLoops = 3;
constexpr unsigned kMaxPasses = 4;
constexpr unsigned kMaxSharedVariables = 2;

enum class Kind : uint8_t { Assignment, Loop, Branch, Switch, Jump };

class Statements {
 public:
  Statements(uint64_t seed, const Features& features)
      : features_(features),
        random_(Random(~seed).next()),
        expressions_(b_, random_, features_, place_),
        kinds_(random_, {50, 18, 15, 5, 10}) {}

  Program generate() {
    choose_header();
    const Values ballast = random_.percent(6) ? load_ballast() : Values{};
    declare_variables(ballast);
    for (int n = random_.pick({0, 1, 1, 2}); n > 0; n--) place_.conditions.push_back(expressions_.condition(1, false));
    if (random_.percent(60)) loop();
    while (statements_left_ > 0) statement();
    output_variables(ballast);
    return std::move(b_.program);
  }

 private:
  void choose_header() {
    Program& program = b_.program;
    program.is_exact = true;
    program.invocations = program.workgroup_size = 64;
    const bool wants_wave32 = random_.percent(50);
    program.wave_size = features_.wave32 && wants_wave32 ? 32 : features_.wave64 ? 64 : 0;
    // It decides how ACO may move halves.
    const Denormals denormals = random_.pick({Denormals::Undeclared, Denormals::Undeclared, Denormals::Flush});
    if (features_.f16_arithmetic) program.f16_controls.denormals = denormals;
    b_.precise = random_.percent(10);
    b_.relaxed = random_.percent(25);
    unhinted_percent_ = random_.pick({10, 60, 100});
    moves_percent_ = random_.pick({0, 10, 35, 100});
    expression_depth_ = random_.pick({1, 2, 2, 2, 3});
    statements_left_ = random_.percent(35) ? random_.between(1, 3) : random_.between(4, 12);
  }

  // Values that are needed first and last, so that up to all 256 registers are taken in between.
  Values load_ballast() {
    Values ballast(random_.pick({12, 24, 36, 72}));
    for (Value& value : ballast)
      value = expressions_.input({random_.pick({U32, U32, U32, U32, U32, U16, U8}), kMaxWidth});
    return ballast;
  }

  void declare_variables(const Values& ballast) {
    unsigned shared = 0;
    // Programs that mostly move components want several plain variables of one type.
    const bool are_alike = random_.percent(moves_percent_);
    Type type = expressions_.type();
    if (are_alike && random_.percent(70)) type.width = kMaxWidth;
    for (int n = random_.between(2, are_alike ? 4 : 6); n > 0; n--) {
      if (!are_alike && random_.percent(45)) type = expressions_.type();
      const Value first = expressions_.storable(type, 0);
      const unsigned kind = are_alike ? 50 : random_.below(100);
      const bool is_shared = kind < 8 && shared++ < kMaxSharedVariables;
      const bool is_stored = kind >= 88;
      const unsigned length = kind >= 20 ? 1 : is_shared ? random_.pick({1, 2, 4}) : random_.pick({2, 4, 4, 8, 32});
      place_.variables.push_back(b_.variable(first, length, is_shared));
      if (is_stored) b_.output(place_.variables.back());
    }
    if (ballast.empty()) return;
    Value total = b_.constant({U32, kMaxWidth}, 0);
    for (Value value : ballast) total = total + convert(value, U32);
    place_.variables.push_back(b_.variable(total));
    b_.output(place_.variables.back());
  }

  void output_variables(const Values& ballast) {
    for (Value variable : place_.variables) {
      if (b_.program.is_output(variable.id)) continue;
      for (int n = b_.program.nodes[variable.id].literals[0] > 1 ? 2 : 1; n > 0; n--) {
        const Value value = expressions_.read(variable);
        // Arithmetic wants its operands in other places than a store does.
        b_.output(random_.percent(45) ? value + 1 : value);
      }
    }
    if (ballast.empty()) return;
    const Value late = convert(expressions_.storable({I32, kMaxWidth}, 1), U32);
    // No step of this chain can come before the statements have ended.
    Value total = late + expressions_.read(place_.variables.back());
    for (Value value : ballast) total = (total >> 1) ^ convert(value, U32);
    b_.output(total);
  }

  void statement() {
    statements_left_--;
    const bool may_nest = place_.depth < kMaxDepth;
    const Kind kind = statements_left_ > 0 ? kinds_.draw(random_) : Kind::Assignment;
    if (kind == Kind::Loop && may_nest && place_.passes.size() < kMaxLoops) return loop();
    if (kind == Kind::Branch && may_nest) return branch();
    if (kind == Kind::Switch && may_nest) return choose_case();
    if (kind == Kind::Jump && !place_.passes.empty()) return jump();
    random_.percent(moves_percent_) ? move_components() : assign();
  }

  void body() {
    place_.depth++;
    for (int n = random_.between(1, statements_left_ > 0 ? 3 : 1); n > 0; n--) statement();
    place_.depth--;
  }

  void assign() {
    const Value variable = random_.pick(place_.variables);
    const Type type = variable.type();
    const Value index = expressions_.index_into(variable);
    if (type.width == 1 || random_.percent(70))
      return b_.write(variable, index, expressions_.storable(type, expression_depth_));

    // As in v.zx = ...
    const Value part = expressions_.storable({type.scalar, 1 + random_.below(type.width - 1)}, expression_depth_);
    Values all = components(b_.read(variable, index));
    for (unsigned n = 0; n < part.type().width; n++) all[random_.below(type.width)] = part[n];
    b_.write(variable, index, vec(all));
  }

  // All variables of one type are read before any is written, so a loop copies them in parallel.
  void move_components() {
    const Scalar scalar = random_.pick(place_.variables).type().scalar;
    Values variables, values;
    for (Value variable : place_.variables) {
      if (variable.type().scalar != scalar) continue;
      variables.push_back(variable);
      values.push_back(expressions_.read(variable));
    }
    const unsigned turn = random_.between(1, 2);
    for (size_t n = 0; n < variables.size(); n++) {
      if (random_.percent(10)) continue;
      const Value index = expressions_.index_into(variables[n]);
      const Value chief = random_.percent(70) ? values[(n + turn) % values.size()] : random_.pick(values);
      b_.write(variables[n], index, expressions_.mixture(variables[n].type(), chief, values));
    }
  }

  void open(Op op, Value operand, std::vector<uint64_t> literals = {}) {
    Node node{op, {}, {operand.id}, std::move(literals)};
    // So short a loop is unrolled if its count is known, which leaves nothing of it to test.
    const bool would_vanish = is_loop(op) && b_.program.nodes[operand.id].op == Op::Constant;
    node.unhinted = op != Op::Switch && random_.percent(would_vanish ? unhinted_percent_ / 4 : unhinted_percent_);
    b_.add(node);
  }

  void loop() {
    const Place outside = place_;
    const unsigned kind = random_.below(100);
    const Value count =
        kind < 35 ? b_.constant(U32, random_.between(2, kMaxPasses)) : expressions_.small_number(kMaxPasses, kind < 55);
    open(random_.percent(75) ? Op::While : Op::Loop, count, {kMaxPasses});
    place_.passes.push_back({&b_, static_cast<Id>(b_.program.nodes.size() - 1)});
    // A jump that is yet to come may end the loop early for some.
    place_.is_diverged = true;
    body();
    b_.add({Op::EndLoop});
    place_ = outside;
  }

  void branch() {
    const Place outside = place_;
    open(Op::If, expressions_.condition(1, random_.percent(30)));
    place_.is_diverged = true;
    arm();
    if (random_.percent(50)) {
      b_.add({Op::Else});
      arm();
    }
    b_.add({Op::EndIf});
    place_ = outside;
  }

  void choose_case() {
    const Place outside = place_;
    open(Op::Switch, expressions_.small_number(8, random_.percent(30)));
    place_.is_diverged = place_.is_in_switch = true;
    if (random_.percent(70)) arm();
    for (uint64_t value = random_.below(3); value < 8; value += random_.between(1, 5)) {
      b_.add({Op::Case, {}, {}, {value, random_.percent(25)}});
      if (random_.percent(85)) arm();
    }
    b_.add({Op::EndSwitch});
    place_ = outside;
  }

  void arm() {
    body();
    if (place_.passes.empty() || !random_.percent(15)) return;
    const Value always = b_.constant(Bool, 1);
    b_.add({random_.pick({Op::Break, Op::Continue}), {}, {always.id}});
  }

  void jump() {
    const Value condition = expressions_.condition(1, random_.percent(25));
    b_.add({random_.pick({Op::Break, Op::Continue}), {}, {condition.id}});
  }

  Features features_;
  Random random_;
  Builder b_;
  Place place_;
  Expressions expressions_;
  Swarm<Kind, 5> kinds_;
  unsigned unhinted_percent_ = 0;
  unsigned moves_percent_ = 0;
  int expression_depth_ = 0;
  int statements_left_ = 0;
};

}  // namespace

Program generate_ordinary_program(uint64_t seed, const Features& features) {
  return without_dead_code(Statements(seed, features).generate());
}

}  // namespace halfwave::check
