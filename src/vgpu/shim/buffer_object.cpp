// SPDX-License-Identifier: MIT
#include "vgpu/shim/buffer_object.h"

#include <sys/mman.h>

namespace halfwave::vgpu {
namespace {

constexpr u64 kPageBytes = 4096;

constexpr u64 round_to_pages(u64 bytes) { return (bytes + kPageBytes - 1) & -kPageBytes; }

}  // namespace

BufferObject::BufferObject(const drm_amdgpu_gem_create_in& request) : description_(request) {
  const u64 bytes = description_.bo_size = round_to_pages(request.bo_size);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) fail(errno);
  memory_ = {static_cast<std::byte*>(memory), [bytes](std::byte* start) { munmap(start, bytes); }};
}

BufferObject::BufferObject(const drm_amdgpu_gem_userptr& request)
    : description_{request.size, kPageBytes, AMDGPU_GEM_DOMAIN_GTT, 0}, is_user_memory_(true) {
  if ((request.addr | request.size) % kPageBytes != 0) fail(EINVAL);
  std::byte* start = user_array<std::byte>(request.addr, request.size).data();
  // Fails if any of the range is not mapped.
  if (msync(start, request.size, MS_ASYNC) != 0) fail(EFAULT);
  memory_ = {start, [](std::byte*) {}};
}

std::shared_ptr<std::byte> BufferObject::share(u64 offset, u64 bytes) const {
  if (offset > description_.bo_size || bytes > description_.bo_size - offset) fail(EINVAL);
  return {memory_, memory_.get() + offset};
}

void* BufferObject::map(void* address, size_t bytes, int protection, int flags, off_t offset) {
  if (is_user_memory_) fail(EPERM);
  std::byte* start = share(offset, bytes).get();
  // Reserving the range first honours the address and flags, and lets sanitizers see a new mapping.
  void* place = mmap(address, bytes, PROT_NONE, (flags & ~MAP_TYPE) | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (place == MAP_FAILED) fail(errno);
  // With an old size of zero, mremap maps the same pages a second time.
  if (mremap(start, 0, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, place) == MAP_FAILED ||
      mprotect(place, bytes, protection) != 0) {
    const int error = errno;
    munmap(place, bytes);
    fail(error);
  }
  return place;
}

}  // namespace halfwave::vgpu
