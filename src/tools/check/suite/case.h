// SPDX-License-Identifier: MIT
// How a case is written: a program, and the instructions that Halfwave should make of it.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/check/program/builder.h"
#include "tools/check/suite/chip.h"
#include "tools/check/suite/instructions.h"

namespace halfwave::check {

// What decides which instructions are expected. The program itself never depends on it.
struct Target {
  Chip chip;
  bool fast = false;
};

class CaseBuilder : public Builder {
 public:
  explicit CaseBuilder(const Target& target) : chip(target.chip), fast(target.fast) {}

  void expect(std::string pattern) { expectations.push_back({std::move(pattern)}); }
  void expect(std::string pattern, unsigned least, unsigned most) {
    expectations.push_back({std::move(pattern), least, most});
  }
  void forbid(std::string pattern) { expect(std::move(pattern), 0, 0); }

  // Whether a packed instruction costs less than two scalar ones. From GFX11, in wave64, it costs the same.
  bool packing_pays() const { return chip.has_packed_math() && (chip.gfx < Gfx::V11 || program.wave_size == 32); }
  // Makes every input uniform. Small workgroups give more values of them.
  Values uniform_inputs(Type type, unsigned count);
  // A count of up to `limit` passes that differs between invocations.
  Value divergent_count(unsigned limit) { return input(Scalar::U32) & (2 * limit - 1); }

  const Chip chip;
  const bool fast;
  std::vector<Expectation> expectations;
};

using CaseBody = std::function<void(CaseBuilder&)>;

struct Case {
  // A case with one f16 input gets every value of it.
  CaseBuilder build(const Target& target) const;

  std::string name;
  CaseBody body;
};

// Float controls, by the name that they have in a case's path.
struct Controls {
  bool keeps_nan() const { return modes.preserve_specials || (fast_math && (*fast_math & kNotNan) == 0); }
  bool keeps_signed_zero() const {
    return modes.preserve_specials || (fast_math && (*fast_math & kNoSignedZeros) == 0);
  }
  bool may_reassociate() const { return !precise && (!fast_math || (*fast_math & kAllowReassoc) != 0); }
  bool may_contract() const { return !precise && (!fast_math || (*fast_math & kAllowContract) != 0); }

  std::string_view name;
  FloatControls modes{};
  bool precise = false;
  std::optional<FastMath> fast_math{};
};

// A level of the hierarchy.
class Group {
 public:
  Group(std::string path, std::vector<Case>& cases) : path_(std::move(path)), cases_(&cases) {}

  Group operator/(std::string_view name) const;
  Group operator/(Type type) const { return *this / name_of(type); }

  void add(std::string_view name, CaseBody body) const;
  // NAME.wave32 and NAME.wave64.
  void add_per_wave(std::string_view name, const CaseBody& body) const;
  // NAME.CONTROLS, for each set of float controls.
  void add_per_controls(std::string_view name, const std::function<void(CaseBuilder&, const Controls&)>& body) const;

 private:
  std::string path_;
  std::vector<Case>* cases_;
};

// Replaces each '#' with the type's name, as in "v_med3_#".
std::string typed(std::string_view pattern, Scalar scalar);
// As in "order_07".
std::string numbered(std::string_view stem, unsigned number);

void add_med3_cases(const Group& group);
void add_med3_float_cases(const Group& group);
void add_pack_cases(const Group& group);
void add_pack_kernel_cases(const Group& group);
void add_dot2_cases(const Group& group);
void add_byte_cases(const Group& group);
void add_integer_cases(const Group& group);
void add_half_cases(const Group& group);
void add_dequant_cases(const Group& group);
void add_memory_cases(const Group& group);
void add_precise_cases(const Group& group);

// The whole suite, in a fixed order.
std::vector<Case> all_cases();

}  // namespace halfwave::check
