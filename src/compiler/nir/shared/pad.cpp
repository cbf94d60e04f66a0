// SPDX-License-Identifier: MIT
#include <algorithm>

#include "ac_shader_util.h"
#include "compiler/analysis/known_bits.h"
#include "compiler/analysis/samples.h"
#include "compiler/nir/shared/access.h"
#include "compiler/nir/shared/shared.h"
#include "compiler/target/banks.h"
#include "compiler/target/occupancy.h"

namespace halfwave {
namespace shared {
namespace {

// Keeps the alignment of the widest load that Mesa forms.
constexpr unsigned kPadding = 8;
constexpr unsigned kLongestRow = 4096;
// In the time of one vector instruction, LDS owes a wave two groups of 16 lanes, and another SIMD as much.
constexpr Cost kInstructionsPerPass = 4;
// To find the row of an address.
constexpr Cost kInstructionsOfDivision = 2;

constexpr Refusal kCostsWaves{"the padding would leave room for too few workgroups",
                              "pad the rows of only the array that is read by columns"};
constexpr Refusal kMayStraddle{"an access may lie across the end of a row",
                               "align each vector in shared memory to its size"};

// Accesses whose addresses differ by constants, and so fall into the banks alike.
struct Pattern {
  const Access* first;
  std::optional<Samples::Values> addresses;
  // How often they run, times their bytes.
  Cost weight = 0;
};

std::uint32_t padded(std::uint32_t address, unsigned row) { return address + address / row * kPadding; }

Lane without_constant(Lane address) {
  for (unsigned i = 0; address.op() == nir_op_iadd && i < 2; i++) {
    if (address.source(i).is_constant()) return without_constant(address.source(1 - i));
  }
  return address;
}

class Padder {
 public:
  Padder(const PassContext& context, std::vector<Access> accesses)
      : context_(context), accesses_(std::move(accesses)), ranges_(context.nir) {
    Samples samples(context.nir, 1);
    for (const Access& access : accesses_) {
      const Lane address = Lane::of(access.address()->ssa);
      const auto [entry, is_new] = patterns_.try_emplace(without_constant(address), Pattern{&access, {}});
      if (is_new) entry->second.addresses = samples.of(address);
      entry->second.weight += block_weight(access.intrinsic->instr.block) * (access.end - access.start);
    }
  }

  bool run() {
    const std::optional<unsigned> row = choose_row();
    if (!row) return false;
    const auto cost_now = [](const auto& entry) { return cost(entry.second, std::nullopt); };
    const nir_instr* place = &std::ranges::max_element(patterns_, {}, cost_now)->second.first->intrinsic->instr;
    // What overruns the last array into the rest of the allocation keeps working.
    const unsigned granule = ac_shader_get_lds_alloc_granularity(context_.chip.level);
    const unsigned size = align(context_.nir->info.shared_size, granule), new_size = padded(size - 1, *row) + 1;
    const bool fits = affords_shared_bytes(context_.chip, context_.nir, new_size, context_.settings.eager);
    const bool stays_whole = std::ranges::all_of(accesses_, [&](const Access& each) { return is_whole(each, *row); });
    if (!fits || !stays_whole) {
      context_.missed(Rule::PadRows, place, fits ? kMayStraddle : kCostsWaves);
      return false;
    }
    for (const Access& access : accesses_) move(access, *row);
    context_.nir->info.shared_size = new_size;
    context_.made(Rule::PadRows, place);
    return true;
  }

 private:
  static Cost cost(const Pattern& pattern, std::optional<unsigned> row) {
    if (!pattern.addresses) return 0;
    Samples::Values addresses = *pattern.addresses;
    for (nir_const_value& address : addresses) address.u32 = row ? padded(address.u32, *row) : address.u32;
    return pattern.weight * lds_passes(addresses, kPadding) * kInstructionsPerPass / kPadding;
  }

  Cost cost_of_arithmetic() const {
    Cost total = 0;
    nir_foreach_block (block, context_.impl) {
      Cost bits = 0;
      nir_foreach_instr (instr, block) {
        const nir_def* def = instr->type == nir_instr_type_alu && !is_move(instr) ? nir_instr_def(instr) : nullptr;
        if (def && def->divergent) bits += Cost{def->num_components} * def->bit_size;
      }
      total += bits * block_weight(block) / 32;
    }
    return total;
  }

  // The conflicts must take a good part of the shader's time, and most of them must go.
  std::optional<unsigned> choose_row() {
    Cost before = 0, least = 0;
    for (const auto& [base, pattern] : patterns_) {
      before += cost(pattern, std::nullopt);
      least += pattern.addresses ? pattern.weight * kInstructionsPerPass / kPadding : 0;
    }
    if (context_.settings.eager ? before == least : before <= 2 * least) return std::nullopt;
    std::optional<unsigned> best;
    Cost lowest = context_.settings.eager ? INT64_MAX : std::min(before / 2, before - cost_of_arithmetic() / 2);
    for (unsigned row = kLdsRowBytes; row <= kLongestRow && row < context_.nir->info.shared_size; row *= 2) {
      Cost after = 0;
      for (const auto& [base, pattern] : patterns_) after += cost(pattern, row);
      for (auto each = accesses_.begin(); after < lowest && each != accesses_.end(); ++each) {
        if (!row_of_rest(*each, row)) after += block_weight(each->intrinsic->instr.block) * kInstructionsOfDivision;
      }
      if (after < lowest) std::tie(best, lowest) = std::pair(row, after);
    }
    return best;
  }

  // The terms that are whole rows aside, the row in which all of the access lies, if that is always the same.
  std::optional<std::int32_t> row_of_rest(const Access& access, unsigned row) {
    Sum rest(Lane::of(access.address()->ssa));
    std::erase_if(rest.terms, [&](Sum::Term term) { return term.factor % row == 0; });
    const std::uint32_t start = rest.constant + access.start;
    const std::uint64_t end =
        start % row + largest_sum(ranges_, rest.terms, access.intrinsic->instr.block) + access.end - access.start;
    return end <= row ? std::optional(rows_in(start, row)) : std::nullopt;
  }

  // Rounds down, also below zero.
  static std::int32_t rows_in(std::uint32_t bytes, unsigned row) {
    return static_cast<std::int32_t>(bytes) >> std::countr_zero(row);
  }

  bool is_whole(const Access& access, unsigned row) {
    const unsigned alignment = std::bit_ceil(access.end - access.start);
    return row_of_rest(access, row) ||
           (access.start % alignment == 0 && bits_.is_multiple(Lane::of(access.address()->ssa), alignment));
  }

  void move(const Access& access, unsigned row) {
    nir_builder b = nir_builder_at(nir_before_instr(&access.intrinsic->instr));
    nir_def* address = nullptr;
    if (const std::optional<std::int32_t> rows = row_of_rest(access, row)) {
      const Sum sum(Lane::of(access.address()->ssa));
      for (const auto [value, factor] : sum.terms) {
        const std::uint32_t wider = factor + (factor % row == 0 ? rows_in(factor, row) * kPadding : 0);
        nir_def* term = nir_imul_imm(&b, value.read(&b), wider);
        address = address ? nir_iadd(&b, address, term) : term;
      }
      const std::uint32_t constant = sum.constant + *rows * kPadding;
      address = address ? nir_iadd_imm(&b, address, constant) : nir_imm_int(&b, static_cast<int>(constant));
    } else {
      nir_def* whole = nir_iadd_imm(&b, access.address()->ssa, access.start);
      nir_def* padding = nir_imul_imm(&b, nir_ishr_imm(&b, whole, std::countr_zero(row)), kPadding);
      address = nir_iadd(&b, access.address()->ssa, padding);
    }
    nir_src_rewrite(access.address(), address);
    if (nir_intrinsic_has_align_mul(access.intrinsic) && nir_intrinsic_align_mul(access.intrinsic) > kPadding)
      nir_intrinsic_set_align(access.intrinsic, kPadding, nir_intrinsic_align_offset(access.intrinsic) % kPadding);
  }

  const PassContext& context_;
  const std::vector<Access> accesses_;
  std::map<Lane, Pattern> patterns_;
  Ranges ranges_;
  KnownBits bits_;
};

}  // namespace
}  // namespace shared

bool pad_shared_rows(const PassContext& context) {
  if (context.nir->info.shared_size <= kLdsRowBytes) return false;
  std::optional<std::vector<shared::Access>> accesses = shared::accesses_of(context.impl);
  if (!accesses || accesses->empty()) return false;
  nir_metadata_require(context.impl, nir_metadata_divergence);
  return shared::Padder(context, std::move(*accesses)).run();
}

}  // namespace halfwave
