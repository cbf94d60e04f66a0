// SPDX-License-Identifier: MIT
#include "tools/check/reference/mismatch.h"

#include <fmt/core.h>

namespace halfwave::check {
namespace {

constexpr size_t kMismatchesShown = 3;

std::string describe_allowed(Scalar scalar, const Allowed& allowed) {
  if (allowed.values.is_empty()) return "a NaN";
  const uint64_t lowest = to_bits(scalar, allowed.values.lo);
  const uint64_t highest = to_bits(scalar, allowed.values.hi);
  std::string text = describe_value(scalar, lowest);
  if (lowest != highest) text += fmt::format(" to {}", describe_value(scalar, highest));
  return allowed.may_be_nan ? text + " or a NaN" : text;
}

std::string describe_record(const Records& inputs, uint32_t record) {
  std::string text;
  for (size_t field = 0; field < inputs.layout.fields.size(); field++) {
    const Type type = inputs.layout.fields[field];
    text += fmt::format("\n  input {} ({}):", field, name_of(type));
    for (unsigned n = 0; n < type.width; n++) {
      text += fmt::format("{} {}", n > 0 ? "," : "", describe_value(type.scalar, inputs.get(record, field, n)));
    }
  }
  return text;
}

}  // namespace

std::string describe_value(Scalar scalar, uint64_t bits) {
  const unsigned digits = bit_size(scalar) / 4;
  if (!is_float(scalar)) return fmt::format("0x{:0{}x} ({})", bits, digits, integer_value(scalar, bits));
  return fmt::format("0x{:0{}x} ({:.{}g})", bits, digits, from_bits(scalar, bits), digits + 1);
}

std::optional<std::string> describe_mismatch(const Records& inputs, const Records& outputs,
                                             const std::vector<Allowed>& allowed) {
  std::string details;
  size_t wrong = 0;
  auto expected = allowed.begin();
  for (uint32_t invocation = 0; expected != allowed.end(); invocation++) {
    for (size_t field = 0; field < outputs.layout.fields.size(); field++) {
      const Type type = outputs.layout.fields[field];
      for (unsigned n = 0; n < type.width; n++, ++expected) {
        const uint64_t bits = outputs.get(invocation, field, n);
        if (expected->admits(from_bits(type.scalar, bits)) || wrong++ >= kMismatchesShown) continue;
        details += fmt::format("\ninvocation {}, output {}, component {}: expected {}, got {}{}", invocation, field, n,
                               describe_allowed(type.scalar, *expected), describe_value(type.scalar, bits),
                               describe_record(inputs, invocation));
      }
    }
  }
  if (wrong == 0) return std::nullopt;
  return fmt::format("{} of {} results are wrong{}", wrong, allowed.size(), details);
}

}  // namespace halfwave::check
