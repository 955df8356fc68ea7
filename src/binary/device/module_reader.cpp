#include "binary/device/module_reader.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <future>
#include <thread>

#include "binary/device/entry_reader.hpp"
#include "binary/device/reconcile.hpp"
#include "symbols/names.hpp"

namespace cbank::binary {
namespace {

struct task {
  const fatbin_entry* entry;
  scope wanted;
  bool relocatable;
  image* result;
};

std::size_t threads_for(const std::vector<task>& tasks) {
  // Each thread keeps a buffer as large as its largest image, so more would cost much memory.
  constexpr std::size_t most_threads = 4;
  constexpr std::uint64_t bytes_worth_a_thread = 1 << 20;
  std::uint64_t bytes = 0;
  for (const task& task : tasks) bytes += task.entry->unpacked_size;
  return std::min<std::size_t>({most_threads, std::thread::hardware_concurrency(), tasks.size(),
                                bytes / bytes_worth_a_thread});
}

void run(const std::vector<task>& tasks, const read_options& options) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    entry_reader reader;
    try {
      for (std::size_t i = 0; (i = next++) < tasks.size();) {
        *tasks[i].result = reader.read(*tasks[i].entry, tasks[i].wanted, tasks[i].relocatable);
        options.notice(tasks[i].entry->payload.size());
        options.progress(i + 1, tasks.size());
      }
    } catch (...) {
      next = tasks.size();
      throw;
    }
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t count = threads_for(tasks); count > 1; --count) {
    helpers.push_back(std::async(std::launch::async, work));
  }
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace

std::vector<module> read_modules(std::span<const fatbin_source> sources,
                                 const read_options& options) {
  std::vector<module> modules(sources.size());
  std::vector<task> tasks;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const std::vector<fatbin_entry>& entries = sources[i].container.entries;
    const scope wanted = sources[i].unregistered ? scope::constants : options.wanted();
    modules[i].images.resize(entries.size());
    for (std::size_t k = 0; k < entries.size(); ++k) {
      tasks.push_back({&entries[k], wanted, sources[i].relocatable, &modules[i].images[k]});
      if (modules[i].source.empty()) {
        modules[i].source = std::filesystem::path(entries[k].source).filename();
      }
    }
  }
  run(tasks, options);
  for (module& part : modules) reconcile_with_ptx(part.images);
  return modules;
}

std::string source_in_symbols(const module& part) {
  for (const image& code : part.images) {
    for (const variable& variable : code.variables) {
      if (std::string file = symbols::source_file_in(variable.symbol); !file.empty()) return file;
    }
    for (const kernel& kernel : code.kernels) {
      if (std::string file = symbols::source_file_in(kernel.symbol); !file.empty()) return file;
    }
  }
  return {};
}

}  // namespace cbank::binary
