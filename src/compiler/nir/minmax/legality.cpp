// SPDX-License-Identifier: MIT

#include "compiler/nir/minmax/legality.h"

namespace halfwave::minmax {
namespace {

constexpr Rows kRowsWithoutNan = kAllRows & ~(kInputs[0].nan | kInputs[1].nan | kInputs[2].nan);

constexpr Refusal kNo64Bit{"there are no three-input instructions for 64 bits", "use 32 bits where they suffice"};
constexpr Refusal kNo16Bit{"this chip has no three-input instructions for 16 bits", ""};
constexpr Refusal kKeepsZeroSign{"the sign of zero is preserved, and the instruction may give the other zero",
                                 "drop SignedZeroInfNanPreserve, or allow NSZ"};
constexpr Refusal kKeepsDenormals{"a selection must not flush denormals, and min and max would",
                                  "write min() and max()"};
constexpr Refusal kMustFlush{"denormals must be flushed, which the instruction would not do", "drop DenormFlushToZero"};

std::optional<Refusal> why_not_for_floats(Form form, const Function& function, const Chip& chip) {
  // A comparison finds the two zeros equal, and so does a clamp's promise; min and max do not.
  const bool orders_zeros_otherwise =
      function.has_selection || function.has_clamp_bound || (form == Form::Med3 && !chip.med3_orders_zeros());
  if (function.zeros_may_meet && orders_zeros_otherwise) return kKeepsZeroSign;
  if (function.has_selection && function.flush_would_show) return kKeepsDenormals;
  if (function.must_flush && (form == Form::Copy || !chip.min_max_flush_denormals())) return kMustFlush;
  return std::nullopt;
}

}  // namespace

std::optional<Refusal> why_not(const Shape& shape, const Function& function, const Chip& chip) {
  if (!shape.computes(function.table, function.possible & kRowsWithoutNan)) return kOtherFunction;
  if (!shape.computes(function.table, function.possible)) return kKeepsNan;
  if (function.bits == 64) return kNo64Bit;

  const bool three_input = shape.form == Form::Min3 || shape.form == Form::Max3 || shape.form == Form::Med3;
  if (three_input && function.bits == 16 && !chip.has_three_input_16bit()) return kNo16Bit;
  return function.is_float ? why_not_for_floats(shape.form, function, chip) : std::nullopt;
}

}  // namespace halfwave::minmax
