// SPDX-License-Identifier: MIT
// Each probe compiles to one instruction and is fed inputs for which Vulkan promises nothing, so its results are
// the hardware's own. The model's come from running the same probe on the virtual chip.
#include <fmt/core.h>

#include "tools/check/program/networks.h"
#include "tools/check/report/report.h"

namespace halfwave::check {
namespace {

using enum Scalar;
using Rows = std::vector<std::vector<uint64_t>>;

constexpr uint32_t kRows = 256;

struct Probe {
  std::string name;
  std::string instruction;
  Program program;
  Rows first_rows;  // Each has the bits of every input component. Random rows follow.
};

Probe make_probe(std::string name, std::string instruction, Denormals denormals, Rows rows,
                 const std::function<Value(Builder&)>& write) {
  Builder b;
  b.program.invocations = kRows;
  b.program.wave_size = 64;
  b.program.f16_controls.denormals = b.program.f32_controls.denormals = denormals;
  b.output(write(b));
  if (denormals != Denormals::Undeclared)
    name += denormals == Denormals::Flush ? ", denormals flushed" : ", denormals kept";
  return {std::move(name), std::move(instruction), std::move(b.program), std::move(rows)};
}

// Every triple of both zeros, a denormal, a number, and a quiet and a signalling NaN.
Rows median_rows(Scalar t) {
  const std::vector<uint64_t> values =
      t == F16 ? std::vector<uint64_t>{0, 0x8000, 1, 0x3c00, 0x7e01, 0x7c02}
               : std::vector<uint64_t>{0, 0x80000000, 1, 0x3f800000, 0x7fc00001, 0x7f800002};
  Rows rows;
  for (uint64_t a : values) {
    for (uint64_t b : values) {
      for (uint64_t c : values) rows.push_back({a, b, c});
    }
  }
  return rows;
}

Value mixed_fma(Builder& b) {
  const Value x = convert(b.input(F16), F32);
  const Values v = b.inputs(F32, 2);
  return fma(x, v[0], v[1]);
}

std::vector<Probe> all_probes() {
  const Rows dot2_rows = {
      {0x3c00, 0x3c00, 0x3c00, 0x3c00, 0xc0000000},  // cancels exactly
      {0x3c00, 0xbc00, 0x3c00, 0x3c00, 0x3f800000},  // the products cancel
      {0x8000, 0x8000, 0x3c00, 0x3c00, 0x80000000},  // all terms are -0
      {0x0001, 0x0000, 0x3c00, 0x0000, 0x00000000},  // a denormal factor
      {0x0000, 0x0000, 0x0000, 0x0000, 0x00000001},  // a denormal accumulator
      {0x0c00, 0x0c00, 0x0c00, 0x0c00, 0x3f800000},  // two half units, which survive only if added first
      {0x7bff, 0xfbff, 0x7bff, 0x7bff, 0x3f800000},  // the accumulator is tiny beside the products
      {0x7c00, 0x0000, 0x0000, 0x0000, 0x00000000},  // infinity times zero
      {0x7e01, 0x0000, 0x3c00, 0x0000, 0x00000000},  // a NaN factor
  };
  const Rows mix_rows = {
      {0x45af, 0x3f8ccccd, 0x80000000},  // rounding once and rounding twice differ
      {0x3c01, 0x3f800001, 0xbf802001},  // fused and unfused differ
      {0x0001, 0x3f800000, 0x00000000},  // an f16 denormal
      {0x3c00, 0x00000001, 0x00000000},  // an f32 denormal
      {0x0400, 0x3f000000, 0x00000000},  // the result is an f16 denormal
      {0x7c01, 0x3f800000, 0x00000000},  // a signalling NaN
  };
  std::vector<Probe> probes;
  probes.push_back(make_probe("dot2", "v_dot2*", Denormals::Undeclared, dot2_rows, [](Builder& b) {
    const Values v = b.inputs({F16, 2}, 2);
    const Value products = convert(v[0], F32) * convert(v[1], F32);
    return products[0] + (products[1] + b.input(F32));
  }));
  for (Denormals denormals : {Denormals::Preserve, Denormals::Flush}) {
    for (Scalar t : {F32, F16}) {
      probes.push_back(make_probe(typed("med3 of #", t), "v_med3*", denormals, median_rows(t), [=](Builder& b) {
        const Values v = b.inputs(t, 3);
        return median(glsl_min_max(), v[0], v[1], v[2]);
      }));
    }
    probes.push_back(make_probe("mix to f32", "v_*_mix_f32", denormals, mix_rows, mixed_fma));
    probes.push_back(make_probe("mix to f16", "v_*_mixlo_f16", denormals, mix_rows,
                                [](Builder& b) { return convert(mixed_fma(b), F16); }));
  }
  return probes;
}

Records inputs_of(const Probe& probe) {
  Records inputs = draw_inputs(probe.program);
  for (uint32_t row = 0; row < probe.first_rows.size(); row++) {
    auto bits = probe.first_rows[row].begin();
    for (size_t field = 0; field < inputs.layout.fields.size(); field++) {
      for (unsigned n = 0; n < inputs.layout.fields[field].width; n++) inputs.set(row, field, n, *bits++);
    }
  }
  return inputs;
}

std::string hex_record(const Records& records, uint32_t row) {
  std::string text;
  for (size_t field = 0; field < records.layout.fields.size(); field++) {
    const Type type = records.layout.fields[field];
    for (unsigned n = 0; n < type.width; n++) {
      text += fmt::format("{}{:0{}x}", text.empty() ? "" : " ", records.get(row, field, n), bit_size(type.scalar) / 4);
    }
  }
  return text;
}

void run_probe(const Probe& probe, Worker& device, Worker& model, std::string& summary, std::string& tables) {
  const Records inputs = inputs_of(probe);
  const Execution actual = device.run(probe.program, inputs, /*disassemble=*/true);
  const Execution modelled = model.run(probe.program, inputs, /*disassemble=*/true);
  summary += fmt::format("{:<32}", probe.name);
  for (const Execution* execution : {&actual, &modelled}) {
    if (execution->outcome == Outcome::Ran) continue;
    summary += fmt::format("not run: {}\n", execution->reason);
    return;
  }
  const std::vector<std::string> code = find_instructions(actual.disassembly, probe.instruction);
  const std::vector<std::string> model_code = find_instructions(modelled.disassembly, probe.instruction);
  if (code.empty() || model_code.empty()) {
    summary += "the instruction is not used on this chip\n";
    return;
  }

  tables += fmt::format("\n{}\ndevice: {}\nmodel:  {}\ninputs | device | model\n", probe.name, code[0], model_code[0]);
  unsigned differences = 0;
  for (uint32_t row = 0; row < kRows; row++) {
    const std::string got = hex_record(actual.outputs, row);
    const std::string predicted = hex_record(modelled.outputs, row);
    differences += got != predicted ? 1 : 0;
    tables +=
        fmt::format("{} | {} | {}{}\n", hex_record(inputs, row), got, predicted, got != predicted ? " differs" : "");
  }
  summary += fmt::format("{} of {} results differ from the model\n", differences, kRows);
}

}  // namespace

std::string run_probes(const Subject& subject) {
  const std::optional<Chip> chip = subject.device.is_halfwave() ? identify_chip(subject.device.name) : std::nullopt;
  if (!chip) return "The probes need Halfwave's driver on GFX8 or later.\n";
  // Only mode fast uses dot2.
  Worker device(subject.in_mode("fast"));
  Worker model(subject.on_virtual_chip(std::string(chip->name), "fast"));
  std::string summary =
      fmt::format("The model is the virtual {}.{}\n", chip->name,
                  subject.is_virtual ? " The device is virtual too, so this shows nothing of hardware." : "");
  std::string tables;
  for (const Probe& probe : all_probes()) run_probe(probe, device, model, summary, tables);
  return summary + tables;
}

}  // namespace halfwave::check
