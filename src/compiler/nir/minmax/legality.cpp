// SPDX-License-Identifier: MIT

#include "compiler/nir/minmax/legality.h"

namespace halfwave::minmax {
namespace {

constexpr Rows kRowsWithoutNan = kAllRows & ~(kInputs[0].nan | kInputs[1].nan | kInputs[2].nan);

constexpr Refusal kKeepsNan{
    "the shader defines the result for NaN (NMin, NMax or float controls), and the instruction would give another",
    "use FMin and FMax without SignedZeroInfNanPreserve if no input is NaN"};
constexpr Refusal kComparesNan{"a comparison keeps its answer for NaN, and the instruction would give another result",
                               "write min() and max(), or use mode fast without SignedZeroInfNanPreserve"};
constexpr Refusal kGivesNan{"the instruction would let a NaN through that min() and max() stop", "use mode fast"};
constexpr Refusal kNo64Bit{"there are no three-input instructions for 64 bits", "use 32 bits where they suffice"};
constexpr Refusal kNo16Bit{"this chip has no three-input instructions for 16 bits", ""};
constexpr Refusal kKeepsZeroSign{"the sign of zero is preserved, and the instruction may give the other zero",
                                 "drop SignedZeroInfNanPreserve, or allow NSZ"};
constexpr Refusal kKeepsDenormals{"a selection must not flush denormals, and min and max would",
                                  "write min() and max()"};
constexpr Refusal kMustFlush{"denormals must be flushed, which the instruction would not do", "drop DenormFlushToZero"};

Rows wrong_rows(const Shape& shape, const Function& function) {
  const Table result = shape.table();
  const Rows promised = function.is_promised_clamp && shape.form == Form::Med3 ? function.table.reversed : 0;
  const Rows excused = function.any_result | (function.any_number & ~result.nan) | promised;
  return rows_that_differ(result, function.table) & function.possible & ~excused;
}

std::optional<Refusal> why_not_for_floats(Form form, const Function& function, const Chip& chip) {
  // A comparison finds the two zeros equal, and so does a clamp's promise; min and max do not.
  const bool orders_zeros_otherwise = function.has_selection || (form == Form::Med3 && function.is_promised_clamp) ||
                                      (has_med3(form) && !chip.med3_orders_zeros());
  if (function.zeros_may_meet && orders_zeros_otherwise) return kKeepsZeroSign;
  if (function.has_selection && function.flush_would_show) return kKeepsDenormals;
  if (function.must_flush && (form == Form::Copy || !chip.min_max_flush_denormals())) return kMustFlush;
  return std::nullopt;
}

}  // namespace

std::optional<Refusal> why_not(const Shape& shape, const Function& function, const Chip& chip) {
  const Rows wrong = wrong_rows(shape, function);
  if (wrong & kRowsWithoutNan) return kOtherFunction;
  if (wrong) return function.has_selection ? kComparesNan : function.heeds_nan ? kKeepsNan : kGivesNan;
  if (function.bits == 64) return kNo64Bit;

  const bool three_input = shape.form == Form::Min3 || shape.form == Form::Max3 || has_med3(shape.form);
  if (three_input && function.bits == 16 && !chip.has_three_input_16bit()) return kNo16Bit;
  return function.is_float ? why_not_for_floats(shape.form, function, chip) : std::nullopt;
}

}  // namespace halfwave::minmax
