// SPDX-License-Identifier: MIT
// A shader is a few idioms, each of which takes its operands from a pool and adds its results to it.
//
// C++ evaluates a call's arguments in any order, so no expression may draw two random values.
#pragma once

#include "tools/check/fuzz/generate.h"
#include "tools/check/fuzz/pool.h"
#include "tools/check/program/networks.h"

namespace halfwave::check {

class Generator {
 public:
  Generator(uint64_t seed, const Features& features);
  Program generate();

 private:
  // generate.cpp
  void choose_header();
  FloatControls controls();
  FastMath fast_math();
  Scalar usable(Scalar scalar) const;
  Scalar any_scalar();
  Scalar scalar();
  unsigned width();
  Type type();
  void decorate();
  void add_idioms(int count);
  Op operation(Scalar of);
  Value compute(Op op, Value x, Value y, Value z);
  Value step(Value x);
  void keep(Value value);

  // float_idioms.cpp
  void arithmetic();
  void twins();
  Value combine_in_any_order(Op op, Values terms);
  void reduction();
  Value widened_halves(unsigned count);
  void dot_product();
  void outer_product();
  void conversion();
  void through_f32();
  void relaxed();
  void shuffle();
  void halves_of_word();

  // minmax_idioms.cpp
  MinMax spelling(Scalar of);
  MinMax unreliable(Scalar of);
  void median_or_near_miss();
  void bounded();
  void network();
  Value condition(Value x);
  void selection();
  void leaky_relu();

  // integer_idioms.cpp
  std::pair<unsigned, unsigned> field_position();
  Value field_of(Value word, unsigned offset, unsigned count);
  Value small_expression(Value numbers);
  void bit_field();
  void bytes();
  void integer_product();
  Value quantised();
  void dequantise();

  // word_idioms.cpp
  Values fields_of_words(Scalar of, unsigned count, unsigned stride);
  Values small_terms(Scalar of);
  void integer_sum();
  void integer_accumulators();
  void packed_word();
  void sign_or_field();
  void decision_tree();

  // flow_idioms.cpp
  void shared_memory();
  void table_lookup();
  Values nested(bool diverges, bool hides_its_values, const std::function<Values()>& body);
  Values advanced(const Values& values);
  Values carried_values();
  void add_together(const Values& values);
  Values repeat(const Values& first, const std::function<Values(const Values&)>& body);
  void loop();
  void accumulation();
  void branch();

  Features features_;
  Random random_;
  Builder b_;
  Pool pool_;
  Scalar favourite_ = Scalar::F32;  // Most idioms use it, so that they feed each other.
  unsigned precise_percent_ = 0;
  unsigned nesting_ = 0;
  bool diverged_ = false;
};

}  // namespace halfwave::check
