// SPDX-License-Identifier: MIT
#include "compiler/nir/stores/plan.h"

#include "compiler/analysis/samples.h"

namespace halfwave::stores {
namespace {

// A base below 2^31 plus this cannot wrap.
constexpr std::uint32_t kMaxDistance = 1 << 24;

Lane address_of(const nir_intrinsic_instr* store) { return Lane::of(store->src[2].ssa); }

class Planner {
 public:
  explicit Planner(const PassContext& context) : context_(context), rows_(context.nir, kLanesOfRow) {}

  std::vector<Group> groups(std::span<nir_intrinsic_instr* const> stores) {
    std::vector<Group> groups;
    while (!stores.empty()) {
      const bool interleaves = is_interleaved(stores);
      const std::size_t count = interleaves ? kWidestWords : count_neighbours(stores);
      const Lane address = address_of(stores[0]);
      const Offset offset = offsets_.of(address);
      Lane& base = bases_[offset.base];
      if (!base || offset.constant - offsets_.of(base).constant >= kMaxDistance) base = address;
      groups.push_back({stores.first(count), base, offset.constant - offsets_.of(base).constant, interleaves});
      stores = stores.subspan(count);
    }
    return groups;
  }

  std::vector<RangeCheck> ranges(std::span<const Check> checks) {
    std::vector<RangeCheck> ranges;
    std::map<std::tuple<unsigned, unsigned, std::uint32_t, bool, bool>, std::size_t> places;
    for (const Check& check : checks) {
      const Offset index = offsets_.of(check.index), limit = offsets_.of(check.limit);
      const auto [place, is_new] =
          places.try_emplace({index.base, limit.base, limit.constant, check.is_signed, check.holds}, ranges.size());
      const auto from_lowest = [&](Lane lane) {
        return offsets_.of(lane).constant - offsets_.of(ranges[place->second].lowest).constant;
      };
      if (is_new || !check.holds || from_lowest(check.index) >= kMaxDistance) {
        place->second = ranges.size();
        ranges.push_back({check, check.index});
      } else if (from_lowest(check.index) > from_lowest(ranges[place->second].check.index)) {
        ranges[place->second].check = check;
      }
    }
    return ranges;
  }

 private:
  bool follows(nir_intrinsic_instr* first, nir_intrinsic_instr* other, unsigned words) {
    const Offset start = offsets_.of(address_of(first));
    return offsets_.of(address_of(other)) == Offset{start.base, start.constant + 4 * words} &&
           nir_intrinsic_access(first) == nir_intrinsic_access(other) &&
           offsets_.are_equal(first->src[1].ssa, other->src[1].ssa);
  }

  std::size_t count_neighbours(std::span<nir_intrinsic_instr* const> stores) {
    unsigned words = stores[0]->num_components;
    std::size_t count = 1;
    while (count < stores.size() && words + stores[count]->num_components <= kWidestWords &&
           follows(stores[0], stores[count], words))
      words += stores[count++]->num_components;
    return count;
  }

  bool is_interleaved(std::span<nir_intrinsic_instr* const> stores) {
    const unsigned rows = context_.wave_size / kLanesOfRow;
    if (!context_.chip.interleaves_accumulators() || stores.size() < kWidestWords) return false;
    for (unsigned i = 0; i < kWidestWords; i++) {
      if (stores[i]->num_components != 1 || !follows(stores[0], stores[i], i * rows)) return false;
    }
    const std::optional<Samples::Values> addresses = rows_.of(address_of(stores[0]));
    for (unsigned row = 1; addresses && row < rows; row++) {
      if ((*addresses)[row].u32 != (*addresses)[0].u32 + 4 * row) return false;
    }
    return addresses.has_value();
  }

  const PassContext& context_;
  Offsets offsets_;
  Samples rows_;
  std::map<unsigned, Lane> bases_;
};

}  // namespace

Plan plan(const PassContext& context, const Run& run) {
  Planner planner(context);
  std::vector<Group> groups = planner.groups(run.stores);
  return {std::move(groups), planner.ranges(run.checks)};
}

}  // namespace halfwave::stores
