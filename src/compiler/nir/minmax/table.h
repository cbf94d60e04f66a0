// SPDX-License-Identifier: MIT

// What a min/max network of three inputs computes, as a truth table.
//
// Mapping each number to "below" or "at least" some threshold commutes with min, max and med3.
// So two networks agree on all numbers if they agree on those two values, and with NaN as a third
// value they agree on everything. One comparison of 27 rows covers every spelling of a function.

#pragma once

#include <array>
#include <cstdint>

namespace halfwave::minmax {

// One bit for each of the 27 rows.
using Rows = std::uint32_t;
inline constexpr Rows kAllRows = (1u << 27) - 1;

struct Table {
  Rows high = 0;
  Rows nan = 0;
  // Where an operation for which Vulkan defines no result has met a NaN.
  Rows met_nan = 0;
  // Where a clamp's promise is broken.
  Rows reversed = 0;

  constexpr Rows low() const { return kAllRows & ~high & ~nan; }
};

constexpr Table input_table(unsigned index) {
  constexpr std::array<unsigned, 3> kPlace = {1, 3, 9};
  Table table;
  for (unsigned row = 0; row < 27; row++) {
    const unsigned digit = row / kPlace[index] % 3;
    table.high |= Rows{digit == 1} << row;
    table.nan |= Rows{digit == 2} << row;
  }
  return table;
}

inline constexpr std::array<Table, 3> kInputs = {input_table(0), input_table(1), input_table(2)};

constexpr Rows rows_where_above(const Table& a, const Table& b) { return a.high & b.low(); }

constexpr Rows rows_that_differ(const Table& a, const Table& b) { return (a.high ^ b.high) | (a.nan ^ b.nan); }

constexpr Table choose(Rows rows, const Table& chosen, const Table& otherwise) {
  return {(chosen.high & rows) | (otherwise.high & ~rows), (chosen.nan & rows) | (otherwise.nan & ~rows),
          chosen.met_nan | otherwise.met_nan, chosen.reversed | otherwise.reversed};
}

// As in the hardware, one NaN gives the other operand.
constexpr Table min(const Table& a, const Table& b) { return choose(a.nan | rows_where_above(a, b), b, a); }
constexpr Table max(const Table& a, const Table& b) { return choose(a.nan | rows_where_above(b, a), b, a); }

// With any NaN, the hardware's med3 is min3.
constexpr Table med3(const Table& a, const Table& b, const Table& c) {
  return choose(a.nan | b.nan | c.nan, min(min(a, b), c), max(min(a, b), min(max(a, b), c)));
}

// What one or two instructions can compute.
enum class Form {
  Copy,
  Min,
  Max,
  Min3,
  Max3,
  Med3,
  MinThenMax,
  MaxThenMin,
  // The same two as a med3 whose bounds are put in order first: med3(a, max(b, c), c) and med3(a, min(b, c), c).
  MaxThenMed3,
  MinThenMed3,
};

constexpr bool is_min_with_max(Form form) { return form == Form::MinThenMax || form == Form::MaxThenMin; }
constexpr bool orders_bounds(Form form) { return form == Form::MaxThenMed3 || form == Form::MinThenMed3; }
constexpr bool has_med3(Form form) { return form == Form::Med3 || orders_bounds(form); }

struct Shape {
  Form form;
  // Which input each operand is.
  std::array<unsigned, 3> inputs;

  constexpr unsigned operand_count() const {
    return form == Form::Copy ? 1 : form == Form::Min || form == Form::Max ? 2 : 3;
  }

  constexpr Table table() const {
    const Table &a = kInputs[inputs[0]], &b = kInputs[inputs[1]], &c = kInputs[inputs[2]];
    switch (form) {
      case Form::Copy: return a;
      case Form::Min: return min(a, b);
      case Form::Max: return max(a, b);
      case Form::Min3: return min(min(a, b), c);
      case Form::Max3: return max(max(a, b), c);
      case Form::Med3: return med3(a, b, c);
      case Form::MinThenMax: return max(min(a, b), c);
      case Form::MaxThenMin: return min(max(a, b), c);
      case Form::MaxThenMed3: return med3(a, max(b, c), c);
      case Form::MinThenMed3: return med3(a, min(b, c), c);
    }
    return {};
  }
};

// Every distinct shape, simplest first.
inline constexpr auto kShapes = std::to_array<Shape>({
    {Form::Copy, {0}},
    {Form::Copy, {1}},
    {Form::Copy, {2}},
    {Form::Min, {0, 1}},
    {Form::Min, {0, 2}},
    {Form::Min, {1, 2}},
    {Form::Max, {0, 1}},
    {Form::Max, {0, 2}},
    {Form::Max, {1, 2}},
    {Form::Min3, {0, 1, 2}},
    {Form::Max3, {0, 1, 2}},
    {Form::Med3, {0, 1, 2}},
    {Form::MinThenMax, {0, 1, 2}},
    {Form::MinThenMax, {0, 2, 1}},
    {Form::MinThenMax, {1, 2, 0}},
    {Form::MaxThenMin, {0, 1, 2}},
    {Form::MaxThenMin, {0, 2, 1}},
    {Form::MaxThenMin, {1, 2, 0}},
});

// The two ways to do a MinThenMax or a MaxThenMin by med3. Either operand of the inner operation may be the bound.
constexpr std::array<Shape, 2> with_ordered_bounds(const Shape& shape) {
  const Form form = shape.form == Form::MinThenMax ? Form::MaxThenMed3 : Form::MinThenMed3;
  const auto [a, b, c] = shape.inputs;
  return {{{form, {a, b, c}}, {form, {b, a, c}}}};
}

// One operation of a network, as the shader wrote it.
struct Gate {
  enum class Kind {
    Min,
    Max,
    // A clamp's upper bound a, with the promise that its lower bound b is not above it.
    UpperBound,
    // The same, seen through a negation.
    LowerBound,
  };
  enum class OnNan {
    Undefined,
    OtherOperand,
    // A comparison with NaN is false, so a selection gives its second operand.
    SecondOperand,
  };

  Kind kind;
  OnNan on_nan;

  // The gate that gives -result from -a and -b.
  constexpr Gate mirrored() const {
    constexpr std::array kMirror = {Kind::Max, Kind::Min, Kind::LowerBound, Kind::UpperBound};
    return {kMirror[static_cast<int>(kind)], on_nan};
  }

  constexpr bool is_bound() const { return kind == Kind::UpperBound || kind == Kind::LowerBound; }

  constexpr Table apply(const Table& a, const Table& b) const {
    if (is_bound()) {
      const Rows reversed = kind == Kind::UpperBound ? rows_where_above(b, a) : rows_where_above(a, b);
      return {a.high, a.nan, a.met_nan | b.met_nan, a.reversed | b.reversed | reversed};
    }
    Table result = kind == Kind::Min ? min(a, b) : max(a, b);
    if (on_nan == OnNan::SecondOperand) result = choose(a.nan | b.nan, b, result);
    if (on_nan == OnNan::Undefined) result.met_nan |= a.nan | b.nan;
    return result;
  }
};

}  // namespace halfwave::minmax
