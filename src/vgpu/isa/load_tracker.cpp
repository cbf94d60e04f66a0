// SPDX-License-Identifier: MIT
#include "vgpu/isa/load_tracker.h"

#include "vgpu/isa/disassemble.h"
#include "vgpu/isa/fault.h"

namespace halfwave::vgpu {

void LoadTracker::issue(Queue queue, const Instruction& load, u64 lanes) {
  InFlight& in_flight = queues_[static_cast<unsigned>(queue)];
  if (in_flight.issued - in_flight.retired == kCapacity) retire_oldest(in_flight);
  in_flight.loads[in_flight.issued++ % kCapacity] = {&load, lanes};
  const auto [first, end] = registers_of(load.dst);
  for (unsigned index = first; index < end; ++index) {
    ++loads_into_[index];
    busy_[index / 64] |= u64{1} << index % 64;
  }
}

void LoadTracker::retire_oldest(InFlight& in_flight) {
  const auto [first, end] = registers_of(in_flight.loads[in_flight.retired++ % kCapacity].instruction->dst);
  for (unsigned index = first; index < end; ++index) {
    if (--loads_into_[index] == 0) busy_[index / 64] &= ~(u64{1} << index % 64);
  }
}

void LoadTracker::wait(Queue queue, unsigned allowed) {
  // Scalar loads return in any order, so only a count of zero says that a given one has.
  if (queue == Queue::ScalarMemory && allowed != 0) return;
  InFlight& in_flight = queues_[static_cast<unsigned>(queue)];
  while (in_flight.issued - in_flight.retired > allowed) retire_oldest(in_flight);
}

void LoadTracker::clear() {
  for (const Queue queue : {Queue::VectorMemory, Queue::Lds, Queue::ScalarMemory}) wait(queue, 0);
}

// The two sides of a divergent branch may use one VGPR without waiting for each other.
void LoadTracker::check_lanes(const Instruction& instruction, u64 lanes) const {
  for (const InFlight& in_flight : queues_) {
    for (unsigned position = in_flight.retired; position != in_flight.issued; ++position) {
      const Load& load = in_flight.loads[position % kCapacity];
      const auto [first, end] = registers_of(load.instruction->dst);
      const bool is_vector = first < kVectorCount;
      if (is_vector && (load.lanes & lanes) == 0) continue;
      for (unsigned index = first; index < end; ++index) {
        if (!bit(instruction.touched[index / 64], index % 64)) continue;
        throw Fault("{}{} is used before the wait for `{}` at {:#x}", is_vector ? 'v' : 's', index % kVectorCount,
                    disassemble(*load.instruction), load.instruction->address);
      }
    }
  }
}

}  // namespace halfwave::vgpu
