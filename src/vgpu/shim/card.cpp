// SPDX-License-Identifier: MIT
// The answers come from the dumps of real cards that Mesa keeps for its drm-shim.
#include "vgpu/shim/card.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "vgpu/chips.h"
#include "vgpu/isa/clock.h"
#include "vgpu/isa/execute/host_vectors.h"
#include "vgpu/isa/fault.h"
#include "vgpu/shim/ioctl.h"

extern "C" {
#include "common/amdgpu_devices.h"
}

namespace halfwave::vgpu {
namespace {

std::string_view chosen_name() {
  const char* name = std::getenv("HALFWAVE_GPU");
  return name ? name : "";
}

std::optional<amdgpu_device> describe(const Chip* chip) {
  if (!chip) return std::nullopt;
  const auto& [sibling, revision, device_id] = chip->derivation;
  const auto is_its_dump = [&](const amdgpu_device& dump) {
    return dump.name == (sibling.empty() ? chip->name : sibling);
  };
  amdgpu_device description = *std::ranges::find_if(std::span(amdgpu_devices, num_amdgpu_devices), is_its_dump);
  if (sibling.empty()) return description;

  description.name = chip->name.data();
  description.dev.external_rev = revision;
  description.dev.device_id = device_id;
  // Older kernels do not report it either, and Mesa then goes by the chip.
  description.dev.num_shader_visible_vgprs = 0;
  return description;
}

const std::optional<amdgpu_device>& chosen_description() {
  static const std::optional<amdgpu_device> description = describe(find_chip(chosen_name()));
  return description;
}

Fault unknown_chip() {
  std::string names;
  for (const Chip& chip : kChips) names += fmt::format(" {}", chip.name);
  return Fault("HALFWAVE_GPU is '{}', but must be one of:{}", chosen_name(), names);
}

template <typename T>
void reply(const drm_amdgpu_info& query, const T& value) {
  const std::span out = user_array<std::byte>(query.return_pointer, std::min<size_t>(query.return_size, sizeof value));
  std::memcpy(out.data(), &value, out.size());
}

drm_amdgpu_memory_info idle_heaps(drm_amdgpu_memory_info heaps) {
  for (drm_amdgpu_heap_info* heap : {&heaps.vram, &heaps.cpu_accessible_vram, &heaps.gtt}) {
    *heap = {heap->total_heap_size, heap->total_heap_size, 0, heap->total_heap_size / 4 * 3};
  }
  return heaps;
}

drm_amdgpu_info_hw_ip engine(const amdgpu_device& description, u32 type) {
  if (type == AMDGPU_HW_IP_GFX) return description.hw_ip_gfx;
  return type == AMDGPU_HW_IP_COMPUTE ? description.hw_ip_compute : drm_amdgpu_info_hw_ip{};
}

drm_amdgpu_info_firmware firmware(const amdgpu_device& description, u32 type) {
  if (type == AMDGPU_INFO_FW_GFX_ME) return description.fw_gfx_me;
  if (type == AMDGPU_INFO_FW_GFX_PFP) return description.fw_gfx_pfp;
  return type == AMDGPU_INFO_FW_GFX_MEC ? description.fw_gfx_mec : drm_amdgpu_info_firmware{};
}

// The dump is a list of register, instance and value. It leaves out those that Mesa does not use on that chip.
void read_registers(const amdgpu_device& description, u32 first, u32 instance, std::span<u32> values) {
  for (u32 wanted = first; u32& value : values) {
    value = 0;
    for (u32 i = 0; i < description.mmr_reg_count; ++i) {
      const u32* entry = &description.mmr_regs[3 * i];
      if (entry[0] == wanted && entry[1] == instance) value = entry[2];
    }
    ++wanted;
  }
}

MemoryConfig memory_config_of(const amdgpu_device& description) {
  enum Register : u32 { kRamConfig = 0x9d8, kAddressConfig = 0x263e, kTileModes = 0x2644, kMacroTileModes = 0x2664 };
  constexpr u32 kAllInstances = 0xffffffff;
  MemoryConfig config = {.family = description.dev.family,
                         .revision = description.dev.external_rev,
                         .render_backends = description.dev.enabled_rb_pipes_mask};
  read_registers(description, kAddressConfig, kAllInstances, {&config.address_config, 1});
  read_registers(description, kRamConfig, kAllInstances, {&config.ram_config, 1});
  read_registers(description, kTileModes, kAllInstances, config.tile_modes);
  read_registers(description, kMacroTileModes, kAllInstances, config.macro_tile_modes);
  return config;
}

}  // namespace

Card::Card(const amdgpu_device& description)
    : gpu(description.name, Settings::from_environment(), memory_config_of(description)), description_(description) {
  gpu.timestamp_kilohertz = description.dev.gpu_counter_freq;
  gpu.has_long_dma = description.hw_ip_gfx.hw_ip_version_major >= 9;
}

Card& Card::instance() {
  // Never destroyed: the program's other threads may still be submitting while it exits.
  static Card* const card = []() -> Card* {
    try {
      if (!chosen_description()) throw unknown_chip();
      host_vectors();
      return new Card(*chosen_description());
    } catch (const Fault& fault) {
      report("no virtual GPU", fault.what());
      return nullptr;
    }
  }();
  if (!card) fail(ENODEV);
  return *card;
}

u32 Card::chosen_device_id() { return chosen_description() ? chosen_description()->dev.device_id : 0; }

u64 Card::largest_buffer() const {
  return std::max(description_.mem.vram.total_heap_size, description_.mem.gtt.total_heap_size);
}

void Card::answer(const drm_amdgpu_info& query) const {
  const drm_amdgpu_memory_info& heaps = description_.mem;
  switch (query.query) {
    case AMDGPU_INFO_ACCEL_WORKING:
    case AMDGPU_INFO_HW_IP_COUNT: return reply(query, u32{1});
    case AMDGPU_INFO_HW_IP_INFO: return reply(query, engine(description_, query.query_hw_ip.type));
    case AMDGPU_INFO_FW_VERSION: return reply(query, firmware(description_, query.query_fw.fw_type));
    case AMDGPU_INFO_READ_MMR_REG:
      return read_registers(
          description_, query.read_mmr_reg.dword_offset, query.read_mmr_reg.instance,
          user_array<u32>(query.return_pointer, std::min(query.read_mmr_reg.count, query.return_size / 4)));
    case AMDGPU_INFO_DEV_INFO: return reply(query, description_.dev);
    case AMDGPU_INFO_MEMORY: return reply(query, idle_heaps(heaps));
    case AMDGPU_INFO_VIDEO_CAPS: return reply(query, drm_amdgpu_info_video_caps{});
    case AMDGPU_INFO_TIMESTAMP: return reply(query, clock_ticks(gpu.timestamp_kilohertz));
    case AMDGPU_INFO_VRAM_USAGE:
    case AMDGPU_INFO_VIS_VRAM_USAGE:
    case AMDGPU_INFO_GTT_USAGE: return reply(query, u64{0});
    case AMDGPU_INFO_VRAM_GTT:
      return reply(query,
                   drm_amdgpu_info_vram_gtt{heaps.vram.total_heap_size, heaps.cpu_accessible_vram.total_heap_size,
                                            heaps.gtt.total_heap_size});
    default: fail(EINVAL);
  }
}

}  // namespace halfwave::vgpu
