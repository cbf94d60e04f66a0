// SPDX-License-Identifier: MIT
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "tools/check/fuzz/generate.h"
#include "tools/check/fuzz/shrink.h"
#include "tools/check/program/spirv.h"
#include "tools/check/program/text.h"
#include "tools/check/reference/evaluate.h"
#include "tools/vulkan/spirv.h"

namespace halfwave::check {
namespace {

constexpr uint64_t kSeeds = 300;

TEST(Generator, WritesValidShadersThatUseEveryOperation) {
  std::set<Op> seen;
  for (uint64_t seed = 0; seed < 3 * kSeeds; seed++) {
    const Program program =
        std::array{generate_ordinary_program, generate_program, generate_memory_program}[seed % 3](seed, {});
    ASSERT_EQ(why_malformed(program), std::nullopt) << "seed " << seed;
    ASSERT_TRUE(parse_program(to_text(program)) == program) << "seed " << seed;
    ASSERT_NO_THROW(vulkan::validate_spirv(vulkan::assemble_spirv(to_spirv_assembly(program)))) << "seed " << seed;
    for (const Node& node : program.nodes) seen.insert(node.op);
  }
  EXPECT_EQ(seen.size(), kOpCount);
}

TEST(Generator, FollowsItsSeed) {
  EXPECT_TRUE(generate_program(5) == generate_program(5));
  EXPECT_FALSE(generate_program(5) == generate_program(6));
  EXPECT_TRUE(generate_ordinary_program(5) == generate_ordinary_program(5));
  EXPECT_FALSE(generate_ordinary_program(5) == generate_ordinary_program(6));
}

TEST(Generator, KeepsMemoryProgramsPredictable) {
  for (uint64_t seed = 0; seed < kSeeds / 3; seed++) {
    const Program program = generate_memory_program(seed, {.robustness = seed % 2 == 0});
    EXPECT_TRUE(seed % 2 == 0 || !program.is_robust) << "seed " << seed;
    EXPECT_TRUE(evaluate(program, draw_inputs(program), {}).has_value()) << "seed " << seed;
  }
}

TEST(Generator, KeepsToTheDevicesFeatures) {
  for (uint64_t seed = 0; seed < kSeeds; seed++) {
    const auto generate = seed % 2 ? generate_program : generate_ordinary_program;
    const Program program = generate(seed, {false, false, true, false, false, false});
    ASSERT_EQ(why_malformed(program), std::nullopt) << "seed " << seed;
    EXPECT_FALSE(program.computes_with(Scalar::F16) || program.uses(Op::Mid3) || program.fast_math) << "seed " << seed;
    EXPECT_FALSE(program.uses(Op::GroupAdd) || program.uses(Op::GroupShuffle)) << "seed " << seed;
    EXPECT_EQ(program.wave_size, 64U);
  }
}

TEST(Generator, LeavesMostResultsDefined) {
  size_t results = 0;
  size_t defined = 0;
  for (uint64_t seed = 0; seed < kSeeds / 3; seed++) {
    const Program program = generate_program(seed);
    const std::vector<Allowed> allowed = evaluate(program, draw_inputs(program), kFastContract).value();
    results += allowed.size();
    defined += count_defined(allowed);
  }
  EXPECT_GT(defined * 3, results * 2);
}

TEST(Generator, LeavesNoResultOfAnOrdinaryProgramOpen) {
  Contract contract = kFastContract;
  contract.subgroup_size = 64;
  for (uint64_t seed = 0; seed < kSeeds / 3; seed++) {
    const Program program = generate_ordinary_program(seed, {.wave32 = false});
    const std::vector<Allowed> allowed = evaluate(program, draw_inputs(program), contract).value();
    EXPECT_EQ(count_defined(allowed), allowed.size()) << "seed " << seed;
  }
}

TEST(Shrinker, TakesControlFlowApart) {
  const auto has_fault = [](const Program& program) {
    EXPECT_EQ(why_malformed(program), std::nullopt);
    return program.uses(Op::Mul);
  };
  unsigned shrunk = 0;
  for (uint64_t seed = 0; shrunk < 10; seed++) {
    const Program program = generate_ordinary_program(seed);
    if (!has_fault(program) || !program.uses(Op::Switch) || !program.uses(Op::While)) continue;
    const Program small = shrink(program, has_fault);
    EXPECT_TRUE(has_fault(small));
    EXPECT_LE(small.nodes.size(), 25U) << to_text(small);
    EXPECT_FALSE(small.uses(Op::Switch)) << to_text(small);
    shrunk++;
  }
}

TEST(Shrinker, LeavesLittleButTheFault) {
  const auto has_fault = [](const Program& program) {
    EXPECT_EQ(why_malformed(program), std::nullopt);
    return std::ranges::any_of(program.nodes, [](const Node& node) { return node.op == Op::Fma && node.precise; });
  };
  unsigned shrunk = 0;
  for (uint64_t seed = 0; shrunk < 30; seed++) {
    const Program program = generate_program(seed);
    if (!has_fault(program) || !program.uses(Op::Loop)) continue;
    const Program small = shrink(program, has_fault);
    EXPECT_TRUE(has_fault(small));
    // Three loads, two kinds of index, and the fma.
    EXPECT_LE(small.nodes.size(), 6U) << to_text(small);
    shrunk++;
  }
}

}  // namespace
}  // namespace halfwave::check
