// SPDX-License-Identifier: MIT
// Accumulators whose only purpose is their sum run side by side through the same phis and additions. Each such row of
// values becomes its total in the first column, and zero in the others.

#include <map>
#include <ranges>

#include "compiler/nir/integers/integers.h"
#include "compiler/nir/integers/sums.h"

namespace halfwave {
namespace integers {
namespace {

constexpr std::size_t kMaxColumns = 16;
constexpr std::size_t kMaxRows = 12;

using Row = std::vector<Lane>;

nir_def* add_up(nir_builder* b, const Row& row) {
  nir_def* total = row[0].read(b);
  for (const Lane lane : std::span(row).subspan(1)) total = nir_iadd(b, total, lane.read(b));
  return total;
}

Row sources_of(const Row& phis, nir_block* from) {
  Row row(phis.size());
  std::ranges::transform(phis, row.begin(), [&](Lane phi) {
    return Lane::of(nir_phi_get_src_from_block(nir_def_as_phi(phi.def), from)->src.ssa);
  });
  return row;
}

class Web {
 public:
  Web(const PassContext& context, Expander& expander) : context_(context), expander_(expander) {}

  // Whether the row is one of accumulators. Otherwise it has their first values.
  bool follow(const Row& row) {
    if (const auto known = readers_.find(row); known != readers_.end()) return ++known->second;
    const auto is_alike = [&](Lane lane) {
      return is_vector_integer(lane) && lane.instr()->block == row[0].instr()->block &&
             nir_def_is_phi(lane.def) == nir_def_is_phi(row[0].def) && std::ranges::count(row, lane) == 1;
    };
    if (readers_.size() == kMaxRows || !std::ranges::all_of(row, is_alike)) return false;
    if (!nir_def_is_phi(row[0].def)) return follow_sums(row);
    readers_[row] = 1;
    nir_foreach_phi_src (source, nir_def_as_phi(row[0].def)) {
      if (!follow(sources_of(row, source->pred))) starts_.emplace_back(row, source->pred);
    }
    return true;
  }

  // Nothing else may see a single accumulator.
  bool is_closed() const {
    return std::ranges::all_of(readers_, [&](const auto& entry) {
      return std::ranges::all_of(entry.first, [&](Lane lane) { return expander_.reads().at(lane) == entry.second; });
    });
  }
  bool gains() const { return gains_; }

  void merge() const {
    for (const auto& [phis, from] : starts_) {
      nir_builder b = nir_builder_at(nir_after_block_before_jump(from));
      nir_src_rewrite(&nir_phi_get_src_from_block(nir_def_as_phi(phis[0].def), from)->src,
                      add_up(&b, sources_of(phis, from)));
    }
    for (const auto& [row, readers] : readers_) {
      std::vector<nir_src*> uses;
      for (const Lane lane : row)
        nir_foreach_use (use, lane.def) uses.push_back(use);
      const Lane last = std::ranges::max(row, {}, [](Lane lane) { return lane.instr()->index; });
      nir_builder b = nir_builder_at(nir_after_instr(last.instr()));
      nir_def* total = nir_def_is_phi(last.def) ? row[0].def : add_up(&b, row);
      b.cursor = nir_before_impl(context_.impl);
      nir_def* zero = nir_imm_intN_t(&b, 0, last.bits());
      for (nir_src* use : uses) nir_src_rewrite(use, use->ssa == row[0].def ? total : zero);
    }
  }

 private:
  // The total is ready only after the last of the row, so none may be read in their own block.
  bool follow_sums(const Row& row) {
    Row carried;
    std::vector<Addend> others;
    for (const Lane lane : row) {
      std::vector<Lane> additions;
      const std::vector<Addend> addends = expander_.flatten(lane, additions);
      const auto phi = std::ranges::find_if(
          addends, [](const Addend& addend) { return nir_def_is_phi(addend.lane.def) && addend.coefficient == 1; });
      if (phi == addends.end()) return false;
      nir_foreach_use (use, lane.def) {
        const nir_instr* reader = nir_src_parent_instr(use);
        if (reader->type != nir_instr_type_phi && reader->block == lane.instr()->block) return false;
      }
      carried.push_back(phi->lane);
      std::ranges::copy_if(addends, std::back_inserter(others), [&](const Addend& addend) { return &addend != &*phi; });
    }
    readers_[row] = 1;
    // If those are no accumulators, the total of this row is still that of its first values.
    follow(carried);
    const Plan plan = plan_addends(context_, expander_, others, context_.costs.ordinary);
    gains_ |= plan.groups.size() < others.size() && plan.saving >= context_.costs.min_gain_of_dots();
    return true;
  }

  const PassContext& context_;
  Expander& expander_;
  // How often each row is read from within the web, or by its final sum.
  std::map<Row, unsigned> readers_;
  // A row of phis, and the block from which their first values come.
  std::vector<std::pair<Row, nir_block*>> starts_;
  bool gains_ = false;
};

void skip_added_zero(Lane sum) {
  for (unsigned i = 0; i < 2 && sum.op() == nir_op_iadd && sum.def->num_components == 1; i++) {
    nir_builder b = nir_builder_at(nir_before_instr(sum.instr()));
    if (sum.source(i).is_constant() && sum.source(i).as_uint() == 0)
      nir_def_rewrite_uses(sum.def, sum.source(1 - i).read(&b));
  }
}

// The addends of a sum that come from one other block, if they are several.
std::vector<Row> rows_of(Lane root, std::span<const Addend> addends) {
  std::map<std::pair<unsigned, std::int64_t>, Row> by_block;
  for (const Addend& addend : addends) {
    const nir_block* block = addend.lane.instr()->block;
    if (nir_def_is_phi(addend.lane.def) || (is_addition(addend.lane) && block != root.instr()->block))
      by_block[{block->index, addend.coefficient}].push_back(addend.lane);
  }
  std::vector<Row> rows;
  for (const auto& [key, row] : by_block) {
    if (row.size() > 1 && row.size() <= kMaxColumns) rows.push_back(row);
  }
  return rows;
}

}  // namespace
}  // namespace integers

bool merge_accumulators(const PassContext& context) {
  using namespace integers;
  const auto is_carried = [](Lane lane) { return nir_def_is_phi(lane.def) || is_addition(lane); };
  std::vector<Lane> roots;
  for_each_alu_lane(context.impl, [&](Lane lane) {
    if (is_addition(lane) && is_carried(lane.source(0)) && is_carried(lane.source(1))) roots.push_back(lane);
  });
  if (roots.empty()) return false;

  nir_metadata_require(context.impl, nir_metadata_divergence | nir_metadata_instr_index);
  Expander expander(context);
  LaneMap<char> is_inner(context.impl, false);
  std::vector<Web> webs;
  for (const Lane root : roots | std::views::reverse) {
    if (!is_vector_integer(root) || is_inner.at(root)) continue;
    std::vector<Lane> additions;
    for (const Row& row : rows_of(root, expander.flatten(root, additions))) {
      Web web(context, expander);
      if (!web.follow(row) || !web.is_closed() || !web.gains()) continue;
      context.made(Rule::MergeAccumulators, root.instr());
      webs.push_back(std::move(web));
    }
    for (const Lane lane : additions) is_inner[lane] = true;
  }
  if (webs.empty()) return false;
  for (const Web& web : webs) web.merge();
  for_each_alu_lane(context.impl, skip_added_zero);
  return true;
}

}  // namespace halfwave
