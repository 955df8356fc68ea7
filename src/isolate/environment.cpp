// The layer has the driver's soname, so whoever asks for the driver gets it. It needs the real one
// under another name, where `dlsym` then finds every call that the layer does not define. Only a
// folder of links can give it that name. The folder stays, for the processes that outlive cbank.
#include "isolate/environment.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "isolate/notes.hpp"
#include "isolate/private_folder.hpp"

namespace cbank::isolate {
namespace {

namespace fs = std::filesystem;

/// Also where this process has the layer itself.
fs::path real_driver() {
  void* const driver = ::dlopen("libcuda.so.1", RTLD_LAZY);
  if (driver == nullptr)
    throw std::runtime_error(fmt::format("no NVIDIA driver ({})", ::dlerror()));
  Dl_info found{};
  if (::dladdr(::dlsym(driver, "cuGetErrorName"), &found) == 0)
    throw std::runtime_error("libcuda.so.1 is not NVIDIA's driver");
  return fs::canonical(found.dli_fname);
}

void link(const fs::path& target, const fs::path& name) {
  std::error_code problem;
  fs::create_symlink(target, name, problem);
  if (problem && (problem != std::errc::file_exists || fs::read_symlink(name) != target))
    throw std::system_error(problem, "cannot make " + name.string());
}

void require_working(const fs::path& layer) {
  void* const loaded = ::dlopen(layer.c_str(), RTLD_NOW);
  if (loaded == nullptr)
    throw std::runtime_error(fmt::format("cannot load the layer ({})", ::dlerror()));
  const auto ask = reinterpret_cast<const char* (*)()>(::dlsym(loaded, "cbank_layer_obstacle"));
  if (const char* const obstacle = ask != nullptr ? ask() : "the layer is not cbank's")
    throw std::runtime_error(obstacle);
}

std::string lines_of(const std::vector<std::string>& patterns) {
  if (std::ranges::any_of(patterns,
                          [](auto& next) { return next.empty() || next.find('\n') != next.npos; }))
    throw std::runtime_error("a pattern is empty, or has a line break");
  return fmt::format("{}", fmt::join(patterns, "\n"));
}

}  // namespace

layer_setup set_layer_up(const choices& chosen) {
  const fs::path command = fs::read_symlink("/proc/self/exe");
  layer_setup setup{{},
                    {{command_variable, command},
                     {notes_variable, ""},
                     {constants_variable, lines_of(chosen.constants)},
                     {shared_variable, lines_of(chosen.shared)}}};
  const fs::path layer = (command.parent_path() / CBANK_LAYER_FROM_BINDIR).lexically_normal();
  if (!fs::exists(layer))
    throw std::runtime_error(layer.filename().string() +
                             " is missing; it is built only with CUDA 13 or later");
  const fs::path driver = real_driver();
  const fs::path own =
      private_folder(fs::temp_directory_path() / fmt::format("cbank-{}", ::geteuid()));
  const fs::path folder = private_folder(
      own /
      fmt::format("{:016x}", std::hash<std::string>{}(layer.string() + ':' + driver.string())));
  if (folder.string().find_first_of(" :") != std::string::npos)
    throw std::runtime_error("LD_PRELOAD cannot name " + folder.string() +
                             "; set TMPDIR to a path without spaces or colons");
  setup.layer = folder / layer.filename();
  link(driver, folder / driver_name);
  link(layer, folder / "libcuda.so");
  link(layer, setup.layer);
  require_working(setup.layer);

  // The program's own come first: a sanitizer must, and a hook of the driver's finds the next.
  const char* const given = std::getenv("LD_PRELOAD");
  std::string& preloaded = setup.environment["LD_PRELOAD"] = given != nullptr ? given : "";
  if (preloaded.find(setup.layer) == std::string::npos)
    preloaded += (preloaded.empty() ? "" : ":") + setup.layer.string();
  return setup;
}

}  // namespace cbank::isolate
