// Runs shaders on the CPU's Vulkan driver, as many as are asked for, so that the driver starts once.
//
// job.h says what a request means. Besides, the push constants of a dispatch hold the device address of
// buffer 0. Lavapipe has one type of memory, which the host can map, so nothing is staged or copied.
#include "job.h"

#include <string.h>
#include <vulkan/vulkan.h>

enum { MOST_DEVICES = 16 };

typedef struct Buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
} Buffer;

typedef struct Image {
    VkImageView view;
    char *texels;
    size_t row_size;
} Image;

// Dispatches and draws each have one, since their buffers differ in kind.
typedef struct Layout {
    VkDescriptorType buffer_type;
    VkPipelineLayout handle;
    VkDescriptorSet sets[2];
} Layout;

typedef struct Runner {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    Layout dispatch, draw;
    Image picture;
} Runner;

#define VULKAN(call) require((call) == VK_SUCCESS, #call)
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

static void find_device(Runner *r) {
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
    VULKAN(vkCreateInstance(&info, NULL, &r->instance));
    VkPhysicalDevice devices[MOST_DEVICES];
    uint32_t count = MOST_DEVICES;
    VULKAN(vkEnumeratePhysicalDevices(r->instance, &count, devices));
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
            r->physical = devices[i];
    }
    require(r->physical, "finding lavapipe, which is in the package mesa-vulkan-drivers");
}

// With every core feature that the driver has.
static void open_device(Runner *r) {
    VkPhysicalDeviceVulkan13Features v13 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES)};
    VkPhysicalDeviceVulkan12Features v12 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), .pNext = &v13};
    VkPhysicalDeviceVulkan11Features v11 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), .pNext = &v12};
    VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &v11};
    vkGetPhysicalDeviceFeatures2(r->physical, &features);
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO), .pNext = &features, .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue};
    VULKAN(vkCreateDevice(r->physical, &info, NULL, &r->device));
    vkGetDeviceQueue(r->device, 0, 0, &r->queue);

    VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO)};
    VULKAN(vkCreateCommandPool(r->device, &pool, NULL, &r->command_pool));
    VkCommandBufferAllocateInfo commands = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                            .commandPool = r->command_pool, .commandBufferCount = 1};
    VULKAN(vkAllocateCommandBuffers(r->device, &commands, &r->commands));
}

static void begin_commands(const Runner *r) {
    VULKAN(vkBeginCommandBuffer(r->commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
}

static void run_commands(const Runner *r) {
    VULKAN(vkEndCommandBuffer(r->commands));
    VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &r->commands};
    VULKAN(vkQueueSubmit(r->queue, 1, &submit, VK_NULL_HANDLE));
    VULKAN(vkQueueWaitIdle(r->queue));
    VULKAN(vkResetCommandPool(r->device, r->command_pool, 0));
}

static VkDeviceMemory allocate(const Runner *r, VkDeviceSize size, void **mapped) {
    VkMemoryAllocateFlagsInfo flags = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {TYPE(MEMORY_ALLOCATE_INFO), .pNext = &flags, .allocationSize = size};
    VkDeviceMemory memory;
    VULKAN(vkAllocateMemory(r->device, &info, NULL, &memory));
    VULKAN(vkMapMemory(r->device, memory, 0, VK_WHOLE_SIZE, 0, mapped));
    return memory;
}

static Image make_image(const Runner *r, VkFormat format, VkImageUsageFlags usage, uint32_t height) {
    VkImageCreateInfo info = {TYPE(IMAGE_CREATE_INFO),
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = format,
                              .extent = {SIDE, height, 1},
                              .mipLevels = 1,
                              .arrayLayers = 1,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .tiling = VK_IMAGE_TILING_LINEAR,
                              .usage = usage};
    VkImage handle;
    VULKAN(vkCreateImage(r->device, &info, NULL, &handle));
    VkMemoryRequirements requirements;
    vkGetImageMemoryRequirements(r->device, handle, &requirements);
    void *mapped;
    VULKAN(vkBindImageMemory(r->device, handle, allocate(r, requirements.size, &mapped), 0));
    VkSubresourceLayout rows;
    vkGetImageSubresourceLayout(r->device, handle, &(VkImageSubresource){VK_IMAGE_ASPECT_COLOR_BIT, 0, 0},
                                &rows);
    Image image = {.texels = (char *)mapped + rows.offset, .row_size = rows.rowPitch};

    VkImageSubresourceRange whole = {VK_IMAGE_ASPECT_COLOR_BIT, .levelCount = 1, .layerCount = 1};
    VkImageViewCreateInfo view = {TYPE(IMAGE_VIEW_CREATE_INFO), .image = handle,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format,
                                  .subresourceRange = whole};
    VULKAN(vkCreateImageView(r->device, &view, NULL, &image.view));
    VkImageMemoryBarrier barrier = {TYPE(IMAGE_MEMORY_BARRIER), .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .image = handle, .subresourceRange = whole};
    begin_commands(r);
    vkCmdPipelineBarrier(r->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         0, 0, NULL, 0, NULL, 1, &barrier);
    run_commands(r);
    return image;
}

static VkImageView make_texture(const Runner *r, uint32_t binding) {
    Image image = make_image(r, VK_FORMAT_R32G32B32A32_SFLOAT, VK_IMAGE_USAGE_SAMPLED_BIT, SIDE);
    for (uint32_t y = 0; y < SIDE; y++)
        fill_texture_row((float *)(image.texels + y * image.row_size), binding, y);
    return image.view;
}

static VkSampler make_sampler(const Runner *r, VkSamplerAddressMode mode) {
    VkSamplerCreateInfo info = {TYPE(SAMPLER_CREATE_INFO), .addressModeU = mode, .addressModeV = mode};
    VkSampler sampler;
    VULKAN(vkCreateSampler(r->device, &info, NULL, &sampler));
    return sampler;
}

// Binding n holds one descriptor of types[n].
static VkDescriptorSet make_set(const Runner *r, const VkDescriptorType *types, uint32_t count,
                                VkDescriptorSetLayout *layout) {
    VkDescriptorSetLayoutBinding bindings[BINDINGS];
    VkDescriptorPoolSize sizes[BINDINGS];
    for (uint32_t i = 0; i < count; i++) {
        bindings[i] = (VkDescriptorSetLayoutBinding){i, types[i], 1, VK_SHADER_STAGE_ALL, NULL};
        sizes[i] = (VkDescriptorPoolSize){types[i], 1};
    }
    VkDescriptorSetLayoutCreateInfo layout_info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                                   .bindingCount = count, .pBindings = bindings};
    VULKAN(vkCreateDescriptorSetLayout(r->device, &layout_info, NULL, layout));
    VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1,
                                       .poolSizeCount = count, .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo info = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorSetCount = 1,
                                        .pSetLayouts = layout};
    VULKAN(vkCreateDescriptorPool(r->device, &pool, NULL, &info.descriptorPool));
    VkDescriptorSet set;
    VULKAN(vkAllocateDescriptorSets(r->device, &info, &set));
    return set;
}

static VkDescriptorSet make_image_set(const Runner *r, VkDescriptorSetLayout *layout) {
    static const VkDescriptorType types[IMAGE_BINDINGS] = {
        [FIRST_TEXTURE] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
        [SECOND_TEXTURE] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
        [REPEATING_SAMPLER] = VK_DESCRIPTOR_TYPE_SAMPLER,
        [CLAMPING_SAMPLER] = VK_DESCRIPTOR_TYPE_SAMPLER,
        [CANVAS] = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
        [COMBINED_SAMPLER] = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER};
    VkDescriptorImageInfo contents[IMAGE_BINDINGS] = {
        [FIRST_TEXTURE].imageView = make_texture(r, FIRST_TEXTURE),
        [SECOND_TEXTURE].imageView = make_texture(r, SECOND_TEXTURE),
        [REPEATING_SAMPLER].sampler = make_sampler(r, VK_SAMPLER_ADDRESS_MODE_REPEAT),
        [CLAMPING_SAMPLER].sampler = make_sampler(r, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE),
        [CANVAS].imageView = make_image(r, VK_FORMAT_R32_UINT, VK_IMAGE_USAGE_STORAGE_BIT, SIDE).view};
    contents[COMBINED_SAMPLER].imageView = contents[FIRST_TEXTURE].imageView;
    contents[COMBINED_SAMPLER].sampler = contents[REPEATING_SAMPLER].sampler;
    VkDescriptorSet set = make_set(r, types, IMAGE_BINDINGS, layout);
    for (uint32_t binding = 0; binding < IMAGE_BINDINGS; binding++) {
        contents[binding].imageLayout = VK_IMAGE_LAYOUT_GENERAL;
        VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET),
                                      .dstSet = set,
                                      .dstBinding = binding,
                                      .descriptorCount = 1,
                                      .descriptorType = types[binding],
                                      .pImageInfo = &contents[binding]};
        vkUpdateDescriptorSets(r->device, 1, &write, 0, NULL);
    }
    return set;
}

static Layout make_layout(const Runner *r, VkDescriptorType buffer_type, VkDescriptorSet images,
                          VkDescriptorSetLayout images_layout) {
    VkDescriptorType types[BINDINGS];
    for (uint32_t i = 0; i < BINDINGS; i++)
        types[i] = buffer_type;
    VkDescriptorSetLayout set_layouts[] = {VK_NULL_HANDLE, images_layout};
    Layout layout = {buffer_type, .sets = {make_set(r, types, BINDINGS, &set_layouts[0]), images}};
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(VkDeviceAddress)};
    VkPipelineLayoutCreateInfo info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 2,
                                       .pSetLayouts = set_layouts, .pushConstantRangeCount = 1,
                                       .pPushConstantRanges = &range};
    VULKAN(vkCreatePipelineLayout(r->device, &info, NULL, &layout.handle));
    return layout;
}

static VkPipelineShaderStageCreateInfo make_stage(const Runner *r, const Message *job, uint32_t part,
                                                  VkShaderStageFlagBits kind,
                                                  const VkSpecializationInfo *specialization) {
    VkShaderModuleCreateInfo module = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = job->parts[part].size,
                                       .pCode = job->parts[part].bytes};
    VkPipelineShaderStageCreateInfo stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = kind,
                                             .pName = job->parts[ENTRY_NAME].bytes,
                                             .pSpecializationInfo = specialization};
    VULKAN(vkCreateShaderModule(r->device, &module, NULL, &stage.module));
    return stage;
}

static VkPipeline make_compute_pipeline(const Runner *r, const Message *job,
                                        const VkSpecializationInfo *spec) {
    VkComputePipelineCreateInfo info = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = r->dispatch.handle,
                                        .stage =
                                            make_stage(r, job, MODULE, VK_SHADER_STAGE_COMPUTE_BIT, spec)};
    VkPipeline pipeline;
    VULKAN(vkCreateComputePipelines(r->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkDestroyShaderModule(r->device, info.stage.module, NULL);
    return pipeline;
}

static VkPipeline make_graphics_pipeline(const Runner *r, const Message *job,
                                         const VkSpecializationInfo *spec) {
    VkPipelineShaderStageCreateInfo stages[] = {
        make_stage(r, job, MODULE, VK_SHADER_STAGE_VERTEX_BIT, spec),
        make_stage(r, job, FRAGMENT_MODULE, VK_SHADER_STAGE_FRAGMENT_BIT, spec)};
    VkFormat vec4 = VK_FORMAT_R32G32B32A32_SFLOAT;
    VkPipelineVertexInputStateCreateInfo input = {
        TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO), .vertexBindingDescriptionCount = 1,
        .pVertexBindingDescriptions = &(VkVertexInputBindingDescription){.stride = TEXEL_SIZE},
        .vertexAttributeDescriptionCount = 1,
        .pVertexAttributeDescriptions = &(VkVertexInputAttributeDescription){.format = vec4}};
    VkPipelineInputAssemblyStateCreateInfo points = {TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
                                                     .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
    VkPipelineViewportStateCreateInfo viewport = {
        TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .viewportCount = 1,
        .pViewports = &(VkViewport){.width = POINTS, .height = 1, .maxDepth = 1}, .scissorCount = 1,
        .pScissors = &(VkRect2D){.extent = {POINTS, 1}}};
    VkPipelineRasterizationStateCreateInfo raster = {TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
                                                     .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineColorBlendAttachmentState replace = {.colorWriteMask =
                                                       VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                                                       VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT};
    VkPipelineColorBlendStateCreateInfo blend = {TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
                                                 .attachmentCount = 1, .pAttachments = &replace};
    VkPipelineRenderingCreateInfo rendering = {TYPE(PIPELINE_RENDERING_CREATE_INFO),
                                               .colorAttachmentCount = 1, .pColorAttachmentFormats = &vec4};
    VkGraphicsPipelineCreateInfo info = {TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                                         .pNext = &rendering,
                                         .stageCount = 2,
                                         .pStages = stages,
                                         .pVertexInputState = &input,
                                         .pInputAssemblyState = &points,
                                         .pViewportState = &viewport,
                                         .pRasterizationState = &raster,
                                         .pMultisampleState = &samples,
                                         .pColorBlendState = &blend,
                                         .layout = r->draw.handle};
    VkPipeline pipeline;
    VULKAN(vkCreateGraphicsPipelines(r->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    for (uint32_t i = 0; i < info.stageCount; i++)
        vkDestroyShaderModule(r->device, stages[i].module, NULL);
    return pipeline;
}

// `mapped` is where the buffer's bytes can be read afterwards.
static Buffer make_buffer(const Runner *r, Part contents, Part *mapped) {
    VkBufferCreateInfo info = {
        TYPE(BUFFER_CREATE_INFO), .size = contents.size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    Buffer buffer;
    VULKAN(vkCreateBuffer(r->device, &info, NULL, &buffer.handle));
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(r->device, buffer.handle, &requirements);
    buffer.memory = allocate(r, requirements.size, &mapped->bytes);
    VULKAN(vkBindBufferMemory(r->device, buffer.handle, buffer.memory, 0));
    mapped->size = contents.size;
    memcpy(mapped->bytes, contents.bytes, contents.size);
    return buffer;
}

static void bind_buffers(const Runner *r, const Layout *layout, const Buffer *buffers, uint32_t count) {
    for (uint32_t binding = 0; binding < BINDINGS; binding++) {
        VkDescriptorBufferInfo info = {buffers[binding < count ? binding : count - 1].handle, 0,
                                       VK_WHOLE_SIZE};
        VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET),
                                      .dstSet = layout->sets[0],
                                      .dstBinding = binding,
                                      .descriptorCount = 1,
                                      .descriptorType = layout->buffer_type,
                                      .pBufferInfo = &info};
        vkUpdateDescriptorSets(r->device, 1, &write, 0, NULL);
    }
}

static void record_dispatch(const Runner *r, VkBuffer first, uint32_t groups) {
    VkBufferDeviceAddressInfo of_first = {TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = first};
    VkDeviceAddress address = vkGetBufferDeviceAddress(r->device, &of_first);
    vkCmdPushConstants(r->commands, r->dispatch.handle, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof address,
                       &address);
    vkCmdDispatch(r->commands, groups, 1, 1);
}

static void record_draw(const Runner *r, VkBuffer vertices) {
    VkRenderingAttachmentInfo colour = {TYPE(RENDERING_ATTACHMENT_INFO), .imageView = r->picture.view,
                                        .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    VkRenderingInfo info = {TYPE(RENDERING_INFO), .renderArea.extent = {POINTS, 1}, .layerCount = 1,
                            .colorAttachmentCount = 1, .pColorAttachments = &colour};
    vkCmdBeginRendering(r->commands, &info);
    vkCmdBindVertexBuffers(r->commands, 0, 1, &vertices, &(VkDeviceSize){0});
    vkCmdDraw(r->commands, POINTS, 1, 0, 0);
    vkCmdEndRendering(r->commands);
}

static void serve(const Runner *r, const Message *job) {
    uint32_t count = buffer_count(job);
    require(count > 0, "having a buffer");
    bool draws = is_draw(job);
    const Layout *layout = draws ? &r->draw : &r->dispatch;
    VkPipelineBindPoint kind = draws ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE;
    VkSpecializationInfo spec = {(uint32_t)(job->parts[SPEC_ENTRIES].size / sizeof(SpecEntry)),
                                 job->parts[SPEC_ENTRIES].bytes, job->parts[SPEC_DATA].size,
                                 job->parts[SPEC_DATA].bytes};
    VkPipeline pipeline =
        draws ? make_graphics_pipeline(r, job, &spec) : make_compute_pipeline(r, job, &spec);
    Buffer buffers[BINDINGS] = {0};
    Part mapped[BINDINGS];
    for (uint32_t i = 0; i < count; i++)
        buffers[i] = make_buffer(r, job->parts[FIRST_BUFFER + i], &mapped[i]);
    bind_buffers(r, layout, buffers, count);

    begin_commands(r);
    vkCmdBindPipeline(r->commands, kind, pipeline);
    vkCmdBindDescriptorSets(r->commands, kind, layout->handle, 0, 2, layout->sets, 0, NULL);
    if (draws)
        record_draw(r, buffers[count - 1].handle);
    else
        record_dispatch(r, buffers[0].handle, group_count(job));
    run_commands(r);
    if (draws)
        reply(&(Part){r->picture.texels, POINTS * TEXEL_SIZE}, 1);
    else
        reply(mapped, count);

    for (uint32_t i = 0; i < count; i++) {
        vkDestroyBuffer(r->device, buffers[i].handle, NULL);
        vkFreeMemory(r->device, buffers[i].memory, NULL);
    }
    vkDestroyPipeline(r->device, pipeline, NULL);
}

int main(void) {
    Runner r = {0};
    find_device(&r);
    open_device(&r);
    VkDescriptorSetLayout images_layout;
    VkDescriptorSet images = make_image_set(&r, &images_layout);
    r.dispatch = make_layout(&r, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, images, images_layout);
    r.draw = make_layout(&r, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, images, images_layout);
    r.picture = make_image(&r, VK_FORMAT_R32G32B32A32_SFLOAT, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, 1);
    for (Message job = {0}; next_request(&job);)
        serve(&r, &job);
    return 0;
}
