// SPDX-License-Identifier: MIT
#include "compiler/nir/integers/parts.h"

#include <bit>
#include <utility>

#include "compiler/nir/integers/polynomial.h"

namespace halfwave::integers {
namespace {

constexpr unsigned kMaxVisits = 32;

// `lane << shift` reaches the word in the bits of `live`.
class Collector {
 public:
  explicit Collector(unsigned part_bits) : part_bits_(part_bits) {}

  bool collect(Lane lane, unsigned shift, std::uint32_t live) {
    if (shift >= 32 || lane.bits() > 32 || ++visits_ > kMaxVisits) return false;
    live &= BITFIELD_MASK(lane.bits()) << shift;
    if (lane.is_constant()) return add_constant(lane.as_uint() << shift & live);
    if (const std::optional<bool> is_whole = take_apart(lane, shift, live)) {
      parts.joints.push_back(lane);
      return *is_whole;
    }
    const std::uint32_t part = BITFIELD_MASK(part_bits_) << shift;
    if (shift % part_bits_ != 0 || (live & part) != part || (claimed_ & part) != 0) return false;
    claimed_ |= part;
    parts.values[shift / part_bits_] = lane;
    parts.is_masked[shift / part_bits_] = live == part;
    return true;
  }

  Parts parts;

 private:
  bool add_constant(std::uint32_t bits) {
    parts.constant |= bits;
    return (std::exchange(claimed_, claimed_ | bits) & bits) == 0;
  }

  // Nothing if the lane is no joint.
  std::optional<bool> take_apart(Lane lane, unsigned shift, std::uint32_t live) {
    const auto mask = [&](unsigned index) { return static_cast<std::uint32_t>(lane.source(index).as_uint() << shift); };
    const bool is_one_part = live >> shift >> part_bits_ == 0;
    if (is_conversion(lane)) {
      const bool shows_sign =
          extends_sign(lane) && lane.source(0).bits() < lane.bits() && live >> shift >> lane.source(0).bits() != 0;
      return shows_sign ? std::nullopt : std::optional(collect(lane.source(0), shift, live));
    }
    switch (lane.op()) {
      case nir_op_pack_32_4x8:
        for (unsigned i = 0; i < 4; i++) {
          if (!collect(Lane::of(lane.alu()->src[0].src.ssa, lane.alu()->src[0].swizzle[i]), shift + 8 * i, live))
            return false;
        }
        return true;
      case nir_op_pack_32_2x16_split:
        return collect(lane.source(0), shift, live) && collect(lane.source(1), shift + 16, live);
      case nir_op_iadd:
        // What is masked away could carry into the rest.
        if (std::countr_zero(live) != static_cast<int>(shift) ||
            !std::has_single_bit((std::uint64_t{live} >> shift) + 1))
          return std::nullopt;
        [[fallthrough]];
      case nir_op_ior:
        if (is_one_part) return std::nullopt;
        return collect(lane.source(0), shift, live) && collect(lane.source(1), shift, live);
      case nir_op_bitfield_select:
        if (is_one_part || !lane.source(0).is_constant()) return std::nullopt;
        return collect(lane.source(1), shift, live & mask(0)) && collect(lane.source(2), shift, live & ~mask(0));
      case nir_op_ishl:
        if (is_one_part || !lane.source(1).is_constant()) return std::nullopt;
        return collect(lane.source(0), shift + lane.source(1).as_uint() % lane.bits(), live);
      case nir_op_insert_u8:
      case nir_op_insert_u16: {
        const unsigned bits = lane.op() == nir_op_insert_u8 ? 8 : 16, place = shift + bits * lane.source(1).as_uint();
        return place < 32 && collect(lane.source(0), place, live & BITFIELD_MASK(bits) << place);
      }
      case nir_op_extract_u8:
      case nir_op_extract_u16:
        if (lane.source(1).as_uint() != 0) return std::nullopt;
        return collect(lane.source(0), shift, live & (lane.op() == nir_op_extract_u8 ? 0xffu : 0xffffu) << shift);
      case nir_op_iand:
        for (unsigned i = 0; i < 2; i++) {
          if (lane.source(i).is_constant()) return collect(lane.source(1 - i), shift, live & mask(i));
        }
        return std::nullopt;
      default: return std::nullopt;
    }
  }

  unsigned part_bits_;
  unsigned visits_ = 0;
  std::uint32_t claimed_ = 0;
};

}  // namespace

std::optional<Parts> parts_of(Lane word, unsigned part_bits) {
  Collector collector(part_bits);
  return collector.collect(word, 0, UINT32_MAX) ? std::optional(collector.parts) : std::nullopt;
}

}  // namespace halfwave::integers
