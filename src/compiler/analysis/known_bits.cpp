// SPDX-License-Identifier: MIT
#include "compiler/analysis/known_bits.h"

namespace halfwave {
namespace {

constexpr unsigned kMaxDepth = 24;
constexpr std::uint32_t kAny = ~0u;

// From the lowest of them up, as far as carries may go.
std::uint32_t upwards(std::uint32_t bits) { return bits | -bits; }
std::uint32_t downwards(std::uint32_t bits) { return BITFIELD_MASK(std::bit_width(bits)); }

}  // namespace

std::uint32_t KnownBits::possible(Lane lane, unsigned depth) {
  if (lane.bits() > 32) return kAny;
  if (lane.is_constant()) return lane.as_uint();
  // While a value is being looked at, a cycle that reaches it again learns nothing.
  const auto [entry, is_new] = known_.try_emplace(lane, BITFIELD_MASK(lane.bits()));
  if (is_new && depth < kMaxDepth)
    entry->second &= nir_def_is_phi(lane.def) ? of_phi(lane, depth + 1) : of_operation(lane, depth + 1);
  return entry->second;
}

std::uint32_t KnownBits::of_operation(Lane lane, unsigned depth) {
  const auto source = [&](unsigned index) { return possible(lane.source(index), depth); };
  const auto count = [&] { return lane.source(1).as_uint() % lane.bits(); };
  switch (lane.op()) {
    case nir_op_iadd:
    case nir_op_isub: return upwards(source(0) | source(1));
    case nir_op_imul: return upwards(upwards(source(0)) * upwards(source(1)));
    case nir_op_ior:
    case nir_op_ixor: return source(0) | source(1);
    case nir_op_iand: return source(0) & source(1);
    case nir_op_bcsel: return source(1) | source(2);
    case nir_op_ishl: return lane.source(1).is_constant() ? source(0) << count() : upwards(source(0));
    case nir_op_ushr: return lane.source(1).is_constant() ? source(0) >> count() : downwards(source(0));
    case nir_op_u2u8:
    case nir_op_u2u16:
    case nir_op_u2u32: return source(0);
    case nir_op_unpack_32_4x8:
    case nir_op_unpack_32_2x16: return possible(Lane{lane.def}.source(0), depth) >> lane.component * lane.bits();
    default: return kAny;
  }
}

// Of a source that is the phi plus a step, only the step counts.
std::uint32_t KnownBits::of_phi(Lane lane, unsigned depth) {
  std::uint32_t bits = 0;
  nir_foreach_phi_src (src, nir_def_as_phi(lane.def)) {
    Lane value = Lane::of(src->src.ssa, lane.component);
    if (value.op() == nir_op_iadd && (value.source(0) == lane || value.source(1) == lane))
      value = value.source(value.source(0) == lane ? 1 : 0);
    bits |= possible(value, depth);
  }
  return upwards(bits);
}

}  // namespace halfwave
