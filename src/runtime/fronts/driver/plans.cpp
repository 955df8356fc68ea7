#include "runtime/fronts/driver/plans.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <sstream>
#include <system_error>

#include "runtime/base/immortal.hpp"
#include "runtime/base/libraries.hpp"
#include "runtime/fronts/driver/settings.hpp"

namespace cbank::runtime::layer {
namespace {

class descriptor {
 public:
  descriptor(int opened, const char* what) : number(opened) {
    if (number < 0) throw std::system_error(errno, std::generic_category(), what);
  }
  descriptor(const descriptor&) = delete;
  descriptor& operator=(const descriptor&) = delete;
  ~descriptor() { ::close(number); }

  const int number;
};

/// The loader's own name may be relative to a folder that the program has left.
std::string file_mapped_at(const void* address) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
    char dash = 0;
    std::istringstream(line) >> std::hex >> begin >> dash >> end;
    if (reinterpret_cast<std::uintptr_t>(address) - begin < end - begin)
      return line.substr(std::min(line.find('/'), line.size()));
  }
  return {};
}

/// Tools that follow a program's children replace these calls. compute-sanitizer crashes if one is
/// made in a process that it has not seen start.
template <class Function>
Function* from_libc(const char* name) {
  return reinterpret_cast<Function*>(::dlsym(::dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), name));
}

struct helper {
  decltype(&::posix_spawn) spawn = from_libc<decltype(::posix_spawn)>("posix_spawn");
  decltype(&::waitpid) wait = from_libc<decltype(::waitpid)>("waitpid");
  std::vector<char*> environment;
  posix_spawn_file_actions_t files{};
  int error = 0;
};

int start_and_wait(void* given) {
  auto& asked = *static_cast<helper*>(given);
  const std::array words{given_settings().command.c_str(), "isolate", "--plan",
                         static_cast<const char*>(nullptr)};
  pid_t started = 0;
  asked.error = asked.spawn(&started, words[0], &asked.files, nullptr,
                            const_cast<char* const*>(words.data()), asked.environment.data());
  if (asked.error == 0) asked.wait(started, nullptr, 0);
  return 0;
}

/// The program must get no SIGCHLD, and its `wait` no child of cbank's. Only a child that never
/// calls exec can have that, so such a one starts the command, while this thread stands still.
void run_unnoticed(helper& asked) {
  std::vector<std::byte> stack(std::size_t{1} << 17U);
  sigset_t all{};
  sigset_t before{};
  sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t child =
      ::clone(start_and_wait, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK, &asked);
  if (child < 0) asked.error = errno;
  if (child > 0) asked.wait(child, nullptr, __WALL);
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

isolate::plan ask_command(helper& asked, const descriptor& binary) {
  const descriptor answer(::memfd_create("cbank-plan", MFD_CLOEXEC), "it cannot be analysed");
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("LD_PRELOAD=")) asked.environment.push_back(*entry);
  }
  asked.environment.push_back(nullptr);
  ::posix_spawn_file_actions_init(&asked.files);
  ::posix_spawn_file_actions_adddup2(&asked.files, binary.number, STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&asked.files, answer.number, STDOUT_FILENO);
  run_unnoticed(asked);
  ::posix_spawn_file_actions_destroy(&asked.files);
  if (asked.error != 0)
    throw std::system_error(asked.error, std::generic_category(),
                            "cbank cannot start " + given_settings().command);
  std::string line(
      static_cast<std::size_t>(std::max<off_t>(::lseek(answer.number, 0, SEEK_END), 0)), '\0');
  const bool is_read =
      ::pread(answer.number, line.data(), line.size(), 0) == static_cast<ssize_t>(line.size());
  if (!is_read || !line.ends_with('\n')) throw std::runtime_error("its analysis has ended early");
  return nlohmann::json::parse(line);
}

struct known_plans {
  std::mutex mutex;
  /// By address, file and time: another library may be loaded where one has gone.
  std::map<std::tuple<std::uintptr_t, dev_t, ino_t, time_t, long>,
           std::shared_ptr<const planned_binary>>
      all;
};

}  // namespace

std::shared_ptr<const planned_binary> plan_around(const void* address) {
  std::shared_ptr<planned_binary> fresh;
  for_each_binary([&](const loaded_binary& binary) {
    if (!binary.holds(address)) return;
    fresh = std::make_shared<planned_binary>(binary.path, binary.base);
    for (const ElfW(Phdr) & segment : binary.segments)
      fresh->size = std::max<std::uintptr_t>(fresh->size, segment.p_vaddr + segment.p_memsz);
  });
  if (fresh == nullptr) return nullptr;
  try {
    const std::string mapped = file_mapped_at(address);
    if (fresh->path.empty()) fresh->path = mapped;
    if (mapped.ends_with(" (deleted)"))
      throw std::runtime_error("its file has been deleted or replaced");
    const descriptor file(::open(mapped.c_str(), O_RDONLY | O_CLOEXEC), "its file cannot be read");
    struct stat facts{};
    ::fstat(file.number, &facts);
    helper asked;  // It takes the loader's lock, whose holder may be waiting for the next.
    auto& known = immortal<known_plans>();
    const std::scoped_lock lock(known.mutex);
    auto& kept = known.all[{fresh->base, facts.st_dev, facts.st_ino, facts.st_mtim.tv_sec,
                            facts.st_mtim.tv_nsec}];
    if (kept != nullptr) return kept;
    kept = fresh;
    fresh->plan = ask_command(asked, file);
  } catch (const std::exception& problem) {
    fresh->plan.failure = problem.what();
  }
  return fresh;
}

}  // namespace cbank::runtime::layer
