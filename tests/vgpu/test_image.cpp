// SPDX-License-Identifier: MIT
#include "test_image.h"

#include <bit>
#include <random>

#include "format_traits.h"

namespace halfwave::vulkan::test {
namespace {

VkImageType image_type(VkImageViewType view) {
  if (view == VK_IMAGE_VIEW_TYPE_1D || view == VK_IMAGE_VIEW_TYPE_1D_ARRAY) return VK_IMAGE_TYPE_1D;
  return view == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
}

}  // namespace

void run_commands(const Device& device, const std::function<void(VkCommandBuffer)>& record) {
  const auto pool = create(
      device.handle(), vkCreateCommandPool, vkDestroyCommandPool,
      {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = device.queue_family()}, "make a pool");
  const VkCommandBufferAllocateInfo allocation = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool.get(), .commandBufferCount = 1};
  const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  check(vkAllocateCommandBuffers(device.handle(), &allocation, &commands), "allocate commands");
  check(vkBeginCommandBuffer(commands, &begin), "record commands");
  record(commands);
  const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                   VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, nullptr, 0,
                       nullptr);
  check(vkEndCommandBuffer(commands), "record commands");
  const VkSubmitInfo submit = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  check(vkQueueSubmit(device.queue(), 1, &submit, VK_NULL_HANDLE), "submit");
  check(vkQueueWaitIdle(device.queue()), "wait");
}

Image::Image(const Device& device, VkFormat format, const Shape& shape, VkImageUsageFlags usage,
             VkImageAspectFlags aspect)
    : device_(&device), format_(format), shape_(shape), aspect_(aspect) {
  const bool is_cube = shape.type == VK_IMAGE_VIEW_TYPE_CUBE || shape.type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
  image_ = create(device.handle(), vkCreateImage, vkDestroyImage,
                  {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                   .flags = is_cube ? VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0,
                   .imageType = image_type(shape.type),
                   .format = format,
                   .extent = shape.extent,
                   .mipLevels = shape.levels,
                   .arrayLayers = shape.layers,
                   .samples = VK_SAMPLE_COUNT_1_BIT,
                   .tiling = shape.tiling,
                   .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT},
                  "make an image");
  allocate();
  lay_out_levels();
  VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                  .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                  .image = handle(),
                                  .subresourceRange = everything()};
  if (format == VK_FORMAT_D32_SFLOAT_S8_UINT) {
    barrier.subresourceRange.aspectMask = VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT;
  }
  run_commands(device, [&](VkCommandBuffer commands) {
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                         nullptr, 0, nullptr, 1, &barrier);
  });
}

void Image::allocate() {
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device_->handle(), handle(), &needs);
  const auto type = static_cast<uint32_t>(std::countr_zero(needs.memoryTypeBits));
  memory_ = create(device_->handle(), vkAllocateMemory, vkFreeMemory,
                   {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type}, "allocate an image");
  check(vkBindImageMemory(device_->handle(), handle(), memory_.get(), 0), "bind an image's memory");
}

void Image::lay_out_levels() {
  const FormatTraits format = traits_of(format_);
  const auto in_blocks = [&](size_t side) { return (side + format.block_side - 1) / format.block_side; };
  const size_t block_bytes = aspect_ == VK_IMAGE_ASPECT_STENCIL_BIT ? 1
                             : aspect_ == VK_IMAGE_ASPECT_DEPTH_BIT ? format.first_component_bits / 8
                                                                    : format.block_bytes;
  for (uint32_t level = 0; level < shape_.levels; ++level) {
    const auto shrunk = [&](uint32_t side) { return std::max(side >> level, 1U); };
    const VkExtent3D size = {shrunk(shape_.extent.width), shrunk(shape_.extent.height), shrunk(shape_.extent.depth)};
    levels_.push_back(
        {.bufferOffset = bytes_, .imageSubresource = {aspect_, level, 0, shape_.layers}, .imageExtent = size});
    const size_t blocks = in_blocks(size.width) * in_blocks(size.height) * size.depth * shape_.layers;
    // An offset must be a multiple of four bytes and of the block.
    bytes_ += (blocks + 3) / 4 * 4 * block_bytes;
  }
}

void Image::fill_randomly(uint32_t seed) const {
  // A depth must be from 0 to 1.
  const bool is_float_depth = aspect_ == VK_IMAGE_ASPECT_DEPTH_BIT && format_ != VK_FORMAT_D16_UNORM;
  std::mt19937 random(seed);
  std::vector<uint32_t> words(bytes_ / 4);
  std::ranges::generate(words, [&]() -> uint32_t {
    return is_float_depth ? std::bit_cast<uint32_t>(std::uniform_real_distribution<float>()(random)) : random();
  });
  upload(words);
}

void Image::upload(const std::vector<uint32_t>& words) const {
  const Buffer source = Buffer::holding(*device_, words);
  run_commands(*device_, [&](VkCommandBuffer commands) {
    vkCmdCopyBufferToImage(commands, source.handle(), handle(), VK_IMAGE_LAYOUT_GENERAL, levels_.size(),
                           levels_.data());
  });
}

std::vector<uint32_t> Image::download() const {
  const Buffer target(*device_, bytes_);
  run_commands(*device_, [&](VkCommandBuffer commands) {
    vkCmdCopyImageToBuffer(commands, handle(), VK_IMAGE_LAYOUT_GENERAL, target.handle(), levels_.size(),
                           levels_.data());
  });
  return {target.as<uint32_t>().begin(), target.as<uint32_t>().end()};
}

Owned<VkImageView> Image::view(uint32_t first_level, uint32_t first_layer, const VkComponentMapping& components) const {
  return create(
      device_->handle(), vkCreateImageView, vkDestroyImageView,
      {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
       .image = handle(),
       .viewType = shape_.type,
       .format = format_,
       .components = components,
       .subresourceRange = {aspect_, first_level, VK_REMAINING_MIP_LEVELS, first_layer, VK_REMAINING_ARRAY_LAYERS}},
      "make a view");
}

void dispatch_on_image(const Pipeline& pipeline, VkImageView view, VkSamplerCreateInfo sampler,
                       const std::vector<const Buffer*>& buffers, uint32_t workgroups) {
  VkDevice device = pipeline.device().handle();
  std::vector<VkDescriptorPoolSize> sizes;
  for (const Binding& binding : pipeline.bindings()) sizes.push_back({binding.type, 1});
  const auto pool = create(
      device, vkCreateDescriptorPool, vkDestroyDescriptorPool,
      {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, static_cast<uint32_t>(sizes.size()), sizes.data()},
      "make a descriptor pool");
  VkDescriptorSetLayout layout = pipeline.set_layouts().front().get();
  const VkDescriptorSetAllocateInfo allocation = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool.get(),
                                                  1, &layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  check(vkAllocateDescriptorSets(device, &allocation, &set), "allocate descriptors");

  sampler.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO;
  const auto made = create(device, vkCreateSampler, vkDestroySampler, sampler, "make a sampler");
  const VkDescriptorImageInfo image = {made.get(), view, VK_IMAGE_LAYOUT_GENERAL};
  for (const Binding& binding : pipeline.bindings()) {
    const VkDescriptorBufferInfo buffer = {binding.binding ? buffers.at(binding.binding - 1)->handle() : VK_NULL_HANDLE,
                                           0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, binding.binding, 0, 1, binding.type, &image, &buffer};
    vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
  }
  run_commands(pipeline.device(), [&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle());
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout(), 0, 1, &set, 0, nullptr);
    vkCmdDispatch(commands, workgroups, 1, 1);
  });
}

}  // namespace halfwave::vulkan::test
