// SPDX-License-Identifier: MIT
#include <algorithm>

#include "compiler/analysis/conditions.h"
#include "compiler/analysis/samples.h"
#include "compiler/nir/byte_table.h"
#include "compiler/nir/fields.h"
#include "compiler/nir/shared/access.h"
#include "compiler/nir/shared/shared.h"

namespace halfwave {
namespace shared {
namespace {

constexpr unsigned kEntries = kByteTableEntries;
constexpr std::size_t kMaxTables = 4;
constexpr std::uint32_t kEachByte = 0x01010101;

using Entries = ByteTable;

// if (invocation < 16) table[invocation] = f(invocation); barrier();
struct Table {
  const Access* store;
  Span span;
  Entries entries;
  // The instruction index of the barrier.
  unsigned ready;
};

bool is_invocation_index(const nir_shader* nir, Lane lane) {
  const nir_intrinsic_instr* load = nir_def_as_intrinsic_or_null(lane.def);
  return load && (load->intrinsic == nir_intrinsic_load_local_invocation_index ||
                  (load->intrinsic == nir_intrinsic_load_local_invocation_id && lane.component == 0 &&
                   nir->info.workgroup_size[0] == nir_static_workgroup_size(nir)));
}

std::optional<unsigned> next_barrier(nir_cf_node* node) {
  while ((node = nir_cf_node_next(node))) {
    if (node->type != nir_cf_node_block) continue;
    nir_foreach_instr (instr, nir_cf_node_as_block(node)) {
      if (orders_the_workgroup(instr, false)) return instr->index;
    }
  }
  return std::nullopt;
}

std::optional<Table> as_table(const PassContext& context, const Access& store) {
  nir_block* block = store.intrinsic->instr.block;
  nir_cf_node* parent = block->cf_node.parent;
  if (store.intrinsic->intrinsic != nir_intrinsic_store_shared || store.end - store.start != 1 ||
      parent->type != nir_cf_node_if || parent->parent != &context.impl->cf_node ||
      block != nir_if_first_then_block(nir_cf_node_as_if(parent)))
    return std::nullopt;
  std::vector<Check> checks;
  const Sum address(Lane::of(store.address()->ssa));
  if (!add_checks(Lane::of(nir_cf_node_as_if(parent)->condition.ssa), true, checks) || checks.size() != 1 ||
      address.terms.size() != 1 || address.terms[0].factor != 1 || address.terms[0].value != checks[0].index)
    return std::nullopt;
  const auto [index, limit, is_signed, holds] = checks[0];
  if (!holds || !limit.is_constant() || limit.as_uint() != kEntries || !is_invocation_index(context.nir, index) ||
      nir_static_workgroup_size(context.nir) < kEntries)
    return std::nullopt;

  nir_metadata_require(context.impl, nir_metadata_divergence | nir_metadata_instr_index);
  const auto values = Samples(context.nir, 1).exactly(Lane::of(store.intrinsic->src[0].ssa), index);
  const std::optional<unsigned> ready = next_barrier(parent);
  if (!values || !ready) return std::nullopt;
  const std::uint64_t start = address.constant + store.start;
  Table table{&store, {start, start + kEntries}, {}, *ready};
  std::ranges::transform(*values, table.entries.begin(), &nir_const_value::u8);
  return table;
}

class Replacer {
 public:
  Replacer(const PassContext& context, const Table& table) : context_(context), table_(table) {}

  // For a word of four entries, whose indices are the same field of each byte of another.
  bool replace(Lane word) {
    const nir_alu_src& vector = word.alu()->src[0];
    std::optional<Field> first;
    for (unsigned i = 0; i < 4; i++) {
      const std::optional<Field> field = index_of(Lane::of(vector.src.ssa, vector.swizzle[i]));
      if (i == 0) first = field;
      if (!field || field->word != first->word || field->width != first->width ||
          field->offset != first->offset + 8 * i)
        return false;
    }
    nir_builder b = nir_builder_at(nir_before_instr(word.instr()));
    nir_def* shifted = nir_ushr_imm(&b, first->word.read(&b), first->offset);
    nir_def* indices = nir_iand_imm(&b, shifted, BITFIELD_MASK(first->width) * kEachByte);
    nir_def_rewrite_uses(word.def, look_up_bytes(&b, table_.entries, indices));
    context_.made(Rule::SharedTable, word.instr());
    return true;
  }

 private:
  std::optional<Field> index_of(Lane byte) const {
    const std::optional<Access> load = Access::of(byte.instr());
    if (!load || load->writes || load->end - load->start != 1 || byte.instr()->index < table_.ready)
      return std::nullopt;
    Lane index = Lane::of(load->address()->ssa);
    std::uint32_t start = load->start;
    for (unsigned i = 0; i < 2 && index.op() == nir_op_iadd; i++) {
      if (!index.source(i).is_constant()) continue;
      start += index.source(i).as_uint();
      index = index.source(1 - i);
    }
    const std::optional<Field> field = find_byte_field(context_, reads_, index, false);
    const bool is_within = field && !field->is_signed && field->shift == 0 && 1u << field->width <= kEntries;
    return is_within && start == table_.span.start && field->word.bits() == 32 ? field : std::nullopt;
  }

  const PassContext& context_;
  const Table& table_;
  const LaneMap<unsigned> reads_ = count_reads(context_.impl);
};

bool is_touched(const PassContext& context, std::span<const Access> accesses, const Table& table, bool by_write) {
  Ranges ranges(context.nir);
  return std::ranges::any_of(accesses, [&](const Access& access) {
    return access.writes == by_write && access.intrinsic != table.store->intrinsic &&
           span_of(ranges, access).overlaps(table.span);
  });
}

}  // namespace
}  // namespace shared

bool permute_shared_tables(const PassContext& context) {
  using namespace shared;
  const std::optional<std::vector<Access>> accesses =
      context.nir->info.shared_size >= kEntries ? accesses_of(context.impl) : std::nullopt;
  if (!accesses) return false;
  std::vector<Table> replaced;
  std::size_t tables = 0;
  for (const Access& store : *accesses) {
    const std::optional<Table> table = tables < kMaxTables ? as_table(context, store) : std::nullopt;
    tables += table.has_value();
    if (!table || is_touched(context, *accesses, *table, true)) continue;
    Replacer replacer(context, *table);
    bool progress = false;
    for_each_alu_lane(context.impl, [&](Lane lane) {
      if (lane.op() == nir_op_pack_32_4x8) progress |= replacer.replace(lane);
    });
    if (progress) replaced.push_back(*table);
  }
  if (replaced.empty()) return false;

  nir_opt_dce(context.nir);
  nir_metadata_require(context.impl, nir_metadata_block_index);
  const std::vector<Access> left = accesses_of(context.impl).value_or(*accesses);
  for (const Table& table : replaced) {
    if (!is_touched(context, left, table, false)) nir_instr_remove(&table.store->intrinsic->instr);
  }
  return true;
}

}  // namespace halfwave
