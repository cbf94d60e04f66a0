// SPDX-License-Identifier: MIT
// ACO's lowering of parallel copies, executed. Our passes lean on its sub-dword cases far harder than stock does.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "lowering.h"
#include "test_chip.h"
#include "vgpu/test_wave.h"

namespace halfwave::copies {
namespace {

using Copies = std::vector<Copy>;
using enum Copy::Source;

constexpr unsigned kHalves = 6;
constexpr unsigned kSamples = 250'000;
constexpr unsigned kMostRegisters = 5;
// From GFX11 on, 16-bit instructions need their long form from v128 up.
constexpr unsigned kAcrossV128 = 126;

std::string describe(const Copies& copies) {
  std::string text;
  for (const auto& [to, bytes, source, from] : copies) {
    text += fmt::format("\n  {} bytes at v{}.{} = ", bytes, to / 4, to % 4);
    text += source == Constant ? fmt::format("{:#x}", from)
                               : fmt::format("{}{}.{}", source == Vgprs ? 'v' : 's', from / 4, from % 4);
  }
  return text;
}

class Bench {
 public:
  explicit Bench(std::string_view chip) : conditions{described_chip(chip)}, chip_(chip), wave_(chip) {}

  // Whether the registers from `first` on end up right.
  testing::AssertionResult is_right(const Copies& copies, unsigned first = 0) {
    // All bytes differ. As f16, the halves are denormals and signalling NaNs, which a float instruction would change.
    std::array<uint8_t, 4 * kMostRegisters> vectors{}, scalars{};
    for (unsigned n = 0; n < vectors.size(); n++) {
      constexpr std::array<uint8_t, 10> kHighBytes = {0x00, 0x7c, 0x81, 0xfd, 0x02, 0x7d, 0x83, 0xfc, 0x01, 0x80};
      vectors[n] = n % 2 ? kHighBytes[n / 2] : 0x10 + n;
      scalars[n] = 0x40 + n;
    }
    for (unsigned n = 0; n < kMostRegisters; n++) {
      std::memcpy(wave_.vgprs[first + n].data(), &vectors[4 * n], 4);
      std::memcpy(&wave_.sgprs[n], &scalars[4 * n], 4);
    }
    wave_.mode = conditions.flushes_f16 ? vgpu::kModeDx10Clamp : vgpu::test::TestWave::kUsualMode;
    const vgpu::Program program(*vgpu::find_chip(chip_), 64, 0, lower(copies, conditions));
    wave_.execute(program);

    auto expected = vectors;
    for (const auto& [to, bytes, source, from] : copies) {
      for (unsigned n = 0; n < bytes; n++) {
        expected[to - 4 * first + n] = source == Vgprs   ? vectors[from - 4 * first + n]
                                       : source == Sgprs ? scalars[from + n]
                                                         : from >> 8 * n;
      }
    }
    for (unsigned n = 0; n < kMostRegisters; n++) {
      uint32_t right = 0;
      std::memcpy(&right, &expected[4 * n], 4);
      const uint32_t found = wave_.vgprs[first + n][0];
      if (found != right)
        return testing::AssertionFailure()
               << fmt::format("v{} is {:#010x}, not {:#010x}:{}", first + n, found, right, describe(copies));
    }
    return testing::AssertionSuccess();
  }

  Conditions conditions;

 private:
  std::string_view chip_;
  vgpu::test::TestWave wave_;
};

// Digit N of `number` is the half that half N receives. ACO joins neighbouring copies by itself.
Copies halves(unsigned number, unsigned first) {
  Copies copies;
  for (unsigned to = 0; to < kHalves; to++, number /= kHalves) {
    if (number % kHalves != to) copies.push_back({4 * first + 2 * to, 2, Vgprs, 4 * first + 2 * (number % kHalves)});
  }
  return copies;
}

constexpr unsigned kAllHalves = kHalves * kHalves * kHalves * kHalves * kHalves * kHalves;

uint64_t random_constant(std::mt19937& random, unsigned bytes) {
  // Inline integers and floats take other paths than literals do.
  constexpr std::array<uint32_t, 12> kSpecial = {0,      1,      64,     0xffffffff, 0xfffffff0, 0x3c00,
                                                 0xc400, 0x3118, 0x8000, 0x7c01,     0x3f800000, 0xff00};
  const uint64_t value = random() % 2 ? kSpecial[random() % kSpecial.size()] : random();
  return value & ((uint64_t{1} << 8 * bytes) - 1);
}

// Values of any size, placed as the allocator may place them: those below a dword anywhere in a vector.
Copies random_copies(std::mt19937& random, unsigned first) {
  const unsigned room = 4 * (2 + random() % (kMostRegisters - 1));
  const unsigned constant_percent = random() % 2 ? 0 : 25;
  Copies copies;
  for (unsigned to = 0; to < room;) {
    constexpr std::array kSizes = {1U, 1U, 1U, 2U, 2U, 2U, 2U, 3U, 4U, 4U, 6U, 8U};
    const unsigned bytes = kSizes[random() % kSizes.size()];
    const unsigned stride = bytes % 4 == 0 ? 4 : bytes % 2 == 0 && (bytes > 2 || random() % 8) ? 2 : 1;
    if (to % stride != 0 || to + bytes > room) continue;
    const unsigned from = random() % ((room - bytes) / stride + 1) * stride;
    if (std::has_single_bit(bytes) && bytes <= 4 && random() % 100 < constant_percent) {
      copies.push_back({4 * first + to, bytes, Constant, random_constant(random, bytes)});
    } else if (bytes % 4 == 0 && random() % 100 < constant_percent) {
      copies.push_back({4 * first + to, bytes, Sgprs, from});
    } else if (random() % 8) {
      copies.push_back({4 * first + to, bytes, Vgprs, 4 * first + from});
    }
    to += bytes;
  }
  return copies;
}

std::vector<std::string_view> one_chip_of_each_generation() {
  std::vector<std::string_view> names;
  for (const vgpu::Chip& chip : vgpu::kChips) {
    if (chip.executes() && (names.empty() || vgpu::find_chip(names.back())->gfx != chip.gfx))
      names.push_back(chip.name);
  }
  return names;
}

class ParallelCopy : public testing::TestWithParam<std::string_view> {};

TEST_P(ParallelCopy, OfHalvesOverThreeRegistersIsAlwaysRight) {
  Bench bench(GetParam());
  for (const unsigned first : {0U, kAcrossV128}) {
    for (const bool flushes : {false, true}) {
      bench.conditions.flushes_f16 = flushes;
      for (unsigned number = 0; number < kAllHalves; number++) {
        ASSERT_TRUE(bench.is_right(halves(number, first), first)) << (flushes ? "flushing" : "");
      }
    }
  }
}

TEST_P(ParallelCopy, OfBytesAndConstantsIsRight) {
  Bench bench(GetParam());
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (unsigned sample = 0; sample < kSamples; sample++) {
    const unsigned first = sample % 4 == 0 ? kAcrossV128 : 0;
    bench.conditions.flushes_f16 = sample % 3 == 0;
    ASSERT_TRUE(bench.is_right(random_copies(random, first), first)) << "sample " << sample;
  }
}

INSTANTIATE_TEST_SUITE_P(, ParallelCopy, testing::ValuesIn(one_chip_of_each_generation()),
                         [](const auto& chip) { return std::string(chip.param); });

// Once this fails, Mesa has the repairs, and patches 0006 and 0009 can go.
TEST(StockParallelCopy, OfHalvesIsSometimesWrong) {
  Bench bench("navi21");
  bench.conditions.is_repaired = false;
  unsigned number = 0;
  while (number < kAllHalves && bench.is_right(halves(number, 0))) number++;
  EXPECT_LT(number, kAllHalves);
}

}  // namespace
}  // namespace halfwave::copies
