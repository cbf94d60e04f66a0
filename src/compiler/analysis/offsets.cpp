// SPDX-License-Identifier: MIT
#include "compiler/analysis/offsets.h"

#include "compiler/analysis/loops.h"

namespace halfwave {
namespace {

constexpr unsigned kMaxDepth = 16;
constexpr std::size_t kMaxTerms = 16;
constexpr Offset kZero{0, 0};

// Two float operations may differ in how they may be rounded.
bool is_known_by_its_sources(Lane lane) {
  if (!lane.alu()) return nir_def_is_intrinsic(lane.def) && nir_intrinsic_can_reorder(nir_def_as_intrinsic(lane.def));
  const nir_op_info& info = nir_op_infos[lane.op()];
  return nir_alu_type_get_base_type(info.output_type) != nir_type_float && info.input_sizes[0] == 0;
}

}  // namespace

bool Offsets::are_equal(nir_def* a, nir_def* b) {
  bool equal = a->num_components == b->num_components;
  for (unsigned c = 0; equal && c < a->num_components; c++) equal = of(Lane::of(a, c)) == of(Lane::of(b, c));
  return equal;
}

Offset Offsets::of(Lane lane, unsigned depth) {
  if (lane.is_constant() && lane.bits() == 32) return {0, static_cast<std::uint32_t>(lane.as_uint())};
  if (const auto found = known_.find(lane); found != known_.end()) return found->second;
  const Offset offset = lane.bits() == 32 && depth < kMaxDepth ? compute(lane, depth + 1) : atom(lane, depth + 1);
  return known_[lane] = bases_[offset.base].size() <= kMaxTerms ? offset : atom(lane, depth + 1);
}

Offset Offsets::compute(Lane lane, unsigned depth) {
  const auto source = [&](unsigned index) { return of(lane.source(index), depth); };
  const nir_op op = lane.op();
  if (op == nir_op_iadd || op == nir_op_isub) {
    const Offset first = source(0);
    return sum(first, source(1), op == nir_op_iadd ? 1 : ~0u);
  }
  if ((op != nir_op_imul && op != nir_op_ishl) || !lane.source(1).is_constant()) return atom(lane, depth);
  const std::uint32_t number = lane.source(1).as_uint();
  return sum(kZero, source(0), op == nir_op_imul ? number : 1u << number % 32);
}

Offset Offsets::atom(Lane lane, unsigned depth) {
  std::vector<std::uint64_t> key{lane.instr()->type, lane.bits(), lane.alu() ? 0 : lane.component};
  const auto add_source = [&](Lane source) {
    const Offset offset = of(source, depth);
    key.push_back(std::uint64_t{offset.base} << 32 | offset.constant);
  };
  if (lane.is_constant()) {
    key.push_back(lane.as_uint());
  } else if (depth > kMaxDepth || !is_known_by_its_sources(lane)) {
    key = {lane.def->index, lane.component};
  } else if (lane.alu()) {
    key.push_back(lane.op());
    for (unsigned i = 0; i < nir_op_infos[lane.op()].num_inputs; i++) add_source(lane.source(i));
  } else {
    const nir_intrinsic_instr* intrinsic = nir_def_as_intrinsic(lane.def);
    key.push_back(intrinsic->intrinsic);
    key.insert(key.end(), intrinsic->const_index,
               intrinsic->const_index + nir_intrinsic_infos[intrinsic->intrinsic].num_index_slots);
    for_each_source_lane(lane.instr(), add_source);
  }
  return {number({{atoms_.try_emplace(key, atoms_.size()).first->second, 1}}), 0};
}

Offset Offsets::sum(Offset a, Offset b, std::uint32_t factor_of_b) {
  const std::uint32_t constant = a.constant + b.constant * factor_of_b;
  if (b.base == kZero.base) return {a.base, constant};
  Terms terms = bases_[a.base];
  for (const auto& [atom, factor] : bases_[b.base]) {
    terms[atom] += factor * factor_of_b;
    if (terms[atom] == 0) terms.erase(atom);
  }
  return {number(terms), constant};
}

unsigned Offsets::number(const Terms& terms) {
  const auto [entry, is_new] = numbers_.try_emplace(terms, bases_.size());
  if (is_new) bases_.push_back(terms);
  return entry->second;
}

}  // namespace halfwave
