#include "report/output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <string>
#include <system_error>

namespace cbank::report {

void write_file(const std::filesystem::path& path, std::string_view contents) {
  namespace fs = std::filesystem;
  std::error_code problem;
  // A pipe or a device, such as /dev/stdout, cannot be replaced.
  const bool in_place = fs::is_other(fs::status(path, problem));
  const fs::path target = fs::is_regular_file(path, problem) ? fs::canonical(path) : path;
  const fs::path draft =
      in_place ? path : fs::path(target.string() + ".draft" + std::to_string(getpid()));

  problem.clear();
  std::ofstream out(draft, std::ios::binary);
  out << contents;
  out.close();
  if (out.fail()) problem.assign(errno, std::generic_category());
  if (!problem && !in_place) fs::rename(draft, target, problem);
  if (!problem) return;
  if (!in_place) unlink(draft.c_str());
  throw std::system_error(problem, "cannot write " + path.string());
}

}  // namespace cbank::report
