// SPDX-License-Identifier: MIT
#include "tools/check/program/spirv_names.h"

#include <fmt/core.h>

#include <cmath>

#include "tools/check/program/float_format.h"

namespace halfwave::check {

using fmt::format;

std::string fast_math_operand(FastMath flags) {
  static constexpr std::pair<FastMath, std::string_view> kNames[] = {{kNotNan, "NotNaN"},
                                                                     {kNotInf, "NotInf"},
                                                                     {kNoSignedZeros, "NSZ"},
                                                                     {kAllowContract, "AllowContract"},
                                                                     {kAllowReassoc, "AllowReassoc"},
                                                                     {kAllowTransform, "AllowTransform"}};
  std::string text;
  for (const auto& [flag, name] : kNames) {
    if ((flags & flag) != 0) text.append(text.empty() ? "" : "|").append(name);
  }
  return text.empty() ? "None" : text;
}

std::string literal_text(Scalar scalar, uint64_t bits) {
  if (!is_float(scalar)) return std::to_string(integer_value(scalar, bits));
  const double value = from_bits(scalar, bits);
  if (std::isfinite(value)) return format("{:a}", value);
  // The assembler reads the exponent just past the range as infinity or NaN.
  return format("{}0x1{}p+{}", std::signbit(value) ? "-" : "", std::isnan(value) ? ".8" : "",
                2 - format_of(scalar).min_exponent);
}

std::string_view conversion_opcode(Scalar from, Scalar to) {
  if (is_float(from) && is_float(to)) return "OpFConvert";
  if (is_float(from)) return is_signed_integer(to) ? "OpConvertFToS" : "OpConvertFToU";
  if (is_float(to)) return is_signed_integer(from) ? "OpConvertSToF" : "OpConvertUToF";
  return is_signed_integer(from) ? "OpSConvert" : "OpUConvert";
}

std::string_view opcode_of(Op op, Scalar operand) {
  const auto by_kind = [&](std::string_view real, std::string_view with_sign, std::string_view without_sign) {
    if (is_float(operand)) return real;
    return is_signed_integer(operand) ? with_sign : without_sign;
  };
  const bool logical = operand == Scalar::Bool;
  switch (op) {
    case Op::Add: return is_float(operand) ? "OpFAdd" : "OpIAdd";
    case Op::Sub: return is_float(operand) ? "OpFSub" : "OpISub";
    case Op::Mul: return is_float(operand) ? "OpFMul" : "OpIMul";
    case Op::Fma: return "%glsl Fma";
    case Op::Dot: return "OpDot";
    case Op::Neg: return is_float(operand) ? "OpFNegate" : "OpSNegate";
    case Op::Abs: return is_float(operand) ? "%glsl FAbs" : "%glsl SAbs";
    case Op::Floor: return "%glsl Floor";
    case Op::Min: return by_kind("%glsl FMin", "%glsl SMin", "%glsl UMin");
    case Op::Max: return by_kind("%glsl FMax", "%glsl SMax", "%glsl UMax");
    case Op::Clamp: return by_kind("%glsl FClamp", "%glsl SClamp", "%glsl UClamp");
    case Op::NMin: return "%glsl NMin";
    case Op::NMax: return "%glsl NMax";
    case Op::NClamp: return "%glsl NClamp";
    case Op::Min3: return by_kind("%amd FMin3AMD", "%amd SMin3AMD", "%amd UMin3AMD");
    case Op::Max3: return by_kind("%amd FMax3AMD", "%amd SMax3AMD", "%amd UMax3AMD");
    case Op::Mid3: return by_kind("%amd FMid3AMD", "%amd SMid3AMD", "%amd UMid3AMD");
    case Op::Less: return by_kind("OpFOrdLessThan", "OpSLessThan", "OpULessThan");
    case Op::LessEqual: return by_kind("OpFOrdLessThanEqual", "OpSLessThanEqual", "OpULessThanEqual");
    case Op::Equal: return is_float(operand) ? "OpFOrdEqual" : "OpIEqual";
    case Op::Select: return "OpSelect";
    case Op::And: return logical ? "OpLogicalAnd" : "OpBitwiseAnd";
    case Op::Or: return logical ? "OpLogicalOr" : "OpBitwiseOr";
    case Op::Xor: return logical ? "OpLogicalNotEqual" : "OpBitwiseXor";
    case Op::Not: return logical ? "OpLogicalNot" : "OpNot";
    case Op::ShiftLeft: return "OpShiftLeftLogical";
    case Op::ShiftRight: return is_signed_integer(operand) ? "OpShiftRightArithmetic" : "OpShiftRightLogical";
    case Op::ExtractBits: return is_signed_integer(operand) ? "OpBitFieldSExtract" : "OpBitFieldUExtract";
    case Op::InsertBits: return "OpBitFieldInsert";
    case Op::Divide: return is_signed_integer(operand) ? "OpSDiv" : "OpUDiv";
    case Op::Remainder: return is_signed_integer(operand) ? "OpSMod" : "OpUMod";
    case Op::GroupAdd: return is_float(operand) ? "OpGroupNonUniformFAdd" : "OpGroupNonUniformIAdd";
    case Op::GroupMin: return by_kind("OpGroupNonUniformFMin", "OpGroupNonUniformSMin", "OpGroupNonUniformUMin");
    case Op::GroupMax: return by_kind("OpGroupNonUniformFMax", "OpGroupNonUniformSMax", "OpGroupNonUniformUMax");
    case Op::GroupXor: return "OpGroupNonUniformBitwiseXor";
    case Op::GroupFirst: return "OpGroupNonUniformBroadcastFirst";
    case Op::GroupShuffle: return "OpGroupNonUniformShuffleXor";
    case Op::QuadSwap: return "OpGroupNonUniformQuadSwap";
    case Op::Bitcast: return "OpBitcast";
    case Op::PackHalf: return "%glsl PackHalf2x16";
    case Op::UnpackHalf: return "%glsl UnpackHalf2x16";
    default: return "OpCompositeConstruct";
  }
}

}  // namespace halfwave::check
