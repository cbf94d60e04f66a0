// SPDX-License-Identifier: MIT
// The bridge to Mesa's drm-shim. Its drm_shim.c interposes libc and invents the render node; this file takes the
// place of its device.c, and adds the libc entry points that it lacks.
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "vgpu/shim/card.h"
#include "vgpu/shim/render_node.h"

extern "C" {
#include "drm-shim/drm_shim.h"
}

using halfwave::vgpu::File;

namespace {

// Turns exceptions into errno, which is where libdrm and Mesa look.
template <typename Result, typename Call>
Result as_system_call(Result failure, Call call) noexcept {
  try {
    return call();
  } catch (const std::system_error& error) {
    errno = error.code().value();
  } catch (const std::bad_alloc&) {
    errno = ENOMEM;
  }
  return failure;
}

void add_sysfs_file(const char* name, const std::string& contents) {
  drm_shim_override_file(contents.c_str(), "/sys/dev/char/%d:%d/device/%s", DRM_MAJOR, render_node_minor, name);
}

// drm-shim starts on its first libc call, which is safe only while the program has one thread.
[[gnu::constructor]] void start_drm_shim() {
  const int saved = errno;
  close(-1);
  errno = saved;
}

}  // namespace

extern "C" {

struct shim_device shim_device;
bool drm_shim_driver_prefers_first_render_node = true;

void drm_shim_device_init() {
  shim_device.bus_type = DRM_BUS_PCI;
  const unsigned device = halfwave::vgpu::Card::chosen_device_id();
  add_sysfs_file("uevent", fmt::format("DRIVER=amdgpu\nPCI_ID=1002:{:04X}\nPCI_SLOT_NAME=0000:04:00.0\n", device));
  add_sysfs_file("revision", "0x00\n");
  for (const char* name : {"vendor", "subsystem_vendor"}) add_sysfs_file(name, "0x1002\n");
  for (const char* name : {"device", "subsystem_device"}) add_sysfs_file(name, fmt::format("{:#06x}\n", device));
}

// drm_shim.c never looks inside a shim_fd, so ours is a File.
void drm_shim_fd_register(int fd, shim_fd* duplicated) {
  halfwave::vgpu::bind_descriptor(fd, duplicated ? reinterpret_cast<File*>(duplicated)->shared_from_this()
                                                 : std::make_shared<halfwave::vgpu::RenderNode>());
}

void drm_shim_fd_unregister(int fd) { halfwave::vgpu::unbind_descriptor(fd); }

shim_fd* drm_shim_fd_lookup(int fd) { return reinterpret_cast<shim_fd*>(halfwave::vgpu::find_descriptor(fd).get()); }

int drm_shim_ioctl(int fd, unsigned long request, void* argument) {
  return as_system_call(-1, [&] {
    halfwave::vgpu::import_descriptor<File>(fd)->ioctl(request, argument);
    return 0;
  });
}

// drm-shim's own mmap, renamed because it drops the address that a placed mapping needs.
void* drm_shim_libc_mmap(void* address, size_t bytes, int protection, int flags, int fd, off_t offset);

[[gnu::visibility("default")]] void* interposed_mmap(void*, size_t, int, int, int, off_t) __asm__("mmap");
[[gnu::visibility("default"), gnu::alias("mmap")]] void* interposed_mmap64(void*, size_t, int, int, int,
                                                                           off_t) __asm__("mmap64");

void* interposed_mmap(void* address, size_t bytes, int protection, int flags, int fd, off_t offset) {
  const std::shared_ptr<File> file = halfwave::vgpu::find_descriptor(fd);
  if (!file) return drm_shim_libc_mmap(address, bytes, protection, flags, fd, offset);
  return as_system_call(MAP_FAILED, [&] { return file->map(address, bytes, protection, flags, offset); });
}

void* drm_shim_mmap(shim_fd* /*file*/, size_t bytes, int protection, int flags, int fd, off64_t offset) {
  return interposed_mmap(nullptr, bytes, protection, flags, fd, offset);
}

// Stands in for drm-shim's atexit. Its handler would take the GPU away from later destructors.
int drm_shim_skip_atexit(void (* /*handler*/)()) { return 0; }

int drm_shim_stat(const char* path, struct stat* status);
int drm_shim_fstat(int fd, struct stat* status);

// A libdrm built against glibc before 2.33 calls these instead of stat and fstat.
// NOLINTBEGIN(bugprone-reserved-identifier)
[[gnu::visibility("default")]] int __xstat(int /*version*/, const char* path, struct stat* status) {
  return drm_shim_stat(path, status);
}
[[gnu::visibility("default")]] int __fxstat(int /*version*/, int fd, struct stat* status) {
  return drm_shim_fstat(fd, status);
}
[[gnu::visibility("default"), gnu::alias("__xstat")]] int __xstat64(int, const char*, struct stat*);
[[gnu::visibility("default"), gnu::alias("__fxstat")]] int __fxstat64(int, int, struct stat*);
// NOLINTEND(bugprone-reserved-identifier)

}  // extern "C"
