// SPDX-License-Identifier: MIT
// Dot products, distances, averages and saturating packs that the shader writes out.
#include "tools/check/program/integer_spellings.h"
#include "tools/check/suite/case.h"

namespace halfwave::check {
namespace {

using enum Scalar;

constexpr char kMultiplications[] = "v_mul_?32_?24*|v_mad_?32_?24*";

Values fields_of(Value word, unsigned bits, Scalar to) {
  Values fields;
  for (unsigned offset = 0; offset < 32; offset += bits)
    fields.push_back(convert(extract_bits(word, offset, bits), to));
  return fields;
}

void add_dots(const Group& group, unsigned bits, Scalar first, Scalar second) {
  const auto add = [&](std::string_view name, const std::function<Value(Value, Value, unsigned)>& term, unsigned turn) {
    group.add(name, [=](CaseBuilder& c) {
      const Values a = fields_of(c.input(first), bits, I32), b = fields_of(c.input(second), bits, I32);
      Value sum = c.input(I32);
      for (unsigned n = a.size(); n-- > 0;) sum = sum + term(a[n], b[(n + turn) % b.size()], n);
      c.output(sum);
      const bool is_sure = c.chip.has_dot_products() && name == "plain" && (first == second || bits < 16);
      c.expect(!is_sure ? "v_*" : bits == 16 && c.chip.gfx >= Gfx::V11 ? "v_mad_?32_?16" : "v_dot*");
      if (is_sure) c.forbid(kMultiplications);
    });
  };
  const auto product = [](Value a, Value b, unsigned) { return a * b; };
  add("plain", product, 0);
  add("rotated", product, 1);
  add("zero_point", [](Value a, Value b, unsigned) { return (a - 8) * b; }, 0);
  add("weighted", [](Value a, Value b, unsigned n) { return a * (127 - 51.0 * n) - b; }, 0);
  add("squared_difference", [](Value a, Value b, unsigned) { return (a - b) * (a - b); }, 0);
  add("all_but_one", [](Value a, Value b, unsigned n) { return n == 1 ? a ^ b : a * b; }, 0);
}

// A product of two unsigned bytes does not fit a signed half, so its extension must not be skipped.
void add_narrow_products(const Group& group, Scalar half) {
  group.add(name_of(half), [=](CaseBuilder& c) {
    const Value a = convert(c.input({U8, 4}), half), b = convert(c.input({U8, 4}), half);
    const Value products = convert(a * b, I32);
    c.output(products[0] + products[1] + products[2] + products[3]);
    c.expect(half == U16 && c.chip.has_dot_products() ? "v_dot4_u32_u8" : "v_*");
    if (half == I16) c.forbid("v_dot4*");
  });
}

void add_accumulators(const Group& group, bool reads_one_alone) {
  group.add_per_wave(reads_one_alone ? "one_read_alone" : "only_summed", [=](CaseBuilder& c) {
    const Values sums = c.while_loop(c.divergent_count(4), 4, c.inputs(U32, 4), [&](Value pass, const Values& carried) {
      const Value words = c.input({U32, 2}, c.invocation() + pass);
      const Values a = fields_of(words[0], 8, U32), b = fields_of(words[1], 8, U32);
      Values next;
      for (unsigned n = 0; n < 4; n++) next.push_back(carried[n] + a[n] * b[n]);
      return next;
    });
    c.output(sums[0] + sums[1] + sums[2] + sums[3]);
    if (reads_one_alone) c.output(sums[2]);
    c.expect(c.chip.has_dot_products() && !reads_one_alone ? "v_dot4_u32_u8" : "v_*");
  });
}

void add_distances(const Group& group, unsigned bits, Scalar word) {
  for (unsigned spelling = 0; spelling < kDistanceSpellings; spelling++) {
    group.add(numbered("spelling", spelling), [=](CaseBuilder& c) {
      const Values a = fields_of(c.input(word), bits, I32), b = fields_of(c.input(word), bits, I32);
      Value sum = c.input(I32);
      for (unsigned n = 0; n < a.size(); n++) sum = sum + distance(a[n], b[n], spelling);
      c.output(sum);
      c.expect(bits < 32 ? "v_sad_u" + std::to_string(bits) : "v_*");
    });
  }
}

void add_packs(const Group& group, unsigned spelling) {
  const auto add = [&](std::string_view name, std::string_view instruction, bool is_sure, unsigned count,
                       const std::function<Value(CaseBuilder&, unsigned)>& part) {
    group.add(name, [=](CaseBuilder& c) {
      Values parts;
      for (unsigned n = 0; n < count; n++) parts.push_back(part(c, n));
      c.output(pack_parts(parts, spelling));
      c.expect(is_sure && c.chip.has_packed_math() ? std::string(instruction) : "v_*");
    });
  };
  const auto small = [](CaseBuilder& c, unsigned bits) { return c.input(I32) >> (32 - bits); };
  add("i32_to_u8", "v_sat_pk_u8_i16*", true, 4,
      [=](CaseBuilder& c, unsigned n) { return clamp(small(c, 10 + 4 * n), 0, 255); });
  add("i32_to_nine_bits", "", false, 4, [=](CaseBuilder& c, unsigned) { return clamp(small(c, 10), 0, 256); });
  add("i32_to_i16", "v_cvt_pk_i16_i32", spelling < 2, 2,
      [=](CaseBuilder& c, unsigned) { return clamp(small(c, 18), INT16_MIN, INT16_MAX); });
  add("u32_to_u16", "v_cvt_pk_u16_u32", true, 2,
      [](CaseBuilder& c, unsigned) { return min(c.input(U32) >> 14, UINT16_MAX); });
  add("f32_to_u8", "v_cvt_pk_u8_f32", true, 4,
      [](CaseBuilder& c, unsigned) { return convert(clamp(c.input(F32), 0, 255), U32); });
  add("f32_to_nine_bits", "", false, 4,
      [](CaseBuilder& c, unsigned) { return convert(clamp(c.input(F32) * 64, 0, 300), U32); });
  for (unsigned form = 0; form < kAverageSpellings; form++) {
    group.add(numbered("average", form), [=](CaseBuilder& c) {
      const Values a = fields_of(c.input(U32), 8, U32), b = fields_of(c.input(U32), 8, U32);
      Values parts;
      for (unsigned n = 0; n < 4; n++) parts.push_back(average(a[n], b[3 - n], n != 2, form));
      c.output(pack_parts(parts, spelling));
      c.expect(form < 2 ? "v_lerp_u8" : "v_*");
    });
  }
}

void add_decision_trees(const Group& group, Scalar t) {
  for (unsigned spelling = 0; spelling < kDecisionSpellings; spelling++) {
    group.add(numbered("spelling", spelling), [=](CaseBuilder& c) {
      const Values v = c.inputs(t, 3);
      c.output(median_by_decisions(v[0], v[1], v[2], spelling));
      c.expect(is_float(t) ? "v_*" : typed("v_med3_#", t));
    });
  }
}

}  // namespace

void add_integer_cases(const Group& group) {
  for (const unsigned bits : {4, 8, 16}) {
    const Group dots = group / numbered("dot", bits);
    add_dots(dots / "unsigned", bits, U32, U32);
    add_dots(dots / "signed", bits, I32, I32);
    add_dots(dots / "mixed", bits, U32, I32);
    for (const Scalar word : {U32, I32}) add_distances(group / numbered("distance", 2 * bits) / word, 2 * bits, word);
  }
  for (const Scalar half : {U16, I16}) add_narrow_products(group / "narrow_products", half);
  for (const bool reads_one_alone : {false, true}) add_accumulators(group / "accumulators", reads_one_alone);
  for (unsigned spelling = 0; spelling < kPackSpellings; spelling++)
    add_packs(group / numbered("pack", spelling), spelling);
  for (const Scalar t : {U32, I32, F32}) add_decision_trees(group / "decision_tree" / t, t);
}

}  // namespace halfwave::check
