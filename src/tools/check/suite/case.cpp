// SPDX-License-Identifier: MIT
#include "tools/check/suite/case.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace halfwave::check {
namespace {

constexpr uint32_t kHalfValues = 1 << 16;
constexpr FastMath kEverything = kIgnoreSpecials | kRearrange;
constexpr FloatControls kIeee{Rounding::NearestEven, Denormals::Preserve, true};

constexpr Controls kControls[] = {
    {"default"},
    {"rte", {.rounding = Rounding::NearestEven}},
    {"rtz", {.rounding = Rounding::TowardZero}},
    {"denorm_preserve", {.denormals = Denormals::Preserve}},
    {"denorm_flush", {.denormals = Denormals::Flush}},
    {"specials_preserve", {.preserve_specials = true}},
    {"precise", {}, true},
    {"precise_ieee", kIeee, true},
    {"precise_rtz_flush", {Rounding::TowardZero, Denormals::Flush, true}, true},
    {"fast_math_none", {.rounding = Rounding::NearestEven}, false, 0},
    {"fast_math_contract_only", {.rounding = Rounding::NearestEven}, false, kIgnoreSpecials | kAllowContract},
    {"fast_math_keep_nan", {}, false, kEverything & ~kNotNan},
    {"fast_math_keep_zero_sign", {}, false, kEverything & ~kNoSignedZeros},
};

}  // namespace

Values CaseBuilder::uniform_inputs(Type type, unsigned count) {
  program.workgroup_size = 4;
  Values values(count);
  for (Value& value : values) value = uniform_input(type);
  return values;
}

CaseBuilder Case::build(const Target& target) const {
  CaseBuilder builder(target);
  body(builder);
  Program& program = builder.program;
  if (program.inputs.size() == 1 && program.inputs[0].type.scalar == Scalar::F16) {
    program.inputs[0].draw = Draw::Exhaustive;
    program.invocations = kHalfValues / std::bit_floor(program.inputs[0].type.width);
  }
  return builder;
}

Group Group::operator/(std::string_view name) const { return {fmt::format("{}.{}", path_, name), *cases_}; }

void Group::add(std::string_view name, CaseBody body) const {
  cases_->push_back({(*this / name).path_, std::move(body)});
}

void Group::add_per_wave(std::string_view name, const CaseBody& body) const {
  for (uint32_t wave_size : {32, 64}) {
    (*this / name).add(fmt::format("wave{}", wave_size), [=](CaseBuilder& c) {
      c.program.wave_size = wave_size;
      body(c);
    });
  }
}

void Group::add_per_controls(std::string_view name,
                             const std::function<void(CaseBuilder&, const Controls&)>& body) const {
  for (const Controls& controls : kControls) {
    (*this / name).add(controls.name, [=](CaseBuilder& c) {
      c.program.f16_controls = c.program.f32_controls = controls.modes;
      c.program.fast_math = controls.fast_math;
      c.precise = controls.precise;
      body(c, controls);
    });
  }
}

std::string typed(std::string_view pattern, Scalar scalar) {
  std::string text;
  for (const char& letter : pattern) text += letter == '#' ? name_of(scalar) : std::string_view(&letter, 1);
  return text;
}

std::string numbered(std::string_view stem, unsigned number) { return fmt::format("{}_{:02}", stem, number); }

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  const Group root("halfwave", cases);
  add_med3_cases(root / "med3");
  add_med3_float_cases(root / "med3");
  add_pack_cases(root / "pack");
  add_pack_kernel_cases(root / "pack");
  add_dot2_cases(root / "dot2");
  add_byte_cases(root / "bytes");
  add_integer_cases(root / "integers");
  add_half_cases(root / "half");
  add_dequant_cases(root / "dequant");
  add_memory_cases(root / "memory");
  add_precise_cases(root / "precise");
  std::ranges::sort(cases, {}, &Case::name);
  return cases;
}

}  // namespace halfwave::check
