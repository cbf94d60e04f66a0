// SPDX-License-Identifier: MIT
#include "compiler/nir/integers/plan.h"

#include <bitset>
#include <set>

namespace halfwave::integers {
namespace {

using Kind = Term::Kind;

constexpr unsigned kMaxRounds = 3;

struct Instruction {
  nir_op op;
  Kind kind;
  unsigned lane_bits;
  // Where they differ, the first has the sign.
  unsigned signed_operands;
  bool (Chip::*exists)() const = nullptr;
  unsigned lanes = 32 / lane_bits;
};

// Each takes what it can before the next.
constexpr auto kInstructions = std::to_array<Instruction>({
    {nir_op_udot_8x4_amd, Kind::Product, 4, 0, &Chip::has_integer_dots},
    {nir_op_sdot_8x4_amd, Kind::Product, 4, 2, &Chip::has_integer_dots},
    {nir_op_sudot_8x4_amd, Kind::Product, 4, 1, &Chip::has_mixed_dots},
    {nir_op_udot_4x8_uadd, Kind::Product, 8, 0, &Chip::has_integer_dots},
    {nir_op_sdot_4x8_iadd, Kind::Product, 8, 2, &Chip::has_integer_dots},
    {nir_op_sudot_4x8_iadd, Kind::Product, 8, 1, &Chip::has_mixed_dots},
    {nir_op_sad_4x8_amd, Kind::Distance, 8, 0},
    {nir_op_udot_2x16_uadd, Kind::Product, 16, 0, &Chip::has_dots_of_halves},
    {nir_op_sdot_2x16_iadd, Kind::Product, 16, 2, &Chip::has_dots_of_halves},
    {nir_op_sad_2x16_amd, Kind::Distance, 16, 0},
    {nir_op_umad_1x16_amd, Kind::Product, 16, 0, &Chip::has_three_input_16bit, 1},
    {nir_op_imad_1x16_amd, Kind::Product, 16, 2, &Chip::has_three_input_16bit, 1},
    {nir_op_sad_1x32_amd, Kind::Distance, 32, 0},
});

struct Item {
  Term term;
  std::size_t addend;
  // Its share of the addend's cost.
  Cost worth;
  bool is_taken = false;
};

// An item as one lane of an instruction. A single term has a constant for its other operand.
struct Entry {
  Item* item;
  std::array<std::optional<Slice>, 2> slices;
  std::int64_t constant;
  std::int64_t scale;

  // What the entries of one instruction must have in common.
  auto shape(unsigned lane_bits) const {
    const auto of = [&](const std::optional<Slice>& slice) {
      return slice ? std::tuple(slice->offset % lane_bits, slice->width) : std::tuple(0u, 0u);
    };
    return std::tuple(scale, of(slices[0]), of(slices[1]));
  }
  std::array<std::optional<Lane>, 2> words() const {
    const auto of = [](const std::optional<Slice>& slice) { return slice ? std::optional(slice->word) : std::nullopt; };
    return {of(slices[0]), of(slices[1])};
  }
};

bool suits(const Instruction& instruction, unsigned operand, const Slice& slice) {
  const unsigned bits = instruction.lane_bits;
  // op_sel reaches either half, but nothing narrower.
  if (instruction.lanes * bits < 32 && (slice.width != bits || slice.is_flipped)) return false;
  return fits_lane(slice, bits) && (slice.width < bits || slice.is_signed == (operand < instruction.signed_operands));
}

// Whether the coefficient of a single term goes into the constant operand, or all but its sign, or none of it.
enum class Scaling { None, Negated, Whole };

std::optional<Entry> entry_for(const Instruction& instruction, Item& item, Scaling scaling) {
  const auto& [kind, slices, coefficient] = item.term;
  const unsigned bits = instruction.lane_bits;
  for (unsigned first = 0; first < 2; first++) {
    if (!suits(instruction, first, slices[0])) continue;
    Entry entry{&item, {}, 0, coefficient};
    entry.slices[first] = slices[0];
    if (kind != Kind::Single) {
      entry.slices[1 - first] = slices[1];
      if (kind == instruction.kind && scaling == Scaling::None && suits(instruction, 1 - first, slices[1]))
        return entry;
    } else if (instruction.lanes > 1) {
      entry.scale = scaling == Scaling::None ? 1 : scaling == Scaling::Negated ? -1 : coefficient;
      const Range factor{coefficient / entry.scale, coefficient / entry.scale};
      // A distance from zero is the slice itself.
      if (instruction.kind == Kind::Distance) return factor.low == 1 ? std::optional(entry) : std::nullopt;
      entry.constant = factor.low;
      if (factor.is_within(1 - first < instruction.signed_operands ? Range::of_signed(bits) : Range::of_unsigned(bits)))
        return entry;
    }
  }
  return std::nullopt;
}

class Planner {
 public:
  // With `avoids_unsigned`, positive coefficients wait for the instruction that takes the negative ones too.
  Planner(const PassContext& context, bool avoids_unsigned) : context_(context), avoids_unsigned_(avoids_unsigned) {}

  Plan run(std::vector<std::optional<Polynomial>> addends) {
    for (unsigned round = 0; round < kMaxRounds; round++) {
      std::vector<Item> items = start(addends);
      for (const Scaling scaling : {Scaling::None, Scaling::Negated, Scaling::Whole}) {
        for (const Instruction& instruction : kInstructions) {
          if (!instruction.exists || (context_.chip.*instruction.exists)()) deal(instruction, items, scaling);
        }
      }
      if (plan_.groups.empty()) break;
      if (std::ranges::all_of(items, &Item::is_taken)) return finish();
      for (const Item& item : items) {
        if (!item.is_taken) addends[item.addend].reset();
      }
    }
    return {};
  }

 private:
  std::vector<Item> start(std::span<const std::optional<Polynomial>> addends) {
    plan_ = {};
    std::vector<Item> items;
    for (const std::optional<Polynomial>& addend : addends) {
      plan_.is_replaced.push_back(addend.has_value());
      if (!addend) continue;
      plan_.constant += addend->constant;
      for (const Term& term : addend->terms)
        items.push_back({term, plan_.is_replaced.size() - 1, addend->cost / std::ssize(addend->terms)});
    }
    return items;
  }

  Plan finish() {
    std::set<std::int64_t> scales;
    for (const Group& group : plan_.groups) scales.insert(group.scale);
    scales.erase(1);
    for (const std::int64_t scale : scales)
      plan_.saving -=
          context_.costs.ordinary + context_.costs.multiplication_by(static_cast<std::uint32_t>(scale), UINT32_MAX);
    return plan_;
  }

  // Entries with the same words go together. Where those leave lanes free, their neighbours join them.
  void deal(const Instruction& instruction, std::span<Item> items, Scaling scaling) {
    std::vector<Entry> entries;
    const bool skips_singles = avoids_unsigned_ && scaling == Scaling::None && instruction.signed_operands == 0;
    for (Item& item : items) {
      if (skips_singles && item.term.kind == Kind::Single) continue;
      if (const std::optional<Entry> entry = item.is_taken ? std::nullopt : entry_for(instruction, item, scaling))
        entries.push_back(*entry);
    }
    const auto key = [&](const Entry& entry) { return std::pair(entry.shape(instruction.lane_bits), entry.words()); };
    std::ranges::stable_sort(entries, {}, key);
    const auto end_of_run = [&](std::size_t first) {
      std::size_t end = first;
      while (end < entries.size() && end - first < instruction.lanes && key(entries[end]) == key(entries[first])) end++;
      return end;
    };
    for (std::size_t first = 0; first < entries.size();) {
      const std::size_t end = end_of_run(first), further = end_of_run(end);
      const bool may_join =
          further > end && further - first <= instruction.lanes && key(entries[first]).first == key(entries[end]).first;
      if (may_join && take(instruction, std::span(entries).subspan(first, further - first))) {
        first = further;
      } else {
        take(instruction, std::span(entries).subspan(first, end - first));
        first = end;
      }
    }
  }

  // With the lanes in the places of one operand's slices, or else in turn.
  static std::optional<std::array<Operand, 2>> arrange(const Instruction& instruction, std::span<const Entry> entries,
                                                       unsigned leader) {
    const unsigned bits = instruction.lane_bits;
    std::array<Operand, 2> operands = {{{bits}, {bits}}};
    std::bitset<kMaxLanes> used;
    for (const Entry& entry : entries) {
      const std::optional<Slice> leading = leader < 2 ? entry.slices[leader] : std::nullopt;
      const unsigned lane = leading ? leading->offset / bits : used.count();
      if (used[lane]) return std::nullopt;
      used.set(lane);
      for (unsigned i = 0; i < 2; i++) {
        operands[i].slices[lane] = entry.slices[i];
        operands[i].constant |= (entry.constant & BITFIELD_MASK(bits)) << lane * bits;
      }
    }
    return operands;
  }

  std::optional<std::pair<std::array<Operand, 2>, Cost>> cheapest_operands(const Instruction& instruction,
                                                                           std::span<const Entry> entries) const {
    if (instruction.lanes * instruction.lane_bits < 32) {
      return {
          {{{{instruction.lane_bits, {entries[0].slices[0]}}, {instruction.lane_bits, {entries[0].slices[1]}}}}, 0}};
    }
    std::optional<std::pair<std::array<Operand, 2>, Cost>> best;
    for (unsigned leader = 0; leader < 3; leader++) {
      std::optional<std::array<Operand, 2>> operands = arrange(instruction, entries, leader);
      // One zero makes a product vanish, and two a distance.
      for (unsigned cleared = 0; operands && cleared < 2; cleared++) {
        for (unsigned i = 0; i < 2; i++)
          (*operands)[i].clears_the_rest = i == cleared || instruction.kind == Kind::Distance;
        const std::optional<Cost> first = (*operands)[0].cost(context_), second = (*operands)[1].cost(context_);
        if (first && second && (!best || *first + *second < best->second)) best = {*operands, *first + *second};
      }
    }
    return best;
  }

  bool take(const Instruction& instruction, std::span<const Entry> entries) {
    Cost saving = -context_.costs.ordinary;
    std::size_t last_addend = 0;
    for (const Entry& entry : entries) {
      saving += entry.item->worth;
      last_addend = std::max(last_addend, entry.item->addend);
    }
    const auto pays = [&] { return saving > 0 || context_.settings.eager; };
    const auto operands = pays() ? cheapest_operands(instruction, entries) : std::nullopt;
    if (!operands) return false;
    saving -= operands->second;
    if (!pays()) return false;
    for (const Entry& entry : entries) entry.item->is_taken = true;
    plan_.groups.push_back(
        {instruction.op, operands->first, entries[0].scale, last_addend, entries[0].item->term.kind == Kind::Distance});
    plan_.saving += saving;
    return true;
  }

  const PassContext& context_;
  bool avoids_unsigned_;
  Plan plan_;
};

// x = flipped(x) - 2^(width - 1), for one slice of a term that no instruction could take with its sign.
std::optional<Polynomial> without_sign(const Chip& chip, const Term& term) {
  for (unsigned i = 0; i < (term.kind == Kind::Product ? 2 : 1); i++) {
    const Slice &slice = term.slices[i], &other = term.slices[1 - i];
    const bool is_mixed = term.kind == Kind::Product && !other.is_signed && other.width == 8 && !chip.has_mixed_dots();
    if (!slice.is_signed || slice.width > 8 || (slice.width == 8 && !is_mixed && chip.has_integer_dots())) continue;
    Polynomial result{{term}};
    result.terms[0].slices[i] = slice.flipped();
    result.add(term.kind == Kind::Product ? Polynomial{{{Kind::Single, {other}, term.coefficient}}}
                                          : Polynomial{{}, term.coefficient},
               slice.range().low);
    return result;
  }
  return std::nullopt;
}

bool remove_signs(const Chip& chip, Polynomial& polynomial) {
  Polynomial result{{}, polynomial.constant, polynomial.cost};
  bool changed = false;
  for (const Term& term : polynomial.terms) {
    std::optional<Polynomial> other = without_sign(chip, term);
    if (other) remove_signs(chip, *other);
    changed |= other.has_value();
    result.add(other.value_or(Polynomial{{term}}), 1);
  }
  polynomial = result;
  return changed;
}

}  // namespace

Plan plan_sum(const PassContext& context, std::span<const std::optional<Polynomial>> addends) {
  std::vector<std::optional<Polynomial>> sum(addends.begin(), addends.end());
  Plan best = Planner(context, false).run(sum);
  const auto consider = [&](bool avoids_unsigned) {
    Plan other = Planner(context, avoids_unsigned).run(sum);
    if (!other.groups.empty() && (other.saving > best.saving || best.groups.empty())) best = std::move(other);
  };
  const auto is_negative = [](const Term& term) { return term.kind == Kind::Single && term.coefficient < 0; };
  if (context.chip.has_mixed_dots() && std::ranges::any_of(addends, [&](const auto& addend) {
        return addend && std::ranges::any_of(addend->terms, is_negative);
      }))
    consider(true);
  bool had_signs = false;
  for (std::optional<Polynomial>& addend : sum) had_signs |= addend && remove_signs(context.chip, *addend);
  if (had_signs) consider(false);
  return best;
}

}  // namespace halfwave::integers
