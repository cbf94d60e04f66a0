// SPDX-License-Identifier: MIT
#include "tools/check/program/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <stdexcept>

#include "support/number.h"
#include "tools/check/program/float_format.h"

namespace halfwave::check {
namespace {

using fmt::format;

constexpr std::string_view kFastMathPrefix = "fast_math=";
// By Draw.
constexpr std::array<std::string_view, 4> kInputKeywords = {"input", "exhaustive_input", "exact_input", "size_input"};

std::string controls_line(Scalar scalar, const FloatControls& controls) {
  if (controls == FloatControls{}) return "";
  std::string line = format("controls {}", name_of(scalar));
  if (controls.rounding != Rounding::Undeclared) line += controls.rounding == Rounding::NearestEven ? " rte" : " rtz";
  if (controls.denormals != Denormals::Undeclared) {
    line += controls.denormals == Denormals::Preserve ? " preserve" : " flush";
  }
  return line + (controls.preserve_specials ? " specials\n" : "\n");
}

std::string node_line(const Node& node) {
  std::string line = format("{} {}", name_of(node.type), name_of(node.op));
  for (Id operand : node.operands) line += format(" %{}", operand);
  for (uint64_t literal : node.literals) {
    line += node.op == Op::Constant ? format(" {:#x}", literal) : format(" {}", literal);
  }
  if (node.precise) line += " precise";
  if (node.unhinted) line += " unhinted";
  if (node.relaxed) line += " relaxed";
  if (node.fast_math) line += format(" {}{:#x}", kFastMathPrefix, *node.fast_math);
  if (node.op == Op::Constant && is_float(node.type.scalar)) {
    line += "  #";
    for (uint64_t bits : node.literals) line += format(" {:g}", from_bits(node.type.scalar, bits));
  }
  return line;
}

template <typename Number>
Number parse_number(std::string_view word) {
  const bool hex = word.starts_with("0x");
  const std::optional<Number> number = support::parse_number<Number>(word.substr(hex ? 2 : 0), hex ? 16 : 10);
  if (!number) throw std::runtime_error(format("expected a number, not '{}'", word));
  return *number;
}

Id parse_id(std::string_view word) {
  if (!word.starts_with('%')) throw std::runtime_error(format("expected a value such as %1, not '{}'", word));
  return parse_number<Id>(word.substr(1));
}

Type parse_type(std::string_view word) {
  for (unsigned scalar = 0; scalar <= static_cast<unsigned>(Scalar::F64); scalar++) {
    for (unsigned width = 1; width <= kMaxWidth; width++) {
      const Type type(static_cast<Scalar>(scalar), width);
      if (name_of(type) == word) return type;
    }
  }
  throw std::runtime_error(format("unknown type '{}'", word));
}

Op parse_op(std::string_view word) {
  for (unsigned op = 0; op < kOpCount; op++) {
    if (name_of(static_cast<Op>(op)) == word) return static_cast<Op>(op);
  }
  throw std::runtime_error(format("unknown operation '{}'", word));
}

class Words {
 public:
  explicit Words(const std::string& line) : stream_(line.substr(0, line.find('#'))) {}

  // Empty at the end of the line.
  std::string next() {
    std::string word;
    stream_ >> word;
    return word;
  }

 private:
  std::istringstream stream_;
};

[[noreturn]] void unexpected(std::string_view word) { throw std::runtime_error(format("unexpected '{}'", word)); }

void parse_controls(Words& words, Program& program) {
  const Type type = parse_type(words.next());
  if (type != Scalar::F16 && type != Scalar::F32) throw std::runtime_error("controls are for f16 or f32");
  FloatControls& controls = type == Scalar::F32 ? program.f32_controls : program.f16_controls;
  for (std::string word = words.next(); !word.empty(); word = words.next()) {
    if (word == "rte" || word == "rtz") {
      controls.rounding = word == "rte" ? Rounding::NearestEven : Rounding::TowardZero;
    } else if (word == "preserve" || word == "flush") {
      controls.denormals = word == "preserve" ? Denormals::Preserve : Denormals::Flush;
    } else if (word == "specials") {
      controls.preserve_specials = true;
    } else {
      unexpected(word);
    }
  }
}

Node parse_node(Words& words) {
  if (const std::string sign = words.next(); sign != "=") unexpected(sign);
  const Type type = parse_type(words.next());
  Node node{parse_op(words.next()), type};
  for (std::string word = words.next(); !word.empty(); word = words.next()) {
    if (word == "precise") {
      node.precise = true;
    } else if (word == "unhinted") {
      node.unhinted = true;
    } else if (word == "relaxed") {
      node.relaxed = true;
    } else if (word.starts_with(kFastMathPrefix)) {
      node.fast_math = parse_number<FastMath>(word.substr(kFastMathPrefix.size()));
    } else if (word.starts_with('%')) {
      node.operands.push_back(parse_id(word));
    } else {
      node.literals.push_back(parse_number<uint64_t>(word));
    }
  }
  return node;
}

void parse_line(Words words, Program& program) {
  const std::string keyword = words.next();
  if (keyword == "dispatch") {
    program.invocations = parse_number<uint32_t>(words.next());
    program.workgroup_size = parse_number<uint32_t>(words.next());
    program.wave_size = parse_number<uint32_t>(words.next());
  } else if (keyword == "controls") {
    parse_controls(words, program);
  } else if (keyword == "fast_math") {
    program.fast_math = parse_number<FastMath>(words.next());
  } else if (keyword == "robust") {
    program.is_robust = true;
  } else if (keyword == "exact") {
    program.is_exact = true;
  } else if (const auto* draw = std::ranges::find(kInputKeywords, keyword); draw != kInputKeywords.end()) {
    const Type type = parse_type(words.next());
    program.inputs.push_back(
        {type, parse_number<uint32_t>(words.next()), static_cast<Draw>(draw - kInputKeywords.begin())});
  } else if (keyword == "output") {
    program.outputs.push_back(parse_id(words.next()));
  } else if (keyword.starts_with('%')) {
    if (parse_id(keyword) != program.nodes.size()) {
      throw std::runtime_error(format("values are numbered in order, so this one is %{}", program.nodes.size()));
    }
    program.nodes.push_back(parse_node(words));
  } else if (!keyword.empty()) {
    unexpected(keyword);
  }
  if (const std::string rest = words.next(); !rest.empty()) unexpected(rest);
}

}  // namespace

std::string to_text(const Program& program) {
  std::string text = format("dispatch {} {} {}\n", program.invocations, program.workgroup_size, program.wave_size);
  text += controls_line(Scalar::F16, program.f16_controls);
  text += controls_line(Scalar::F32, program.f32_controls);
  if (program.is_exact) text += "exact\n";
  if (program.is_robust) text += "robust\n";
  if (program.fast_math) text += format("fast_math {:#x}\n", *program.fast_math);
  for (const Input& input : program.inputs) {
    text += format("{} {} {}\n", kInputKeywords[static_cast<size_t>(input.draw)], name_of(input.type), input.seed);
  }
  for (Id id = 0; id < program.nodes.size(); id++) text += format("%{} = {}\n", id, node_line(program.nodes[id]));
  for (Id output : program.outputs) text += format("output %{}\n", output);
  return text;
}

Program parse_program(const std::string& text) {
  Program program;
  std::istringstream lines(text);
  unsigned number = 1;
  for (std::string line; std::getline(lines, line); number++) {
    try {
      parse_line(Words(line), program);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(format("line {}: {}", number, error.what()));
    }
  }
  if (const auto reason = why_malformed(program)) throw std::runtime_error(*reason);
  return program;
}

}  // namespace halfwave::check
