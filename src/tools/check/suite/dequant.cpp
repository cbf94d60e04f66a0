// SPDX-License-Identifier: MIT
// Quantised integers that become floats, and f32 arithmetic between f16 values.
#include "tools/check/suite/case.h"

namespace halfwave::check {
namespace {

using enum Scalar;

constexpr char kIntegerConversions[] = "v_cvt_f*_[iu]*";
constexpr char kHalfResults[] = "v_*_f16*|v_cvt_f16_*|v_cvt_pk*";

// Four fields of `bits` bits, one from each byte of a word.
Value fields(CaseBuilder& c, unsigned bits, unsigned shift) {
  const Value words = c.input(U32) >> c.constants(U32, {shift + 0.0, shift + 8.0, shift + 16.0, shift + 24.0});
  return words & static_cast<double>(low_bits(bits));
}

// An integer below 1024 becomes an f16 by an OR and a subtraction, which work on two at a time.
void expect_no_conversions(CaseBuilder& c) {
  if (!c.chip.has_packed_math()) return c.expect(kIntegerConversions);
  c.expect("v_pk_*_f16");
  c.forbid(kIntegerConversions);
}

void add_fields(const Group& group, unsigned bits) {
  const double bias = 1 << (bits - 1);
  for (unsigned shift : {0U, 8 - bits}) {
    const Group own = group / (shift == 0 ? "low" : "high");
    own.add_per_wave("to_f16", [=](CaseBuilder& c) {
      const Value numbers = convert(fields(c, bits, shift), F16) - bias;
      c.output(numbers * c.input(F16));
      expect_no_conversions(c);
    });
    own.add("through_f32", [=](CaseBuilder& c) {
      const Value numbers = convert(fields(c, bits, shift), F32) - bias;
      c.output(convert(numbers * convert(c.input(F16), F32), F16));
      expect_no_conversions(c);
    });
    own.add("integer_bias", [=](CaseBuilder& c) {
      const Value numbers = convert(bitcast(fields(c, bits, shift), I32) - bias, F16);
      c.output(numbers * c.input(F16));
      c.expect(kHalfResults);
    });
    own.add("from_byte_vector", [=](CaseBuilder& c) {
      const Value masked = (c.input(U32) >> shift) & static_cast<double>(low_bits(bits) * 0x01010101);
      const Values scale = c.inputs(F16, 2);
      c.output(fma(convert(bitcast(masked, U8), F16), scale[0], scale[1]));
      c.expect(kHalfResults);
    });
    for (Scalar t : {F16, F32}) {
      (own / "signed").add_per_wave(name_of(t), [=](CaseBuilder& c) {
        const Value word = c.input(I32);
        Values numbers;
        for (unsigned byte = 0; byte < 4; byte++) numbers.push_back(extract_bits(word, 8 * byte + shift, bits));
        c.output(convert(vec(numbers), t) - 3);
        c.expect(t == F16 ? kHalfResults : "v_cvt_f32_*");
      });
    }
    own.add("table_lookup", [=](CaseBuilder& c) {
      const Value table = c.input(F16);
      Values entries = components(fields(c, bits, shift));
      for (Value& entry : entries) entry = exchange(table, entry);
      c.output(vec(entries));
      c.expect("ds_read*|ds_load*", 4, 4);
    });
    own.add("dot_in_f32", [=](CaseBuilder& c) {
      const Value numbers = convert(fields(c, bits, shift), F32) - bias;
      c.output(dot(numbers, c.input({F32, 4})));
      c.expect("v_cvt_f32_u*|v_cvt_off_f32_i4*|v_fma_mix_f32");
    });
  }
}

// 1024 + n is exact up to n = 1023, and f16 itself holds every integer up to 2048.
void add_ranges(const Group& group) {
  for (unsigned bits : {8, 9, 10, 11, 12, 16}) {
    for (Scalar t : {U32, I32}) {
      (group / t).add(numbered("bits", bits), [=](CaseBuilder& c) {
        c.program.f16_controls.rounding = Rounding::NearestEven;
        for (Value word : c.inputs(t, 2)) {
          c.output(convert(vec({extract_bits(word, 0, bits), extract_bits(word, 16, bits)}), F16));
        }
        c.expect(bits <= 10 ? kHalfResults : kIntegerConversions);
      });
    }
  }
  for (unsigned addend : {768, 769}) {
    group.add("byte_plus_" + std::to_string(addend), [=](CaseBuilder& c) {
      c.output(convert(fields(c, 8, 0) + addend, F16));
      c.expect(kHalfResults);
    });
  }
  for (unsigned limit : {1023, 1024}) {
    group.add("at_most_" + std::to_string(limit), [=](CaseBuilder& c) {
      c.output(convert(min(c.input({U16, 4}), limit), F16));
      c.expect(kHalfResults);
    });
  }
  for (Scalar t : {I8, U8}) {
    (group / t).add_per_wave("scaled", [=](CaseBuilder& c) {
      const Value numbers = convert(c.input({t, 4}), F16);
      c.output(numbers * c.input(F16));
      c.expect(kHalfResults);
    });
  }
}

void add_contexts(const Group& group) {
  group.add_per_controls("controls", [](CaseBuilder& c, const Controls&) {
    const Value numbers = convert(fields(c, 4, 0), F16) - 8;
    c.output(numbers);
    c.output(numbers * c.input(F16));
    c.expect(kHalfResults);
  });
  // Reassociating the magic 1024 into these sums would round their low bits away.
  group.add("fractional_bias", [](CaseBuilder& c) {
    c.output(convert(fields(c, 4, 0), F16) - 7.25);
    c.expect(kHalfResults);
  });
  group.add("variable_bias", [](CaseBuilder& c) {
    const Value numbers = convert(fields(c, 4, 0), F16);
    c.output(numbers + c.input(F16));
    c.expect(kHalfResults);
  });
  group.add("uniform", [](CaseBuilder& c) {
    const Value bytes = bitcast(c.uniform_inputs(U32, 1)[0] & 0x0f0f0f0f, U8);
    c.output((convert(bytes, F16) - 8) * c.input(F16));
    c.expect(kHalfResults);
  });
  group.add_per_wave("loop", [](CaseBuilder& c) {
    c.output(c.while_loop(c.divergent_count(4), 4, {c.input({F16, 4})}, [&](Value pass, const Values& sum) {
      const Value bytes = bitcast(c.input(U32, c.invocation() + pass) & 0x0f0f0f0f, U8);
      return Values{fma(convert(bytes, F16) - 8, c.input(F16), sum[0])};
    })[0]);
    c.expect(kHalfResults);
  });
}

// One f32 operation on f16 values, rounded to f16, equals the f16 operation. Two in a row do not.
void add_narrowing(const Group& group) {
  const auto wide_inputs = [](CaseBuilder& c) {
    Values v = c.inputs({F16, 2}, 3);
    for (Value& value : v) value = convert(value, F32);
    return v;
  };
  for (Op op : {Op::Add, Op::Mul, Op::Max}) {
    group.add_per_controls(name_of(op), [=](CaseBuilder& c, const Controls& controls) {
      const Values v = wide_inputs(c);
      c.output(convert(c.apply(op, {v[0], v[1]}), F16));
      c.expect(controls.name == "default" && c.packing_pays() ? "v_pk_*_f16" : kHalfResults);
    });
  }
  const auto add_inexact = [&](std::string_view name, const std::function<Value(const Values&)>& write) {
    group.add(name, [=](CaseBuilder& c) {
      c.program.f16_controls.rounding = c.program.f32_controls.rounding = Rounding::NearestEven;
      c.output(convert(write(wide_inputs(c)), F16));
      c.expect("v_*_f32*|v_fma_mix*");
    });
  };
  add_inexact("two_products", [](const Values& v) { return v[0] * v[1] * v[2]; });
  add_inexact("two_sums", [](const Values& v) { return v[0] + v[1] - v[2]; });
  add_inexact("difference_of_products", [](const Values& v) { return v[0] * v[1] - v[2] * v[2]; });
  add_inexact("constant_beyond_f16", [](const Values& v) { return v[0] * 1.1 + v[1]; });
  group.add("different_rounding", [=](CaseBuilder& c) {
    c.program.f16_controls.rounding = Rounding::TowardZero;
    c.program.f32_controls.rounding = Rounding::NearestEven;
    c.precise = true;
    const Values v = wide_inputs(c);
    c.output(convert(v[0] + v[1], F16));
    c.expect("v_add_f32*|v_dual_add_f32|v_fma_mix_f32");
  });
}

}  // namespace

void add_dequant_cases(const Group& group) {
  for (unsigned bits : {2, 4, 5, 6}) add_fields(group / ("q" + std::to_string(bits)), bits);
  add_ranges(group / "range");
  add_contexts(group / "context");
  add_narrowing(group / "narrow");
}

}  // namespace halfwave::check
