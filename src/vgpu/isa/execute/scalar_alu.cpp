// SPDX-License-Identifier: MIT
// Scalar integer operations. As with lanes.h, a function's signature gives the operand types, and a last
// parameter of `bool& scc` lets it read and write SCC.
#include <fmt/core.h>

#include <utility>

#include "vgpu/isa/execute/catalogue.h"
#include "vgpu/isa/execute/compare.h"
#include "vgpu/isa/execute/integer.h"
#include "vgpu/isa/wave.h"

namespace halfwave::vgpu {
namespace {

template <typename T>
constexpr Type scalar_type() {
  if constexpr (std::is_void_v<T> || std::is_reference_v<T>) {
    return Type::None;
  } else {
    return sizeof(T) == 4 ? Type::Int32 : std::is_signed_v<T> ? Type::Int64 : Type::Uint64;
  }
}

template <typename T>
T argument(u64 value, bool& scc) {
  if constexpr (std::is_reference_v<T>) {
    return scc;
  } else {
    return static_cast<T>(value);
  }
}

// The parameter of an operation whose SCC says whether the result is not zero.
constexpr u32 kTestsResult = 1;

void execute_scalar(Wave& wave, const Instruction& instruction) {
  const Operation& operation = *instruction.operation;
  bool scc = wave.scc();
  const u64 result = operation.scalar(wave.read(instruction.src[0]), wave.read(instruction.src[1]), scc);
  wave.write(instruction.dst, result);
  wave.sgprs[kScc] = operation.parameter == kTestsResult ? result != 0 : scc;
}

template <auto Function, typename R, typename... Args, size_t... I>
Operation describe(R (* /*signature*/)(Args...), std::index_sequence<I...> /*unused*/) {
  const ScalarKernel kernel = [](u64 a, u64 b, bool& scc) -> u64 {
    if constexpr (std::is_void_v<R>) {
      Function(argument<Args>(I == 0 ? a : b, scc)...);
      return 0;
    } else {
      return static_cast<std::make_unsigned_t<R>>(Function(argument<Args>(I == 0 ? a : b, scc)...));
    }
  };
  return {.execute = execute_scalar, .result = scalar_type<R>(), .sources = {scalar_type<Args>()...}, .scalar = kernel};
}

template <typename R, typename... Args>
std::index_sequence_for<Args...> indices_of(R (*)(Args...));

template <auto Function>
Operation scalar() {
  return describe<Function>(+Function, decltype(indices_of(+Function))());
}

template <auto Function>
Operation tested() {
  return scalar<Function>().with_parameter(kTestsResult);
}

template <typename T>
T checked(i64 exact, bool& scc) {
  scc = exact != static_cast<T>(exact);
  return static_cast<T>(exact);
}

template <unsigned Amount>
u32 shift_and_add(u32 a, u32 b, bool& scc) {
  return checked<u32>((i64{a} << Amount) + b, scc);
}

template <bool Greater, typename T>
T pick(T a, T b, bool& scc) {
  scc = Greater ? a > b : a < b;
  return scc ? a : b;
}

u32 absolute(u32 a) { return bit(a, 31) ? -a : a; }

void add_arithmetic(Catalogue& catalogue) {
  catalogue.add("s_add_u32", scalar<shift_and_add<0>>());
  catalogue.add("s_lshl1_add_u32", scalar<shift_and_add<1>>());
  catalogue.add("s_lshl2_add_u32", scalar<shift_and_add<2>>());
  catalogue.add("s_lshl3_add_u32", scalar<shift_and_add<3>>());
  catalogue.add("s_lshl4_add_u32", scalar<shift_and_add<4>>());
  catalogue.add("s_sub_u32", scalar<[](u32 a, u32 b, bool& scc) { return checked<u32>(i64{a} - b, scc); }>());
  catalogue.add("s_addc_u32", scalar<[](u32 a, u32 b, bool& scc) { return checked<u32>(i64{a} + b + scc, scc); }>());
  catalogue.add("s_subb_u32", scalar<[](u32 a, u32 b, bool& scc) { return checked<u32>(i64{a} - b - scc, scc); }>());
  catalogue.add("s_add_i32 s_addk_i32",
                scalar<[](i32 a, i32 b, bool& scc) { return checked<i32>(i64{a} + b, scc); }>());
  catalogue.add("s_sub_i32", scalar<[](i32 a, i32 b, bool& scc) { return checked<i32>(i64{a} - b, scc); }>());
  catalogue.add("s_mul_i32 s_mulk_i32", scalar<[](u32 a, u32 b) { return a * b; }>());
  catalogue.add("s_mul_hi_u32", scalar<multiply_high_unsigned>());
  catalogue.add("s_mul_hi_i32", scalar<multiply_high_signed>());
  catalogue.add("s_add_u64", scalar<[](u64 a, u64 b) { return a + b; }>());
  catalogue.add("s_sub_u64", scalar<[](u64 a, u64 b) { return a - b; }>());
  catalogue.add("s_mul_u64", scalar<[](u64 a, u64 b) { return a * b; }>());
  catalogue.add("s_min_u32", scalar<pick<false, u32>>());
  catalogue.add("s_min_i32", scalar<pick<false, i32>>());
  catalogue.add("s_max_u32", scalar<pick<true, u32>>());
  catalogue.add("s_max_i32", scalar<pick<true, i32>>());
  catalogue.add("s_abs_i32", tested<absolute>());
  catalogue.add("s_absdiff_i32", tested<[](u32 a, u32 b) { return absolute(a - b); }>());
}

// The operations that exist in 32 and in 64 bits.
template <typename T>
struct Bitwise {
  using Signed = std::make_signed_t<T>;
  static constexpr unsigned kWidth = 8 * sizeof(T);

  static T move(T a) { return a; }
  static T move_if(T a, T old, bool& scc) { return scc ? a : old; }
  static T invert(T a) { return ~a; }
  static T shift_left(T a, u32 amount) { return a << amount % kWidth; }
  static T shift_right(T a, u32 amount) { return a >> amount % kWidth; }
  static Signed shift_right_signed(Signed a, u32 amount) { return a >> amount % kWidth; }
  static T mask(u32 width, u32 offset) { return low_mask(width % kWidth) << offset % kWidth; }
  static T clear_bit(u32 index, T old) { return old & ~(T{1} << index % kWidth); }
  static T set_bit(u32 index, T old) { return old | T{1} << index % kWidth; }
  static void is_bit_clear(T a, u32 index, bool& scc) { scc = !bit(a, index % kWidth); }
  static void is_bit_set(T a, u32 index, bool& scc) { scc = bit(a, index % kWidth); }
  static u32 count_ones(T a) { return std::popcount(a); }
  static u32 count_zeros(T a) { return kWidth - std::popcount(a); }
  static u32 first_zero(T a) { return first_set_from_low<T>(~a); }

  static T field(T a, u32 place) { return (a >> place % kWidth) & low_mask(bits(place, 22, 16)); }
  static Signed signed_field(Signed a, u32 place) {
    const unsigned width = std::min(bits(place, 22, 16), kWidth);
    return width == 0 ? 0 : sign_extend(a >> place % kWidth, width);
  }

  static T any_in_quads(T a) {
    T quads = 0;
    for (const unsigned index : SetBits(a)) quads |= T{1} << index / 4;
    return quads;
  }
  static T whole_quads(T a) {
    T quads = 0;
    for (const unsigned index : SetBits(a)) quads |= T{15} << (index & ~3);
    return quads;
  }
};

// Bit (2a + b) of a truth table is the result for bits a and b.
constexpr u64 apply_truth_table(u32 table, u64 a, u64 b) {
  const auto minterm = [&](unsigned row, u64 selected) { return bit(table, row) ? selected : 0; };
  return minterm(0, ~a & ~b) | minterm(1, ~a & b) | minterm(2, a & ~b) | minterm(3, a & b);
}

u64 logic(const Instruction& instruction, u64 a, u64 b) {
  return apply_truth_table(instruction.operation->parameter, a, b) & low_mask(32 * instruction.dst.dwords);
}

void execute_logic(Wave& wave, const Instruction& instruction) {
  const u64 result = logic(instruction, wave.read(instruction.src[0]), wave.read(instruction.src[1]));
  wave.write(instruction.dst, result);
  wave.sgprs[kScc] = result != 0;
}

// Combines the source with EXEC. saveexec returns the old EXEC, and wrexec the new one.
template <bool ReturnsOld>
void execute_exec_logic(Wave& wave, const Instruction& instruction) {
  Operand exec = instruction.dst;
  exec.index = kExec;
  const u64 old = wave.read(exec);
  const u64 result = logic(instruction, wave.read(instruction.src[0]), old);
  wave.write(instruction.dst, ReturnsOld ? old : result);
  wave.write(exec, result);
  wave.sgprs[kScc] = result != 0;
}

void add_logic(Catalogue& catalogue, Type type) {
  constexpr std::array<std::pair<const char*, u32>, 10> kTruthTables = {{
      {"and", 0b1000},
      {"or", 0b1110},
      {"xor", 0b0110},
      {"nand", 0b0111},
      {"nor", 0b0001},
      {"xnor", 0b1001},
      {"andn1", 0b0010},
      {"andn2", 0b0100},
      {"orn1", 0b1011},
      {"orn2", 0b1101},
  }};
  const unsigned width = width_of(type);
  for (const auto& [name, table] : kTruthTables) {
    catalogue.add(fmt::format("s_{}_b{}", name, width), {execute_logic, type, {type, type}, 0, table});
    catalogue.add(fmt::format("s_{}_saveexec_b{}", name, width), {execute_exec_logic<true>, type, {type}, 0, table});
    catalogue.add(fmt::format("s_{}_wrexec_b{}", name, width), {execute_exec_logic<false>, type, {type}, 0, table});
  }
}

template <typename T>
void add_bitwise(Catalogue& catalogue, std::string_view width) {
  using B = Bitwise<T>;
  add_logic(catalogue, scalar_type<T>());
  catalogue.add("s_mov_b*", width, scalar<B::move>());
  catalogue.add("s_cselect_b*", width, scalar<B::move_if>());
  catalogue.add("s_cmov_b*", width, scalar<B::move_if>().with(kAccumulates));
  catalogue.add("s_not_b*", width, tested<B::invert>());
  catalogue.add("s_lshl_b*", width, tested<B::shift_left>());
  catalogue.add("s_lshr_b*", width, tested<B::shift_right>());
  catalogue.add("s_ashr_i*", width, tested<B::shift_right_signed>());
  catalogue.add("s_bfm_b*", width, scalar<B::mask>());
  catalogue.add("s_bfe_u*", width, tested<B::field>());
  catalogue.add("s_bfe_i*", width, tested<B::signed_field>());
  catalogue.add("s_bitset0_b*", width, scalar<B::clear_bit>().with(kAccumulates));
  catalogue.add("s_bitset1_b*", width, scalar<B::set_bit>().with(kAccumulates));
  catalogue.add("s_bitcmp0_b*", width, scalar<B::is_bit_clear>());
  catalogue.add("s_bitcmp1_b*", width, scalar<B::is_bit_set>());
  catalogue.add("s_bcnt0_i32_b*", width, tested<B::count_zeros>());
  catalogue.add("s_bcnt1_i32_b*", width, tested<B::count_ones>());
  catalogue.add("s_ff0_i32_b*", width, scalar<B::first_zero>());
  catalogue.add("s_ff1_i32_b*", width, scalar<first_set_from_low<T>>());
  catalogue.add("s_flbit_i32_b*", width, scalar<first_set_from_high<T>>());
  catalogue.add("s_brev_b*", width, scalar<reverse_bits<T>>());
  catalogue.add("s_quadmask_b*", width, tested<B::any_in_quads>());
  catalogue.add("s_wqm_b*", width, tested<B::whole_quads>());
}

u64 double_bits(u32 a) {
  u64 doubled = 0;
  for (const unsigned index : SetBits(a)) doubled |= u64{3} << 2 * index;
  return doubled;
}

void add_parts(Catalogue& catalogue) {
  catalogue.add("s_movk_i32", catalogue["s_mov_b32"]);
  catalogue.add("s_cmovk_i32", scalar<[](u32 old, u32 immediate, bool& scc) { return scc ? immediate : old; }>());
  catalogue.add("s_flbit_i32", scalar<first_unlike_sign<i32>>());
  catalogue.add("s_flbit_i32_i64", scalar<first_unlike_sign<i64>>());
  catalogue.add("s_bitreplicate_b64_b32", scalar<double_bits>());
  catalogue.add("s_sext_i32_i8", scalar<[](u32 a) -> u32 { return sign_extend(a, 8); }>());
  catalogue.add("s_sext_i32_i16", scalar<[](u32 a) -> u32 { return sign_extend(a, 16); }>());
  catalogue.add("s_pack_ll_b32_b16", scalar<join_halves>());
  catalogue.add("s_pack_lh_b32_b16", scalar<[](u32 a, u32 b) { return join_halves(a, b >> 16); }>());
  catalogue.add("s_pack_hl_b32_b16", scalar<[](u32 a, u32 b) { return join_halves(a >> 16, b); }>());
  catalogue.add("s_pack_hh_b32_b16", scalar<[](u32 a, u32 b) { return join_halves(a >> 16, b >> 16); }>());
}

template <typename T>
void execute_compare(Wave& wave, const Instruction& instruction) {
  const u32 relation = relation_of<T>(wave.read(instruction.src[0]), wave.read(instruction.src[1]));
  wave.sgprs[kScc] = (relation & instruction.operation->parameter) != 0;
}

template <typename T>
void add_scalar_comparisons(Catalogue& catalogue, std::string_view type) {
  constexpr u32 kTraits = std::is_signed_v<T> ? 0U : kUnsignedImmediate;
  for (u32 relations = kLess; relations <= (kEqual | kGreater); ++relations) {
    catalogue.add("s_cmp_* s_cmpk_*", fmt::format("{}_{}", kConditionNames[relations], type),
                  {execute_compare<T>, Type::None, {scalar_type<T>(), scalar_type<T>()}, kTraits, relations});
  }
}

}  // namespace

void add_scalar_operations(Catalogue& catalogue) {
  add_arithmetic(catalogue);
  add_bitwise<u32>(catalogue, "32");
  add_bitwise<u64>(catalogue, "64");
  add_parts(catalogue);
  add_scalar_comparisons<u32>(catalogue, "u32");
  add_scalar_comparisons<i32>(catalogue, "i32");
  add_scalar_comparisons<u64>(catalogue, "u64");
}

}  // namespace halfwave::vgpu
