// SPDX-License-Identifier: MIT

// Every rewrite that Halfwave makes. docs/passes.md states what each one assumes.

#pragma once

#include <array>
#include <string_view>

namespace halfwave {

enum class Rule {
  Median,
  Clamp,
  Min3Max3,
  ShorterNetwork,
  SelectAsMinMax,
  DecisionTree,
  PackFloat,
  PackInteger,
  PackUnlike,
  PackPhi,
  PackSignSelect,
  PackTruncate,
  Unpack,
  UniformFactors,
  Multiply24,
  MultiplyOddPart,
  MultiplyByShifts,
  Narrow,
  NarrowInteger,
  FieldInMantissa,
  FieldAsByte,
  FieldShifted,
  SumInPairs,
  Dot2,
  WideAccumulator,
  ByteVector,
  SmallBytes,
  RotateField,
  GatherBytes,
  ConstantTable,
  IntegerDot,
  SumOfDistances,
  MergeAccumulators,
  AverageBytes,
  SaturatingPack,
  FloatsToBytes,
  NarrowField,
  CopySign,
  DotFromFloat,
  ShareReduction,
  SpreadOverQuad,
  Relax,
  CountTrips,
  SettleBranch,
  SeeThroughFlag,
  Rotate,
  MergeStores,
  TradeWords,
  SplitAddress,
  GuardAddresses,
  CompareWithRest,
  AddAsCarry,
  BatchLoads,
  HoistLoad,
  SinkLoad,
  Prefetch,
  DeferUnpacking,
  ForgetStale,
  SharedTable,
  UnpackBeforeStoring,
  PadRows,
  HoistShared,
  WideLoad,
  WholeWords,
  PackCopy,
  WriteInPlace,
  KeepAccumulator,
  Unmix,
  Hoist,
  KeepPlain,
  RoundToOdd,
  RoundApart,
};

struct RuleInfo {
  Rule rule;
  std::string_view name;
  std::string_view made;
  // Continues with ", because ...".
  std::string_view missed;
};

inline constexpr auto kRules = std::to_array<RuleInfo>({
    {Rule::Median, "minmax.median", "this median becomes one med3", "this median stays four operations"},
    {Rule::Clamp, "minmax.clamp", "this clamp becomes one med3", "this min and max stay apart"},
    {Rule::Min3Max3, "minmax.three_inputs", "this minimum or maximum of three becomes one min3 or max3",
     "this minimum or maximum of three stays two operations"},
    {Rule::ShorterNetwork, "minmax.shorter", "this min/max network loses its redundant operations",
     "this min/max network stays as written"},
    {Rule::SelectAsMinMax, "minmax.select", "this comparison and selection become a min or max",
     "this comparison and selection stay apart"},
    {Rule::DecisionTree, "minmax.tree", "this tree of comparisons becomes a min/max network",
     "this tree of comparisons stays as written"},
    {Rule::PackFloat, "pack.float", "this f16 operation shares a packed instruction with another",
     "this f16 operation stays apart from the one stored beside it"},
    {Rule::PackInteger, "pack.integer", "this 16-bit operation shares an instruction with another",
     "this 16-bit operation stays apart from the one stored beside it"},
    {Rule::PackUnlike, "pack.unlike", "this operation and an unlike one become one packed fma", ""},
    {Rule::PackPhi, "pack.phi", "this value shares a register with another across a branch or loop", ""},
    {Rule::PackSignSelect, "pack.sign_select", "this selection and another use the sign bits as their mask", ""},
    {Rule::PackTruncate, "pack.truncate", "this conversion and another become one that rounds towards zero", ""},
    {Rule::Unpack, "pack.unpack", "this packed operation is split, which saves its shuffles", ""},
    {Rule::UniformFactors, "multiply.uniform_factors",
     "the uniform factors of this product are multiplied on the scalar unit", ""},
    {Rule::Multiply24, "multiply.signed_24_bits", "this multiplication of small signed integers runs at full rate", ""},
    {Rule::MultiplyOddPart, "multiply.odd_part",
     "this multiplication by a large constant becomes one of 24 bits and a shift", ""},
    {Rule::MultiplyByShifts, "multiply.shifts", "this multiplication by a constant becomes shifts and additions", ""},
    {Rule::Narrow, "narrow.operation", "this f32 operation between f16 values is done in f16",
     "this operation between f16 values stays in f32"},
    {Rule::NarrowInteger, "narrow.integer", "this small integer is converted straight to f16", ""},
    {Rule::FieldInMantissa, "dequant.mantissa", "this small integer becomes f16 by a byte permutation, two at a time",
     ""},
    {Rule::FieldAsByte, "dequant.byte", "this bit field is masked with its neighbours, and converted as a byte", ""},
    {Rule::FieldShifted, "dequant.index", "this bit field is masked with its neighbours, and needs no shift of its own",
     ""},
    {Rule::SumInPairs, "sums.packed", "this sum is computed two terms at a time", "this sum stays one term at a time"},
    {Rule::Dot2, "sums.dot2", "this sum of products becomes dot2", "this sum of products does not become dot2"},
    {Rule::WideAccumulator, "sums.accumulator", "this accumulator stays wide until its loop ends", ""},
    {Rule::ByteVector, "bytes.in_place", "these four byte operations are done in one register", ""},
    {Rule::SmallBytes, "bytes.no_carry", "these four bytes are small, so one addition of words serves them all", ""},
    {Rule::RotateField, "bytes.rotate", "these shifts to the right and to the left become one rotation", ""},
    {Rule::GatherBytes, "bytes.gather", "these four bytes from a table become a word by one instruction", ""},
    {Rule::ConstantTable, "bytes.table", "this constant table is read by a byte permutation, without branches", ""},
    {Rule::IntegerDot, "integers.dot", "the small integers of this sum are multiplied and added where they lie", ""},
    {Rule::SumOfDistances, "integers.distances", "these absolute differences are taken and added by one instruction",
     ""},
    {Rule::MergeAccumulators, "integers.accumulator",
     "these accumulators are only added up, so the loop keeps their sum", ""},
    {Rule::AverageBytes, "integers.average", "these bytes are averaged by one instruction", ""},
    {Rule::SaturatingPack, "integers.saturate", "these values are clamped and packed two at a time", ""},
    {Rule::FloatsToBytes, "integers.from_floats",
     "each of these floats is rounded, clamped and put in its byte by one instruction", ""},
    {Rule::NarrowField, "integers.field", "this field of a narrow integer is taken straight from its word", ""},
    {Rule::CopySign, "integers.copy_sign", "this sign is copied by one bit-field insertion",
     "this absolute value and sign stay apart"},
    {Rule::DotFromFloat, "dots.float_bits",
     "this sum of byte products starts from a float's bits, and needs no conversion",
     "this sum of byte products is converted"},
    {Rule::ShareReduction, "reductions.share",
     "all lanes are active in this reduction, so it shares its steps with any beside it",
     "this reduction takes all its steps alone"},
    {Rule::SpreadOverQuad, "quads.spread",
     "the lanes of a quad hold the same values, so each computes one of four like operations",
     "every lane of a quad repeats this operation"},
    {Rule::Relax, "relax.f16", "this RelaxedPrecision computation is done in f16",
     "this RelaxedPrecision computation stays in f32"},
    {Rule::CountTrips, "loops.unroll", "the range of the invocation ID limits this loop, and it is unrolled",
     "this loop is not unrolled"},
    {Rule::SettleBranch, "loops.settle", "the range of the invocation ID settles this condition", ""},
    {Rule::SeeThroughFlag, "loops.flag", "a branch on a flag reads this value itself, and no selection by that flag",
     ""},
    {Rule::Rotate, "loops.rotate", "this loop is tested once before it, and then at its end", ""},
    {Rule::MergeStores, "stores.merge", "this store joins its neighbours, after one test of all their bounds",
     "this store stays apart from its neighbours"},
    {Rule::TradeWords, "stores.trade", "lanes trade words, so that each stores four neighbours at once", ""},
    {Rule::SplitAddress, "addresses.split", "this index is split into a varying part, a uniform part and a constant",
     ""},
    {Rule::GuardAddresses, "addresses.guard",
     "the indices here are split after one test that no sum wraps and that strides are whole blocks",
     "this index is computed whole"},
    {Rule::CompareWithRest, "addresses.limit", "the uniform part of this index is taken from its limit instead", ""},
    {Rule::AddAsCarry, "addresses.carry", "this selection between two counts adds its condition as a carry", ""},
    {Rule::BatchLoads, "loads.batch", "this load is issued together with earlier ones", "this load waits for its turn"},
    {Rule::HoistLoad, "loads.invariant", "this load reads the same in every pass of its loop, and moves before it", ""},
    {Rule::SinkLoad, "loads.sink", "only one side of a branch needs this load, and it moves there", ""},
    {Rule::Prefetch, "loads.prefetch", "this load is issued one iteration ahead",
     "this load is not issued one iteration ahead"},
    {Rule::DeferUnpacking, "loads.defer", "what is loaded for the next iteration is unpacked at the end of this one",
     ""},
    {Rule::ForgetStale, "loads.stale", "the old value is never read again, and gives its register to the new one", ""},
    {Rule::SharedTable, "shared.table", "this table in shared memory holds constants, and is read by byte permutations",
     ""},
    {Rule::UnpackBeforeStoring, "shared.unpack", "these words are unpacked once, before they go to shared memory",
     "each reader of shared memory unpacks this word again"},
    {Rule::PadRows, "shared.pad",
     "the rows of shared memory are padded, so that this access meets fewer bank conflicts",
     "this access of shared memory keeps its bank conflicts"},
    {Rule::HoistShared, "shared.invariant", "nothing changes this part of shared memory, so it is read before the loop",
     "this load of shared memory is repeated in every pass of its loop"},
    {Rule::WideLoad, "shared.wide", "these two loads of shared memory become one, with fewer bank conflicts",
     "these two loads of shared memory keep their bank conflicts"},
    {Rule::WholeWords, "copies.whole_words", "this vector is gathered from whole registers", ""},
    {Rule::PackCopy, "copies.pack", "these two halves are brought together by one instruction", ""},
    {Rule::WriteInPlace, "copies.in_place", "this byte or half is written straight to its place in the register", ""},
    {Rule::KeepAccumulator, "copies.accumulator", "the sums here keep the registers of their addends", ""},
    {Rule::Unmix, "unmix.convert_once",
     "this multiply-add reads f16 values that are converted once, and runs at twice the rate", ""},
    {Rule::Hoist, "hoist.invariant", "this operation is the same in every pass of its loop, and moves before it", ""},
    {Rule::KeepPlain, "retry.plain",
     "this shader is estimated to be faster without the last passes, so their rewrites are dropped", ""},
    {Rule::RoundToOdd, "repair.round_to_odd", "this f64 value is rounded to f16 once, as declared", ""},
    {Rule::RoundApart, "repair.round_apart", "this precise result is rounded to f32 before it is converted to f16", ""},
});

constexpr const RuleInfo& info(Rule rule) { return kRules[static_cast<std::size_t>(rule)]; }

constexpr bool is_repair(Rule rule) { return info(rule).name.starts_with("repair."); }

constexpr bool rules_are_in_order() {
  for (const RuleInfo& entry : kRules) {
    if (&info(entry.rule) != &entry) return false;
  }
  return true;
}
static_assert(rules_are_in_order());

// Why a rewrite was not made, and what the shader's author can do about it.
struct Refusal {
  std::string_view reason;
  std::string_view remedy;

  bool operator==(const Refusal&) const = default;
};

struct SourceLine {
  std::string_view file;
  unsigned number = 0;
};

// Hears of each rewrite that is made or refused, from any thread.
class Remarks {
 public:
  virtual ~Remarks() = default;
  virtual void made(Rule rule, SourceLine line) = 0;
  virtual void missed(Rule rule, SourceLine line, const Refusal& refusal) = 0;
};

}  // namespace halfwave
