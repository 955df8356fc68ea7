#pragma once

// A build of library.cpp, for the life of an object.

#include <dlfcn.h>
#include <gtest/gtest.h>

#include "owners/subject.hpp"

namespace subject {

class loaded_library {
 public:
  explicit loaded_library(const char* path = library_path())
      : handle_(dlopen(path, RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) throw std::runtime_error(dlerror());
  }
  loaded_library(const loaded_library&) = delete;
  loaded_library& operator=(const loaded_library&) = delete;
  ~loaded_library() { EXPECT_EQ(dlclose(handle_), 0); }

  const library_api* operator->() const {
    return reinterpret_cast<const library_api* (*)()>(dlsym(handle_, "subject_library"))();
  }

 private:
  void* handle_;
};

}  // namespace subject
