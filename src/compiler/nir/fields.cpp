// SPDX-License-Identifier: MIT

#include "compiler/nir/fields.h"

#include <algorithm>
#include <numeric>

namespace halfwave {
namespace {

constexpr unsigned kMaxDepth = 10;
constexpr std::int8_t kZero = -1;

// For each bit of a value, which bit of `word` it is.
struct Origin {
  Lane word;
  std::array<std::int8_t, 32> bits{};
  Cost cost = 0;
  bool ends_in_byte = false;

  void extract(unsigned offset, unsigned width, bool is_signed) {
    assert(width > 0 && offset + width <= bits.size());
    const std::array<std::int8_t, 32> old = bits;
    for (unsigned i = 0; i < bits.size(); i++)
      bits[i] = i < width ? old[offset + i] : is_signed ? bits[width - 1] : kZero;
  }

  void shift_left(unsigned count) {
    std::shift_right(bits.begin(), bits.end(), count);
    std::fill_n(bits.begin(), count, kZero);
  }

  void mask(std::uint64_t kept) {
    for (unsigned i = 0; i < bits.size(); i++) bits[i] = kept >> i & 1 ? bits[i] : kZero;
  }
};

// One instruction of the way from the word to the value.
struct Step {
  enum class Kind { Extract, ShiftLeft, Mask };

  Lane source;
  Kind kind = Kind::Extract;
  // An offset, a count or a mask.
  std::uint64_t amount = 0;
  unsigned width = 0;
  bool is_signed = false;
};

std::optional<Step> step_with_constant(Lane lane) {
  const bool constant_first = lane.op() == nir_op_iand && lane.source(0).is_constant();
  const Lane source = lane.source(constant_first), constant = lane.source(!constant_first);
  if (!constant.is_constant()) return std::nullopt;
  const std::uint64_t value = constant.as_uint();
  const auto count = static_cast<unsigned>(value % lane.bits());
  switch (lane.op()) {
    case nir_op_iand: return Step{source, Step::Kind::Mask, value};
    case nir_op_ishl: return Step{source, Step::Kind::ShiftLeft, count};
    case nir_op_ushr:
    case nir_op_ishr: return Step{source, Step::Kind::Extract, count, lane.bits() - count, lane.op() == nir_op_ishr};
    case nir_op_extract_u8:
    case nir_op_extract_i8: return Step{source, Step::Kind::Extract, value * 8, 8, lane.op() == nir_op_extract_i8};
    case nir_op_extract_u16:
    case nir_op_extract_i16: return Step{source, Step::Kind::Extract, value * 16, 16, lane.op() == nir_op_extract_i16};
    default:
      if (!lane.source(2).is_constant()) return std::nullopt;
      return Step{source, Step::Kind::Extract, count, static_cast<unsigned>(lane.source(2).as_uint() % 32),
                  lane.op() == nir_op_ibfe};
  }
}

std::optional<Step> last_step(Lane lane) {
  switch (lane.op()) {
    case nir_op_iand:
    case nir_op_ishl:
    case nir_op_ushr:
    case nir_op_ishr:
    case nir_op_extract_u8:
    case nir_op_extract_i8:
    case nir_op_extract_u16:
    case nir_op_extract_i16:
    case nir_op_ubfe:
    case nir_op_ibfe: return step_with_constant(lane);
    case nir_op_u2u8:
    case nir_op_u2u16:
    case nir_op_u2u32:
    case nir_op_i2i8:
    case nir_op_i2i16:
    case nir_op_i2i32: {
      const bool is_signed = nir_alu_type_get_base_type(nir_op_infos[lane.op()].output_type) == nir_type_int;
      return Step{lane.source(0), Step::Kind::Extract, 0, std::min(lane.bits(), lane.source(0).bits()), is_signed};
    }
    case nir_op_unpack_32_2x16:
    case nir_op_unpack_32_4x8:
      return Step{Lane{lane.def}.source(0), Step::Kind::Extract, lane.component * lane.bits(), lane.bits()};
    case nir_op_unpack_32_2x16_split_x: return Step{lane.source(0), Step::Kind::Extract, 0, 16};
    case nir_op_unpack_32_2x16_split_y: return Step{lane.source(0), Step::Kind::Extract, 16, 16};
    default: return std::nullopt;
  }
}

Origin trace(const PassContext& context, const LaneMap<unsigned>& reads, Lane lane, unsigned depth) {
  const std::optional<Step> step = depth < kMaxDepth ? last_step(lane) : std::nullopt;
  const bool is_extraction = step && step->kind == Step::Kind::Extract;
  if (!step || step->source.bits() > 32 ||
      (is_extraction && (step->width == 0 || step->amount + step->width > step->source.bits()))) {
    Origin origin{lane};
    std::iota(origin.bits.begin(), origin.bits.end(), 0);
    return origin;
  }

  Origin origin = trace(context, reads, step->source, depth + 1);
  if (is_extraction) origin.extract(step->amount, step->width, step->is_signed);
  if (step->kind == Step::Kind::ShiftLeft) origin.shift_left(step->amount);
  if (step->kind == Step::Kind::Mask) origin.mask(step->amount);

  // SDWA and op_sel read whole bytes and halves for free.
  const bool is_whole = is_extraction && step->width % 8 == 0 && step->amount % step->width == 0;
  const bool is_free = is_whole && (step->width > 8 || context.chip.has_sdwa() || origin.ends_in_byte);
  origin.ends_in_byte = is_whole && (step->width == 8 || (origin.ends_in_byte && step->amount == 0));
  if (nir_op_infos[lane.op()].output_size > 1) origin.cost /= lane.def->num_components;
  origin.cost = (origin.cost + (is_free ? 0 : context.costs.ordinary)) / std::max(reads.at(lane), 1u);
  return origin;
}

}  // namespace

std::optional<Field> find_field(const PassContext& context, const LaneMap<unsigned>& reads, Lane lane,
                                bool read_as_signed) {
  if (lane.bits() > 32 || lane.bits() < 8) return std::nullopt;
  const Origin origin = trace(context, reads, lane, 0);
  const auto bits = std::span(origin.bits).first(lane.bits());

  const auto first = std::ranges::find_if(bits, [](std::int8_t bit) { return bit != kZero; });
  if (first == bits.end()) return std::nullopt;
  auto end = first + 1;
  while (end != bits.end() && *end == end[-1] + 1) ++end;

  const bool is_signed = end == bits.end() ? read_as_signed : *end != kZero;
  const std::int8_t extension = is_signed ? end[-1] : kZero;
  if (!std::all_of(end, bits.end(), [&](std::int8_t bit) { return bit == extension; })) return std::nullopt;
  if (is_signed && !read_as_signed) return std::nullopt;

  return Field{origin.word,
               static_cast<unsigned>(*first),
               static_cast<unsigned>(end - first),
               static_cast<unsigned>(first - bits.begin()),
               is_signed,
               origin.cost,
               origin.ends_in_byte};
}

std::optional<Field> find_byte_field(const PassContext& context, const LaneMap<unsigned>& reads, Lane lane,
                                     bool read_as_signed) {
  const std::optional<Field> field = find_field(context, reads, lane, read_as_signed);
  return field && field->offset_in_byte() + field->width <= 8 ? field : std::nullopt;
}

}  // namespace halfwave
