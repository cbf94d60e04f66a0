// SPDX-License-Identifier: MIT
// Hands the generator random operands of any type, mostly made from the values that it has so far.
#pragma once

#include "tools/check/program/builder.h"
#include "tools/check/program/random.h"

namespace halfwave::check {

class Pool {
 public:
  Pool(Builder& builder, Random& random, bool f16_arithmetic)
      : builder_(builder),
        random_(random),
        f16_arithmetic_(f16_arithmetic),
        uniform_percent_(random.pick({0, 12, 12, 12, 60})),
        record_(builder.invocation()) {}

  Value operand(Type type);
  Values operands(Type type, unsigned count);
  // An operand that is often a constant.
  Value factor(Type type);
  Value constant(Type type);
  Value input(Type type);
  Value uniform_input(Type type) { return load(type, builder_.group_start()); }
  // Now and then negates a float, or takes its absolute value.
  Value modified(Value value);

  void add(Value value) { entries_.push_back({value}); }
  // The values that nothing has used yet.
  Values unused() const;

  // Forgets the values that were added after `size()` returned `count`.
  void truncate(size_t count) { entries_.resize(count); }
  size_t size() const { return entries_.size(); }
  // Sets the record that new inputs are read from, and returns the one before.
  Value read_from(Value record);

 private:
  struct Entry {
    Value value;
    bool used = false;
  };

  // A recent value whose type satisfies the predicate.
  std::optional<Value> take(const std::function<bool(Type)>& wanted);
  Value load(Type type, Value record);
  Value reshaped(Value value, unsigned width);
  double number(Scalar scalar);

  Builder& builder_;
  Random& random_;
  bool f16_arithmetic_;
  unsigned uniform_percent_;
  Value record_;
  std::vector<Entry> entries_;
};

}  // namespace halfwave::check
