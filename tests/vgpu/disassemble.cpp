// SPDX-License-Identifier: MIT
// vgpu_disassemble CHIP LANES: reads one instruction a line, as hex dwords, and prints its length in dwords,
// whether it can be executed, and what the decoder made of it. test_decoder.py compares that with llvm-mc.
#include <fmt/core.h>

#include <iostream>
#include <iterator>
#include <sstream>
#include <vector>

#include "vgpu/isa/decode/decode.h"
#include "vgpu/isa/disassemble.h"

int main(int argc, char** argv) {
  using namespace halfwave::vgpu;
  const Chip* chip = argc == 3 ? find_executed_chip(argv[1]) : nullptr;
  if (!chip) {
    fmt::print(stderr, "usage: vgpu_disassemble CHIP LANES\n");
    return 2;
  }
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream stream(line);
    const std::vector<u32> words(std::istream_iterator<u32>(stream >> std::hex), {});
    const Instruction instruction = decode(*chip, std::stoi(argv[2]), 0, words);
    fmt::print("{}\t{}\t{}\n", instruction.dwords, instruction.refusal ? instruction.refusal : "",
               disassemble(instruction));
  }
}
