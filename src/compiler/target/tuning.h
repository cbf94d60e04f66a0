// SPDX-License-Identifier: MIT

// The limits that the passes keep to. All were chosen on the corpus, by ACO's statistics; none is a hardware fact.

#pragma once

namespace halfwave::tuning {

// Any change reshuffles the registers, which moves the speed by more than one part in this many.
inline constexpr int kNegligibleGain = 256;

// A shader that needs no more VGPRs runs so many waves that losing one costs less than the instructions saved.
inline constexpr unsigned kVgprsOfPlentyOfWaves = 64;
// What ACO needs beyond a shader's values, for exec masks, reductions and the allocator's own moves.
inline constexpr int kMarginVgprs = 4;
inline constexpr int kMarginSgprs = 12;

// A loop's body must be expected to run this many times for each entry.
inline constexpr double kMinRunsToHoist = 2;
// The scheduler needs the others to start loads early.
inline constexpr int kSpareVgprsPerHoistedOne = 2;

// A loop with this many wide LDS loads keeps that many VGPRs from the scheduler.
inline constexpr int kManyWideLoads = 32;
inline constexpr int kRoomForWideLoads = 8;

// The instructions that an operation on four bytes takes one byte at a time: by SDWA, or with unpacking and packing.
inline constexpr int kFourBytesBySdwa = 4;
inline constexpr int kFourBytesUnpacked = 10;

}  // namespace halfwave::tuning
