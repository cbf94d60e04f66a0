// SPDX-License-Identifier: MIT
// Vector integer arithmetic.
#include "vgpu/isa/execute/catalogue.h"
#include "vgpu/isa/execute/integer.h"
#include "vgpu/isa/execute/lanes.h"

namespace halfwave::vgpu {
namespace {

// Saturation is rare, so only the wrapping form runs on the host's vector unit.
template <auto Wrapping, auto Saturating>
void run_wrapping_or_saturating(const LaneJob& job) {
  job.env.clamp ? LaneLoops<Saturating>::active(job) : LaneLoops<Wrapping>::all(job);
}

// `Exact` gives the result in 64 bits.
template <typename T, auto Exact, typename Signature = decltype(+Exact)>
struct Saturable;

template <typename T, auto Exact, typename... Args>
struct Saturable<T, Exact, i64 (*)(Args...)> {
  static T wrap(Args... args) { return static_cast<T>(Exact(args...)); }
  static T saturate(Args... args) { return saturate_to<T>(Exact(args...)); }
};

template <typename T, auto Exact>
Operation saturable() {
  using Forms = Saturable<T, Exact>;
  return LaneLoops<&Forms::wrap>::describe(vectorized<&run_wrapping_or_saturating<&Forms::wrap, &Forms::saturate>>())
      .with(kSaturates);
}

template <typename T>
i64 sum(T a, T b) {
  return i64{a} + b;
}

template <typename T>
i64 difference(T a, T b) {
  return i64{a} - b;
}

template <typename T>
i64 reversed_difference(T a, T b) {
  return i64{b} - a;
}

template <typename Factor, typename Addend>
i64 multiply_add(Factor a, Factor b, Addend c) {
  return i64{a} * b + c;
}

i64 product_u24(u32 a, u32 b) { return i64{a & 0xffffff} * (b & 0xffffff); }
i64 product_i24(u32 a, u32 b) { return i64{static_cast<i32>(a << 8) >> 8} * (static_cast<i32>(b << 8) >> 8); }

Flagged<u32> add_with_carry(u32 a, u32 b, u32 carry, Env env) {
  const u32 partial = a + b;
  const u32 total = partial + carry;
  const bool overflows = (partial < a) | (total < partial);
  return {total | (all_ones_if(overflows) & all_ones_if(env.clamp)), overflows};
}

Flagged<u32> subtract_with_borrow(u32 a, u32 b, u32 borrow, Env env) {
  const u32 partial = a - b;
  const bool underflows = (a < b) | (partial < borrow);
  return {(partial - borrow) & ~(all_ones_if(underflows) & all_ones_if(env.clamp)), underflows};
}

template <typename Factor, typename Addend>
Flagged<Addend> wide_multiply_add(Factor a, Factor b, Addend c) {
  const __int128 total = static_cast<__int128>(a) * b + c;
  return {static_cast<Addend>(total), ((total >> 64) & 1) != 0};
}

u32 distance(u32 a, u32 b) { return a > b ? a - b : b - a; }

// A masked sum leaves out the fields that are zero in the reference.
template <unsigned Width, bool Masked>
i64 sum_of_distances(u32 a, u32 reference, u32 addend) {
  i64 total = addend;
  for (unsigned low = 0; low < 32; low += Width) {
    const u32 wanted = bits(reference, low + Width - 1, low);
    if (!Masked || wanted != 0) total += distance(bits(a, low + Width - 1, low), wanted);
  }
  return total;
}

template <unsigned Width, bool Masked>
Operation distances() {
  constexpr auto kSum = &Saturable<u32, &sum_of_distances<Width, Masked>>::wrap;
  return each_lane<kSum>();
}

// Four masked sums, over a window that slides along eight bytes.
void sliding_distances(Wave& wave, const Instruction& instruction) {
  const Operand& window = instruction.src[0];
  for (const unsigned lane : SetBits(wave.exec())) {
    const u64 bytes = window.kind == Operand::Kind::Vector
                          ? join(wave.vgprs[window.index][lane], wave.vgprs[window.index + 1][lane])
                          : wave.read(window);
    const u32 reference = wave.read_lane(instruction.src[1], lane);
    std::array<u32, 4> sums{};
    for (unsigned i = 0; i < 4; ++i) {
      sums[i] = sum_of_distances<8, true>(bytes >> 8 * i, reference, wave.vgprs[instruction.src[2].index + i][lane]);
    }
    for (unsigned i = 0; i < 4; ++i) wave.vgprs[instruction.dst.index + i][lane] = sums[i];
  }
}

void add_sums(Catalogue& catalogue) {
  catalogue.add("v_add_u32", saturable<u32, sum<u32>>());
  catalogue.add("v_sub_u32", saturable<u32, difference<u32>>());
  catalogue.add("v_subrev_u32", saturable<u32, reversed_difference<u32>>());
  catalogue.add("v_add_i32", saturable<i32, sum<i32>>());
  catalogue.add("v_sub_i32", saturable<i32, difference<i32>>());
  catalogue.add("v_add_u16", saturable<u16, sum<u16>>());
  catalogue.add("v_sub_u16", saturable<u16, difference<u16>>());
  catalogue.add("v_subrev_u16", saturable<u16, reversed_difference<u16>>());
  catalogue.add("v_add_i16", saturable<i16, sum<i16>>());
  catalogue.add("v_sub_i16", saturable<i16, difference<i16>>());
  catalogue.add("v_add3_u32", all_lanes<[](u32 a, u32 b, u32 c) { return a + b + c; }>());
  catalogue.add("v_xad_u32", all_lanes<[](u32 a, u32 b, u32 c) { return (a ^ b) + c; }>());
  catalogue.add("v_lshl_add_u32", all_lanes<[](u32 a, u32 b, u32 c) { return (a << (b & 31)) + c; }>());
  catalogue.add("v_add_lshl_u32", all_lanes<[](u32 a, u32 b, u32 c) { return (a + b) << (c & 31); }>());
}

void add_carries(Catalogue& catalogue) {
  const auto add = [&](std::string_view name, const Operation& operation) {
    catalogue.add(name, operation.with(kSaturates));
  };
  add("v_add_co_u32", all_lanes<[](u32 a, u32 b, Env env) { return add_with_carry(a, b, 0, env); }>());
  add("v_sub_co_u32", all_lanes<[](u32 a, u32 b, Env env) { return subtract_with_borrow(a, b, 0, env); }>());
  add("v_subrev_co_u32", each_lane<[](u32 a, u32 b, Env env) { return subtract_with_borrow(b, a, 0, env); }>());
  add("v_addc_co_u32", all_lanes<[](u32 a, u32 b, bool c, Env env) { return add_with_carry(a, b, c, env); }>());
  add("v_subb_co_u32", each_lane<[](u32 a, u32 b, bool c, Env env) { return subtract_with_borrow(a, b, c, env); }>());
  add("v_subbrev_co_u32",
      each_lane<[](u32 a, u32 b, bool c, Env env) { return subtract_with_borrow(b, a, c, env); }>());
}

void add_products(Catalogue& catalogue) {
  catalogue.add("v_mul_lo_u32 v_mul_lo_i32", all_lanes<[](u32 a, u32 b) { return a * b; }>());
  catalogue.add("v_mul_hi_u32", all_lanes<multiply_high_unsigned>());
  catalogue.add("v_mul_hi_i32", each_lane<multiply_high_signed>());
  catalogue.add("v_mul_lo_u16", all_lanes<[](u16 a, u16 b) -> u16 { return u32{a} * b; }>());
  catalogue.add("v_mul_u32_u24", saturable<u32, product_u24>());
  catalogue.add("v_mul_i32_i24", saturable<i32, product_i24>());
  catalogue.add("v_mul_hi_u32_u24", each_lane<[](u32 a, u32 b) -> u32 { return bits(product_u24(a, b), 63, 32); }>());
  catalogue.add("v_mul_hi_i32_i24", each_lane<[](u32 a, u32 b) -> u32 { return bits(product_i24(a, b), 63, 32); }>());
  catalogue.add("v_mad_u32_u24", saturable<u32, [](u32 a, u32 b, u32 c) { return product_u24(a, b) + c; }>());
  catalogue.add("v_mad_i32_i24", saturable<i32, [](u32 a, u32 b, i32 c) { return product_i24(a, b) + c; }>());
  catalogue.add("v_mad_u16", saturable<u16, multiply_add<u16, u16>>());
  catalogue.add("v_mad_i16", saturable<i16, multiply_add<i16, i16>>());
  catalogue.add("v_mad_u32_u16", saturable<u32, multiply_add<u16, u32>>());
  catalogue.add("v_mad_i32_i16", saturable<i32, multiply_add<i16, i32>>());
  catalogue.add("v_mad_u64_u32", each_lane<wide_multiply_add<u32, u64>>());
  catalogue.add("v_mad_i64_i32", each_lane<wide_multiply_add<i32, i64>>());
}

void add_distances(Catalogue& catalogue) {
  catalogue.add("v_sad_u8", distances<8, false>());
  catalogue.add("v_sad_u16", distances<16, false>());
  catalogue.add("v_sad_u32", distances<32, false>());
  catalogue.add("v_msad_u8", distances<8, true>());
  catalogue.add(
      "v_sad_hi_u8",
      each_lane<[](u32 a, u32 b, u32 c) -> u32 { return (sum_of_distances<8, false>(a, b, 0) << 16) + c; }>());
  catalogue.add("v_mqsad_u32_u8", {sliding_distances, Type::Int128, {Type::Uint64, Type::Int32, Type::Int128}});
  catalogue.add("v_lerp_u8", each_lane<[](u32 a, u32 b, u32 round) {
                  u32 means = 0;
                  for (unsigned low = 0; low < 32; low += 8) {
                    means |= (bits(a, low + 7, low) + bits(b, low + 7, low) + bit(round, low)) / 2 << low;
                  }
                  return means;
                }>());
}

}  // namespace

void add_integer_operations(Catalogue& catalogue) {
  add_sums(catalogue);
  add_carries(catalogue);
  add_products(catalogue);
  add_distances(catalogue);
}

}  // namespace halfwave::vgpu
