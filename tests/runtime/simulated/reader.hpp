#pragma once

// gpu/reader.cu, for the simulator.

#include <algorithm>
#include <numeric>

#include "device/constants.hpp"
#include "simulated/file.hpp"
#include "simulated/machine.hpp"

namespace probe {
namespace {

template <int Number>
class simulated_reader {
 public:
  simulated_reader() {
    own = &file_;
    file_.declare<params_cbank_tag>(params, {});
    file_.declare<weights_cbank_tag>(weights, {});
    file_.declare<gravity_cbank_tag>(gravity, {0, 0, -9.8F});
    file_.declare<pattern_cbank_tag>(pattern, {});
    file_.declare<holders_cbank_tag>(holders, {});
    file_.declare<pointer_cbank_tag>(pointer, {});
    file_.declare<boxes_cbank_tag>(boxes, {}, sizeof(holder));
    file_.declare<transition_cbank_tag>(transition, {}, sizeof(double));
    file_.declare<counts_cbank_tag>(counts, {}, sizeof(int));
    add_reader({look, verify, count});
  }

 private:
  template <class Kernel>
  static void launch(cudaStream_t stream, Kernel kernel) {
    simulated::locked()->enqueue(stream, [kernel] { return kernel(), true; });
  }

  static void look(view* out, cudaStream_t stream) {
    launch(stream, [out, p = own->on_device(params), w = own->on_device(weights),
                    g = own->on_device(gravity), t = own->on_device(transition)] {
      *out = {*p, {}, {}, t->size(), std::accumulate(t->begin(), t->end(), 0.0), t->data()};
      std::ranges::copy(*w, out->weights);
      std::ranges::copy(*g, out->gravity);
    });
  }

  static void verify(int expected, int* wrong, cudaStream_t stream) {
    launch(stream, [=, values = *own->on_device(pattern)] {
      if (std::count(values, values + 256, expected) != 256) ++*wrong;
    });
  }

  static void count(cudaStream_t stream) {
    launch(stream, [all = own->on_device(counts)] {
      for (int& counter : *all) ++counter;
    });
  }

  static inline simulated::file* own = nullptr;
  simulated::file file_;
};

}  // namespace
}  // namespace probe
