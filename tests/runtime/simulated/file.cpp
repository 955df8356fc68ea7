#include "simulated/file.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "simulated/machine.hpp"

namespace simulated {
namespace {

/// The initial bytes behind each stand-in.
std::map<const void*, const std::vector<std::byte>*>& images() {
  static auto* const all = new std::map<const void*, const std::vector<std::byte>*>();
  return *all;
}

int resolve(void** address, const void* stand_in) {
  if (const CUresult status = enter("cudaGetSymbolAddress")) return status;
  *address = original_copy(stand_in);
  return 0;
}

int measure(std::size_t* bytes, const void* stand_in) {
  if (const CUresult status = enter("cudaGetSymbolSize")) return status;
  const locked lock;
  *bytes = images().at(stand_in)->size();
  return 0;
}

int resolve_without_code(void**, const void*) { return cudaErrorNoKernelImageForDevice; }

int select_device(int device) {
  if (const CUresult status = enter("cudaSetDevice")) return status;
  if (device < 0) cudaGetDevice(&device);
  return cudaSetDevice(device);
}

}  // namespace

const std::vector<std::byte>* initial_bytes(const void* stand_in) {
  const locked lock;
  return images().contains(stand_in) ? images().at(stand_in) : nullptr;
}

const char* header_for(const std::type_info& tag, const char* caller) {
  // By their full paths, which make them one header whatever the line.
  static const std::filesystem::path tests = std::filesystem::path(__FILE__).parent_path() / "..";
  static const auto* const probes = new std::string(tests / "device/constants.hpp");
  static const auto* const subjects = new std::string(tests / "owners/subject.hpp");
  const std::string_view name = tag.name();
  return name.starts_with("PN5probe")     ? probes->c_str()
         : name.starts_with("PN7subject") ? subjects->c_str()
                                          : caller;
}

void* original_copy(const void* stand_in) {
  const locked gpu;
  void*& copy = gpu->started()->symbols[stand_in];
  if (copy == nullptr) copy = gpu->load_variable(*images().at(stand_in));
  return copy;
}

file::file(const char* architectures)
    : cudart_{select_device,
              std::strstr(architectures, "900") != nullptr ? resolve : resolve_without_code,
              measure, nullptr, architectures} {}

file::file(int (*resolve)(void**, const void*))
    : cudart_{select_device, resolve, measure, nullptr, "900"} {}

file::~file() {
  cbank_close_file(&module_);
  for (const symbol& declared : symbols_) {
    const locked gpu;
    images().erase(declared.stand_in.data());
    for (CUctx_st& context : gpu->contexts) {
      if (const auto copy = context.symbols.extract(declared.stand_in.data()))
        gpu->release(copy.mapped());
    }
  }
  if (module_ != nullptr) cbank_end_file(&module_);
}

file::symbol& file::add_symbol(const void* host, const void* initial, std::size_t size) {
  const auto* const first = static_cast<const std::byte*>(initial);
  const std::vector<std::byte> bytes(first, first + size);
  symbol& added = symbols_.emplace_back(symbol{host, bytes, bytes, std::vector<std::byte>(size)});
  const locked lock;
  images()[added.stand_in.data()] = &added.on_device;
  return added;
}

const void* file::declare_plain(int initial, std::size_t size) {
  const std::vector<int> all(size / sizeof initial, initial);
  return add_symbol(nullptr, all.data(), size).stand_in.data();
}

void file::add(const void* host, const void* initial, std::size_t size, std::size_t entry_size,
               const std::type_info& key, const std::type_info& type, const char* source) {
  symbol& added = add_symbol(host, initial, size);
  // With no variable for a table's entry, the runtime compares the size of the descriptor.
  added.declared = {added.initial.data(),
                    size,
                    entry_size,
                    {&key, nullptr},
                    nullptr,
                    {&type, nullptr},
                    nullptr,
                    nullptr,
                    &cudart_,
                    source,
                    1,
                    flags_,
                    "file.cu",
                    cbank_declaration_mark,
                    added.stand_in.data()};
  cbank_declare(&module_, &added.declared);
}

std::optional<file>& file_in_a_library() {
  static std::optional<file> room;
  return room;
}

const void* file::stand_in_of(const void* host) const {
  return std::ranges::find(symbols_, host, &symbol::host)->stand_in.data();
}

}  // namespace simulated
