// SPDX-License-Identifier: MIT

#include "compiler/analysis/ranges.h"

#include <algorithm>

#include "util/hash_table.h"

namespace halfwave {
namespace {

constexpr unsigned kMaxDepth = 6;

}  // namespace

Ranges::Ranges(nir_shader* nir) : nir_(nir), bounds_(_mesa_pointer_hash_table_create(nullptr)) {}

Ranges::~Ranges() { _mesa_hash_table_destroy(bounds_, nullptr); }

std::uint32_t Ranges::unsigned_bound(Lane lane) { return nir_unsigned_upper_bound(nir_, bounds_, lane.scalar()); }

// As if nothing wrapped around.
std::optional<Range> Ranges::of_operation(Lane lane, unsigned depth) {
  const auto source = [&](unsigned index) { return of(lane.source(index), depth + 1); };
  switch (lane.op()) {
    case nir_op_i2i16:
    case nir_op_i2i32: return lane.source(0).bits() <= 32 ? std::optional(source(0)) : std::nullopt;
    case nir_op_extract_i8: return Range::of_signed(8);
    case nir_op_extract_i16: return Range::of_signed(16);
    case nir_op_ibfe:
    case nir_op_ishr: {
      const Lane count = lane.source(lane.op() == nir_op_ibfe ? 2 : 1);
      if (!count.is_constant()) return std::nullopt;
      const unsigned bits = count.as_uint() % lane.bits();
      if (lane.op() == nir_op_ibfe) return bits ? Range::of_signed(bits) : Range{0, 0};
      const Range a = source(0);
      return Range{a.low >> bits, a.high >> bits};
    }
    case nir_op_iadd: return source(0) + source(1);
    case nir_op_isub: return source(0) - source(1);
    case nir_op_imul: return source(0) * source(1);
    case nir_op_bcsel: {
      const Range a = source(1), b = source(2);
      return Range{std::min(a.low, b.low), std::max(a.high, b.high)};
    }
    default: return std::nullopt;
  }
}

Range Ranges::of(Lane lane, unsigned depth) {
  assert(lane.bits() <= 32);
  if (lane.is_constant()) return {lane.as_int(), lane.as_int()};
  const Range any = Range::of_signed(lane.bits());
  const std::optional<Range> range = depth < kMaxDepth ? of_operation(lane, depth) : std::nullopt;
  if (range && range->is_within(any)) return *range;
  const Range non_negative{0, unsigned_bound(lane)};
  return non_negative.is_within(any) ? non_negative : any;
}

}  // namespace halfwave
