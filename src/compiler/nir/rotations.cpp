// SPDX-License-Identifier: MIT
#include "compiler/nir/rotations.h"

#include <bit>
#include <map>

#include "compiler/analysis/ranges.h"

namespace halfwave {
namespace {

// ((word >> right) << left) & mask
struct Move {
  Lane result;
  Lane word;
  Lane right;
  unsigned left;
  std::uint32_t mask;
};

// The shift to the left and the mask come in either order.
std::optional<Move> as_move(Lane result) {
  Move move{result, {}, {}, 0, ~0u};
  Lane lane = result;
  bool is_masked = false;
  for (unsigned step = 0; step < 2; step++) {
    if (lane.bits() != 32 || (lane.op() != nir_op_iand && lane.op() != nir_op_ishl)) return std::nullopt;
    const unsigned constant = lane.op() == nir_op_iand && lane.source(0).is_constant() ? 0 : 1;
    if (!lane.source(constant).is_constant()) return std::nullopt;
    const std::uint32_t number = lane.source(constant).as_uint();
    if (lane.op() == nir_op_iand) {
      move.mask &= number << move.left;
      is_masked = true;
    } else {
      move.left = number % 32;
      move.mask &= ~0u << move.left;
    }
    lane = lane.source(1 - constant);
    if (!list_is_singular(&lane.def->uses)) return std::nullopt;
  }
  if (!is_masked || move.left == 0 || lane.op() != nir_op_ushr || lane.source(1).is_constant()) return std::nullopt;
  move.word = lane.source(0);
  move.right = lane.source(1);
  return move;
}

}  // namespace

bool rotate_fields(const PassContext& context) {
  std::map<std::tuple<unsigned, Lane, unsigned>, std::vector<Move>> by_counts;
  for_each_alu_lane(context.impl, [&](Lane lane) {
    if (const std::optional<Move> move = lane.def->num_components == 1 ? as_move(lane) : std::nullopt)
      by_counts[{lane.instr()->block->index, move->right, move->left}].push_back(*move);
  });
  if (by_counts.empty()) return false;

  nir_metadata_require(context.impl, nir_metadata_divergence);
  Ranges ranges(context.nir);
  std::vector<Move> chosen;
  for (auto& [counts, moves] : by_counts) {
    std::erase_if(moves, [&](const Move& move) {
      const unsigned spare_bits = std::countl_zero(move.mask >> move.left);
      return !move.word.def->divergent || ranges.unsigned_bound(move.right) > spare_bits;
    });
    // The new count takes an instruction, unless it is uniform.
    if (moves.size() == 1 && moves[0].right.def->divergent && !context.settings.eager) continue;
    chosen.insert(chosen.end(), moves.begin(), moves.end());
  }
  for (const Move& move : chosen) {
    nir_builder b = nir_builder_at(nir_before_instr(move.result.instr()));
    nir_def* word = move.word.read(&b);
    nir_def* count = nir_iadd_imm(&b, move.right.read(&b), 32 - move.left);
    nir_def_rewrite_uses(move.result.def, nir_iand_imm(&b, nir_shfr(&b, word, word, count), move.mask));
    context.made(Rule::RotateField, move.result.instr());
  }
  return !chosen.empty();
}

}  // namespace halfwave
