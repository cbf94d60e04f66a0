// SPDX-License-Identifier: MIT
#include "tools/check/program/program.h"

#include <algorithm>
#include <array>

namespace halfwave::check {

bool Program::uses(Scalar scalar) const {
  return std::ranges::any_of(inputs, [&](const Input& input) { return input.type.scalar == scalar; }) ||
         std::ranges::any_of(nodes, [&](const Node& node) { return node.type.scalar == scalar; });
}

bool Program::uses(Op op) const {
  return std::ranges::any_of(nodes, [&](const Node& node) { return node.op == op; });
}

bool Program::uses_subgroups() const { return std::ranges::any_of(nodes, is_subgroup_operation, &Node::op); }

bool Program::is_output(Id id) const { return std::ranges::count(outputs, id) > 0; }

bool Program::computes_with(Scalar scalar) const {
  return std::ranges::any_of(nodes, [&](const Node& node) {
    if (node.op == Op::Load || node.op == Op::Fetch) return false;
    if (node.op == Op::Convert) {
      const Scalar from = type_of(node.operands[0]).scalar;
      const Scalar to = node.type.scalar;
      if (is_float(from) == is_float(to) && is_signed_integer(from) == is_signed_integer(to)) return false;
    }
    return node.type.scalar == scalar ||
           std::ranges::any_of(node.operands, [&](Id operand) { return type_of(operand).scalar == scalar; });
  });
}

bool is_float_operation(const Program& program, const Node& node) {
  const bool computes = (node.op >= Op::Add && node.op <= Op::Equal) || node.op == Op::Convert;
  return computes && is_float(program.type_of(node.operands[0]).scalar);
}

std::vector<Id> arms_of(const Program& program, Id block) {
  std::vector<Id> arms;
  for (Id id = block + 1, depth = 1; depth > 0; id++) {
    const Op op = program.nodes[id].op;
    if (depth == 1 && divides_block(op)) arms.push_back(id);
    if (opens_block(op)) depth++;
    if (closes_block(op)) depth--;
  }
  return arms;
}

std::string_view name_of(Op op) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"invocation",  "group_start",   "length",      "load",         "fetch",
                                       "constant",    "add",           "sub",         "mul",          "fma",
                                       "dot",         "neg",           "abs",         "floor",        "min",
                                       "max",         "clamp",         "nmin",        "nmax",         "nclamp",
                                       "min3",        "max3",          "mid3",        "less",         "less_equal",
                                       "equal",       "select",        "and",         "or",           "xor",
                                       "not",         "shift_left",    "shift_right", "extract_bits", "insert_bits",
                                       "divide",      "remainder",     "dot_bytes",   "convert",      "bitcast",
                                       "pack_half",   "unpack_half",   "swizzle",     "construct",    "exchange",
                                       "lookup",      "transpose",     "variable",    "read",         "read_alias",
                                       "write",       "group_add",     "group_min",   "group_max",    "group_xor",
                                       "group_first", "group_shuffle", "quad_swap",   "loop",         "while",
                                       "carry",       "end_loop",      "if",          "else",         "end_if",
                                       "switch",      "case",          "end_switch",  "break",        "continue",
                                       "merge"});
  static_assert(kNames.size() == kOpCount);
  return kNames[static_cast<size_t>(op)];
}

std::string_view name_of(Scalar scalar) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"bool", "i8", "u8", "i16", "u16", "i32", "u32", "f16", "f32", "f64"});
  return kNames[static_cast<size_t>(scalar)];
}

std::string name_of(Type type) {
  std::string name(name_of(type.scalar));
  if (type.width > 1) name.append("x").append(std::to_string(type.width));
  return name;
}

}  // namespace halfwave::check
