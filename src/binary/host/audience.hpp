// Tells who calls a file's functions, and so which calls can be under way at once.
#pragma once

#include "binary/host/image.hpp"
#include "binary/model/program.hpp"

namespace cbank::binary::host {

enum class audience {
  itself,  ///< It is a program.
  python,  ///< It is an extension that never lets go of the interpreter's lock.
  anyone,
  unknown,  ///< It is an object, which may become part of any of these.
};

audience audience_of(const binary_file& file, const host_image& host);

}  // namespace cbank::binary::host
