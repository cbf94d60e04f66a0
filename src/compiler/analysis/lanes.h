// SPDX-License-Identifier: MIT

// One component of a NIR value is a lane. The passes look at lanes, whatever vectors hold them.

#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "nir.h"
#include "nir_builder.h"

namespace halfwave {

inline bool is_move(const nir_instr* instr) {
  if (instr->type != nir_instr_type_alu) return false;
  const nir_op op = nir_instr_as_alu(instr)->op;
  return op == nir_op_mov || op == nir_op_vec2 || op == nir_op_vec3 || op == nir_op_vec4 || op == nir_op_vec5 ||
         op == nir_op_vec8 || op == nir_op_vec16;
}

struct Lane {
  nir_def* def = nullptr;
  unsigned component = 0;

  // The lane that computes `def`'s component, behind any moves and vector constructions.
  static Lane of(nir_def* def, unsigned component = 0) {
    if (!is_move(nir_def_instr(def))) return {def, component};
    const nir_scalar scalar = nir_scalar_resolved(def, component);
    return {scalar.def, scalar.comp};
  }

  nir_scalar scalar() const { return {def, component}; }
  nir_instr* instr() const { return nir_def_instr(def); }
  unsigned bits() const { return def->bit_size; }
  nir_alu_instr* alu() const { return nir_def_as_alu_or_null(def); }
  // What is no ALU instruction counts as a move, which no pattern matches.
  nir_op op() const { return alu() ? alu()->op : nir_op_mov; }

  // For an operation that works lane by lane, or that has one result.
  Lane source(unsigned index) const {
    assert(alu() && index < nir_op_infos[op()].num_inputs);
    const nir_alu_src& src = alu()->src[index];
    return of(src.src.ssa, src.swizzle[component]);
  }

  bool is_constant() const { return nir_scalar_is_const(scalar()); }
  std::uint64_t as_uint() const { return nir_scalar_as_uint(scalar()); }
  std::int64_t as_int() const { return nir_scalar_as_int(scalar()); }
  double as_float() const { return nir_scalar_as_float(scalar()); }

  nir_def* read(nir_builder* b) const { return nir_channel(b, def, component); }

  explicit operator bool() const { return def != nullptr; }
  bool operator==(const Lane&) const = default;
  // By index, not by address, so that the code does not depend on the allocator.
  std::strong_ordering operator<=>(const Lane& other) const {
    return std::pair(def->index, component) <=> std::pair(other.def->index, other.component);
  }
};

// A lane or its negation, which a source modifier gives for free.
struct SignedLane {
  Lane lane;
  bool negated = false;

  // Looks through fneg.
  static SignedLane of(Lane lane);

  SignedLane operator-() const { return {lane, !negated}; }
  SignedLane negated_if(bool negate) const { return {lane, negated != negate}; }
  nir_def* read(nir_builder* b) const { return negated ? nir_fneg(b, lane.read(b)) : lane.read(b); }
  double as_float() const { return negated ? -lane.as_float() : lane.as_float(); }

  auto operator<=>(const SignedLane&) const = default;
};

// A value for each lane that existed when the map was made.
template <typename T>
class LaneMap {
 public:
  LaneMap(nir_function_impl* impl, T initial) : first_(impl->ssa_alloc, kAbsent), initial_(initial) {
    values_.reserve(impl->ssa_alloc);
  }

  const T& at(Lane lane) const {
    const bool present = lane.def->index < first_.size() && first_[lane.def->index] != kAbsent;
    return present ? values_[first_[lane.def->index] + lane.component] : initial_;
  }

  T& operator[](Lane lane) {
    assert(lane.component < lane.def->num_components);
    if (lane.def->index >= first_.size()) first_.resize(lane.def->index + 1, kAbsent);
    unsigned& first = first_[lane.def->index];
    if (first == kAbsent) {
      first = values_.size();
      for (unsigned c = 0; c < lane.def->num_components; c++) values_.push_back(initial_);
    }
    return values_[first + lane.component];
  }

 private:
  static constexpr unsigned kAbsent = ~0u;

  std::vector<unsigned> first_;
  std::vector<T> values_;
  T initial_;
};

// Calls `visit(Lane)` for each lane that an instruction reads.
template <typename Visit>
void for_each_source_lane(nir_instr* instr, Visit visit) {
  if (instr->type == nir_instr_type_alu) {
    const nir_alu_instr* alu = nir_instr_as_alu(instr);
    for (unsigned i = 0; i < nir_op_infos[alu->op].num_inputs; i++) {
      const unsigned fixed_size = nir_op_infos[alu->op].input_sizes[i];
      for (unsigned c = 0; c < (fixed_size ? fixed_size : alu->def.num_components); c++) {
        visit(Lane::of(alu->src[i].src.ssa, alu->src[i].swizzle[c]));
      }
    }
    return;
  }
  const auto visit_src = [](nir_src* src, void* state) {
    for (unsigned c = 0; c < src->ssa->num_components; c++) (*static_cast<Visit*>(state))(Lane::of(src->ssa, c));
    return true;
  };
  nir_foreach_src(instr, visit_src, &visit);
}

// Calls `visit(Lane)` for each lane of each ALU instruction, in program order.
template <typename Visit>
void for_each_alu_lane(nir_function_impl* impl, Visit visit) {
  nir_foreach_block (block, impl) {
    nir_foreach_instr_safe (instr, block) {
      if (instr->type != nir_instr_type_alu) continue;
      nir_def* def = &nir_instr_as_alu(instr)->def;
      for (unsigned c = 0; c < def->num_components; c++) visit(Lane{def, c});
    }
  }
}

// How many times each lane is read, not counting moves and vector constructions.
LaneMap<unsigned> count_reads(nir_function_impl* impl);

// Makes the users of `def` read `values` instead. A null value leaves its lane as it is. The values
// must have been built after `def`, before the builder's cursor.
void replace_lanes(nir_builder* b, nir_def* def, std::span<nir_def* const> values);

// Replaces each lane of `def` for which `build(nir_builder*, Lane)` returns a value.
template <typename Build>
bool rewrite_lanes(nir_def* def, Build build) {
  nir_builder b = nir_builder_at(nir_after_instr_and_phis(nir_def_instr(def)));
  std::array<nir_def*, NIR_MAX_VEC_COMPONENTS> values{};
  bool changed = false;
  for (unsigned c = 0; c < def->num_components; c++) {
    values[c] = build(&b, Lane{def, c});
    changed |= values[c] != nullptr;
  }
  if (changed) replace_lanes(&b, def, values);
  return changed;
}

}  // namespace halfwave
