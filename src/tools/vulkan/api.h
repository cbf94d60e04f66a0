// SPDX-License-Identifier: MIT
// The conventions of Vulkan's C interface, wrapped once.
#pragma once

#include <vulkan/vulkan_core.h>

#include <functional>
#include <memory>
#include <type_traits>
#include <vector>

namespace halfwave::vulkan {

// Throws DeviceLost or Error if `result` is a failure. `action` completes "cannot ...".
void check(VkResult result, const char* action);

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

// Calls a vkCreate* function, and pairs the result with its vkDestroy*.
template <typename Parent, typename Handle, typename Info>
Owned<Handle> create(Parent parent, VkResult (*make)(Parent, const Info*, const VkAllocationCallbacks*, Handle*),
                     void (*destroy)(Parent, Handle, const VkAllocationCallbacks*),
                     const std::type_identity_t<Info>& info, const char* action) {
  Handle handle = VK_NULL_HANDLE;
  check(make(parent, &info, nullptr, &handle), action);
  return {handle, [=](Handle owned) { destroy(parent, owned, nullptr); }};
}

// Calls `query(arguments..., &count, items)` for the count, then for the items, which start out as `blank`.
template <typename Item, typename Query, typename... Arguments>
std::vector<Item> enumerate(const Item& blank, Query query, Arguments... arguments) {
  uint32_t count = 0;
  query(arguments..., &count, nullptr);
  std::vector<Item> items(count, blank);
  if (count > 0) query(arguments..., &count, items.data());
  items.resize(count);
  return items;
}

}  // namespace halfwave::vulkan
