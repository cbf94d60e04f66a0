// SPDX-License-Identifier: MIT

#include "compiler/nir/dequant/dequant.h"

#include <algorithm>
#include <map>

#include "compiler/analysis/conversions.h"
#include "compiler/analysis/float_rules.h"
#include "compiler/analysis/ranges.h"
#include "compiler/nir/dequant/formulas.h"
#include "compiler/nir/fields.h"

namespace halfwave {
namespace {

using dequant::Layout;

enum class Result { F16, F32, ShiftedInteger };
enum class Form { AsWritten, Mantissa, ConvertByte, Extract };

struct Use {
  Lane lane;
  Field field;
  int bias = 0;
  // Of computing it as written.
  Cost cost = 0;
};

// The uses of one group share a prepared word.
struct GroupKey {
  unsigned block;
  Lane word;
  Layout layout;
  Result result;

  auto operator<=>(const GroupKey&) const = default;
};

bool is_widened_half(Lane lane) {
  lane = SignedLane::of(lane).lane;
  return lane.op() == nir_op_f2f32 && lane.source(0).bits() == 16;
}

class Dequantiser {
 public:
  explicit Dequantiser(const PassContext& context)
      : context_(context), costs_(context.costs), reads_(count_reads(context.impl)), absorbed_(context.impl, false) {}

  bool run() {
    std::vector<Lane> lanes;
    for_each_alu_lane(context_.impl, [&](Lane lane) {
      if (lane.def->divergent) lanes.push_back(lane);
    });
    // A bias comes before the conversion that it absorbs.
    std::for_each(lanes.rbegin(), lanes.rend(), [&](Lane lane) { collect(lane); });

    std::map<Lane, std::tuple<Form, Layout, Use>> plans;
    for (const auto& [key, uses] : groups_) {
      const Form form = choose(key, uses);
      for (const Use& use : uses) {
        if (form != Form::AsWritten) plans.try_emplace(use.lane, form, key.layout, use);
      }
    }
    // Users go first, so that a word that is itself replaced is replaced in them too.
    std::for_each(lanes.rbegin(), lanes.rend(), [&](Lane lane) {
      if (lane.component != 0 || plans.empty()) return;
      rewrite_lanes(lane.def, [&](nir_builder* b, Lane part) -> nir_def* {
        const auto plan = plans.find(part);
        return plan == plans.end() ? nullptr : std::apply([&](auto... x) { return build(b, x...); }, plan->second);
      });
    });
    return !plans.empty();
  }

 private:
  void add(const Use& use, Result result) {
    assert(use.field.width > 0 && use.field.offset_in_byte() + use.field.width <= 8);
    const Layout layout{use.field.offset_in_byte(), use.field.width, use.field.is_signed};
    groups_[{use.lane.instr()->block->index, use.field.word, layout, result}].push_back(use);
  }

  void collect(Lane lane) {
    if (lane.op() == nir_op_ishl && lane.bits() == 32) return collect_shifted(lane);
    std::optional<Conversion> conversion = absorbed_.at(lane) ? std::nullopt : Conversion::of(lane, reads_);
    if (!conversion) return;

    const bool is_f32 = lane.bits() == 32;
    Cost cost = costs_.ordinary;
    if (conversion->converted != lane) cost += is_f32 ? costs_.simple_f32 : Costs::shared_by_two(costs_.ordinary);
    // Nothing that is added to a byte here wraps around in 16 bits.
    const Lane written = conversion->integer;
    const Lane sum = written.op() == nir_op_u2u16 && written.source(0).bits() == 32 ? written.source(0) : written;
    for (unsigned i = 0; i < 2 && sum.op() == nir_op_iadd && sum.bits() >= 16 && conversion->is_signed; i++) {
      if (!sum.source(i).is_constant() ||
          !Range{sum.source(i).as_int(), sum.source(i).as_int()}.is_within({-256, 256})) {
        continue;
      }
      conversion->bias += static_cast<int>(sum.source(i).as_int());
      conversion->integer = sum.source(1 - i);
      cost += costs_.ordinary / reads_.at(sum);
      break;
    }

    const std::optional<Field> field = find_byte_field(context_, reads_, conversion->integer, conversion->is_signed);
    if (!field || field->shift != 0) return;
    const bool converts_byte = is_f32 && !field->is_signed && field->ends_in_byte && written == conversion->integer;
    cost += converts_byte && !context_.chip.has_sdwa() ? std::max<Cost>(field->cost - costs_.ordinary, 0) : field->cost;
    absorbed_[conversion->converted] = true;
    add({lane, *field, conversion->bias, cost}, is_f32 ? Result::F32 : Result::F16);
  }

  // An index into a table of values. A shift that feeds an addition would be part of that already.
  void collect_shifted(Lane lane) {
    nir_foreach_use (use, lane.def) {
      if (nir_src_parent_instr(use)->type == nir_instr_type_alu) return;
    }
    const std::optional<Field> field = find_byte_field(context_, reads_, lane, false);
    if (!field || field->width + field->shift > 8) return;
    add({lane, *field, 0, field->cost * reads_.at(lane)}, Result::ShiftedInteger);
  }

  // What an f32 value's readers pay to read it as f16, through mix or dot2.
  std::optional<Cost> cost_of_reading_half(Lane lane) const {
    if (!context_.chip.has_fused_mix()) return std::nullopt;
    const bool forms_dot2 = context_.settings.is_fast() && context_.chip.has_dot2_f32();
    Cost cost = 0;
    nir_foreach_use (use, lane.def) {
      const Lane reader{nir_instr_def(nir_src_parent_instr(use))};
      const nir_op op = reader ? reader.op() : nir_op_mov;
      if (op != nir_op_fmul && op != nir_op_ffma && op != nir_op_fadd && op != nir_op_fsub) return std::nullopt;
      const bool is_mix_already = is_widened_half(reader.source(0)) || is_widened_half(reader.source(1));
      if (!is_mix_already) cost += costs_.mix - (op == nir_op_ffma ? costs_.fma_f32 : costs_.simple_f32);
      if (is_mix_already && forms_dot2 && (op == nir_op_fmul || op == nir_op_ffma))
        cost -= costs_.mix - Costs::shared_by_two(costs_.dot2);
    }
    return cost;
  }

  std::optional<Cost> cost_of(Form form, const Layout& layout, const Use& use) const {
    if (form == Form::Extract) {
      return use.field.offset >= use.field.shift || context_.chip.has_sdwa() ? costs_.ordinary : 2 * costs_.ordinary;
    }
    if (form == Form::ConvertByte) return costs_.ordinary + (use.bias != layout.excess() ? costs_.simple_f32 : 0);
    if (!context_.chip.has_packed_math() || !is_exact_in_f16(use.bias - layout.base() - layout.excess())) {
      return std::nullopt;
    }
    const std::optional<Cost> reading = use.lane.bits() == 32 ? cost_of_reading_half(use.lane) : 0;
    return reading ? std::optional(costs_.ordinary + *reading) : std::nullopt;
  }

  std::optional<Cost> cost_of(Form form, const Layout& layout, std::span<const Use> uses) const {
    Cost total = ((layout.width < 8) + layout.is_signed) * costs_.ordinary;
    const auto has_no_bias = [&](const Use& use) { return use.bias == layout.excess(); };
    if (form == Form::ConvertByte && layout.offset != 0 && std::ranges::any_of(uses, has_no_bias))
      total += costs_.ordinary;
    if (form == Form::Mantissa && uses.size() % 2 == 1) total += costs_.ordinary;
    for (const Use& use : uses) {
      const std::optional<Cost> cost = cost_of(form, layout, use);
      if (!cost) return std::nullopt;
      total += *cost;
    }
    return total;
  }

  Form choose(const GroupKey& key, std::span<const Use> uses) const {
    Form best = Form::AsWritten;
    Cost best_cost = -costs_.min_gain_of_fields();
    for (const Use& use : uses) best_cost += use.cost;
    const auto consider = [&](Form form) {
      const std::optional<Cost> cost = cost_of(form, key.layout, uses);
      const bool is_forced = context_.settings.eager && best == Form::AsWritten;
      if (!cost || (*cost >= best_cost && !is_forced)) return;
      best = form;
      best_cost = *cost;
    };
    if (key.result == Result::F32) consider(Form::ConvertByte);
    consider(key.result == Result::ShiftedInteger ? Form::Extract : Form::Mantissa);
    return best;
  }

  static nir_def* build_converted_byte(nir_builder* b, nir_def* prepared, const Layout& layout, const Use& use) {
    const int bias = use.bias - layout.excess();
    // With a bias to add, one fma also does the shift.
    if (bias == 0) prepared = nir_ushr_imm(b, prepared, layout.offset);
    nir_def* value = nir_u2f32(b, nir_extract_u8_imm(b, prepared, use.field.byte()));
    if (bias == 0 || layout.offset == 0) return bias == 0 ? value : nir_fadd_imm(b, value, bias);
    return nir_fadd_imm(b, nir_fmul_imm(b, value, 1.0 / (1 << layout.offset)), bias);
  }

  static nir_def* build_mantissa(nir_builder* b, nir_def* prepared, const Layout& layout, const Use& use) {
    assert(is_exact_in_f16(use.bias - layout.base() - layout.excess()));
    constexpr unsigned kFirstSource = 4, kTwoZeroBytes = 0x0c0c0000;
    nir_def* high_byte = nir_imm_int(b, static_cast<int>(layout.high_byte()));
    nir_def* selector = nir_imm_int(b, static_cast<int>(kTwoZeroBytes | kFirstSource << 8 | use.field.byte()));
    nir_def* biased = nir_u2u16(b, nir_byte_perm_amd(b, high_byte, prepared, selector));
    // Reassociation would move the large constant past a rounding.
    b->fp_math_ctrl |= nir_fp_exact;
    nir_def* value = nir_fadd_imm(b, biased, use.bias - layout.base() - layout.excess());
    b->fp_math_ctrl &= ~nir_fp_exact;
    return use.lane.bits() == 32 ? nir_f2f32(b, value) : value;
  }

  nir_def* build(nir_builder* b, Form form, const Layout& layout, const Use& use) const {
    context_.made(form == Form::Mantissa      ? Rule::FieldInMantissa
                  : form == Form::ConvertByte ? Rule::FieldAsByte
                                              : Rule::FieldShifted,
                  use.lane.instr());
    b->fp_math_ctrl = use.lane.alu()->fp_math_ctrl & nir_fp_preserve_sz_inf_nan;
    nir_def* masked = nir_iand_imm(b, nir_u2u32(b, use.field.word.read(b)), layout.mask());
    nir_def* prepared =
        layout.is_signed ? nir_ixor(b, masked, nir_imm_int(b, static_cast<int>(layout.sign_bits()))) : masked;
    if (form == Form::Mantissa) return build_mantissa(b, prepared, layout, use);
    if (form == Form::ConvertByte) return build_converted_byte(b, prepared, layout, use);

    const Field& field = use.field;
    if (field.offset >= field.shift)
      return nir_ubfe_imm(b, prepared, field.offset - field.shift, field.width + field.shift);
    return nir_ishl_imm(b, nir_extract_u8_imm(b, prepared, 0), field.shift - field.offset);
  }

  const PassContext& context_;
  const Costs& costs_;
  LaneMap<unsigned> reads_;
  LaneMap<char> absorbed_;
  std::map<GroupKey, std::vector<Use>> groups_;
};

}  // namespace

bool lower_bit_fields(const PassContext& context) {
  nir_metadata_require(context.impl, nir_metadata_divergence | nir_metadata_block_index);
  return Dequantiser(context).run();
}

}  // namespace halfwave
