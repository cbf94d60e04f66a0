// SPDX-License-Identifier: MIT
#include "tools/check/fuzz/pool.h"

#include <cmath>
#include <utility>

#include "tools/check/program/float_format.h"

namespace halfwave::check {

std::optional<Value> Pool::take(const std::function<bool(Type)>& wanted) {
  Entry* chosen = nullptr;
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    if (!wanted(entry->value.type())) continue;
    chosen = &*entry;
    if (random_.percent(entry->used ? 25 : 60)) break;
  }
  if (chosen == nullptr) return std::nullopt;
  chosen->used = true;
  return chosen->value;
}

Value Pool::reshaped(Value value, unsigned width) {
  const unsigned available = value.type().width;
  if (available == width && random_.percent(60)) return value;
  std::vector<uint64_t> order(width);
  const bool in_order = random_.percent(40);
  const unsigned start = random_.below(available) & ~1U;
  for (unsigned n = 0; n < width; n++) order[n] = in_order ? (start + n) % available : random_.below(available);
  return swizzle(value, order);
}

Value Pool::operand(Type type) {
  if (type.width > 1 && random_.percent(12)) {
    const unsigned first = 1 + random_.below(type.width - 1);
    const Value low = modified(operand({type.scalar, first}));
    return vec({low, operand({type.scalar, type.width - first})});
  }
  if (random_.percent(is_float(type.scalar) ? 3 : 15)) {
    const auto same_size = [&](Type other) {
      return other.bits() == type.bits() && (f16_arithmetic_ || other.scalar != Scalar::F16);
    };
    if (const std::optional<Value> value = take(same_size)) return bitcast(*value, type.scalar);
  }
  if (random_.percent(75)) {
    const std::optional<Value> value = take([&](Type other) { return other.scalar == type.scalar; });
    if (value) return reshaped(*value, type.width);
  }
  return reshaped(input({type.scalar, random_.percent(50) ? type.width : random_.pick({2U, 4U})}), type.width);
}

Values Pool::operands(Type type, unsigned count) {
  Values values(count);
  for (Value& value : values) value = modified(operand(type));
  return values;
}

Value Pool::factor(Type type) { return random_.percent(25) ? constant(type) : modified(operand(type)); }

double Pool::number(Scalar scalar) {
  if (!is_float(scalar)) {
    const double sign = std::ldexp(1, static_cast<int>(bit_size(scalar)) - 1);
    return random_.pick<double>({0, 1, 2, 3, 8, 15, 64, 65, 127, 128, 255, 1024, -1, -16, -17, sign, sign - 1});
  }
  if (random_.percent(6)) return random_.pick<double>({-0.0, kHalf.min_denormal, kHalf.min_normal, kHalf.max, 1024});
  return random_.pick<double>({0, 0.5, -0.5, 1, 1, -1, 2, -2, 4, -4, 8, 3, 0.25, -2.5, 1.1, 0.15915494});
}

Value Pool::constant(Type type) {
  std::vector<double> numbers(type.width, number(type.scalar));
  if (random_.percent(40)) {
    for (double& each : numbers) each = number(type.scalar);
  }
  return builder_.constants(type.scalar, numbers);
}

Value Pool::input(Type type) { return random_.percent(uniform_percent_) ? uniform_input(type) : load(type, record_); }

Value Pool::load(Type type, Value record) {
  const Value value = builder_.input(type, record);
  builder_.program.inputs.back().seed = random_.below(1000000);
  if (f16_arithmetic_ || type.scalar != Scalar::F16) entries_.push_back({value, true});
  return value;
}

Value Pool::modified(Value value) {
  if (!is_float(value.type().scalar) || !random_.percent(20)) return value;
  if (random_.percent(65)) return -value;
  return random_.percent(70) ? abs(value) : -abs(value);
}

Values Pool::unused() const {
  Values values;
  for (const Entry& entry : entries_) {
    if (!entry.used) values.push_back(entry.value);
  }
  return values;
}

Value Pool::read_from(Value record) { return std::exchange(record_, record); }

}  // namespace halfwave::check
