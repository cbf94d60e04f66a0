// SPDX-License-Identifier: MIT
// Bit fields, byte vectors, products and quantised numbers.
#include "tools/check/fuzz/generator.h"

namespace halfwave::check {

using enum Scalar;

// Mostly a whole byte or word.
std::pair<unsigned, unsigned> Generator::field_position() {
  const unsigned count = random_.pick({8, 8, 8, 16, 16, 4, 7, 9});
  const unsigned offset = random_.below(33 - count);
  return {random_.percent(80) ? offset & ~7U : offset, count};
}

Value Generator::field_of(Value word, unsigned offset, unsigned count) {
  if (random_.percent(40)) return extract_bits(word, offset, count);
  if (random_.percent(40)) return (word << (32 - offset - count)) >> (32 - count);
  return (word >> offset) & static_cast<double>(low_bits(count));
}

// Arithmetic that range analysis has to follow.
Value Generator::small_expression(Value numbers) {
  const Scalar of = numbers.type().scalar;
  const Value word = pool_.operand(of);
  const Value other = field_of(word, 0, random_.pick({1U, 2U, 4U, 7U}));
  switch (random_.below(5)) {
    case 0: return numbers + other;
    case 1: return numbers - other;
    case 2: return numbers * other;
    case 3: return numbers >> random_.between(1, 3);
    default: return select(less(other, 1), numbers, random_.pick({-2049, -2048, -1, 2048, 2049}));
  }
}

void Generator::bit_field() {
  const Scalar of = random_.pick({U32, I32});
  const auto [offset, count] = field_position();
  Value x = step(field_of(pool_.operand(of), offset, count));
  const auto [to_offset, to_count] = field_position();
  if (random_.percent(30)) {
    x = insert_bits(pool_.factor(of), x, to_offset, to_count);
  } else if (random_.percent(40)) {
    x = (x & static_cast<double>(low_bits(to_count))) << to_offset;
  }
  pool_.add(x);
}

void Generator::bytes() {
  const Scalar of = random_.pick({U8, I8});
  Value x = pool_.operand({of, random_.pick({2U, 3U, 4U, 4U, 4U, 4U})});
  for (int n = random_.between(1, 3); n > 0; n--) x = step(x);
  pool_.add(x);
}

void Generator::integer_product() {
  const Scalar of = random_.pick({I32, I32, U32});
  const auto factor = [&] {
    const Value word = random_.percent(35) ? pool_.uniform_input(of) : pool_.operand(of);
    if (random_.percent(40)) return word;
    const Value field = field_of(word, 0, random_.pick({8, 16, 22, 23, 24, 24, 25}));
    return random_.percent(30) ? small_expression(field) : field;
  };
  Value product = factor();
  for (int n = random_.between(1, 3); n > 0; n--) {
    product = random_.percent(35) ? product * random_.pick({3, 18, 34, 144, 210, -6, 0x1000001}) : product * factor();
  }
  pool_.add(product);
}

Value Generator::quantised() {
  const Scalar of = random_.pick({U32, I32});
  if (random_.percent(35)) {
    const double mask = random_.pick({0x0f0f0f0f, 0x3f3f3f3f, 0x03030303, -1});
    const Value masked = pool_.operand(of) & mask;
    return bitcast(masked, random_.pick({U8, U8, I8, U16, I16}));
  }
  const Value word = pool_.operand(of);
  const unsigned bits = random_.pick({1, 2, 4, 4, 4, 5, 6, 8, 8, 10, 11, 12});
  const unsigned stride = random_.pick({bits, 8U, 8U, 16U});
  const unsigned start = random_.pick({0, 0, 2, 4});
  Values parts(random_.pick({2, 4}));
  for (unsigned n = 0; n < parts.size(); n++) parts[n] = field_of(word, (start + n * stride) % (33 - bits), bits);
  Value numbers = vec(parts);
  if (random_.percent(20)) numbers = numbers | ((pool_.operand(numbers.type()) & 1) << bits);
  if (random_.percent(25)) numbers = small_expression(numbers);
  return random_.percent(25) ? bitcast(numbers, I32) - random_.pick({8, 16, 32, -1000}) : numbers;
}

void Generator::dequantise() {
  const Scalar of = usable(random_.pick({F16, F16, F32}));
  Value x = convert(quantised(), of);
  if (random_.percent(60)) x = x - random_.pick<double>({8, 8, 16, 32, 128, 7.5, 0.1, -1025});
  const unsigned count = x.type().width;
  if (random_.percent(75)) x = x * (of == F32 && random_.percent(60) ? widened_halves(1) : pool_.factor(of));
  if (random_.percent(25)) x = x + pool_.factor({of, count});
  if (of == F32 && random_.percent(50)) return keep(convert(x, F16));
  pool_.add(random_.percent(20) ? dot(x, pool_.operand({of, count})) : x);
}

}  // namespace halfwave::check
