// SPDX-License-Identifier: MIT
#include "compiler/analysis/known_bits.h"
#include "compiler/analysis/loops.h"
#include "compiler/analysis/samples.h"
#include "compiler/nir/shared/shared.h"
#include "compiler/target/banks.h"

namespace halfwave {
namespace {

constexpr unsigned kHalfBytes = 8;
constexpr unsigned kWideBytes = 16;

constexpr Refusal kUnaligned{"nothing shows that its address is a multiple of 16",
                             "make the array's rows a multiple of 16 bytes"};

nir_intrinsic_instr* as_half(nir_instr* instr) {
  if (instr->type != nir_instr_type_intrinsic) return nullptr;
  nir_intrinsic_instr* load = nir_instr_as_intrinsic(instr);
  return load->intrinsic == nir_intrinsic_load_shared && load->def.divergent &&
                 load->def.num_components * load->def.bit_size == 8 * kHalfBytes &&
                 !(nir_intrinsic_access(load) & (ACCESS_VOLATILE | ACCESS_ATOMIC))
             ? load
             : nullptr;
}

class Widener {
 public:
  explicit Widener(const PassContext& context) : context_(context), samples_(context.nir, 1) {}

  bool run(nir_block* block) {
    bool progress = false;
    std::map<std::pair<Lane, unsigned>, nir_intrinsic_instr*> halves;
    nir_foreach_instr_safe (instr, block) {
      if (has_effect(instr)) halves.clear();
      nir_intrinsic_instr* load = as_half(instr);
      if (!load || nir_intrinsic_base(load) % kHalfBytes != 0) continue;
      const Lane address = Lane::of(load->src[0].ssa);
      const auto other = halves.find({address, nir_intrinsic_base(load) ^ kHalfBytes});
      if (other == halves.end() || other->second->def.bit_size != load->def.bit_size) {
        halves[{address, nir_intrinsic_base(load)}] = load;
      } else if (!context_.settings.eager && !saves_passes(address)) {
        continue;
      } else if (!bits_.is_multiple(address, kWideBytes)) {
        context_.missed(Rule::WideLoad, instr, kUnaligned);
      } else {
        merge(other->second, load);
        halves.erase(other);
        progress = true;
      }
    }
    return progress;
  }

 private:
  bool saves_passes(Lane address) {
    const auto [entry, is_new] = saves_.try_emplace(address);
    const std::optional<Samples::Values> addresses = is_new ? samples_.of(address) : std::nullopt;
    if (addresses) entry->second = lds_passes(*addresses, kWideBytes) < 2 * lds_passes(*addresses, kHalfBytes);
    return entry->second;
  }

  void merge(nir_intrinsic_instr* first, nir_intrinsic_instr* second) const {
    context_.made(Rule::WideLoad, &first->instr);
    nir_builder b = nir_builder_at(nir_before_instr(&first->instr));
    nir_intrinsic_instr* wide = nir_instr_as_intrinsic(nir_instr_clone(b.shader, &first->instr));
    const unsigned count = first->def.num_components;
    wide->num_components = wide->def.num_components = 2 * count;
    nir_intrinsic_set_base(wide, nir_intrinsic_base(first) & ~kHalfBytes);
    nir_intrinsic_set_align(wide, kWideBytes, 0);
    nir_builder_instr_insert(&b, &wide->instr);
    for (nir_intrinsic_instr* half : {first, second}) {
      const unsigned start = nir_intrinsic_base(half) & kHalfBytes ? count : 0;
      nir_def_rewrite_uses(&half->def, nir_channels(&b, &wide->def, BITFIELD_RANGE(start, count)));
    }
  }

  const PassContext& context_;
  Samples samples_;
  KnownBits bits_;
  std::map<Lane, bool> saves_;
};

}  // namespace

bool widen_shared_loads(const PassContext& context) {
  if (!context.chip.has_fast_wide_lds_loads() || context.nir->info.shared_size == 0) return false;
  nir_metadata_require(context.impl, nir_metadata_divergence);
  Widener widener(context);
  bool progress = false;
  nir_foreach_block (block, context.impl) progress |= widener.run(block);
  return progress;
}

}  // namespace halfwave
