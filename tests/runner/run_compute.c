// Runs compute shaders on the CPU's Vulkan driver, as many as are asked for, so that the driver starts once.
//
// A request on standard input is a Request followed by the module, the entry point's name, the map entries,
// the specialisation data and each buffer's size and bytes. The reply is each buffer's bytes afterwards.
// Buffer n is at binding n of set 0, the last one fills the bindings after it, and the push constants hold
// the device address of buffer 0. Any failure ends the process; tests/lavapipe.py is the other end.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

enum { BINDINGS = 8, MOST_DEVICES = 16 };

typedef struct Request {
    uint32_t module_size, name_size, spec_count, spec_data_size, buffer_count, groups;
} Request;

typedef struct Buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    void *bytes;
    uint32_t size;
} Buffer;

typedef struct Runner {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet set;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
} Runner;

static void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "run_compute: failed: %s\n", what);
        exit(1);
    }
}

#define VULKAN(call) require((call) == VK_SUCCESS, #call)
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

static void receive(void *bytes, size_t size) {
    require(fread(bytes, 1, size, stdin) == size, "reading a request");
}

// With a NUL after it.
static void *receive_new(size_t size) {
    void *bytes = calloc(size + 1, 1);
    require(bytes, "allocating memory");
    receive(bytes, size);
    return bytes;
}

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

static void make_layout(Runner *r) {
    VkDescriptorSetLayoutBinding bindings[BINDINGS];
    for (uint32_t i = 0; i < BINDINGS; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo set_layout = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                                  .bindingCount = BINDINGS, .pBindings = bindings};
    VULKAN(vkCreateDescriptorSetLayout(r->device, &set_layout, NULL, &r->set_layout));
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(VkDeviceAddress)};
    VkPipelineLayoutCreateInfo layout = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1,
                                         .pSetLayouts = &r->set_layout, .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &range};
    VULKAN(vkCreatePipelineLayout(r->device, &layout, NULL, &r->layout));

    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, BINDINGS};
    VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1, .poolSizeCount = 1,
                                       .pPoolSizes = &size};
    VULKAN(vkCreateDescriptorPool(r->device, &pool, NULL, &r->descriptor_pool));
    VkDescriptorSetAllocateInfo set = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO),
                                       .descriptorPool = r->descriptor_pool, .descriptorSetCount = 1,
                                       .pSetLayouts = &r->set_layout};
    VULKAN(vkAllocateDescriptorSets(r->device, &set, &r->set));
}

static VkPipeline receive_pipeline(const Runner *r, const Request *request) {
    uint32_t *code = receive_new(request->module_size);
    char *name = receive_new(request->name_size);
    VkSpecializationMapEntry *entries = receive_new(request->spec_count * sizeof *entries);
    void *data = receive_new(request->spec_data_size);

    VkShaderModuleCreateInfo module = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = request->module_size,
                                       .pCode = code};
    VkSpecializationInfo specialization = {request->spec_count, entries, request->spec_data_size, data};
    VkComputePipelineCreateInfo info = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = r->layout,
                                        .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = name,
                                                  .pSpecializationInfo = &specialization}};
    VkPipeline pipeline;
    VULKAN(vkCreateShaderModule(r->device, &module, NULL, &info.stage.module));
    VULKAN(vkCreateComputePipelines(r->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkDestroyShaderModule(r->device, info.stage.module, NULL);
    free(data);
    free(entries);
    free(name);
    free(code);
    return pipeline;
}

// Lavapipe has one type of memory, which the host can map.
static Buffer receive_buffer(const Runner *r) {
    Buffer buffer;
    receive(&buffer.size, sizeof buffer.size);
    VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = buffer.size,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                        VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    VULKAN(vkCreateBuffer(r->device, &info, NULL, &buffer.handle));
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(r->device, buffer.handle, &requirements);
    VkMemoryAllocateFlagsInfo flags = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo memory = {TYPE(MEMORY_ALLOCATE_INFO), .pNext = &flags,
                                   .allocationSize = requirements.size};
    VULKAN(vkAllocateMemory(r->device, &memory, NULL, &buffer.memory));
    VULKAN(vkBindBufferMemory(r->device, buffer.handle, buffer.memory, 0));
    VULKAN(vkMapMemory(r->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.bytes));
    receive(buffer.bytes, buffer.size);
    return buffer;
}

static void bind_buffers(const Runner *r, const Buffer *buffers, uint32_t count) {
    for (uint32_t binding = 0; binding < BINDINGS; binding++) {
        VkDescriptorBufferInfo info = {buffers[binding < count ? binding : count - 1].handle, 0,
                                       VK_WHOLE_SIZE};
        VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET),
                                      .dstSet = r->set,
                                      .dstBinding = binding,
                                      .descriptorCount = 1,
                                      .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                      .pBufferInfo = &info};
        vkUpdateDescriptorSets(r->device, 1, &write, 0, NULL);
    }
}

static void dispatch(const Runner *r, VkPipeline pipeline, VkBuffer first, uint32_t groups) {
    VkBufferDeviceAddressInfo of_first = {TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = first};
    VkDeviceAddress address = vkGetBufferDeviceAddress(r->device, &of_first);
    VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO)};
    VULKAN(vkBeginCommandBuffer(r->commands, &begin));
    vkCmdBindPipeline(r->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(r->commands, VK_PIPELINE_BIND_POINT_COMPUTE, r->layout, 0, 1, &r->set, 0, NULL);
    vkCmdPushConstants(r->commands, r->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof address, &address);
    vkCmdDispatch(r->commands, groups, 1, 1);
    VULKAN(vkEndCommandBuffer(r->commands));
    VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &r->commands};
    VULKAN(vkQueueSubmit(r->queue, 1, &submit, VK_NULL_HANDLE));
    VULKAN(vkQueueWaitIdle(r->queue));
    VULKAN(vkResetCommandPool(r->device, r->command_pool, 0));
}

static void serve(const Runner *r, const Request *request) {
    require(request->buffer_count >= 1 && request->buffer_count <= BINDINGS, "having 1 to 8 buffers");
    VkPipeline pipeline = receive_pipeline(r, request);
    Buffer buffers[BINDINGS];
    for (uint32_t i = 0; i < request->buffer_count; i++)
        buffers[i] = receive_buffer(r);
    bind_buffers(r, buffers, request->buffer_count);
    dispatch(r, pipeline, buffers[0].handle, request->groups);
    for (uint32_t i = 0; i < request->buffer_count; i++) {
        fwrite(buffers[i].bytes, 1, buffers[i].size, stdout);
        vkDestroyBuffer(r->device, buffers[i].handle, NULL);
        vkFreeMemory(r->device, buffers[i].memory, NULL);
    }
    vkDestroyPipeline(r->device, pipeline, NULL);
    require(fflush(stdout) == 0, "writing a reply");
}

int main(void) {
    Runner runner = {0};
    find_device(&runner);
    open_device(&runner);
    make_layout(&runner);
    for (Request request; fread(&request, sizeof request, 1, stdin) == 1;)
        serve(&runner, &request);
    return 0;
}
