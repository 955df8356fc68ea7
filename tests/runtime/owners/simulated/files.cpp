// gpu/*.cu, for the simulator.

#include <numeric>

#include "owners/simulated/registered.hpp"
#include "owners/subject.hpp"
#include "simulated/file.hpp"

simulated::registered::registered(image given)
    : wrapper(std::move(given)), handle(__cudaRegisterFatBinary(&wrapper)) {
  const image& code = wrapper.code;
  for (const image::kernel& kernel : code.kernels) {
    __cudaRegisterFunction(handle, kernel.stub, nullptr, kernel.symbol.c_str(), -1, nullptr,
                           nullptr, nullptr, nullptr, nullptr);
  }
  for (const image::variable& variable : code.variables) {
    if (variable.stand_in == nullptr) continue;
    __cudaRegisterVar(handle, variable.stand_in, nullptr, variable.symbol.c_str(), 0,
                      initial_bytes(variable.stand_in)->size(), variable.constant ? 1 : 0, 0);
  }
}

namespace subject {
namespace {

using simulated::operation;
using simulated::variable_finder;

constexpr const char* gain_symbol = "_ZN7subject12_GLOBAL__N_14gainE";
constexpr const char* bias_symbol = "_ZN7subject12_GLOBAL__N_14biasE";
constexpr const char* tone_symbol = "_ZN7subjectL4toneE";
constexpr const char* pitch_symbol = "_ZN7subjectL5pitchE";
constexpr const char* steps_symbol = "_ZN7subjectL5stepsE";
constexpr const char* linked_symbol = "_ZN7subjectL6linkedE";

template <class T>
T argument(void** all, std::size_t index) {
  return *static_cast<T*>(all[index]);
}

int& number(void* address) { return *static_cast<int*>(address); }

operation look_kernel(void** arguments, const variable_finder& find) {
  return [out = argument<reading*>(arguments, 0), g = find(gain_symbol), b = find(bias_symbol),
          t = find(tone_symbol), p = find(pitch_symbol),
          table = static_cast<const cbank::table<int>*>(find(steps_symbol)),
          chained = static_cast<const chain*>(find(linked_symbol))] {
    *out = {number(g),
            number(b),
            number(t),
            number(p),
            std::accumulate(table->begin(), table->end(), 0),
            chained->to != nullptr ? *chained->to : 0};
    return true;
  };
}

operation verify_kernel(void** arguments, const variable_finder& find) {
  return [expected = argument<int>(arguments, 0), wrong = argument<int*>(arguments, 1),
          gain = find(gain_symbol)] {
    if (number(gain) != expected) *wrong = 1;
    return true;
  };
}

/// As a template's may be, this is the stub of a kernel in each file.
const char merged_stub = 0;

class simulated_file {
 public:
  simulated_file() : module_(describe()) {}

  const file& names() const { return names_; }

 private:
  simulated::image describe() {
    file_.declare<tone_cbank_tag>(tone, 0);
    file_.declare<pitch_cbank_tag>(pitch, 0);
    file_.declare<steps_cbank_tag>(steps, {}, sizeof(int));
    file_.declare<linked_cbank_tag>(linked, {});
    return {{{names_.gain, gain_symbol},
             {names_.bias, bias_symbol},
             {file_.stand_in_of(&tone), tone_symbol},
             {file_.stand_in_of(&pitch), pitch_symbol},
             {file_.stand_in_of(&steps), steps_symbol},
             {file_.stand_in_of(&linked), linked_symbol}},
            {{names_.look, "look", look_kernel},
             {names_.verify, "verify", verify_kernel},
             {&merged_stub, "merged", look_kernel}}};
  }

  simulated::file file_;
  char stubs_[2] = {};
  file names_{file_.declare_plain(1), file_.declare_plain(2), &stubs_[0], &stubs_[1]};
  simulated::registered module_;
};

// NOLINTBEGIN(bugprone-throwing-static-initialization)
const simulated_file files[2];
// NOLINTEND(bugprone-throwing-static-initialization)

}  // namespace

const file& first() { return files[0].names(); }
const file& second() { return files[1].names(); }

}  // namespace subject

// As in cudart, it calls another public function. lld and mold wrap that call too.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block,
                                          void** arguments, size_t shared, cudaStream_t on) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared, on);
}
