// SPDX-License-Identifier: MIT
// MIMG, and GFX12's VIMAGE and VSAMPLE. Their cache policy bits mean nothing here.
#include <algorithm>
#include <string>

#include "vgpu/isa/decode/decoder.h"
#include "vgpu/isa/image_arguments.h"

namespace halfwave::vgpu {
namespace {

struct Encoding {
  unsigned opcode = 0;
  unsigned data = 0;
  unsigned resource = 0;
  unsigned sampler = 0;
  bool returns = false;  // An atomic's old value is wanted.
  bool has_short_descriptor = false;
  bool warns_of_lod = false;
  // Any further addresses follow the last of these.
  std::vector<u8> addresses;
};

void add_addresses(Encoding& encoding, u32 word, unsigned count = 4) {
  for (unsigned i = 0; i < count; ++i) encoding.addresses.push_back(word >> 8 * i);
}

Encoding read_before_gfx11(Decoder& decoder, ImageFields& fields) {
  const u32 word = decoder.word(0), second = decoder.word(1);
  const bool gfx10 = decoder.gfx >= Gfx::V10;
  Encoding encoding = {.opcode = bits(word, 24, 18) | (gfx10 ? bit(word, 0) << 7 : 0),
                       .data = bits(second, 15, 8),
                       .resource = 4 * bits(second, 20, 16),
                       .sampler = 4 * bits(second, 25, 21),
                       .returns = bit(word, 13),
                       .has_short_descriptor = decoder.gfx != Gfx::V9 && bit(word, 15),
                       .warns_of_lod = bit(word, 17)};
  add_addresses(encoding, second, 1);
  for (unsigned i = 0; gfx10 && i < bits(word, 2, 1); ++i) add_addresses(encoding, decoder.word(2 + i));
  fields.components = bits(word, 11, 8);
  if (gfx10) fields.dimension = bits(word, 5, 3);
  fields.has_layer = !gfx10 && bit(word, 14);
  fields.is_unnormalized = bit(word, 12);
  fields.has_16_bit_addresses = gfx10 ? bit(second, 30) : decoder.gfx == Gfx::V9 && bit(word, 15);
  fields.has_16_bit_data = bit(second, 31);
  fields.reports_residency = bit(word, 16);
  return encoding;
}

Encoding read_gfx11(Decoder& decoder, ImageFields& fields) {
  const u32 word = decoder.word(0), second = decoder.word(1);
  Encoding encoding = {.opcode = bits(word, 25, 18),
                       .data = bits(second, 15, 8),
                       .resource = 4 * bits(second, 20, 16),
                       .sampler = 4 * bits(second, 30, 26),
                       .returns = bit(word, 14),
                       .has_short_descriptor = bit(word, 15),
                       .warns_of_lod = bit(second, 22)};
  add_addresses(encoding, second, 1);
  if (bit(word, 0)) add_addresses(encoding, decoder.word(2));
  fields.components = bits(word, 11, 8);
  fields.dimension = bits(word, 4, 2);
  fields.is_unnormalized = bit(word, 7);
  fields.has_16_bit_addresses = bit(word, 16);
  fields.has_16_bit_data = bit(word, 17);
  fields.reports_residency = bit(second, 21);
  return encoding;
}

Encoding read_gfx12(Decoder& decoder, ImageFields& fields) {
  const u32 word = decoder.word(0), second = decoder.word(1);
  const bool samples = bit(word, 29);
  Encoding encoding = {.opcode = bits(word, 21, 14),
                       .data = bits(second, 7, 0),
                       .resource = bits(second, 15, 9),
                       .sampler = bits(second, 29, 23),
                       .returns = bit(second, 20),
                       .has_short_descriptor = bit(word, 4),
                       .warns_of_lod = samples && bit(second, 8)};
  add_addresses(encoding, decoder.word(2));
  if (!samples) add_addresses(encoding, second >> 24, 1);
  fields.components = bits(word, 25, 22);
  fields.dimension = bits(word, 2, 0);
  fields.is_unnormalized = samples && bit(word, 13);
  fields.has_16_bit_addresses = bit(word, 6);
  fields.has_16_bit_data = bit(word, 5);
  fields.reports_residency = samples ? bit(word, 3) : bit(second, 23);
  return encoding;
}

void set_addresses(Decoder& decoder, ImageFields& fields, std::vector<u8> vgprs) {
  const u32 traits = decoder.out.operation->parameter;
  const auto type = static_cast<ImageType>(fields.dimension.value_or(0));
  if (type >= ImageType::Multisampled) decoder.refuse("multisampled images are not supported");
  const unsigned fewest = count_address_dwords(traits, fields, axes_of(type), has_layers(type) || fields.has_layer);
  const unsigned most = fields.dimension ? fewest : count_address_dwords(traits, fields, 3, false);
  while (vgprs.size() < most) vgprs.push_back(vgprs.back() + 1);
  vgprs.resize(most);
  for (unsigned i = 0; i < fewest; ++i) {
    decoder.out.touched.insert(vgprs[i]);
    decoder.out.vgpr_end = std::max<unsigned>(decoder.out.vgpr_end, vgprs[i] + 1);
  }
  fields.address_vgprs = std::move(vgprs);
}

void set_atomic_data(Decoder& decoder, ImageFields& fields, const Encoding& encoding) {
  const Access& narrow = decoder.out.operation->access;
  const unsigned dwords = std::popcount(fields.components);
  const bool is_wide = dwords > narrow.data_dwords + narrow.second_dwords;
  const Operation* operation = is_wide ? find_operation(std::string(decoder.out.name) + "_x2") : decoder.out.operation;
  if (!operation || low_mask(operation->access.data_dwords + operation->access.second_dwords) != fields.components) {
    return decoder.refuse("this atomic cannot have that dmask");
  }
  fields.atomic = &operation->access;
  decoder.out.src[kData] = decoder.vectors(encoding.data, dwords);
  if (encoding.returns) decoder.out.dst = decoder.vectors(encoding.data, operation->access.result_dwords);
}

void set_data(Decoder& decoder, const ImageFields& fields, const Encoding& encoding) {
  const u32 traits = decoder.out.operation->parameter;
  if ((traits & kGathers) != 0 && std::popcount(fields.components) != 1) decoder.refuse("a gather takes one component");
  const unsigned values = (traits & kGathers) != 0 ? 4 : std::popcount(fields.components);
  const unsigned dwords = fields.has_16_bit_data ? (values + 1) / 2 : values;
  if ((traits & kStores) != 0) {
    decoder.out.src[kData] = decoder.vectors(encoding.data, dwords);
  } else {
    decoder.out.dst = decoder.vectors(encoding.data, dwords + fields.reports_residency);
  }
}

}  // namespace

void decode_image(Decoder& decoder) {
  auto fields = std::make_unique<ImageFields>();
  const auto read = decoder.gfx >= Gfx::V12 ? read_gfx12 : decoder.gfx >= Gfx::V11 ? read_gfx11 : read_before_gfx11;
  const Encoding encoding = read(decoder, *fields);
  const Operation& operation = decoder.begin(Format::Mimg, encoding.opcode, Category::Vmem);
  if (!operation.execute) return;

  const bool only_reads = !operation.access.atomic && (operation.parameter & kStores) == 0;
  if (encoding.has_short_descriptor || encoding.warns_of_lod || (fields->reports_residency && !only_reads)) {
    decoder.refuse("r128, lwe, and tfe on a write are not implemented");
  }
  if (fields->components == 0) decoder.refuse("an empty dmask is not implemented");
  if (fields->has_16_bit_data && (decoder.gfx == Gfx::V8 || operation.access.atomic))
    decoder.refuse("this d16 is not implemented");
  fields->has_16_bit_gradients =
      decoder.gfx >= Gfx::V10 ? (operation.parameter & kGradientsAre16Bit) != 0 : fields->has_16_bit_addresses;

  set_addresses(decoder, *fields, encoding.addresses);
  operation.access.atomic ? set_atomic_data(decoder, *fields, encoding) : set_data(decoder, *fields, encoding);
  decoder.out.src[kBase] = decoder.scalars(encoding.resource, 8);
  if ((operation.parameter & kUsesSampler) != 0) decoder.out.src[kSampler] = decoder.scalars(encoding.sampler, 4);
  decoder.out.image = std::move(fields);
}

}  // namespace halfwave::vgpu
