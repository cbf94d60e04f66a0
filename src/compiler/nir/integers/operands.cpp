// SPDX-License-Identifier: MIT
#include "compiler/nir/integers/operands.h"

namespace halfwave::integers {
namespace {

constexpr std::uint32_t kZeroBytes = 0x0c0c0c0c;

// (perm(second, first, selector) >> shift ^ flips) & mask
struct Recipe {
  std::vector<Slice> words;
  std::optional<std::uint32_t> selector;
  unsigned shift = 0;
  std::uint32_t flips = 0;
  std::optional<std::uint32_t> mask;
};

std::optional<Recipe> recipe_for(const Operand& operand) {
  const unsigned bits = operand.lane_bits, bytes = bits / 8;
  Recipe recipe;
  std::uint32_t selector = kZeroBytes, mask = 0;
  bool moves = false, is_narrow = false;
  for (unsigned lane = 0; lane < 32 / bits; lane++) {
    const std::optional<Slice>& slice = operand.slices[lane];
    if (!slice) continue;
    const unsigned word = std::ranges::find(recipe.words, slice->word, &Slice::word) - recipe.words.begin();
    if (word == recipe.words.size()) recipe.words.push_back(*slice);
    for (unsigned i = 0; i < bytes; i++)
      selector ^= (0x0c ^ (4 * word + slice->offset / bits * bytes + i)) << 8 * (lane * bytes + i);
    moves |= word > 0 || slice->offset / bits != lane;
    is_narrow = slice->width < bits;
    recipe.shift = slice->offset % bits;
    recipe.flips |= static_cast<std::uint32_t>(slice->is_flipped) << (lane * bits + slice->width - 1);
    mask |= BITFIELD_MASK(slice->width) << lane * bits;
  }
  if (recipe.words.size() > 2 || (moves && bytes == 0)) return std::nullopt;
  if (moves) recipe.selector = selector;
  if (is_narrow || (operand.clears_the_rest && !moves && mask != UINT32_MAX)) recipe.mask = mask;
  return recipe;
}

}  // namespace

std::optional<Cost> Operand::cost(const PassContext& context) const {
  const std::optional<Recipe> recipe = recipe_for(*this);
  if (!recipe) return std::nullopt;
  const auto widened = std::ranges::count(recipe->words, false, &Slice::has_own_register);
  const Cost steps =
      widened + recipe->selector.has_value() + (recipe->shift != 0) + (recipe->flips != 0) + recipe->mask.has_value();
  const bool is_vector = recipe->selector || (!recipe->words.empty() && recipe->words[0].word.def->divergent);
  return steps * (is_vector ? context.costs.ordinary : context.costs.scalar());
}

nir_def* Operand::build(nir_builder* b) const {
  const std::optional<Recipe> recipe = recipe_for(*this);
  const auto number = [&](std::uint32_t value) { return nir_imm_int(b, static_cast<int>(value)); };
  assert(recipe);
  if (!recipe || recipe->words.empty()) return number(constant);
  nir_def* value = recipe->words[0].read_word(b);
  if (recipe->selector) {
    nir_def* second = recipe->words.back().read_word(b);
    value = nir_byte_perm_amd(b, second, value, number(*recipe->selector));
  }
  value = nir_ushr_imm(b, value, recipe->shift);
  if (recipe->flips) value = nir_ixor(b, value, number(recipe->flips));
  return recipe->mask ? nir_iand_imm(b, value, *recipe->mask) : value;
}

}  // namespace halfwave::integers
