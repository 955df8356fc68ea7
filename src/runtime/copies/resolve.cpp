#include "runtime/copies/resolve.hpp"

#include <driver_types.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <optional>
#include <set>
#include <span>

#include "runtime/base/library_pins.hpp"
#include "runtime/base/own_call.hpp"
#include "runtime/copies/lookup.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/model/clashes.hpp"
#include "runtime/streams/queue.hpp"

namespace cbank::runtime {
namespace {

/// Its status is success, or one for which `cannot_load` holds.
lookup find_in_file(const variable& copy, const void* stand_in) {
  const lookup found = find_variable(copy.home->original, stand_in, nullptr);
  if (!is_absent(found.status)) return found;
  fail(errc::linking, "cudart does not know the copy in ", place_of(copy),
       ". Either that file's static constructors have not run yet or its destructors have, or "
       "it is no __constant__ variable, or the same -rdc object was linked into two libraries");
}

/// nvcc compiles a file twice, and nothing else checks that both passes lay a type out alike.
void require_same_size(const variable_ref& copy) {
  const cbank_declaration* const declared = copy->declared;
  if (declared == nullptr) return;
  const bool is_table = declared->entry != nullptr;
  const std::size_t on_host = is_table ? declared->entry_size : declared->size;
  std::size_t on_device = 0;
  const int status =
      declared->cudart->find_size(&on_device, is_table ? declared->entry : declared->stand_in);
  if (status != CUDA_SUCCESS) fail_call("cudaGetSymbolSize", status);
  if (on_device == on_host) return;
  fail(errc::layout_mismatch, is_table ? "an entry has " : "it has ", on_host,
       " bytes in host code but ", on_device, " in device code (", place_of(*copy),
       "). Look in its type for members under #ifdef __CUDA_ARCH__, and for [[no_unique_address]]");
}

/// Files that share a stand-in must read one copy, or a write through it would miss the others.
void require_one_link(std::span<const variable_ref> sharers, context& current) {
  if (sharers.size() < 2) return;
  std::optional<CUdeviceptr> first;
  for (const variable_ref& copy : sharers) {
    if (copy->declared == nullptr || copy->declared->probe == nullptr) continue;
    const lookup probe = find_in_file(*copy, copy->declared->probe);
    if (!probe) continue;
    CUdeviceptr read = 0;
    download(&read, probe.address, sizeof read, current.own_stream());
    if (first.value_or(read) != read) {
      fail(errc::linking,
           "two device links in one binary each hold a copy, and CUDA can address only one. "
           "Device-link once (in CMake, take CUDA_RESOLVE_DEVICE_SYMBOLS off the static "
           "libraries), or make them shared libraries");
    }
    first = read;
  }
}

[[noreturn]] void fail_for_lack_of_code(std::span<const variable_ref> in_files, int status) {
  if (in_files.empty()) {
    fail(errc::no_code,
         "no loaded .cu file declares it and no module is attached, so no device has a copy");
  }
  if (status != cudaErrorNoKernelImageForDevice) {
    throw failure(errc::no_code,
                  text("for this GPU the program has only PTX, ",
                       status == cudaErrorUnsupportedPtxVersion
                           ? "from a toolkit that is newer than the driver"
                           : "and the driver's PTX compiler is missing or turned off",
                       ". Build for the GPU's own architecture"),
                  status);
  }
  std::set<long> built;
  for (const variable_ref& copy : in_files) {
    for (const char* number = copy->home->original.cudart->architectures; *number != '\0';) {
      char* end = nullptr;
      built.insert(std::strtol(number, &end, 10) / 10);
      number = *end != '\0' ? end + 1 : end;
    }
  }
  std::string list;
  for (const long architecture : built) {
    list += text(list.empty() ? "; it was built for sm_" : ", sm_", architecture);
  }
  CUdevice device = 0;
  int major = 0;
  int minor = 0;
  driver().cuCtxGetDevice(&device);
  driver().cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  driver().cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
  fail(errc::no_code, "this program has no code for the GPU (sm_", major, minor, ")", list);
}

/// The copies that have code for this GPU. `status` is left as that of the last one tried.
copy_list find_copies(std::span<const variable_ref> in_files, context& current, int& status) {
  copy_list copies;
  for (auto first = in_files.begin(); first != in_files.end();) {
    const variable& copy = **first;
    const auto last =
        std::ranges::upper_bound(first, in_files.end(), copy.serial, {}, &variable::serial);
    require_one_link({first, last}, current);
    const lookup found = find_in_file(copy, copy.stand_in);
    status = found.status;
    if (found) {
      std::for_each(first, last, require_same_size);
      copies.push_back({device_copy::place::file, copy.serial, found.address});
    }
    first = last;
  }
  return copies;
}

/// Adds the copies of attached modules. `all` may also have the variables of files that are
/// closing, for which only the serial is needed.
void add_modules(std::span<const variable_ref> all, const context& current, copy_list& copies) {
  for (const variable_ref& source : all) {
    if (source->stand_in != nullptr) {
      copies.push_back({device_copy::place::file, source->serial, 0});
    } else if (const auto copy = copy_in(static_cast<cbank_attachment&>(*source->home), current)) {
      copies.push_back(*copy);
    }
  }
  std::ranges::sort(copies, {}, &device_copy::serial);
}

resolution resolve_pinned(const record& constant, device_variables found, context& current) {
  std::vector<variable_ref>& in_files = found.in_files;
  const relaxed_capture relaxed;
  const own_call own;
  const std::span unread =
      std::ranges::stable_partition(in_files, std::logical_not(), &variable::is_unread);
  int status = CUDA_SUCCESS;
  copy_list copies =
      find_copies(std::span(in_files).first(in_files.size() - unread.size()), current, status);
  // The value needs a place even where no kernel reads it.
  if (copies.empty()) copies = find_copies(unread, current, status);
  resolution all{found.version, std::move(copies)};
  if (all.copies.empty()) {
    if (!constant.takes_modules) fail_for_lack_of_code(in_files, status);
    all.initial = catalogue::instance().initial_value(constant);
  }
  add_modules(found.attached, current, all.copies);
  add_modules(found.leaving, current, all.leaving);
  all.has_modules_elsewhere = all.copies.empty() && !found.attached.empty();
  return all;
}

}  // namespace

resolution resolve(const record& constant, context& current) {
  for (;;) {
    const device_variables found = catalogue::instance().variables_of(constant);
    std::vector<const void*> in_binaries(found.in_files.size());
    std::ranges::transform(found.in_files, in_binaries.begin(),
                           [](const variable_ref& copy) { return copy->home->inside_binary(); });
    const library_pins pins(std::move(in_binaries));
    if (constant.version == found.version) return resolve_pinned(constant, found, current);
  }
}

}  // namespace cbank::runtime
