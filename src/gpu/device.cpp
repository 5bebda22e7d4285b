#include "gpu/device.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "base/errors.h"
#include "gpu/functions.h"
#include "gpu/library.h"

namespace lusine::gpu {
namespace {

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, void (*)(Handle)>;

// Transfers go in parts of this size, so that they need no second copy of a large column.
constexpr std::size_t transfer_words = std::size_t{1} << 20;
// Shaders work out addresses in 32 bits.
constexpr std::uint64_t most_buffer_bytes = (std::uint64_t{1} << 31) - 256;

constexpr std::uint64_t bytes(std::uint64_t words) { return words * sizeof(Word); }

class WgpuDevice final : public Device {
 public:
  explicit WgpuDevice(const Adapter& adapter) : name_(adapter.name), software_(adapter.type == WGPUAdapterType_CPU) {
    wgpu_.AdapterGetLimits(adapter.handle, &limits_);
    const WGPUDeviceDescriptor descriptor{
        .requiredLimits = &limits_,
        .deviceLostCallbackInfo = {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = note_loss, .userdata1 = this},
        .uncapturedErrorCallbackInfo = {.callback = note_error, .userdata1 = this}};
    // wgpu-native answers before it returns.
    wgpu_.AdapterRequestDevice(adapter.handle, &descriptor,
                               {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = take_device, .userdata1 = this});
    check("could not be opened");
    queue_.reset(wgpu_.DeviceGetQueue(device_.get()));
    staging_ = make_buffer(transfer_words, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  }

  std::string name() const override { return name_; }

  Limits limits() const override {
    const std::uint64_t most =
        std::min({limits_.maxStorageBufferBindingSize, limits_.maxBufferSize, most_buffer_bytes});
    Limits limits{.buffer_words = static_cast<Word>(most / sizeof(Word))};
    if (software_) limits.total_words = machine_bytes() / sizeof(Word);
    return limits;
  }

  void add_buffer(Word words) override {
    const WGPUBufferUsage indirect = buffers_.size() == launch_buffer ? WGPUBufferUsage_Indirect : 0;
    buffers_.push_back(
        make_buffer(words, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst | indirect));
  }

  void clear(Word buffer) override {
    encode([&](WGPUCommandEncoder encoder) {
      wgpu_.CommandEncoderClearBuffer(encoder, buffers_[buffer].get(), 0, WGPU_WHOLE_SIZE);
    });
  }

  void write(Word buffer, Word offset, std::span<const Word> words) override {
    for (std::size_t done = 0; done < words.size(); done += transfer_words) {
      if (done > 0) {
        encode([](WGPUCommandEncoder) {});
        wgpu_.DevicePoll(device_.get(), true, nullptr);
      }
      const std::size_t count = std::min(transfer_words, words.size() - done);
      wgpu_.QueueWriteBuffer(queue_.get(), buffers_[buffer].get(), bytes(offset + done), &words[done], bytes(count));
    }
  }

  void read(Word buffer, Word offset, std::span<Word> words) override {
    for (std::size_t done = 0; done < words.size(); done += transfer_words) {
      const std::size_t size = bytes(std::min(transfer_words, words.size() - done));
      encode([&](WGPUCommandEncoder encoder) {
        wgpu_.CommandEncoderCopyBufferToBuffer(encoder, buffers_[buffer].get(), bytes(offset + done), staging_.get(), 0,
                                               size);
      });
      mapped_ = false;
      wgpu_.BufferMapAsync(staging_.get(), WGPUMapMode_Read, 0, size,
                           {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = note_mapping, .userdata1 = this});
      while (!mapped_ && error_.empty()) wgpu_.DevicePoll(device_.get(), true, nullptr);
      check("failed");
      std::memcpy(&words[done], wgpu_.BufferGetConstMappedRange(staging_.get(), 0, size), size);
      wgpu_.BufferUnmap(staging_.get());
    }
  }

  std::size_t prepare(const Dispatch& dispatch, std::string_view shader) override {
    const Owned<WGPUBuffer> arguments =
        make_buffer(dispatch.arguments.size(), WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst);
    wgpu_.QueueWriteBuffer(queue_.get(), arguments.get(), 0, dispatch.arguments.data(),
                           bytes(dispatch.arguments.size()));
    std::vector<WGPUBindGroupEntry> entries{{.binding = 0, .buffer = arguments.get(), .size = WGPU_WHOLE_SIZE}};
    for (const Word buffer : dispatch.buffers) {
      entries.push_back(
          {.binding = static_cast<Word>(entries.size()), .buffer = buffers_[buffer].get(), .size = WGPU_WHOLE_SIZE});
    }
    WGPUBindGroupLayout layout = layout_for(dispatch.buffers.size());
    const WGPUBindGroupDescriptor descriptor{.layout = layout, .entryCount = entries.size(), .entries = entries.data()};
    if (!pipelines_.contains(dispatch.shader)) pipelines_.emplace(dispatch.shader, compile(shader, layout));
    prepared_.push_back({pipelines_.at(dispatch.shader).get(),
                         {wgpu_.DeviceCreateBindGroup(device_.get(), &descriptor), wgpu_.BindGroupRelease},
                         dispatch.workgroups,
                         dispatch.launch});
    check("could not bind a shader");
    return prepared_.size() - 1;
  }

  void submit(std::span<const std::size_t> dispatches) override {
    encode([&](WGPUCommandEncoder encoder) {
      const Owned<WGPUComputePassEncoder> pass(wgpu_.CommandEncoderBeginComputePass(encoder, nullptr),
                                               wgpu_.ComputePassEncoderRelease);
      for (const std::size_t number : dispatches) {
        const Prepared& dispatch = prepared_[number];
        wgpu_.ComputePassEncoderSetPipeline(pass.get(), dispatch.pipeline);
        wgpu_.ComputePassEncoderSetBindGroup(pass.get(), 0, dispatch.bindings.get(), 0, nullptr);
        if (dispatch.launch < 0) {
          wgpu_.ComputePassEncoderDispatchWorkgroups(pass.get(), dispatch.workgroups, 1, 1);
        } else {
          wgpu_.ComputePassEncoderDispatchWorkgroupsIndirect(pass.get(), buffers_[launch_buffer].get(),
                                                             bytes(dispatch.launch));
        }
      }
      wgpu_.ComputePassEncoderEnd(pass.get());
    });
  }

  // Some drivers end a shader's loops after 65,535 turns in all, and say nothing.
  bool runs_long_loops() {
    constexpr Word outer = 3;
    constexpr Word inner = 70'000;
    std::array<Word, 4> words{outer, inner, 0, ~Word{0}};
    add_buffer(words.size());
    write(0, 0, words);
    submit(std::array{prepare({.arguments = {0, 0, 0, 0}, .buffers = {0}}, probe_shader())});
    read(0, 0, words);
    prepared_.clear();
    pipelines_.clear();
    buffers_.clear();
    return words[2] == outer * inner;
  }

 private:
  struct Prepared {
    WGPUComputePipeline pipeline;
    Owned<WGPUBindGroup> bindings;
    Word workgroups;
    std::int32_t launch;
  };

  static std::uint64_t machine_bytes() {
    return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  }

  static void note(void* self, WGPUStringView message) {
    std::string& error = static_cast<WgpuDevice*>(self)->error_;
    if (error.empty()) error = text_of(message);
    if (error.empty()) error = "the driver gave no reason";
  }

  static void note_error(const WGPUDevice*, WGPUErrorType, WGPUStringView message, void* self, void*) {
    note(self, message);
  }

  static void note_loss(const WGPUDevice*, WGPUDeviceLostReason, WGPUStringView message, void* self, void*) {
    note(self, message);
  }

  static void note_mapping(WGPUMapAsyncStatus status, WGPUStringView message, void* self, void*) {
    static_cast<WgpuDevice*>(self)->mapped_ = true;
    if (status != WGPUMapAsyncStatus_Success) note(self, message);
  }

  static void take_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message, void* self,
                          void*) {
    static_cast<WgpuDevice*>(self)->device_.reset(device);
    if (status != WGPURequestDeviceStatus_Success) note(self, message);
  }

  // wgpu-native aborts if it is given an object that it failed to make, so this follows each making.
  void check(std::string_view what) const {
    if (!error_.empty()) throw Failure(fmt::format("the GPU '{}' {}: {}", name_, what, error_));
  }

  Owned<WGPUBuffer> make_buffer(std::uint64_t words, WGPUBufferUsage usage) {
    const WGPUBufferDescriptor descriptor{.usage = usage, .size = bytes(words)};
    Owned<WGPUBuffer> buffer(wgpu_.DeviceCreateBuffer(device_.get(), &descriptor), wgpu_.BufferRelease);
    check("has no room for the program's collections");
    return buffer;
  }

  WGPUBindGroupLayout layout_for(std::size_t storage_buffers) {
    if (!layouts_.contains(storage_buffers)) {
      std::vector<WGPUBindGroupLayoutEntry> entries;
      for (Word binding = 0; binding <= storage_buffers; ++binding) {
        const WGPUBufferBindingType type = binding == 0 ? WGPUBufferBindingType_Uniform : WGPUBufferBindingType_Storage;
        entries.push_back({.binding = binding, .visibility = WGPUShaderStage_Compute, .buffer = {.type = type}});
      }
      const WGPUBindGroupLayoutDescriptor descriptor{.entryCount = entries.size(), .entries = entries.data()};
      layouts_.try_emplace(storage_buffers, wgpu_.DeviceCreateBindGroupLayout(device_.get(), &descriptor),
                           wgpu_.BindGroupLayoutRelease);
      check("cannot bind enough buffers");
    }
    return layouts_.at(storage_buffers).get();
  }

  Owned<WGPUComputePipeline> compile(std::string_view shader, WGPUBindGroupLayout bindings) {
    const WGPUShaderSourceWGSL source{.chain = {.sType = WGPUSType_ShaderSourceWGSL},
                                      .code = {std::to_address(shader.begin()), shader.size()}};
    const WGPUShaderModuleDescriptor module_descriptor{.nextInChain = &source.chain};
    const Owned<WGPUShaderModule> module(wgpu_.DeviceCreateShaderModule(device_.get(), &module_descriptor),
                                         wgpu_.ShaderModuleRelease);
    check("refused a shader");
    const WGPUPipelineLayoutDescriptor layout_descriptor{.bindGroupLayoutCount = 1, .bindGroupLayouts = &bindings};
    const Owned<WGPUPipelineLayout> layout(wgpu_.DeviceCreatePipelineLayout(device_.get(), &layout_descriptor),
                                           wgpu_.PipelineLayoutRelease);
    const WGPUComputePipelineDescriptor descriptor{
        .layout = layout.get(), .compute = {.module = module.get(), .entryPoint = {"main", WGPU_STRLEN}}};
    Owned<WGPUComputePipeline> pipeline(wgpu_.DeviceCreateComputePipeline(device_.get(), &descriptor),
                                        wgpu_.ComputePipelineRelease);
    check("could not compile a shader");
    return pipeline;
  }

  template <typename Record>
  void encode(const Record& record) {
    check("failed");
    const Owned<WGPUCommandEncoder> encoder(wgpu_.DeviceCreateCommandEncoder(device_.get(), nullptr),
                                            wgpu_.CommandEncoderRelease);
    record(encoder.get());
    const Owned<WGPUCommandBuffer> commands(wgpu_.CommandEncoderFinish(encoder.get(), nullptr),
                                            wgpu_.CommandBufferRelease);
    check("refused a command");
    WGPUCommandBuffer handle = commands.get();
    wgpu_.QueueSubmit(queue_.get(), 1, &handle);
  }

  const Library& wgpu_ = library();
  std::string name_;
  bool software_;
  WGPULimits limits_{};
  std::string error_;
  bool mapped_ = false;
  Owned<WGPUDevice> device_{nullptr, wgpu_.DeviceRelease};
  Owned<WGPUQueue> queue_{nullptr, wgpu_.QueueRelease};
  Owned<WGPUBuffer> staging_{nullptr, wgpu_.BufferRelease};
  std::vector<Owned<WGPUBuffer>> buffers_;
  std::map<std::size_t, Owned<WGPUBindGroupLayout>> layouts_;
  std::map<std::size_t, Owned<WGPUComputePipeline>> pipelines_;
  std::vector<Prepared> prepared_;
};

}  // namespace

std::unique_ptr<Device> open_device() {
  std::string problem = "no GPU was found";
  for (const auto adapters : {system_adapters, fallback_adapters}) {
    for (const Adapter& adapter : adapters()) {
      try {
        auto device = std::make_unique<WgpuDevice>(adapter);
        if (device->runs_long_loops()) return device;
        problem = fmt::format("the GPU '{}' ends long loops early, which would give wrong results", adapter.name);
      } catch (const Failure& failure) {
        problem = failure.what();
      }
    }
  }
  throw Failure(
      problem +
      "\nInstall the Vulkan driver for your card, or libvulkan-loader and mesa-lavapipe from conda-forge for a "
      "software one, or use --backend cpu.");
}

}  // namespace lusine::gpu
