// SPDX-License-Identifier: MIT
#include <algorithm>
#include <map>
#include <set>

#include "compiler/nir/shared/access.h"
#include "compiler/nir/shared/shared.h"
#include "compiler/target/occupancy.h"

namespace halfwave {
namespace shared {
namespace {

constexpr unsigned kMaxPlaces = 32;
constexpr unsigned kMaxFailures = 4;
constexpr unsigned kMaxStrides = 4;
constexpr unsigned kAlignmentOfCopy = 16;
// The readers must save so many instructions for each that the writers gain.
constexpr Cost kSavedPerAdded = 4;

constexpr Refusal kSharesWords{"something else may read or write a part of those words",
                               "give the packed words an array or a member of their own, and bound its indices"};
constexpr Refusal kCostsWaves{"the unpacked words would leave room for too few workgroups", "use a smaller tile"};

// (word >> shift) & mask
struct Unpacking {
  auto operator<=>(const Unpacking&) const = default;

  unsigned shift;
  std::uint32_t mask;
};

struct Reader {
  Lane result;
  unsigned component;
  Unpacking unpacking;
};

// A word that was never written loses its mask, which must not have kept an index or a float harmless.
bool only_feeds_dots(const nir_def* def) {
  nir_foreach_use_including_if (use, def) {
    const nir_instr* user = nir_src_is_if(use) ? nullptr : nir_src_parent_instr(use);
    const nir_alu_instr* dot = user && user->type == nir_instr_type_alu ? nir_instr_as_alu(user) : nullptr;
    if (!dot ||
        (dot->op != nir_op_sdot_4x8_iadd && dot->op != nir_op_udot_4x8_uadd && dot->op != nir_op_sudot_4x8_iadd))
      return false;
  }
  return true;
}

bool add_readers(nir_def* def, std::optional<Reader> shifted, std::vector<Reader>& readers) {
  nir_foreach_use_including_if (use, def) {
    nir_def* user = nir_src_is_if(use) ? nullptr : nir_instr_def(nir_src_parent_instr(use));
    const Lane lane{user, 0};
    if (!user || user->num_components != 1 || (lane.op() != nir_op_iand && (lane.op() != nir_op_ushr || shifted)))
      return false;
    const unsigned word = lane.source(0).def == def ? 0 : 1;
    if (!lane.source(1 - word).is_constant() || (word == 1 && lane.op() == nir_op_ushr)) return false;
    Reader reader = shifted.value_or(Reader{{}, lane.source(word).component, {}});
    if (lane.op() == nir_op_ushr) {
      reader.unpacking.shift = lane.source(1).as_uint() % 32;
      if (!add_readers(user, reader, readers)) return false;
    } else {
      if (!only_feeds_dots(user)) return false;
      readers.push_back({lane,
                         reader.component,
                         {reader.unpacking.shift, static_cast<std::uint32_t>(lane.source(1 - word).as_uint())}});
    }
  }
  return true;
}

// Empty unless the load is only ever unpacked.
std::vector<Reader> readers_of(const Access& load) {
  std::vector<Reader> readers;
  const bool is_of_words = load.intrinsic->intrinsic == nir_intrinsic_load_shared && load.intrinsic->def.bit_size == 32;
  return is_of_words && add_readers(&load.intrinsic->def, std::nullopt, readers) ? readers : std::vector<Reader>{};
}

Span hull(Span a, Span b) { return {std::min(a.start, b.start), std::max(a.end, b.end)}; }

class Unpacker {
 public:
  Unpacker(const PassContext& context, std::span<const Access> accesses)
      : context_(context), accesses_(accesses), ranges_(context.nir) {
    for (const Access& access : accesses) spans_.push_back(span_of(ranges_, access));
  }

  bool run() {
    Sharers all;
    unsigned places = 0, failures = 0;
    for (const Access& load : accesses_) {
      if (all.contains(&load) || readers_of(load).empty()) continue;
      Sharers sharers = sharers_of(load);
      if (sharers.empty()) context_.missed(Rule::UnpackBeforeStoring, &load.intrinsic->instr, kSharesWords);
      failures += sharers.empty();
      all.merge(sharers);
      if (++places == kMaxPlaces || failures == kMaxFailures) break;
    }
    return !all.empty() && unpack(all);
  }

 private:
  // In program order, since they point into one array.
  using Sharers = std::set<const Access*>;

  Span span(const Access& access) const { return spans_[&access - accesses_.data()]; }

  // The load and all others that may touch the same words. Nothing if one of them is not of that kind.
  Sharers sharers_of(const Access& load) {
    std::set<std::uint32_t, std::greater<>> strides;
    for (const Access& store : accesses_) {
      if (!store.writes || !span(store).overlaps(span(load))) continue;
      for (const Sum::Term term : Sum(Lane::of(store.address()->ssa)).terms) strides.insert(term.factor);
    }
    for (unsigned tried = 0; const std::uint32_t stride : strides) {
      if (stride == 0 || tried++ == kMaxStrides) break;
      if (Sharers sharers = sharers_of(load, stride); !sharers.empty()) return sharers;
    }
    return {};
  }

  // Takes the memory for an array of records of that stride, whose other members are left alone.
  Sharers sharers_of(const Access& load, std::uint32_t stride) {
    Span array = span(load), member = member_of(load, stride);
    Sharers sharers;
    for (std::size_t known = SIZE_MAX; known != sharers.size();) {
      known = sharers.size();
      for (const Access& access : accesses_) {
        if (!span(access).overlaps(array) || sharers.contains(&access)) continue;
        const Span its = member_of(access, stride);
        if (!its.overlaps(member)) continue;
        if (!is_of_whole_words(access) || span(access).end > context_.nir->info.shared_size) return {};
        array = hull(array, span(access));
        member = hull(member, its);
        sharers.insert(&access);
      }
    }
    return sharers;
  }

  // The bytes of a record that it may touch.
  Span member_of(const Access& access, std::uint32_t stride) {
    Sum rest(Lane::of(access.address()->ssa));
    std::erase_if(rest.terms, [&](Sum::Term term) { return term.factor % stride == 0; });
    const std::uint64_t start = (std::uint64_t{rest.constant} + access.start) % stride;
    const std::uint64_t end =
        start + largest_sum(ranges_, rest.terms, access.intrinsic->instr.block) + access.end - access.start;
    return end <= stride && span(access).end <= UINT32_MAX ? Span{start, end} : Span{0, stride};
  }

  bool unpack(const Sharers& sharers) {
    std::set<Unpacking> unpackings;
    Span array = span(**sharers.begin());
    Cost saved = 0, stored = 0;
    for (const Access* access : sharers) {
      const Cost weight = block_weight(access->intrinsic->instr.block);
      array = hull(array, span(*access));
      if (access->writes && !nir_src_is_const(access->intrinsic->src[0]))
        stored += weight * access->intrinsic->num_components;
      for (const Reader& reader : readers_of(*access)) {
        unpackings.insert(reader.unpacking);
        saved += weight;
      }
    }
    const nir_instr* place = &(*std::ranges::find(sharers, false, &Access::writes))->intrinsic->instr;
    if (!context_.settings.eager && saved < kSavedPerAdded * stored * std::ssize(unpackings)) return false;

    // The first kind stays in place. The others lie behind all else, with the array's offsets into 16 bytes.
    const std::uint64_t start = array.start / kAlignmentOfCopy * kAlignmentOfCopy;
    std::uint64_t size = context_.nir->info.shared_size;
    std::map<Unpacking, unsigned> distances;
    for (const Unpacking unpacking : unpackings) {
      const std::uint64_t copy = distances.empty() ? start : align64(size, kAlignmentOfCopy);
      size = std::max(size, copy + array.end - start);
      distances[unpacking] = copy - start;
    }
    if (!affords_shared_bytes(context_.chip, context_.nir, size, context_.settings.eager)) {
      context_.missed(Rule::UnpackBeforeStoring, place, kCostsWaves);
      return false;
    }
    context_.nir->info.shared_size = size;
    for (const Access* access : sharers) access->writes ? store(*access, distances) : load(*access, distances);
    context_.made(Rule::UnpackBeforeStoring, place);
    return true;
  }

  static bool is_of_whole_words(const Access& access) {
    const nir_intrinsic_instr* intrinsic = access.intrinsic;
    const bool stores = intrinsic->intrinsic == nir_intrinsic_store_shared && intrinsic->src[0].ssa->bit_size == 32;
    const Sum sum(Lane::of(access.address()->ssa));
    return (stores || !readers_of(access).empty()) && (sum.constant + access.start) % 4 == 0 &&
           std::ranges::all_of(sum.terms, [](Sum::Term term) { return term.factor % 4 == 0; }) &&
           !(nir_intrinsic_access(intrinsic) & (ACCESS_VOLATILE | ACCESS_ATOMIC));
  }

  static nir_intrinsic_instr* repeat(nir_builder* b, const Access& access, unsigned distance) {
    nir_def* address = nir_iadd_imm(b, access.address()->ssa, distance);
    nir_intrinsic_instr* copy = nir_instr_as_intrinsic(nir_instr_clone(b->shader, &access.intrinsic->instr));
    *nir_get_io_offset_src(copy) = nir_src_for_ssa(address);
    if (nir_intrinsic_align_mul(copy) > kAlignmentOfCopy)
      nir_intrinsic_set_align(copy, kAlignmentOfCopy, nir_intrinsic_align_offset(copy) % kAlignmentOfCopy);
    nir_builder_instr_insert(b, &copy->instr);
    return copy;
  }

  static void store(const Access& access, const std::map<Unpacking, unsigned>& distances) {
    nir_builder b = nir_builder_at(nir_before_instr(&access.intrinsic->instr));
    nir_def* packed = access.intrinsic->src[0].ssa;
    for (const auto& [unpacking, distance] : distances) {
      std::array<nir_def*, NIR_MAX_VEC_COMPONENTS> words{};
      for (unsigned c = 0; c < packed->num_components; c++)
        words[c] = nir_iand_imm(&b, nir_ushr_imm(&b, nir_channel(&b, packed, c), unpacking.shift), unpacking.mask);
      nir_def* unpacked = nir_vec(&b, words.data(), packed->num_components);
      nir_src_rewrite(&repeat(&b, access, distance)->src[0], unpacked);
    }
    nir_instr_remove(&access.intrinsic->instr);
  }

  static void load(const Access& access, const std::map<Unpacking, unsigned>& distances) {
    nir_builder b = nir_builder_at(nir_before_instr(&access.intrinsic->instr));
    std::map<Unpacking, nir_def*> loads;
    for (const Reader& reader : readers_of(access)) {
      nir_def*& words = loads[reader.unpacking];
      if (!words) words = &repeat(&b, access, distances.at(reader.unpacking))->def;
      nir_def_rewrite_uses(reader.result.def, nir_channel(&b, words, reader.component));
    }
  }

  const PassContext& context_;
  const std::span<const Access> accesses_;
  Ranges ranges_;
  std::vector<Span> spans_;
};

}  // namespace
}  // namespace shared

bool unpack_before_storing(const PassContext& context) {
  using namespace shared;
  const std::optional<std::vector<Access>> accesses =
      context.nir->info.shared_size > 0 ? accesses_of(context.impl) : std::nullopt;
  const auto is_unpacked = [](const Access& load) { return !readers_of(load).empty(); };
  return accesses && std::ranges::any_of(*accesses, is_unpacked) && Unpacker(context, *accesses).run();
}

}  // namespace halfwave
