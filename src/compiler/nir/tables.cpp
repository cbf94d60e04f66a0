// SPDX-License-Identifier: MIT
#include "compiler/nir/tables.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "compiler/nir/byte_table.h"
#include "compiler/nir/fields.h"

namespace halfwave {
namespace {

// Selections are as cheap for fewer.
constexpr unsigned kMinDecisions = 5;
constexpr unsigned kMaxPlanes = 2;
constexpr unsigned kIndexBits = 4;
constexpr std::uint32_t kEachByte = 0x01010101, kZeroByte = 0x0c;

struct Lookup {
  Lane result;
  // Times the size of an entry, for a load.
  Lane index;
  bool is_load;
  std::array<std::uint32_t, kByteTableEntries> entries{};
  // If the index is one, and within the table.
  std::optional<Field> field{};
};

struct Decision {
  Lane index;
  std::int64_t limit;
  std::array<Lane, 2> outcomes;
};

// index < limit ? a : b, as a selection or a branch.
std::optional<Decision> as_decision(Lane lane) {
  Lane test;
  std::array<Lane, 2> outcomes;
  if (lane.op() == nir_op_bcsel) {
    test = lane.source(0);
    outcomes = {lane.source(1), lane.source(2)};
  } else if (nir_cf_node* before = nir_def_is_phi(lane.def) ? nir_cf_node_prev(&lane.instr()->block->cf_node) : nullptr;
             before && before->type == nir_cf_node_if && nir_block_num_preds(lane.instr()->block) == 2) {
    nir_if* branch = nir_cf_node_as_if(before);
    const auto from = [&](nir_block* block) {
      return Lane::of(nir_phi_get_src_from_block(nir_def_as_phi(lane.def), block)->src.ssa, lane.component);
    };
    test = Lane::of(branch->condition.ssa);
    outcomes = {from(nir_if_last_then_block(branch)), from(nir_if_last_else_block(branch))};
  }
  if (!test || test.op() != nir_op_ilt || test.source(0).bits() != 32 || !test.source(1).is_constant())
    return std::nullopt;
  return Decision{test.source(0), test.source(1).as_int(), outcomes};
}

// Fills in the entries from `first` up to `end`. Each decision must divide them, so those outside equal the nearest.
bool read_tree(Lane tree, unsigned first, unsigned end, Lookup& lookup, std::vector<Lane>& decisions) {
  if (tree.is_constant()) {
    std::fill(lookup.entries.begin() + first, lookup.entries.begin() + end, tree.as_uint());
    return true;
  }
  const std::optional<Decision> decision = as_decision(tree);
  decisions.push_back(tree);
  return decision && decision->index == lookup.index && decision->limit > first && decision->limit < end &&
         read_tree(decision->outcomes[0], first, decision->limit, lookup, decisions) &&
         read_tree(decision->outcomes[1], decision->limit, end, lookup, decisions);
}

// From the end, so that a whole tree comes before its parts.
std::vector<Lookup> find_lookups(nir_function_impl* impl) {
  std::vector<Lookup> lookups;
  std::set<Lane> inner;
  nir_foreach_block_reverse (block, impl) {
    nir_foreach_instr_reverse (instr, block) {
      const Lane lane{nir_instr_def(instr)};
      if (!lane || lane.def->num_components != 1 || lane.bits() < 8 || lane.bits() > 32) continue;
      if (const nir_intrinsic_instr* load = nir_def_as_intrinsic_or_null(lane.def);
          load && load->intrinsic == nir_intrinsic_load_constant) {
        lookups.push_back({lane, Lane::of(load->src[0].ssa), true});
      } else if (const std::optional<Decision> root = as_decision(lane); root && !inner.contains(lane)) {
        Lookup lookup{lane, root->index, false};
        std::vector<Lane> decisions;
        if (!read_tree(lane, 0, kByteTableEntries, lookup, decisions) || decisions.size() < kMinDecisions) continue;
        inner.insert(decisions.begin(), decisions.end());
        lookups.push_back(lookup);
      }
    }
  }
  return lookups;
}

// Returns whether the entries are known.
bool complete(const PassContext& context, const LaneMap<unsigned>& reads, Lookup& lookup) {
  const unsigned size = lookup.result.bits() / 8;
  const std::optional<Field> field = find_byte_field(context, reads, lookup.index, false);
  if (field && field->width <= kIndexBits && 1u << field->shift == (lookup.is_load ? size : 1)) lookup.field = field;
  if (!lookup.is_load) return true;
  const nir_intrinsic_instr* load = nir_def_as_intrinsic(lookup.result.def);
  if (!lookup.field || size << lookup.field->width > nir_intrinsic_range(load)) return false;
  const auto* data = static_cast<const std::uint8_t*>(context.nir->constant_data) + nir_intrinsic_base(load);
  for (std::size_t i = 0; i < 1u << lookup.field->width; i++) std::memcpy(&lookup.entries[i], data + i * size, size);
  return true;
}

// The bytes of the result that need a table each. The others are zero, or the sign of the lowest.
struct Planes {
  std::vector<unsigned> bytes;
  bool extends_sign = false;
};

Planes planes_of(const Lookup& lookup) {
  const unsigned bits = lookup.result.bits();
  Planes planes;
  for (unsigned byte = 0; byte < bits / 8; byte++) {
    if (std::ranges::any_of(lookup.entries, [&](std::uint32_t entry) { return (entry >> 8 * byte & 0xff) != 0; }))
      planes.bytes.push_back(byte);
  }
  const auto is_small = [&](std::uint32_t entry) {
    return util_sign_extend(entry, bits) == static_cast<std::int8_t>(entry);
  };
  return planes.bytes.size() > 1 && std::ranges::all_of(lookup.entries, is_small) ? Planes{{0}, true} : planes;
}

// Lookups with the same key are done by the same instructions, once NIR has merged those.
auto sharing_key(const Lookup& lookup) {
  const Field field = lookup.field.value_or(Field{lookup.index});
  return std::tuple(field.word, field.offset_in_byte(), field.width, lookup.entries,
                    lookup.result.instr()->block->index);
}

nir_def* build(nir_builder* b, const Lookup& lookup, const Planes& planes) {
  const std::optional<Field>& field = lookup.field;
  nir_def* indices = nullptr;
  if (field) {
    indices = nir_iand_imm(b, nir_ushr_imm(b, nir_u2u32(b, field->word.read(b)), field->offset_in_byte()),
                           BITFIELD_MASK(field->width) * kEachByte);
  } else {
    indices = nir_imin_imm(b, nir_imax_imm(b, lookup.index.read(b), 0), kByteTableEntries - 1);
  }
  const unsigned place = field ? field->byte() : 0, bits = lookup.result.bits();
  std::vector<nir_def*> words;
  std::uint32_t selector = kZeroByte * kEachByte;
  for (const unsigned byte : planes.bytes) {
    ByteTable table{};
    std::ranges::transform(lookup.entries, table.begin(), [&](std::uint32_t entry) { return entry >> 8 * byte; });
    selector ^= (kZeroByte ^ (4 * words.size() + place)) << 8 * byte;
    words.push_back(look_up_bytes(b, table, indices, field ? 1u << field->width : kByteTableEntries));
  }
  if (planes.bytes != std::vector{0u})
    return nir_u2uN(b, nir_byte_perm_amd(b, words.back(), words[0], nir_imm_int(b, static_cast<int>(selector))), bits);
  nir_def* byte = field ? nir_channel(b, nir_unpack_32_4x8(b, words[0]), place) : nir_u2u8(b, words[0]);
  return planes.extends_sign ? nir_i2iN(b, byte, bits) : nir_u2uN(b, byte, bits);
}

}  // namespace

bool permute_constant_tables(const PassContext& context) {
  std::vector<Lookup> lookups = find_lookups(context.impl);
  if (lookups.empty()) return false;
  nir_metadata_require(context.impl, nir_metadata_divergence);
  const LaneMap<unsigned> reads = count_reads(context.impl);
  std::erase_if(lookups,
                [&](Lookup& lookup) { return !lookup.index.def->divergent || !complete(context, reads, lookup); });
  std::map<decltype(sharing_key(lookups[0])), unsigned> sharers;
  for (const Lookup& lookup : lookups) sharers[sharing_key(lookup)]++;

  bool progress = false;
  for (const Lookup& lookup : lookups) {
    const Planes planes = planes_of(lookup);
    // A load takes few instructions.
    const bool pays =
        !lookup.is_load || sharers[sharing_key(lookup)] >= 2 * planes.bytes.size() || context.settings.eager;
    if (planes.bytes.empty() || planes.bytes.size() > kMaxPlanes || !pays) continue;
    nir_builder b = nir_builder_at(nir_after_instr_and_phis(lookup.result.instr()));
    nir_def_rewrite_uses(lookup.result.def, build(&b, lookup, planes));
    context.made(Rule::ConstantTable, lookup.result.instr());
    progress = true;
  }
  return progress;
}

}  // namespace halfwave
