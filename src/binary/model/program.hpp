// The plain model of built files that `ls`, `check` and `diff` work on.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "binary/model/host_facts.hpp"
#include "binary/model/image.hpp"

namespace cbank::binary {

/// What CUDA loads as a whole, with one bank: a source file, or under `-rdc` a device link.
struct module {
  std::string source = {};  ///< "amp.cu", or empty where the binary does not tell.
  bool device_link = false;
  std::uint64_t address = 0;  ///< Of its fatbin, in a host file.
  std::vector<image> images = {};
  /// Its stand-ins, by device symbol. Empty if the host code was not read or does not register the
  /// module.
  std::map<std::string, stand_in_facts, std::less<>> stand_ins = {};
  /// For each kernel that uses a variable, whether live host code launches this module's. Finding
  /// out is slow, so it is filled in only if some variable has no initial value and no upload.
  std::map<std::string, bool, std::less<>> launchable = {};
};

enum class file_kind { executable, shared_library, object, device_code };

/// One file, or one member of an archive.
struct binary_file {
  std::string path = {};
  std::string member = {};
  file_kind kind = file_kind::device_code;
  std::string library_name = {};            ///< The name under which others link to it.
  std::vector<std::string> libraries = {};  ///< The names of those that it links to.
  std::string foreign_host = {};            ///< Its processor, if cbank cannot read that code.
  std::string opaque_content = {};          ///< What it holds that may be CUDA code, unreadably.
  bool is_library = false;                  ///< Others call into it, perhaps from several threads.
  bool loads_modules = false;               ///< It loads device code at run time.
  bool finds_variables_by_name = false;     ///< So it can write one without its stand-in.
  bool has_banks = false;  ///< It links cbank::banks. Read only where a call uploads and launches.
  std::vector<module> modules = {};
};

/// "libsim.a(amp.o)", or the path.
std::string label_of(const binary_file& file);

/// The module's source, or else "device link 2" or "module 2" by its place in the file.
std::string label_of(const binary_file& file, const module& part);

/// The files in runs of one path: an archive's members make one run.
std::vector<std::span<const binary_file>> by_path(std::span<const binary_file> files);

/// The dead bytes that a device link has left in the bank of one of its images.
std::uint64_t slack_bytes(const module& part, const image& code);

}  // namespace cbank::binary
