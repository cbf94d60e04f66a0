// SPDX-License-Identifier: MIT
// Vector moves, logic, shifts and bit fields.
#include "vgpu/isa/execute/catalogue.h"
#include "vgpu/isa/execute/integer.h"
#include "vgpu/isa/execute/lanes.h"

namespace halfwave::vgpu {
namespace {

template <typename T>
using Amount = std::conditional_t<sizeof(T) == 2, u16, u32>;

template <typename T>
T shift_left(Amount<T> amount, T value) {
  return value << (amount % (8 * sizeof(T)));
}

template <typename T>
T shift_right(Amount<T> amount, T value) {
  return value >> (amount % (8 * sizeof(T)));
}

// Selectors 0 to 7 pick a byte, 8 to 11 spread the sign of a half, 12 is zero and the rest are all ones.
u32 permuted_byte(u32 high, u32 low, u32 selector) {
  const u32 byte = ((selector & 4) != 0 ? high : low) >> 8 * (selector & 3);
  const u32 sign = -((((selector & 2) != 0 ? high : low) >> (15 + 16 * (selector & 1))) & 1);
  return (selector < 8 ? byte : selector < 12 ? sign : selector == 12 ? 0 : 0xff) & 0xff;
}

u32 permute_bytes(u32 high, u32 low, u32 selectors) {
  const auto place = [=](unsigned offset) { return permuted_byte(high, low, (selectors >> offset) & 0xff) << offset; };
  return place(0) | place(8) | place(16) | place(24);
}

u32 funnel_shift(u32 high, u32 low, u32 amount) { return low >> amount | high << 1 << (31 - amount); }

u32 field_mask(u32 width) { return (1U << (width & 31)) - 1; }

u32 signed_field(i32 value, u32 offset, u32 width) {
  const u32 mask = field_mask(width);
  const u32 sign = mask ^ (mask >> 1);
  return (((value >> (offset & 31)) & mask) ^ sign) - sign;
}

// The 16-bit logic differs only in the part of a register that is read and written.
Operation narrowed(Operation operation) {
  operation.result = Type::Int16;
  for (Type& source : operation.sources) source = source == Type::Int32 ? Type::Int16 : source;
  return operation;
}

void add_logic(Catalogue& catalogue) {
  const auto add_both_widths = [&](std::string_view name, const Operation& operation) {
    catalogue.add(name, "32", operation);
    catalogue.add(name, "16", narrowed(operation));
  };
  add_both_widths("v_mov_b*", all_lanes<[](u32 a) { return a; }>().with(kMovesFloats));
  add_both_widths("v_not_b*", all_lanes<[](u32 a) { return ~a; }>());
  add_both_widths("v_and_b*", all_lanes<[](u32 a, u32 b) { return a & b; }>());
  add_both_widths("v_or_b*", all_lanes<[](u32 a, u32 b) { return a | b; }>());
  add_both_widths("v_xor_b*", all_lanes<[](u32 a, u32 b) { return a ^ b; }>());
  add_both_widths("v_cndmask_b*",
                  all_lanes<[](u32 a, u32 b, bool pick_b) { return pick_b ? b : a; }>().with(kMovesFloats));
  catalogue.add("v_xnor_b32", each_lane<[](u32 a, u32 b) { return ~(a ^ b); }>());
  catalogue.add("v_or3_b32", all_lanes<[](u32 a, u32 b, u32 c) { return a | b | c; }>());
  catalogue.add("v_xor3_b32", all_lanes<[](u32 a, u32 b, u32 c) { return a ^ b ^ c; }>());
  catalogue.add("v_and_or_b32", all_lanes<[](u32 a, u32 b, u32 c) { return (a & b) | c; }>());
  catalogue.add("v_bfi_b32", all_lanes<[](u32 mask, u32 a, u32 b) { return (mask & a) | (~mask & b); }>());
}

void add_shifts(Catalogue& catalogue) {
  catalogue.add("v_lshlrev_b16", all_lanes<shift_left<u16>>());
  catalogue.add("v_lshrrev_b16", all_lanes<shift_right<u16>>());
  catalogue.add("v_ashrrev_i16", all_lanes<shift_right<i16>>());
  catalogue.add("v_lshlrev_b32", all_lanes<shift_left<u32>>());
  catalogue.add("v_lshrrev_b32", all_lanes<shift_right<u32>>());
  catalogue.add("v_ashrrev_i32", all_lanes<shift_right<i32>>());
  catalogue.add("v_lshlrev_b64", each_lane<shift_left<u64>>());
  catalogue.add("v_lshrrev_b64", each_lane<shift_right<u64>>());
  catalogue.add("v_ashrrev_i64", each_lane<shift_right<i64>>());
  catalogue.add("v_lshl_or_b32", all_lanes<[](u32 a, u32 amount, u32 c) { return a << (amount & 31) | c; }>());
  catalogue.add("v_alignbit_b32",
                all_lanes<[](u32 a, u32 b, u16 amount) { return funnel_shift(a, b, amount & 31); }>());
  catalogue.add("v_alignbyte_b32",
                all_lanes<[](u32 a, u32 b, u16 amount) { return funnel_shift(a, b, 8 * (amount & 3)); }>());
}

void add_fields(Catalogue& catalogue) {
  catalogue.add("v_perm_b32", all_lanes<permute_bytes>());
  catalogue.add("v_bfe_u32",
                all_lanes<[](u32 a, u32 offset, u32 width) { return (a >> (offset & 31)) & field_mask(width); }>());
  catalogue.add("v_bfe_i32", all_lanes<signed_field>());
  catalogue.add("v_bfm_b32", each_lane<[](u32 width, u32 offset) { return field_mask(width) << (offset & 31); }>());
  catalogue.add("v_bfrev_b32", each_lane<reverse_bits<u32>>());
  catalogue.add("v_bcnt_u32_b32", each_lane<[](u32 a, u32 b) { return std::popcount(a) + b; }>());
  catalogue.add("v_ffbl_b32", each_lane<first_set_from_low<u32>>());
  catalogue.add("v_ffbh_u32", each_lane<first_set_from_high<u32>>());
  catalogue.add("v_ffbh_i32", each_lane<first_unlike_sign<i32>>());
}

}  // namespace

void add_bit_operations(Catalogue& catalogue) {
  add_logic(catalogue);
  add_shifts(catalogue);
  add_fields(catalogue);
}

}  // namespace halfwave::vgpu
