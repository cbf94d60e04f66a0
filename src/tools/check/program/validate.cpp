// SPDX-License-Identifier: MIT
// The rules of typing. A program that keeps them, and those of scope, is valid SPIR-V, and terminates.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "tools/check/program/program.h"
#include "tools/check/program/scopes.h"

namespace halfwave::check {
namespace {

constexpr uint32_t kMaxInvocations = 1 << 16;
constexpr uint32_t kMaxWorkgroupSize = 128;  // The least that Vulkan lets a device offer.
constexpr uint64_t kMaxStride = 4096;
constexpr uint64_t kMaxLoopLimit = 64;
constexpr uint64_t kMaxVariableLength = 64;
constexpr uint64_t kMaxClusterSize = 4;  // The least that a subgroup with quads has.

size_t literal_count(const Node& node) {
  switch (node.op) {
    case Op::Constant:
    case Op::Swizzle: return node.type.width;
    case Op::Lookup: return 4;
    case Op::ExtractBits:
    case Op::InsertBits:
    case Op::Variable:
    case Op::Fetch:
    case Op::Case: return 2;
    case Op::QuadSwap:
    case Op::Transpose:
    case Op::Load:
    case Op::DotBytes:
    case Op::Loop:
    case Op::While: return 1;
    default: return is_group_arithmetic(node.op) ? 2 : 0;
  }
}

bool is_valid_scan(const Node& node) {
  const uint64_t scan = node.literals[0], cluster = node.literals[1];
  // An exclusive minimum or maximum starts from an infinity.
  const bool has_identity = node.op == Op::GroupAdd || node.op == Op::GroupXor;
  if (cluster == 0) return scan <= (has_identity ? kExclusive : kInclusive);
  return scan == kReduce && std::has_single_bit(cluster) && cluster <= kMaxClusterSize;
}

bool is_well_typed(const Program& program, const Node& node) {
  if (node.literals.size() != literal_count(node)) return false;
  std::vector<Type> sources;
  sources.reserve(node.operands.size());
  for (Id operand : node.operands) {
    const bool wants_variable =
        sources.empty() && (node.op == Op::Read || node.op == Op::ReadAlias || node.op == Op::Write);
    if (wants_variable != (program.nodes[operand].op == Op::Variable)) return false;
    sources.push_back(program.type_of(operand));
  }

  const Type type = node.type;
  const Type source = sources.empty() ? type : sources[0];
  const auto takes = [&](std::initializer_list<Type> types) { return std::ranges::equal(sources, types); };
  const auto literals_fit = [&](uint64_t most) {
    return std::ranges::all_of(node.literals, [&](uint64_t literal) { return literal <= most; });
  };
  const bool number = type.scalar != Scalar::Bool;
  const bool integer = is_integer(type.scalar);
  // The reference computes in doubles, which leaves no room for exact f64 arithmetic.
  const bool narrow_float = type.scalar == Scalar::F16 || type.scalar == Scalar::F32;
  const auto is_bit_field = [&] {
    return integer && bit_size(type.scalar) == 32 && literals_fit(32) && node.literals[0] + node.literals[1] <= 32;
  };

  switch (node.op) {
    case Op::Invocation:
    case Op::Length:
    case Op::GroupStart: return takes({}) && type == Scalar::U32;
    case Op::Load:
      return takes({Scalar::U32}) && node.literals[0] < program.inputs.size() &&
             type == program.inputs[node.literals[0]].type;
    case Op::Fetch: {
      const uint64_t bytes = type.bits() / 8, stride = node.literals[0], offset = node.literals[1];
      return takes({Scalar::U32}) && integer && std::has_single_bit(bytes) && !program.inputs.empty() &&
             literals_fit(kMaxStride) && stride % bytes == 0 && offset % bytes == 0 && offset < stride;
    }
    case Op::DotBytes: return takes({Scalar::U32, Scalar::U32}) && type == Scalar::U32 && literals_fit(2);
    case Op::Constant: return takes({}) && literals_fit(low_bits(bit_size(type.scalar)));
    case Op::Add:
    case Op::Sub:
    case Op::Mul: return takes({type, type}) && (integer || narrow_float);
    case Op::Fma: return takes({type, type, type}) && narrow_float;
    case Op::Dot: return takes({source, source}) && source.width > 1 && type == source.scalar && narrow_float;
    case Op::Neg:
    case Op::Abs: return takes({type}) && (is_float(type.scalar) || is_signed_integer(type.scalar));
    case Op::Floor: return takes({type}) && narrow_float;
    case Op::Min:
    case Op::Max: return takes({type, type}) && number;
    case Op::NMin:
    case Op::NMax: return takes({type, type}) && is_float(type.scalar);
    case Op::NClamp: return takes({type, type, type}) && is_float(type.scalar);
    case Op::Clamp:
    case Op::Min3:
    case Op::Max3:
    case Op::Mid3: return takes({type, type, type}) && number;
    case Op::Less:
    case Op::LessEqual:
    case Op::Equal:
      return takes({source, source}) && source.scalar != Scalar::Bool && type == source.with(Scalar::Bool);
    case Op::Select: return takes({type.with(Scalar::Bool), type, type});
    case Op::And:
    case Op::Or:
    case Op::Xor: return takes({type, type}) && !is_float(type.scalar);
    case Op::Not: return takes({type}) && !is_float(type.scalar);
    case Op::ShiftLeft:
    case Op::ShiftRight:
    case Op::Divide:
    case Op::Remainder: return takes({type, type}) && integer;
    case Op::ExtractBits: return takes({type}) && is_bit_field();
    case Op::InsertBits: return takes({type, type}) && is_bit_field();
    case Op::Convert:
      return takes({type.with(source.scalar)}) && number && source.scalar != Scalar::Bool &&
             (is_float(source.scalar) != is_float(type.scalar) || source.bits() != type.bits());
    case Op::Bitcast:
      return takes({source}) && source != type && source.bits() == type.bits() && number &&
             source.scalar != Scalar::Bool;
    case Op::PackHalf: return takes({{Scalar::F32, 2}}) && type == Scalar::U32;
    case Op::UnpackHalf: return takes({Scalar::U32}) && type == Type(Scalar::F32, 2);
    case Op::Swizzle: return takes({{type.scalar, source.width}}) && source.width > 1 && literals_fit(source.width - 1);
    case Op::Construct: {
      unsigned width = 0;
      for (Type part : sources) width += part.width;
      return sources.size() > 1 && width == type.width &&
             std::ranges::all_of(sources, [&](Type part) { return part.scalar == type.scalar; });
    }
    case Op::Exchange: return takes({type, Scalar::U32}) && number;
    case Op::Lookup:
      return takes({Scalar::U32}) && type == Type(Scalar::U8, 4) && literals_fit(UINT32_MAX) &&
             program.workgroup_size >= kLookupEntries;
    case Op::Transpose:
      return takes({type, Scalar::U32}) && type == Type(Scalar::U32, 4) && std::has_single_bit(node.literals[0]) &&
             literals_fit(std::min(4U, program.workgroup_size / kTransposedRow));
    case Op::Variable:
      return takes({type}) && number && std::has_single_bit(node.literals[0]) && literals_fit(kMaxVariableLength) &&
             node.literals[1] <= 1;
    case Op::Read:
    case Op::ReadAlias: return takes({type, Scalar::U32});
    case Op::Write: return takes({source, Scalar::U32, source}) && type == Type();
    // The order of a float sum is open.
    case Op::GroupAdd:
    case Op::GroupMin:
    case Op::GroupMax: return takes({type}) && (integer || (narrow_float && program.is_exact)) && is_valid_scan(node);
    case Op::GroupXor: return takes({type}) && integer && is_valid_scan(node);
    case Op::GroupFirst: return takes({type});
    case Op::GroupShuffle: return takes({type, Scalar::U32});
    case Op::QuadSwap: return takes({type}) && node.literals[0] > 0 && literals_fit(3);
    case Op::Loop:
    case Op::While: return takes({Scalar::U32}) && type == Scalar::U32 && literals_fit(kMaxLoopLimit);
    case Op::Carry:
    case Op::Merge: return takes({type, type});
    case Op::If:
    case Op::Break:
    case Op::Continue: return takes({Scalar::Bool}) && type == Type();
    case Op::Switch: return takes({Scalar::U32}) && type == Type();
    case Op::Case: return takes({}) && type == Type() && literals_fit(UINT32_MAX) && node.literals[1] <= 1;
    case Op::Else:
    case Op::EndSwitch:
    case Op::EndLoop:
    case Op::EndIf: return takes({}) && type == Type();
  }
  return false;
}

bool is_valid(FastMath flags) {
  return (flags & ~(kIgnoreSpecials | kRearrange)) == 0 &&
         ((flags & kAllowTransform) == 0 || (flags & kRearrange) == kRearrange);
}

bool has_valid_decorations(const Program& program, const Node& node) {
  if (node.precise && !(is_arithmetic(node.op) && is_float(node.type.scalar))) return false;
  if (node.unhinted && !is_loop(node.op) && node.op != Op::If) return false;
  if (node.relaxed && (node.type.scalar != Scalar::F32 || node.op < Op::Add || node.op > Op::Clamp)) return false;
  return !node.fast_math || (program.fast_math && is_valid(*node.fast_math) && is_float_operation(program, node));
}

bool can_be_output(const Program& program, Id id) {
  const Node& node = program.nodes[id];
  if (node.op != Op::Variable) return node.type.scalar != Scalar::Bool;
  return node.literals == std::vector<uint64_t>{1, 0} && std::ranges::count(program.outputs, id) == 1;
}

std::optional<std::string> why_bad_header(const Program& program) {
  if (!std::has_single_bit(program.invocations) || program.invocations > kMaxInvocations) {
    return fmt::format("the number of invocations must be a power of two up to {}", kMaxInvocations);
  }
  if (!std::has_single_bit(program.workgroup_size) ||
      program.workgroup_size > std::min(kMaxWorkgroupSize, program.invocations)) {
    return fmt::format("the workgroup size must be a power of two up to {} that divides the invocations",
                       kMaxWorkgroupSize);
  }
  if (program.wave_size != 0 && program.wave_size != 32 && program.wave_size != 64) {
    return "the wave size must be 32 or 64";
  }
  if (program.fast_math && !is_valid(*program.fast_math)) return "transform needs contract and reassoc";
  if (program.fast_math && (program.f16_controls.preserve_specials || program.f32_controls.preserve_specials)) {
    return "fast-math flags and specials exclude each other";
  }
  for (const Input& input : program.inputs) {
    if (input.type.scalar == Scalar::Bool) return "an input cannot be a bool";
  }
  if (program.outputs.empty() || program.nodes.empty()) return "there is no output";
  return std::nullopt;
}

}  // namespace

std::optional<std::string> why_malformed(const Program& program) {
  if (auto reason = why_bad_header(program)) return reason;
  Scopes scopes(program);
  for (Id id = 0; id < program.nodes.size(); id++) {
    const Node& node = program.nodes[id];
    const auto fault = [&](std::string_view what) { return fmt::format("%{} ({}) {}", id, name_of(node.op), what); };
    if (std::ranges::any_of(node.operands, [&](Id operand) { return operand >= program.nodes.size(); })) {
      return fault("uses a value that does not exist");
    }
    if (!is_well_typed(program, node)) return fault("has the wrong operands, literals or type");
    if (!has_valid_decorations(program, node)) return fault("cannot have that decoration");
    if (!scopes.admits(id)) return fault("is out of place, or uses a value that is out of scope");
  }
  if (!scopes.is_closed()) return "a loop or branch does not end";
  scopes.hide_branch();
  for (Id output : program.outputs) {
    if (!scopes.is_visible(output) || !can_be_output(program, output)) {
      return fmt::format("%{} cannot be an output", output);
    }
  }
  return std::nullopt;
}

}  // namespace halfwave::check
