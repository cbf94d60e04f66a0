// SPDX-License-Identifier: MIT

#include "compiler/nir_pass.h"

namespace halfwave {

SourceLine source_line(const nir_instr* instr) {
  if (!instr->has_debug_info) return {};
  const nir_instr_debug_info* debug = nir_instr_get_debug_info(const_cast<nir_instr*>(instr));
  return {debug->filename ? debug->filename : "", debug->line};
}

void PassContext::made(Rule rule, const nir_instr* instr) const { settings.made(rule, source_line(instr)); }

void PassContext::missed(Rule rule, const nir_instr* instr, const Refusal& refusal) const {
  assert(!info(rule).missed.empty());
  if (explains()) settings.remarks->missed(rule, source_line(instr), refusal);
}

}  // namespace halfwave
