// SPDX-License-Identifier: MIT
#include "vgpu/shim/sync_objects.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <vector>

namespace halfwave::vgpu {
namespace {

using Clock = std::chrono::steady_clock;

// How long the kernel lets a submission or transfer wait for its fence to appear.
constexpr std::chrono::seconds kWaitForSubmit{5};

// Long enough for the thread that met a fault to have marked the Vulkan device as lost.
constexpr std::chrono::seconds kWaitAfterFault{1};

// One for the process, since an object may be shared between open devices. Never destroyed, as a thread may wait.
struct Monitor {
  std::mutex mutex;
  std::condition_variable changed;
};

Monitor& monitor() {
  static Monitor& instance = *new Monitor;
  return instance;
}

std::span<const u64> optional_points(u64 pointer, u32 count) {
  return user_array<const u64>(pointer, pointer ? count : 0);
}

}  // namespace

void SyncObjects::signal(u32 handle, u64 point) {
  const std::shared_ptr<SyncObject> object = objects_.get(handle);
  const std::lock_guard lock(monitor().mutex);
  object->has_fence = true;
  object->point = point == 0 ? 0 : std::max(object->point, point);
  monitor().changed.notify_all();
}

void SyncObjects::count_lost_contexts(int change) {
  const std::lock_guard lock(monitor().mutex);
  lost_contexts_ += change;
  monitor().changed.notify_all();
}

// Returns the index of the first object that is signalled.
u32 SyncObjects::wait(std::span<const u32> handles, std::span<const u64> points, u32 flags, i64 deadline_ns) {
  std::vector<std::shared_ptr<SyncObject>> objects;
  for (const u32 handle : handles) objects.push_back(objects_.get(handle));
  const Clock::time_point deadline{std::chrono::nanoseconds(std::max<i64>(deadline_ns, 0))};
  const bool needs_all = (flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL) != 0;
  const bool may_be_unsubmitted =
      (flags & (DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE)) != 0;

  // An object stays seen even if it is reset while the others are awaited.
  std::vector<bool> seen(objects.size());
  const auto is_over = [&] {
    for (size_t i = 0; i < objects.size(); ++i) {
      if (objects[i]->has_fence && (points.empty() || objects[i]->point >= points[i])) seen[i] = true;
    }
    const size_t count = std::count(seen.begin(), seen.end(), true);
    if (count < seen.size() && !may_be_unsubmitted) fail(EINVAL);
    return count == seen.size() || (count != 0 && !needs_all);
  };
  std::unique_lock lock(monitor().mutex);
  while (!is_over()) {
    monitor().changed.wait_until(lock, deadline, [&] { return is_over() || lost_contexts_ != 0; });
    if (monitor().changed.wait_until(lock, std::min(deadline, Clock::now() + kWaitAfterFault), is_over)) break;
    if (Clock::now() >= deadline) fail(ETIME);
    if (lost_contexts_ != 0) fail(ECANCELED);
  }
  return std::find(seen.begin(), seen.end(), true) - seen.begin();
}

void SyncObjects::require(u32 handle, u64 point, u32 flags) {
  const std::chrono::nanoseconds deadline = Clock::now().time_since_epoch() + kWaitForSubmit;
  wait({&handle, 1}, {&point, 1}, flags, deadline.count());
}

void SyncObjects::create(drm_syncobj_create& request) {
  request.handle = objects_.add(std::make_shared<SyncObject>());
  if ((request.flags & DRM_SYNCOBJ_CREATE_SIGNALED) != 0) signal(request.handle, 0);
}

void SyncObjects::reset(const drm_syncobj_array& request) {
  for (const u32 handle : user_array<const u32>(request.handles, request.count_handles)) {
    const std::shared_ptr<SyncObject> object = objects_.get(handle);
    const std::lock_guard lock(monitor().mutex);
    object->has_fence = false;
    object->point = 0;
  }
}

void SyncObjects::query(const drm_syncobj_timeline_array& request) {
  const std::span handles = user_array<const u32>(request.handles, request.count_handles);
  const std::span points = user_array<u64>(request.points, request.count_handles);
  for (size_t i = 0; i < handles.size(); ++i) {
    const std::shared_ptr<SyncObject> object = objects_.get(handles[i]);
    const std::lock_guard lock(monitor().mutex);
    points[i] = object->point;
  }
}

void SyncObjects::signal_all(u64 handles, u64 points, u32 count) {
  const std::span values = optional_points(points, count);
  for (u32 i = 0; i < count; ++i) signal(user_array<const u32>(handles, count)[i], values.empty() ? 0 : values[i]);
}

void SyncObjects::export_object(drm_syncobj_handle& request) {
  if (request.flags == 0) {
    request.fd = export_descriptor(objects_.get(request.handle), 0);
    return;
  }
  if (request.flags != DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE) fail(EINVAL);
  require(request.handle, 0, 0);
  // A signalled sync file is a descriptor that is always readable.
  request.fd = eventfd(1, EFD_CLOEXEC);
  if (request.fd < 0) fail(errno);
}

void SyncObjects::import_object(drm_syncobj_handle& request) {
  if (request.flags == 0) {
    request.handle = objects_.add(import_descriptor<SyncObject>(request.fd));
    return;
  }
  if (request.flags != DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE) fail(EINVAL);
  pollfd sync_file = {request.fd, POLLIN, 0};
  if (poll(&sync_file, 1, 0) != 1 || (sync_file.revents & POLLIN) == 0) fail(EINVAL);
  signal(request.handle, 0);
}

bool SyncObjects::ioctl(unsigned number, void* argument) {
  switch (number) {
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_CREATE): create(as<drm_syncobj_create>(argument)); break;
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_DESTROY): objects_.remove(as<drm_syncobj_destroy>(argument).handle); break;
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_RESET): reset(as<drm_syncobj_array>(argument)); break;
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_QUERY): query(as<drm_syncobj_timeline_array>(argument)); break;
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD): export_object(as<drm_syncobj_handle>(argument)); break;
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE): import_object(as<drm_syncobj_handle>(argument)); break;
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_SIGNAL): {
      const auto& request = as<drm_syncobj_array>(argument);
      signal_all(request.handles, 0, request.count_handles);
      break;
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL): {
      const auto& request = as<drm_syncobj_timeline_array>(argument);
      signal_all(request.handles, request.points, request.count_handles);
      break;
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_TRANSFER): {
      const auto& request = as<drm_syncobj_transfer>(argument);
      require(request.src_handle, request.src_point, request.flags);
      signal(request.dst_handle, request.dst_point);
      break;
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_WAIT): {
      auto& request = as<drm_syncobj_wait>(argument);
      request.first_signaled =
          wait(user_array<const u32>(request.handles, request.count_handles), {}, request.flags, request.timeout_nsec);
      break;
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT): {
      auto& request = as<drm_syncobj_timeline_wait>(argument);
      request.first_signaled =
          wait(user_array<const u32>(request.handles, request.count_handles),
               optional_points(request.points, request.count_handles), request.flags, request.timeout_nsec);
      break;
    }
    default: return false;
  }
  return true;
}

}  // namespace halfwave::vgpu
