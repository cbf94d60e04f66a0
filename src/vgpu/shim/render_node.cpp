// SPDX-License-Identifier: MIT
#include "vgpu/shim/render_node.h"

#include <fmt/core.h>

#include "vgpu/shim/card.h"

namespace halfwave::vgpu {
namespace {

// A buffer's mmap offset is its handle, above the bits of an offset within it.
constexpr unsigned kOffsetBits = 40;

void copy_string(std::string_view text, char* to, __kernel_size_t& length) {
  if (to) text.copy(to, length);
  length = text.size();
}

// The oldest kernel that RADV accepts, as in Mesa's own shim, so that both lead to the same code.
void describe_driver(drm_version& version) {
  version.version_major = 3;
  version.version_minor = 54;
  version.version_patchlevel = 0;
  copy_string("amdgpu", version.name, version.name_len);
  copy_string("0", version.date, version.date_len);
  copy_string("Halfwave virtual GPU", version.desc, version.desc_len);
}

u64 capability(u64 which) {
  switch (which) {
    case DRM_CAP_PRIME: return DRM_PRIME_CAP_IMPORT | DRM_PRIME_CAP_EXPORT;
    case DRM_CAP_SYNCOBJ:
    case DRM_CAP_SYNCOBJ_TIMELINE:
    case DRM_CAP_ADDFB2_MODIFIERS: return 1;
    default: fail(EINVAL);
  }
}

}  // namespace

void RenderNode::ioctl(unsigned long request, void* argument) {
  if (_IOC_TYPE(request) != DRM_IOCTL_BASE) fail(ENOTTY);
  Card::instance();
  const unsigned number = _IOC_NR(request);
  const bool is_amdgpu = number >= DRM_COMMAND_BASE && number < DRM_COMMAND_END;
  if (is_amdgpu ? amdgpu_ioctl(number - DRM_COMMAND_BASE, argument, _IOC_SIZE(request)) : core_ioctl(number, argument))
    return;
  report("the virtual GPU refuses a request", fmt::format("DRM ioctl {:#x} is not implemented", number));
  fail(EINVAL);
}

bool RenderNode::core_ioctl(unsigned number, void* argument) {
  switch (number) {
    case _IOC_NR(DRM_IOCTL_VERSION): describe_driver(as<drm_version>(argument)); break;
    case _IOC_NR(DRM_IOCTL_GET_CAP):
      as<drm_get_cap>(argument).value = capability(as<drm_get_cap>(argument).capability);
      break;
    case _IOC_NR(DRM_IOCTL_GEM_CLOSE): buffers_.remove(as<drm_gem_close>(argument).handle); break;
    case _IOC_NR(DRM_IOCTL_PRIME_FD_TO_HANDLE): import_buffer(as<drm_prime_handle>(argument)); break;
    case _IOC_NR(DRM_IOCTL_PRIME_HANDLE_TO_FD): {
      auto& request = as<drm_prime_handle>(argument);
      const std::shared_ptr<BufferObject> buffer = buffers_.get(request.handle);
      request.fd = export_descriptor(buffer, buffer->description().bo_size);
      break;
    }
    default: return sync_objects_.ioctl(number, argument);
  }
  return true;
}

bool RenderNode::amdgpu_ioctl(unsigned number, void* argument, size_t bytes) {
  switch (number) {
    case DRM_AMDGPU_INFO: Card::instance().answer(as<drm_amdgpu_info>(argument)); break;
    case DRM_AMDGPU_CTX: manage_context(as<drm_amdgpu_ctx>(argument)); break;
    case DRM_AMDGPU_CS: submit(as<drm_amdgpu_cs>(argument)); break;
    case DRM_AMDGPU_GEM_CREATE: create_buffer(as<drm_amdgpu_gem_create>(argument)); break;
    case DRM_AMDGPU_GEM_OP: describe_buffer(as<drm_amdgpu_gem_op>(argument)); break;
    case DRM_AMDGPU_GEM_METADATA: exchange_metadata(as<drm_amdgpu_gem_metadata>(argument)); break;
    case DRM_AMDGPU_GEM_VA: change_mapping(as<drm_amdgpu_gem_va>(argument), bytes); break;
    case DRM_AMDGPU_GEM_USERPTR: {
      auto& request = as<drm_amdgpu_gem_userptr>(argument);
      request.handle = buffers_.add(std::make_shared<BufferObject>(request));
      break;
    }
    case DRM_AMDGPU_GEM_MMAP: {
      auto& request = as<drm_amdgpu_gem_mmap>(argument);
      buffers_.get(request.in.handle);
      request.out.addr_ptr = u64{request.in.handle} << kOffsetBits;
      break;
    }
    // Whatever has been submitted is complete.
    case DRM_AMDGPU_WAIT_CS: as<drm_amdgpu_wait_cs>(argument).out = {}; break;
    case DRM_AMDGPU_GEM_WAIT_IDLE: as<drm_amdgpu_gem_wait_idle>(argument).out = {}; break;
    default: return false;
  }
  return true;
}

void* RenderNode::map(void* address, size_t bytes, int protection, int flags, off_t offset) {
  return buffers_.get(offset >> kOffsetBits)->map(address, bytes, protection, flags, offset & low_mask(kOffsetBits));
}

void RenderNode::create_buffer(drm_amdgpu_gem_create& request) {
  if (request.in.bo_size > Card::instance().largest_buffer()) fail(ENOMEM);
  request.out = {buffers_.add(std::make_shared<BufferObject>(request.in)), 0};
}

void RenderNode::describe_buffer(const drm_amdgpu_gem_op& request) {
  if (request.op != AMDGPU_GEM_OP_GET_GEM_CREATE_INFO) fail(EINVAL);
  user_array<drm_amdgpu_gem_create_in>(request.value, 1)[0] = buffers_.get(request.handle)->description();
}

void RenderNode::exchange_metadata(drm_amdgpu_gem_metadata& request) {
  const std::shared_ptr<BufferObject> buffer = buffers_.get(request.handle);
  if (request.op == AMDGPU_GEM_METADATA_OP_SET_METADATA) {
    buffer->metadata = request.data;
  } else {
    request.data = buffer->metadata;
  }
}

// A buffer has one handle, however often it is imported.
void RenderNode::import_buffer(drm_prime_handle& request) {
  const auto buffer = import_descriptor<BufferObject>(request.fd);
  request.handle = buffers_.handle_of(*buffer);
  if (request.handle == 0) request.handle = buffers_.add(buffer);
}

void RenderNode::change_mapping(const drm_amdgpu_gem_va& request, size_t request_bytes) {
  if (request.map_size == 0 || request.map_size > kAddressMask) fail(EINVAL);
  if (request.operation == AMDGPU_VA_OP_MAP || request.operation == AMDGPU_VA_OP_REPLACE) {
    Region region = {request.va_address, request.map_size, nullptr, true};
    if ((request.flags & AMDGPU_VM_PAGE_PRT) == 0) {
      region.host = buffers_.get(request.handle)->share(request.offset_in_bo, request.map_size);
      region.writable = (request.flags & AMDGPU_VM_PAGE_WRITEABLE) != 0;
    }
    address_space_.map(std::move(region));
  } else if (request.operation == AMDGPU_VA_OP_UNMAP || request.operation == AMDGPU_VA_OP_CLEAR) {
    address_space_.unmap(request.va_address, request.map_size);
  } else {
    fail(EINVAL);
  }
  // Older callers pass a shorter request, without a timeline point.
  if (request_bytes >= sizeof request && request.vm_timeline_syncobj_out != 0) {
    sync_objects_.signal(request.vm_timeline_syncobj_out, request.vm_timeline_point);
  }
}

void RenderNode::manage_context(drm_amdgpu_ctx& request) {
  const drm_amdgpu_ctx_in in = request.in;
  request.out = {};
  switch (in.op) {
    case AMDGPU_CTX_OP_ALLOC_CTX: request.out.alloc.ctx_id = contexts_.add(std::make_shared<Context>()); break;
    case AMDGPU_CTX_OP_FREE_CTX:
      if (contexts_.get(in.ctx_id)->lost) sync_objects_.count_lost_contexts(-1);
      contexts_.remove(in.ctx_id);
      break;
    case AMDGPU_CTX_OP_QUERY_STATE2:
      if (contexts_.get(in.ctx_id)->lost)
        request.out.state.flags = AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_GUILTY;
      break;
    default: fail(EINVAL);
  }
}

}  // namespace halfwave::vgpu
