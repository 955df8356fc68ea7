// Compiles a formula at run time. Its kernel shares a constant and a table with a compiled one.

#include <nvrtc.h>

#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "common/cuda.hpp"
#include "common/program.hpp"
#include "formula/model.hpp"

namespace {

using example::check;
using library = std::unique_ptr<CUlib_st, example::destroy_with<cudaLibraryUnload>>;

__global__ void amplify(float* out) {
  out[threadIdx.x] = model::gain * model::samples[threadIdx.x];
}

std::string compile(const std::string& formula) {
  const std::string source = R"(
    #include "formula/model.hpp"
    extern "C" __global__ void apply(float* out) {
      using model::gain;
      const float x = model::samples[threadIdx.x];
      out[threadIdx.x] = )" + formula +
                             ";\n}";
  const char* const options[] = {"-I" CBANK_HEADERS, "-I" EXAMPLE_HEADERS};
  nvrtcProgram program = nullptr;
  nvrtcCreateProgram(&program, source.c_str(), "formula.cu", 0, nullptr, nullptr);
  const bool compiled = nvrtcCompileProgram(program, 2, options) == NVRTC_SUCCESS;
  std::size_t size = 0;
  (compiled ? nvrtcGetPTXSize : nvrtcGetProgramLogSize)(program, &size);
  std::string text(size, '\0');
  (compiled ? nvrtcGetPTX : nvrtcGetProgramLog)(program, text.data());
  nvrtcDestroyProgram(&program);
  if (!compiled) throw std::invalid_argument(text);
  return text;
}

library load(const std::string& ptx) {
  cudaLibrary_t loaded = nullptr;
  check(cudaLibraryLoadData(&loaded, ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  return library(loaded);
}

void show(const char* label, const void* kernel, unsigned count) {
  const auto results = example::make_pinned_array<float>(count);
  float* out = results.get();
  void* arguments[] = {static_cast<void*>(&out)};
  check(cudaLaunchKernel(kernel, 1, count, arguments));
  check(cudaDeviceSynchronize());
  std::cout << label << ':';
  for (const float result : std::span(out, count)) std::cout << ' ' << result;
  std::cout << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  return example::run("formula", [&] {
    if (argc != 2)
      throw std::invalid_argument("give one formula of x and gain, such as 'gain * x * x'");
    const library module = load(compile(argv[1]));
    cudaKernel_t apply = nullptr;
    check(cudaLibraryGetKernel(&apply, module.get(), "apply"));

    cbank::set(model::samples, {1, 2, 3, 4});
    // These fill the module's copies now, and end before it is unloaded.
    const cbank::attachment links[] = {cbank::attach(model::gain, module.get()),
                                       cbank::attach(model::samples, module.get())};
    for (const float gain : {1.0F, 10.0F}) {
      cbank::set(model::gain, gain);
      show("gain * x", reinterpret_cast<const void*>(amplify), 4);
      show(argv[1], apply, 4);
    }
    return 0;
  });
}
