#pragma once

// The driver entry points that the library looks up, each counted and able to fail on request.

#include "simulated/machine.hpp"

namespace simulated {

inline machine& gpu() { return machine::instance(); }

template <class Out, class Value>
CUresult answer(Out* out, Value value) {
  *out = value;
  return CUDA_SUCCESS;
}

class entry_points {
 public:
  entry_points() {
    add_contexts();
    add_streams();
    add_memory();
    add_graphs();
    add_modules();
  }

  void* find(const std::string& name) const {
    return all_.contains(name) ? all_.at(name) : nullptr;
  }

 private:
  template <class Body, class... Arguments>
  void wrap(const char* name, CUresult (*)(Arguments...)) {
    static const char* const own_name = name;
    all_[name] = reinterpret_cast<void*>(+[](Arguments... arguments) {
      const locked lock;
      // The real driver crashes.
      if (machine::current() == nullptr &&
          std::string_view(own_name).find("Node") != std::string_view::npos)
        return CUDA_ERROR_INVALID_CONTEXT;
      const CUresult status = enter(own_name);
      return status != CUDA_SUCCESS ? status : Body{}(arguments...);
    });
  }
  template <class Body>
  void add(const char* name, Body body) {
    wrap<Body>(name, +body);
  }

  void add_contexts();
  void add_streams();
  void add_memory();
  void add_graphs();
  void add_modules();

  std::map<std::string, void*> all_;
};

}  // namespace simulated
