// SPDX-License-Identifier: MIT

// f16(f32(a) * (f32(q) - 8))  =>  a * (f16(q) - 8)
//
// An f32 operation whose operands are exact in f16 and whose result is converted to f16 becomes the
// f16 operation, which can be paired. The result has the same bits: a product of two f16 values is
// exact in f32, and rounding a sum to 24 bits and then to 11 the same way is rounding it once. A fused
// multiply-add does lose its rounding to f32, so it must allow contraction. NaN, infinities and the
// signs of zeros stay. f16 denormals must not be flushed, since f32 would keep them in between.

#pragma once

#include <optional>

#include "compiler/nir_pass.h"

namespace halfwave {

struct Narrowing {
  enum class Operation { None, Multiply, Add, MultiplyAdd };

  Operation operation;
  bool allows_contraction;
  bool keeps_f16_denormals;
  bool f32_truncates;
  bool f16_truncates;
};

constexpr std::optional<Refusal> why_not(const Narrowing& narrowing) {
  using enum Narrowing::Operation;
  if (!narrowing.keeps_f16_denormals) return Refusal{"f16 denormals are flushed", "drop DenormFlushToZero"};
  if (narrowing.operation == MultiplyAdd && !narrowing.allows_contraction) {
    return Refusal{"a precise multiply-add must round to f32 first", "drop precise, or compute in f16"};
  }
  if (narrowing.operation >= Add && narrowing.f32_truncates != narrowing.f16_truncates) {
    return Refusal{"f32 and f16 round in different ways", "declare the same rounding mode for both"};
  }
  return std::nullopt;
}

bool narrow_to_f16(const PassContext& context);

}  // namespace halfwave
