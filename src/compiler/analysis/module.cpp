// SPDX-License-Identifier: MIT

#include "compiler/analysis/module.h"

#include "compiler/spirv/spirv.h"

namespace halfwave {

Module Module::of(std::span<const std::uint32_t> words) {
  constexpr std::size_t kHeaderWords = 5;
  Module module;
  for (std::size_t at = kHeaderWords; at < words.size();) {
    const std::uint32_t opcode = words[at] & SpvOpCodeMask, size = words[at] >> SpvWordCountShift;
    // Declarations come before the first function. A damaged module is left for spirv_to_nir to refuse.
    if (opcode == SpvOpFunction || size == 0 || size > words.size() - at) break;
    const auto has = [&](SpvOp op, unsigned position, std::uint32_t value) {
      return opcode == op && position < size && words[at + position] == value;
    };
    module.may_preserve_specials |= has(SpvOpCapability, 1, SpvCapabilitySignedZeroInfNanPreserve) ||
                                    has(SpvOpCapability, 1, SpvCapabilityFloatControls2);
    module.has_invariant_results |=
        has(SpvOpDecorate, 2, SpvDecorationInvariant) || has(SpvOpMemberDecorate, 3, SpvDecorationInvariant);
    module.names_its_source |= opcode == SpvOpString;
    at += size;
  }
  return module;
}

}  // namespace halfwave
