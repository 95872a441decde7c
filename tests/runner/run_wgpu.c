// Runs shaders on wgpu, which translates each with naga before the CPU's Vulkan driver sees it.
//
// job.h says what a request means. One with no buffers asks only whether wgpu accepts the module. wgpu takes
// specialisation constants as numbers, so each is read as an unsigned word.
#include "job.h"

#include <stdio.h>
#include <string.h>
#include <wgpu.h>

enum { MOST_CONSTANTS = 16, ERROR_SIZE = 2000, KEY_SIZE = 12, COPY_ROW_SIZE = 256 };

// Dispatches and draws each have one, since their buffers differ in kind.
typedef struct Layout {
    WGPUBindGroupLayout buffers;
    WGPUBindGroup images;
    WGPUPipelineLayout handle;
} Layout;

typedef struct Runner {
    WGPUDevice device;
    WGPUQueue queue;
    Layout dispatch, draw;
    WGPUTexture picture;
    WGPUTextureView picture_view;
    WGPUBuffer picture_copy;
    char error[ERROR_SIZE]; // the first of the job at hand
} Runner;

typedef struct Constants {
    WGPUConstantEntry entries[MOST_CONSTANTS];
    char keys[MOST_CONSTANTS][KEY_SIZE];
    size_t count;
} Constants;

static void take_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter, WGPUStringView why, void *out,
                         void *unused) {
    (void)why, (void)unused;
    require(status == WGPURequestAdapterStatus_Success, "finding lavapipe");
    *(WGPUAdapter *)out = adapter;
}

static void take_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView why, void *out,
                        void *unused) {
    (void)unused;
    if (status != WGPURequestDeviceStatus_Success)
        fwrite(why.data, 1, why.length, stderr);
    require(device, "opening a device");
    *(WGPUDevice *)out = device;
}

static void keep_error(const WGPUDevice *device, WGPUErrorType type, WGPUStringView why, void *runner,
                       void *unused) {
    (void)device, (void)type, (void)unused;
    Runner *r = runner;
    if (!r->error[0])
        snprintf(r->error, sizeof r->error, "%.*s", (int)why.length, why.data);
}

static void check_mapped(WGPUMapAsyncStatus status, WGPUStringView why, void *unused, void *unused_too) {
    (void)why, (void)unused, (void)unused_too;
    require(status == WGPUMapAsyncStatus_Success, "mapping a buffer");
}

static void open_device(Runner *r) {
    static const WGPUFeatureName wanted[] = {
        WGPUFeatureName_ShaderF16, (WGPUFeatureName)WGPUNativeFeature_ShaderF64,
        (WGPUFeatureName)WGPUNativeFeature_ShaderInt64,
        (WGPUFeatureName)WGPUNativeFeature_MappablePrimaryBuffers,
        (WGPUFeatureName)WGPUNativeFeature_TextureAdapterSpecificFormatFeatures};
    WGPUInstanceExtras only_vulkan = {.chain.sType = (WGPUSType)WGPUSType_InstanceExtras,
                                      .backends = WGPUInstanceBackend_Vulkan,
                                      .flags = WGPUInstanceFlag_DiscardHalLabels};
    WGPUInstance instance = wgpuCreateInstance(&(WGPUInstanceDescriptor){.nextInChain = &only_vulkan.chain});
    WGPUAdapter adapter = NULL;
    wgpuInstanceRequestAdapter(
        instance, &(WGPURequestAdapterOptions){.forceFallbackAdapter = true},
        (WGPURequestAdapterCallbackInfo){.callback = take_adapter, .userdata1 = &adapter});
    WGPUFeatureName features[sizeof wanted / sizeof *wanted];
    WGPUDeviceDescriptor info = {.requiredFeatures = features,
                                 .uncapturedErrorCallbackInfo = {.callback = keep_error, .userdata1 = r}};
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++)
        if (wgpuAdapterHasFeature(adapter, wanted[i]))
            features[info.requiredFeatureCount++] = wanted[i];
    wgpuAdapterRequestDevice(
        adapter, &info, (WGPURequestDeviceCallbackInfo){.callback = take_device, .userdata1 = &r->device});
    r->queue = wgpuDeviceGetQueue(r->device);
}

static WGPUTexture make_image(const Runner *r, WGPUTextureFormat format, WGPUTextureUsage usage,
                              uint32_t height) {
    WGPUTextureDescriptor info = {.usage = usage,
                                  .dimension = WGPUTextureDimension_2D,
                                  .size = {SIDE, height, 1},
                                  .format = format,
                                  .mipLevelCount = 1,
                                  .sampleCount = 1};
    return wgpuDeviceCreateTexture(r->device, &info);
}

static WGPUTextureView make_texture(const Runner *r, uint32_t binding) {
    WGPUTexture texture = make_image(r, WGPUTextureFormat_RGBA32Float,
                                     WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst, SIDE);
    float texels[SIDE][SIDE * 4];
    for (uint32_t y = 0; y < SIDE; y++)
        fill_texture_row(texels[y], binding, y);
    wgpuQueueWriteTexture(
        r->queue, &(WGPUTexelCopyTextureInfo){.texture = texture, .aspect = WGPUTextureAspect_All}, texels,
        sizeof texels, &(WGPUTexelCopyBufferLayout){0, sizeof *texels, SIDE}, &(WGPUExtent3D){SIDE, SIDE, 1});
    return wgpuTextureCreateView(texture, NULL);
}

static WGPUSampler make_sampler(const Runner *r, WGPUAddressMode mode) {
    WGPUSamplerDescriptor info = {.addressModeU = mode, .addressModeV = mode, .maxAnisotropy = 1};
    return wgpuDeviceCreateSampler(r->device, &info);
}

// With the first `image_count` bindings of set 1.
static Layout make_layout(const Runner *r, WGPUShaderStage stages, WGPUBufferBindingType buffer_type,
                          uint32_t image_count) {
    WGPUBindGroupLayoutEntry buffers[BINDINGS];
    for (uint32_t i = 0; i < BINDINGS; i++)
        buffers[i] =
            (WGPUBindGroupLayoutEntry){.binding = i, .visibility = stages, .buffer.type = buffer_type};
    WGPUTextureBindingLayout texture = {.sampleType = WGPUTextureSampleType_UnfilterableFloat,
                                        .viewDimension = WGPUTextureViewDimension_2D};
    WGPUBindGroupLayoutEntry images[] = {
        [FIRST_TEXTURE].texture = texture,
        [SECOND_TEXTURE].texture = texture,
        [REPEATING_SAMPLER].sampler.type = WGPUSamplerBindingType_NonFiltering,
        [CLAMPING_SAMPLER].sampler.type = WGPUSamplerBindingType_NonFiltering,
        [CANVAS].storageTexture = {.access = WGPUStorageTextureAccess_ReadWrite,
                                   .format = WGPUTextureFormat_R32Uint,
                                   .viewDimension = WGPUTextureViewDimension_2D}};
    WGPUTexture canvas = make_image(r, WGPUTextureFormat_R32Uint, WGPUTextureUsage_StorageBinding, SIDE);
    WGPUBindGroupEntry contents[] = {[FIRST_TEXTURE].textureView = make_texture(r, FIRST_TEXTURE),
                                     [SECOND_TEXTURE].textureView = make_texture(r, SECOND_TEXTURE),
                                     [REPEATING_SAMPLER].sampler = make_sampler(r, WGPUAddressMode_Repeat),
                                     [CLAMPING_SAMPLER].sampler =
                                         make_sampler(r, WGPUAddressMode_ClampToEdge),
                                     [CANVAS].textureView = wgpuTextureCreateView(canvas, NULL)};
    for (uint32_t i = 0; i < image_count; i++) {
        images[i].binding = contents[i].binding = i;
        images[i].visibility = stages;
    }
    WGPUBindGroupLayoutDescriptor buffer_set = {.entryCount = BINDINGS, .entries = buffers};
    WGPUBindGroupLayoutDescriptor image_set = {.entryCount = image_count, .entries = images};
    WGPUBindGroupLayout sets[] = {wgpuDeviceCreateBindGroupLayout(r->device, &buffer_set),
                                  wgpuDeviceCreateBindGroupLayout(r->device, &image_set)};
    WGPUBindGroupDescriptor group = {.layout = sets[1], .entryCount = image_count, .entries = contents};
    WGPUPipelineLayoutDescriptor both = {.bindGroupLayoutCount = 2, .bindGroupLayouts = sets};
    return (Layout){sets[0], wgpuDeviceCreateBindGroup(r->device, &group),
                    wgpuDeviceCreatePipelineLayout(r->device, &both)};
}

static WGPUBuffer make_buffer(const Runner *r, uint32_t size) {
    WGPUBufferDescriptor info = {.size = size,
                                 .usage = WGPUBufferUsage_Storage | WGPUBufferUsage_Uniform |
                                          WGPUBufferUsage_Vertex | WGPUBufferUsage_CopyDst |
                                          WGPUBufferUsage_MapRead};
    return wgpuDeviceCreateBuffer(r->device, &info);
}

// Waits for the queue. The bytes last until the buffer is unmapped or released.
static Part read_buffer(const Runner *r, WGPUBuffer buffer, uint32_t size) {
    wgpuBufferMapAsync(buffer, WGPUMapMode_Read, 0, size,
                       (WGPUBufferMapCallbackInfo){.callback = check_mapped});
    wgpuDevicePoll(r->device, true, NULL);
    return (Part){(void *)wgpuBufferGetConstMappedRange(buffer, 0, size), size};
}

static WGPUShaderModule make_module(const Runner *r, Part code) {
    WGPUShaderSourceSPIRV source = {.chain.sType = WGPUSType_ShaderSourceSPIRV,
                                    .codeSize = code.size / (uint32_t)sizeof(uint32_t),
                                    .code = code.bytes};
    return wgpuDeviceCreateShaderModule(r->device,
                                        &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain});
}

static void read_constants(const Message *job, Constants *constants) {
    const SpecEntry *entries = job->parts[SPEC_ENTRIES].bytes;
    constants->count = job->parts[SPEC_ENTRIES].size / sizeof *entries;
    require(constants->count <= MOST_CONSTANTS, "having few enough constants");
    for (size_t i = 0; i < constants->count; i++) {
        uint32_t word;
        require(entries[i].size == sizeof word, "having only 32-bit constants");
        memcpy(&word, (const char *)job->parts[SPEC_DATA].bytes + entries[i].offset, sizeof word);
        snprintf(constants->keys[i], KEY_SIZE, "%u", entries[i].id);
        constants->entries[i] = (WGPUConstantEntry){.key = {constants->keys[i], WGPU_STRLEN}, .value = word};
    }
}

static void record_dispatch(const Runner *r, const Message *job, WGPUProgrammableStageDescriptor stage,
                            WGPUBindGroup buffers, WGPUCommandEncoder encoder) {
    WGPUComputePipelineDescriptor info = {.layout = r->dispatch.handle, .compute = stage};
    WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(r->device, &info);
    if (!r->error[0]) {
        WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
        wgpuComputePassEncoderSetPipeline(pass, pipeline);
        wgpuComputePassEncoderSetBindGroup(pass, 0, buffers, 0, NULL);
        wgpuComputePassEncoderSetBindGroup(pass, 1, r->dispatch.images, 0, NULL);
        wgpuComputePassEncoderDispatchWorkgroups(pass, group_count(job), 1, 1);
        wgpuComputePassEncoderEnd(pass);
        wgpuComputePassEncoderRelease(pass);
    }
    wgpuComputePipelineRelease(pipeline);
}

// NULL if wgpu refuses the fragment shader.
static WGPURenderPipeline make_graphics_pipeline(const Runner *r, const Message *job,
                                                 WGPUProgrammableStageDescriptor stage) {
    WGPUVertexBufferLayout vertices = {WGPUVertexStepMode_Vertex, TEXEL_SIZE, 1,
                                       &(WGPUVertexAttribute){.format = WGPUVertexFormat_Float32x4}};
    WGPUColorTargetState target = {.format = WGPUTextureFormat_RGBA32Float,
                                   .writeMask = WGPUColorWriteMask_All};
    WGPUFragmentState fragment = {NULL,
                                  make_module(r, job->parts[FRAGMENT_MODULE]),
                                  stage.entryPoint,
                                  stage.constantCount,
                                  stage.constants,
                                  1,
                                  &target};
    WGPURenderPipelineDescriptor info = {
        .layout = r->draw.handle,
        .vertex = {NULL, stage.module, stage.entryPoint, stage.constantCount, stage.constants, 1, &vertices},
        .primitive.topology = WGPUPrimitiveTopology_PointList,
        .multisample = {.count = 1, .mask = UINT32_MAX},
        .fragment = &fragment};
    WGPURenderPipeline pipeline = r->error[0] ? NULL : wgpuDeviceCreateRenderPipeline(r->device, &info);
    wgpuShaderModuleRelease(fragment.module);
    return pipeline;
}

static void record_draw(const Runner *r, WGPURenderPipeline pipeline, WGPUBindGroup buffers,
                        WGPUBuffer vertices, WGPUCommandEncoder encoder) {
    WGPURenderPassColorAttachment colour = {.view = r->picture_view,
                                            .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                            .loadOp = WGPULoadOp_Clear,
                                            .storeOp = WGPUStoreOp_Store};
    WGPURenderPassDescriptor info = {.colorAttachmentCount = 1, .colorAttachments = &colour};
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(encoder, &info);
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, buffers, 0, NULL);
    wgpuRenderPassEncoderSetBindGroup(pass, 1, r->draw.images, 0, NULL);
    wgpuRenderPassEncoderSetVertexBuffer(pass, 0, vertices, 0, WGPU_WHOLE_SIZE);
    wgpuRenderPassEncoderDraw(pass, POINTS, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
    WGPUTexelCopyTextureInfo from = {.texture = r->picture, .aspect = WGPUTextureAspect_All};
    WGPUTexelCopyBufferInfo to = {{0, COPY_ROW_SIZE, 1}, r->picture_copy};
    wgpuCommandEncoderCopyTextureToBuffer(encoder, &from, &to, &(WGPUExtent3D){POINTS, 1, 1});
}

static WGPUBindGroup bind_buffers(const Runner *r, const Layout *layout, const WGPUBuffer *buffers,
                                  uint32_t count) {
    WGPUBindGroupEntry entries[BINDINGS];
    for (uint32_t i = 0; i < BINDINGS; i++)
        entries[i] = (WGPUBindGroupEntry){
            .binding = i, .buffer = buffers[i < count ? i : count - 1], .size = WGPU_WHOLE_SIZE};
    WGPUBindGroupDescriptor info = {.layout = layout->buffers, .entryCount = BINDINGS, .entries = entries};
    return wgpuDeviceCreateBindGroup(r->device, &info);
}

// Submits nothing if wgpu refuses the pipeline.
static void submit(const Runner *r, const Message *job, WGPUShaderModule module, const WGPUBuffer *buffers,
                   uint32_t count) {
    Constants constants;
    read_constants(job, &constants);
    WGPUProgrammableStageDescriptor stage = {
        NULL, module, {job->parts[ENTRY_NAME].bytes, WGPU_STRLEN}, constants.count, constants.entries};
    WGPUBindGroup group = bind_buffers(r, is_draw(job) ? &r->draw : &r->dispatch, buffers, count);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(r->device, NULL);
    if (is_draw(job)) {
        WGPURenderPipeline pipeline = make_graphics_pipeline(r, job, stage);
        if (!r->error[0])
            record_draw(r, pipeline, group, buffers[count - 1], encoder);
        if (pipeline)
            wgpuRenderPipelineRelease(pipeline);
    } else {
        record_dispatch(r, job, stage, group, encoder);
    }
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    if (!r->error[0])
        wgpuQueueSubmit(r->queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
    wgpuBindGroupRelease(group);
}

static void serve(Runner *r, const Message *job) {
    r->error[0] = '\0';
    uint32_t count = buffer_count(job);
    const Part *contents = &job->parts[FIRST_BUFFER];
    WGPUBuffer buffers[BINDINGS];
    for (uint32_t i = 0; i < count; i++) {
        buffers[i] = make_buffer(r, contents[i].size);
        wgpuQueueWriteBuffer(r->queue, buffers[i], 0, contents[i].bytes, contents[i].size);
    }
    WGPUShaderModule module = make_module(r, job->parts[MODULE]);
    if (count && !r->error[0])
        submit(r, job, module, buffers, count);

    Part results[BINDINGS];
    if (r->error[0]) {
        refuse(r->error);
    } else if (count && is_draw(job)) {
        results[0] = read_buffer(r, r->picture_copy, POINTS * TEXEL_SIZE);
        reply(results, 1);
        wgpuBufferUnmap(r->picture_copy);
    } else {
        for (uint32_t i = 0; i < count; i++)
            results[i] = read_buffer(r, buffers[i], contents[i].size);
        reply(results, count);
    }
    wgpuShaderModuleRelease(module);
    for (uint32_t i = 0; i < count; i++)
        wgpuBufferRelease(buffers[i]);
}

int main(void) {
    Runner r = {0};
    open_device(&r);
    r.dispatch = make_layout(&r, WGPUShaderStage_Compute, WGPUBufferBindingType_Storage, CANVAS + 1);
    r.draw = make_layout(&r, WGPUShaderStage_Vertex | WGPUShaderStage_Fragment, WGPUBufferBindingType_Uniform,
                         CANVAS);
    r.picture = make_image(&r, WGPUTextureFormat_RGBA32Float,
                           WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc, 1);
    r.picture_view = wgpuTextureCreateView(r.picture, NULL);
    r.picture_copy = make_buffer(&r, COPY_ROW_SIZE);
    require(!r.error[0], r.error);
    for (Message job = {0}; next_request(&job);)
        serve(&r, &job);
    return 0;
}
