// SPDX-License-Identifier: MIT
// Where each expression is computed: before every loop that cannot change it, as far as the registers allow.

#pragma once

#include <set>
#include <span>

#include "compiler/analysis/loops.h"
#include "compiler/nir/addresses/expressions.h"
#include "compiler/nir_pass.h"

namespace halfwave::addresses {

struct Request {
  Expr expr;
  nir_block* block;
};

// What may leave the loops.
struct Spare {
  // For values that are computed before each loop.
  std::map<const nir_loop*, unsigned> vgprs;
  unsigned sgprs = 0;
  bool spills = false;
  // Blocks that may never run, however long their loop does.
  std::set<const nir_block*> optional;
};

Spare find_spare(const PassContext& context, const Invariance& invariance);

// Of the operation at its top, for one wave.
Cost cost_of(const Expressions& expressions, Expr expr, const Costs& costs);

// Needs block indices and dominance.
class Placement {
 public:
  Placement(const Expressions& expressions, const Spare& spare, std::span<const Request> requests);

  // Walks the operations that a request needs and that earlier ones have not left where it can see them. They come
  // operands first, to `make(Request, first operand's number, second's)`. Returns the number of the result: what `make`
  // returned, now or earlier.
  template <typename Make>
  unsigned place(Request request, Make& make) {
    const Node node = expressions_[request.expr];
    if (node.kind == Kind::Constant) return make(request, 0, 0);
    request.block = home(request);
    for (const auto& [block, number] : placed_[request.expr]) {
      if (is_visible(block, request.block)) return number;
    }
    const unsigned a = node.is_leaf() ? 0 : place({node.a, request.block}, make);
    const unsigned b = node.is_leaf() ? 0 : place({node.b, request.block}, make);
    const unsigned number = make(request, a, b);
    auto& places = placed_[request.expr];
    if (places.size() == kRememberedPlaces) places.pop_back();
    places.emplace_back(request.block, number);
    return number;
  }

 private:
  static constexpr std::size_t kRememberedPlaces = 8;

  static bool is_visible(nir_block* from, nir_block* to);
  nir_block* home(Request request) const;
  nir_block* outermost_block(Request request) const;
  void find_common_blocks(std::span<const Request> requests);
  std::set<Expr> choose_invariants(nir_loop* loop, const std::set<Expr>& needed, unsigned vgprs);
  void limit(nir_loop* loop, std::set<Expr>& invariants, bool divergent, unsigned registers);

  const Expressions& expressions_;
  const Spare& spare_;
  // Invariant, but computed inside.
  std::set<std::pair<const nir_loop*, Expr>> staying_;
  std::map<std::pair<const nir_loop*, Expr>, nir_block*> common_blocks_;
  std::unordered_map<Expr, std::vector<std::pair<nir_block*, unsigned>>> placed_;
};

}  // namespace halfwave::addresses
