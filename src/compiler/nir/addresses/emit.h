// SPDX-License-Identifier: MIT
// Turns expressions into instructions.

#pragma once

#include "compiler/nir/addresses/placement.h"

namespace halfwave::addresses {

class Emitter {
 public:
  Emitter(const PassContext& context, const Expressions& expressions, Placement& placement)
      : expressions_(expressions), placement_(placement), builder_(nir_builder_create(context.impl)) {}

  // What is computed in the cursor's own block goes before it. Cursors must come in program order.
  nir_def* emit(Expr expr, nir_cursor cursor);

  // For the placement.
  unsigned operator()(Request request, unsigned a, unsigned b);

 private:
  nir_def* build_leaf(Request request);
  nir_def* build_operation(const Node& node, nir_def* a, nir_def* b);

  const Expressions& expressions_;
  Placement& placement_;
  nir_builder builder_;
  nir_cursor cursor_{};
  std::vector<nir_def*> values_{nullptr};
  std::map<Expr, nir_def*> counters_;
};

}  // namespace halfwave::addresses
