// SPDX-License-Identifier: MIT

// The limits that the passes keep to. All were chosen on the corpus, by ACO's statistics; none is a hardware fact.

#pragma once

namespace halfwave::tuning {

// Any change reshuffles the registers, which moves the speed by more than one part in this many.
inline constexpr int kNegligibleGain = 256;
// One part in this many is not worth an expensive analysis.
inline constexpr int kSmallGain = 64;

// Two compilations of a shader tie within this share of their time, which goes with this power of a wave's latency.
inline constexpr double kTolerance = 0.01;
inline constexpr double kWeightOfLatency = 0.25;

// A shader that needs no more VGPRs runs so many waves that losing one costs less than the instructions saved.
inline constexpr unsigned kVgprsOfPlentyOfWaves = 64;
// What ACO needs beyond a shader's values, for exec masks, reductions and the allocator's own moves.
inline constexpr int kMarginVgprs = 4;
inline constexpr int kMarginSgprs = 12;

// The scheduler needs the others to start loads early.
inline constexpr int kSpareVgprsPerHoistedOne = 2;
// And so many more in a loop that streams from memory.
inline constexpr int kVgprsForStreamedLoads = 8;

// What may be computed before one loop, and held through it.
inline constexpr unsigned kMaxHoistedVgprs = 24;
// A loop without a barrier hides its loads by many waves, and by the registers that the scheduler has for them.
inline constexpr unsigned kMaxHoistedVgprsOfStream = 4;
// A block that would take more addresses over from earlier ones computes its own.
inline constexpr unsigned kMaxBorrowedVgprs = 16;
inline constexpr unsigned kMaxHoistedSgprs = 12;
inline constexpr unsigned kMaxHoistedDescriptorSgprs = 12;
// Beyond this many, uniform values stay where they are needed.
inline constexpr unsigned kManySgprs = 72;
// Beyond this many, ACO spills some, and no index is split.
inline constexpr unsigned kTooManySgprs = 100;
// New index arithmetic must pay in a short loop. In a loop over tiles, and with a guard, a long one is assumed.
inline constexpr int kFewTrips = 2;
inline constexpr int kManyTrips = 8;
// A guard must save this many instructions, and one more for each so many that it copies, which take time to compile.
inline constexpr int kCostOfGuard = 4;
inline constexpr int kCopiedPerSaved = 20;

// Loads move above a branch from both of its sides if they are no more than this together.
inline constexpr unsigned kMaxDwordsOfAlternatives = 6;

// A guard before a run of stores must save so many of them, and half.
inline constexpr unsigned kMinStoresSaved = 3;

inline constexpr unsigned kMaxUnrolledTrips = 32;
inline constexpr unsigned kMaxUnrolledInstructions = 800;
// Rotating a loop copies its test.
inline constexpr unsigned kMaxRotatedInstructions = 16;

// The instructions that an operation on four bytes takes one byte at a time: by SDWA, or with unpacking and packing.
inline constexpr int kFourBytesBySdwa = 4;
inline constexpr int kFourBytesUnpacked = 10;

}  // namespace halfwave::tuning
