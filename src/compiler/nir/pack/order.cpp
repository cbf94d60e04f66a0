// SPDX-License-Identifier: MIT

#include "compiler/nir/pack/order.h"

#include <algorithm>
#include <queue>

namespace halfwave::pack {
namespace {

// Room for the instructions that are delayed to just after one position.
constexpr std::int64_t kRanksPerPosition = 1 << 16;
// A delayed instruction keeps its operands in registers for longer.
constexpr std::int64_t kMaxDistance = 160;
constexpr unsigned kMaxDelayed = 48;

bool is_fixed(const nir_instr* instr) {
  return instr->type != nir_instr_type_alu && instr->type != nir_instr_type_load_const &&
         instr->type != nir_instr_type_undef && instr->type != nir_instr_type_phi;
}

}  // namespace

Order::Order(nir_function_impl* impl) : impl_(impl) {
  const unsigned count = nir_index_instrs(impl);
  instructions_.resize(count);
  slots_.resize(count);
  next_fixed_.resize(count, kAlone);
  nir_foreach_block (block, impl) {
    unsigned previous = kAlone;
    nir_foreach_instr (instr, block) {
      instructions_[instr->index] = instr;
      slots_[instr->index].rank = instr->index * kRanksPerPosition;
      if (!is_fixed(instr)) continue;
      if (previous != kAlone) next_fixed_[previous] = instr->index;
      previous = instr->index;
    }
  }
}

void Order::set(unsigned index, Slot slot) { journal_.emplace_back(index, std::exchange(slots_[index], slot)); }

void Order::roll_back(std::size_t mark) {
  for (; journal_.size() > mark; journal_.pop_back()) slots_[journal_.back().first] = journal_.back().second;
}

bool Order::delay(unsigned first, unsigned last) {
  // By the old rank, so that an instruction moves after all that it depends on have.
  using Entry = std::pair<Rank, unsigned>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> moved;
  const auto raise = [&](unsigned index, Rank rank) {
    if (index == kAlone || slots_[index].rank >= rank) return;
    moved.emplace(slots_[index].rank, index);
    set(index, {rank, slots_[index].partner});
  };

  raise(first, slots_[last].rank);
  for (unsigned steps = 0; !moved.empty(); steps++) {
    const unsigned index = moved.top().second;
    moved.pop();
    if (index == last || steps == kMaxDelayed) return false;

    const Rank rank = slots_[index].rank;
    raise(slots_[index].partner, rank);
    raise(next_fixed_[index], rank + 1);
    nir_def* def = nir_instr_def(instructions_[index]);
    if (!def) continue;
    nir_foreach_use (use, def) {
      const nir_instr* user = nir_src_parent_instr(use);
      if (user->block == instructions_[index]->block && user->type != nir_instr_type_phi) raise(user->index, rank + 1);
    }
  }
  return true;
}

bool Order::join(const nir_instr* a, const nir_instr* b) {
  if (a->type == nir_instr_type_phi) return true;
  unsigned first = a->index, last = b->index;
  if (slots_[first].rank > slots_[last].rank) std::swap(first, last);
  if (slots_[last].rank / kRanksPerPosition - std::min(first, last) > kMaxDistance) return false;

  const std::size_t start = mark();
  if (!delay(first, last)) {
    roll_back(start);
    return false;
  }
  set(first, {slots_[first].rank, last});
  set(last, {slots_[last].rank, first});
  return true;
}

void Order::separate(const nir_instr* a, const nir_instr* b) {
  for (const nir_instr* instr : {a, b}) set(instr->index, {slots_[instr->index].rank, kAlone});
}

void Order::apply() const {
  std::vector<nir_instr*> sorted;
  nir_foreach_block (block, impl_) {
    sorted.clear();
    nir_foreach_instr (instr, block) sorted.push_back(instr);
    std::ranges::stable_sort(sorted, {}, [&](const nir_instr* instr) {
      return instr->type == nir_instr_type_jump ? INT64_MAX : slots_[instr->index].rank;
    });
    for (nir_instr* instr : sorted) {
      exec_node_remove(&instr->node);
      exec_list_push_tail(&block->instr_list, &instr->node);
    }
  }
}

}  // namespace halfwave::pack
