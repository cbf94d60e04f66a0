// SPDX-License-Identifier: MIT
#include "tools/check/program/records.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "tools/check/program/float_format.h"
#include "tools/check/program/random.h"

namespace halfwave::check {
namespace {

constexpr uint8_t kUnwritten = 0xcd;

// Neighbouring records share a flavour, so that invocations which trade values stay within it.
constexpr uint32_t kRecordsPerFlavour = 64;

enum class Flavour : uint8_t {
  Small,    // Sums and products of these are exact in any order, so even rearranged code has one right result.
  Dense,    // Full significands of similar size, and ties.
  Special,  // Zeros, denormals, infinities, NaNs and limits.
  Any,
};
constexpr unsigned kFlavourCount = 4;

uint32_t align_up(uint32_t offset, uint32_t alignment) { return (offset + alignment - 1) / alignment * alignment; }

uint64_t small_value(Scalar scalar, Random& random) {
  if (is_float(scalar)) return to_bits(scalar, random.between(-8, 8) / 2.0);
  return to_bits(scalar, is_signed_integer(scalar) ? random.between(-6, 9) : random.between(0, 15));
}

// Halfway between two f16 values, or one step to either side of that.
uint64_t near_half_tie(Scalar scalar, Random& random) {
  const unsigned lower = random.percent(75) ? 0x3400 + random.below(0x1000) : random.below(0x7bff);
  const double tie = (kHalf.decode(lower) + kHalf.decode(lower + 1)) / 2;
  const uint64_t bits = to_bits(scalar, random.percent(50) ? tie : -tie);
  return bits + random.pick({0, 0, 1, -1});
}

uint64_t dense_value(Scalar scalar, Random& random) {
  if (!is_float(scalar)) return random.next();
  if (scalar != Scalar::F16 && random.percent(30)) return near_half_tie(scalar, random);
  const double significand = 1 + std::ldexp(static_cast<double>(random.next() >> 12), -52);
  const double magnitude = std::ldexp(significand, random.between(-2, 1));
  return to_bits(scalar, random.percent(50) ? magnitude : -magnitude);
}

uint64_t special_integer(Scalar scalar, Random& random) {
  const uint64_t sign = uint64_t{1} << (bit_size(scalar) - 1);
  if (random.percent(60)) return random.pick<uint64_t>({0, 1, ~uint64_t{0}, sign, sign - 1, sign + 1, ~uint64_t{1}});
  uint64_t bytes = 0;
  for (int n = 0; n < 4; n++) bytes = bytes << 8 | random.pick({0x00, 0x01, 0x7f, 0x80, 0xff});
  return bytes;
}

uint64_t special_float(Scalar scalar, Random& random) {
  const FloatFormat& format = format_of(scalar);
  const uint64_t sign = (random.next() & 1) << (format.bit_count - 1);
  const uint64_t infinity = format.encode(INFINITY);
  const uint64_t quiet = uint64_t{1} << (format.precision - 2);
  if (random.percent(12)) return sign | infinity | random.pick<uint64_t>({quiet, quiet, quiet | 5, 1});
  if (random.percent(20)) return sign;
  // The wider formats also need the edges of f16, which they are converted to.
  const FloatFormat& edges = random.percent(50) ? format : kHalf;
  const double last_finite_tie = 65520;
  return sign | to_bits(scalar, random.pick<double>({INFINITY, 1, 2, 1 + edges.epsilon, edges.max, edges.min_normal,
                                                     edges.min_normal - edges.min_denormal, edges.min_denormal,
                                                     edges.min_denormal * 1.5, last_finite_tie}));
}

uint64_t draw(Scalar scalar, Flavour flavour, Random& random) {
  if (flavour == Flavour::Any) flavour = static_cast<Flavour>(random.below(kFlavourCount));
  switch (flavour) {
    case Flavour::Small: return small_value(scalar, random);
    case Flavour::Dense: return dense_value(scalar, random);
    case Flavour::Special: return is_float(scalar) ? special_float(scalar, random) : special_integer(scalar, random);
    case Flavour::Any: break;
  }
  return random.next();
}

uint64_t exact_value(Scalar scalar, Random& random) {
  return is_float(scalar) ? to_bits(scalar, random.between(-kMaxExactInput, kMaxExactInput))
                          : draw(scalar, Flavour::Any, random);
}

// In half of the records, all sizes are usual.
uint64_t size_value(uint32_t record, Random& random) {
  const uint64_t blocks = uint64_t{256} * random.below(4);
  if (Random(record).percent(50) || random.percent(55)) return blocks;
  const uint64_t near = random.pick<uint64_t>({blocks, uint64_t{32} * random.below(32), random.below(1024)});
  return random.pick<uint64_t>({near, -near, -near, -near - 256, (1U << 31) - near, (1U << 31) + near, random.next()});
}

}  // namespace

RecordLayout::RecordLayout(std::vector<Type> types) : fields(std::move(types)) {
  uint32_t record_alignment = 4;
  for (Type field : fields) {
    const uint32_t alignment = bit_size(field.scalar) / 8 * (field.width == 3 ? 4 : field.width);
    offsets.push_back(align_up(stride, alignment));
    stride = offsets.back() + field.bits() / 8;
    record_alignment = std::max(record_alignment, alignment);
  }
  stride = align_up(std::max(stride, 1U), record_alignment);
}

RecordLayout input_layout(const Program& program) {
  std::vector<Type> types(program.inputs.size());
  std::ranges::transform(program.inputs, types.begin(), &Input::type);
  return RecordLayout(std::move(types));
}

RecordLayout output_layout(const Program& program) {
  std::vector<Type> types(program.outputs.size());
  std::ranges::transform(program.outputs, types.begin(), [&](Id output) { return program.type_of(output); });
  return RecordLayout(std::move(types));
}

Records::Records(RecordLayout of, uint32_t count)
    : layout(std::move(of)), bytes(size_t{count} * layout.stride, kUnwritten) {}

size_t Records::position(uint32_t record, size_t field, unsigned component) const {
  return size_t{record} * layout.stride + layout.offsets[field] + component * bit_size(layout.fields[field].scalar) / 8;
}

uint64_t Records::get(uint32_t record, size_t field, unsigned component) const {
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[position(record, field, component)], bit_size(layout.fields[field].scalar) / 8);
  return bits;
}

void Records::set(uint32_t record, size_t field, unsigned component, uint64_t bits) {
  std::memcpy(&bytes[position(record, field, component)], &bits, bit_size(layout.fields[field].scalar) / 8);
}

Records draw_inputs(const Program& program) {
  Records records(input_layout(program), program.invocations);
  for (size_t field = 0; field < program.inputs.size(); field++) {
    const Input& input = program.inputs[field];
    for (uint32_t record = 0; record < program.invocations; record++) {
      const auto flavour = static_cast<Flavour>(record / kRecordsPerFlavour % kFlavourCount);
      for (unsigned component = 0; component < input.type.width; component++) {
        Random random(uint64_t{input.seed} << 32 | record << 2 | component);
        // The odd factor permutes the 16-bit numbers, so that neighbouring components are unlike.
        const uint64_t in_turn = (uint64_t{record} * std::bit_floor(input.type.width) + component) * 0x9e37;
        const Scalar scalar = input.type.scalar;
        records.set(record, field, component,
                    input.draw == Draw::Exhaustive ? in_turn
                    : input.draw == Draw::Sizes    ? size_value(record, random)
                    : input.draw == Draw::Exact    ? exact_value(scalar, random)
                                                   : draw(scalar, flavour, random));
      }
    }
  }
  return records;
}

}  // namespace halfwave::check
