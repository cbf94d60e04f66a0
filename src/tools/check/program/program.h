// SPDX-License-Identifier: MIT
// A compute shader as a list of typed operations. The suite's cases and the fuzzer's shaders are both
// written in this form, from which come the SPIR-V, the inputs and the allowed results.
//
// A program reads one buffer of input records and writes one output record per invocation.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/check/program/type.h"

namespace halfwave::check {

enum class Op : uint8_t {
  Invocation,  // The global invocation index.
  GroupStart,  // That of the workgroup's first invocation, and so uniform.
  Length,      // The number of invocations, from the size of a second binding of the outputs.
  Load,        // (record) literal: which input. The record index wraps around.
  // (index) literals: stride, offset. From the bytes of all inputs, as an array of other records. The index does not
  // wrap.
  Fetch,
  Constant,  // literals: each component's bits
  Add,
  Sub,
  Mul,
  Fma,
  Dot,
  Neg,
  Abs,
  Floor,
  Min,
  Max,
  Clamp,
  NMin,
  NMax,
  NClamp,
  Min3,  // These three come from SPV_AMD_shader_trinary_minmax.
  Max3,
  Mid3,
  Less,
  LessEqual,
  Equal,
  Select,
  And,
  Or,
  Xor,
  Not,
  ShiftLeft,
  ShiftRight,
  ExtractBits,  // (base) literals: offset, count
  InsertBits,   // (base, insert) literals: offset, count
  Divide,       // These two are for integers, by a positive number.
  Remainder,
  DotBytes,  // (word, word) literal: how many of them have signed bytes. The sum of the four products.
  Convert,
  Bitcast,
  PackHalf,
  UnpackHalf,
  Swizzle,  // (vector) literals: components
  Construct,
  Exchange,  // (value, partner) Through shared memory, the value of that local invocation. It wraps around.
  // (word) literals: four words. Their bytes go to shared memory, and the low nibble of each byte of `word` picks one.
  Lookup,
  // (four words, limit) literal: rows. Invocations that are 16 apart fill a buffer in turn, a word at a time, and each
  // reads back four neighbours. A word whose place is not below its invocation's limit stays zero.
  Transpose,
  // (first) literals: length, whether it is shared memory. An array of the invocation's own, outside any block.
  // One that is an output lives in the output buffer, and has one element.
  Variable,
  Read,       // (variable, index) The index wraps around.
  ReadAlias,  // The same. An output is read through a second binding of its buffer.
  Write,      // (variable, index, value)
  // (value) literals: a GroupScan, the cluster size or 0. Over the subgroup's active invocations.
  GroupAdd,
  GroupMin,
  GroupMax,
  GroupXor,
  GroupFirst,    // (value) That of the first active invocation.
  GroupShuffle,  // (value, mask) That of the invocation whose number differs in the mask's low two bits.
  QuadSwap,      // (value) literal: the same mask, from 1 to 3.
  Loop,          // (count) literal: limit. Runs min(count, limit) times and at least once; yields the pass number.
  While,         // The same, but it tests before each pass, so it may not run at all.
  Carry,    // (first, next) Directly after a loop's start: `first` in the first pass, then the previous pass's `next`.
  EndLoop,  // A Loop's values stay visible, as its last pass left them. Of a While's, only the carried ones do.
  If,       // (condition)
  Else,
  EndIf,
  Switch,  // (selector) The default case follows.
  Case,    // literals: the selector's value, whether the case before falls into this one
  EndSwitch,
  Break,     // (condition) These two act on the innermost loop, which must carry nothing.
  Continue,  // (condition)
  Merge,     // (inside, outside) Directly after EndIf: `inside` if the branch ran. It has no Else.
};
inline constexpr unsigned kOpCount = static_cast<unsigned>(Op::Merge) + 1;

inline constexpr unsigned kLookupEntries = 16;
inline constexpr unsigned kTransposedRow = 16;  // Invocations.

enum GroupScan : uint8_t { kReduce, kInclusive, kExclusive };

// What the optimiser may assume and do. The values are those of SPIR-V's FPFastMathMode.
using FastMath = uint32_t;
inline constexpr FastMath kNotNan = 0x1;
inline constexpr FastMath kNotInf = 0x2;
inline constexpr FastMath kNoSignedZeros = 0x4;
inline constexpr FastMath kAllowContract = 0x10000;
inline constexpr FastMath kAllowReassoc = 0x20000;
inline constexpr FastMath kAllowTransform = 0x40000;
inline constexpr FastMath kIgnoreSpecials = kNotNan | kNotInf | kNoSignedZeros;
inline constexpr FastMath kRearrange = kAllowContract | kAllowReassoc | kAllowTransform;

using Id = uint32_t;  // An index into Program::nodes.

struct Node {
  bool operator==(const Node&) const = default;

  Op op;
  Type type{};
  std::vector<Id> operands{};
  std::vector<uint64_t> literals{};
  bool precise = false;
  bool relaxed = false;
  std::optional<FastMath> fast_math{};  // Overrides Program::fast_math, which must be set.
  bool unhinted = false;                // The driver may unroll this loop, or flatten this branch.
};

enum class Rounding : uint8_t { Undeclared, NearestEven, TowardZero };
enum class Denormals : uint8_t { Undeclared, Preserve, Flush };

struct FloatControls {
  bool operator==(const FloatControls&) const = default;

  Rounding rounding = Rounding::Undeclared;
  Denormals denormals = Denormals::Undeclared;
  bool preserve_specials = false;  // SignedZeroInfNanPreserve
};

enum class Draw : uint8_t {
  Mixed,
  Exhaustive,  // The components run through all 16-bit patterns between them.
  Exact,       // Floats are whole numbers up to kMaxExactInput.
  Sizes,       // Strides and offsets: mostly small multiples of 256, but some are not, and some make sums wrap.
};
inline constexpr int kMaxExactInput = 8;
inline constexpr int kMaxExactFloat = 2048;

struct Input {
  bool operator==(const Input&) const = default;

  Type type;
  uint32_t seed = 0;
  Draw draw = Draw::Mixed;
};

struct Program {
  bool operator==(const Program&) const = default;

  // f64 follows f16, since AMD hardware cannot set them apart.
  const FloatControls& controls(Scalar scalar) const { return scalar == Scalar::F32 ? f32_controls : f16_controls; }
  Type type_of(Id id) const { return nodes[id].type; }
  bool uses(Scalar scalar) const;
  bool uses(Op op) const;
  bool uses_subgroups() const;
  bool uses_alias() const { return uses(Op::ReadAlias) || uses(Op::Length); }
  bool is_output(Id id) const;
  // Whether the type is needed for more than loading, storing and changing its size.
  bool computes_with(Scalar scalar) const;

  std::vector<Input> inputs;
  std::vector<Node> nodes;
  std::vector<Id> outputs;
  FloatControls f16_controls;
  FloatControls f32_controls;
  std::optional<FastMath> fast_math;  // The default under SPV_KHR_float_controls2.
  // Every float is a whole number up to kMaxExactFloat, in whatever order it is computed. So nothing rounds, each
  // result has one right value, and floats can steer control.
  bool is_exact = false;
  // With robustBufferAccess2, so that a Fetch past the end gives zero. Otherwise there must be none.
  bool is_robust = false;
  uint32_t invocations = 512;
  uint32_t workgroup_size = 64;
  uint32_t wave_size = 0;  // 0 leaves it to the device.
};

std::string_view name_of(Op op);
std::string_view name_of(Scalar scalar);
std::string name_of(Type type);

constexpr bool is_loop(Op op) { return op == Op::Loop || op == Op::While; }
constexpr bool opens_block(Op op) { return is_loop(op) || op == Op::If || op == Op::Switch; }
constexpr bool divides_block(Op op) { return op == Op::Else || op == Op::Case; }
constexpr bool closes_block(Op op) { return op == Op::EndLoop || op == Op::EndIf || op == Op::EndSwitch; }
constexpr bool is_jump(Op op) { return op == Op::Break || op == Op::Continue; }
constexpr bool is_group_arithmetic(Op op) { return op >= Op::GroupAdd && op <= Op::GroupXor; }
constexpr bool is_subgroup_operation(Op op) { return op >= Op::GroupAdd && op <= Op::QuadSwap; }
constexpr bool yields_value(Op op) {
  return op != Op::Write && (op < Op::Loop || is_loop(op) || op == Op::Carry || op == Op::Merge);
}
// The operations that NoContraction applies to.
constexpr bool is_arithmetic(Op op) { return op >= Op::Add && op <= Op::Neg; }
// Whether the node computes on floats, so that fast-math flags apply to it.
bool is_float_operation(const Program& program, const Node& node);

// The Else or the Cases of a block.
std::vector<Id> arms_of(const Program& program, Id block);

// The first rule of typing or scope that the program breaks.
std::optional<std::string> why_malformed(const Program& program);

}  // namespace halfwave::check
