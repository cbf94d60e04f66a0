// SPDX-License-Identifier: MIT
#include "tools/check/program/integer_spellings.h"

namespace halfwave::check {

using enum Scalar;

Value distance(Value a, Value b, unsigned spelling) {
  const Value forwards = a - b, backwards = b - a;
  switch (spelling) {
    case 0: {
      const Value larger = max(a, b);
      return larger - min(b, a);
    }
    case 1: return select(less(a, b), backwards, forwards);
    case 2: return select(less_equal(b, a), forwards, backwards);
    case 3: return max(forwards, backwards);
    default: return abs(forwards);
  }
}

Value average(Value a, Value b, bool rounds_up, unsigned spelling) {
  if (spelling < 2) return (spelling == 0 ? a + b + rounds_up : b + rounds_up + a) >> 1;
  const Value half = (a ^ b) >> 1;
  return rounds_up ? (a | b) - half : (a & b) + half;
}

Value pack_parts(const Values& parts, unsigned spelling) {
  const unsigned bits = 32 / parts.size();
  if (spelling == 0) return bitcast(convert(vec(parts), bits == 8 ? U8 : U16), U32);
  Value word = convert(parts[0], U32);
  for (unsigned n = 1; n < parts.size(); n++) {
    const Value part = convert(parts[n], U32);
    word = spelling == 1   ? insert_bits(word, part, n * bits, bits)
           : spelling == 2 ? word | part << n * bits
                           : word + part * (1 << n * bits);
  }
  return word;
}

Value median_by_decisions(Value a, Value b, Value c, unsigned spelling) {
  const auto if_above = [&](unsigned pair, Value x, Value y, Value then, Value otherwise) {
    return (spelling >> pair & 1) != 0 ? select(less_equal(x, y), otherwise, then)
                                       : select(less(y, x), then, otherwise);
  };
  const Value first = if_above(1, b, c, b, if_above(2, a, c, c, a));
  const Value second = if_above(2, a, c, a, if_above(1, b, c, c, b));
  return if_above(0, a, b, first, second);
}

}  // namespace halfwave::check
