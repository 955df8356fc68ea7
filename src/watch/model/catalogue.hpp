// The variables, kernels and call sites that a process has introduced, and how to name them.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "report/finding.hpp"
#include "watch/events/events.hpp"
#include "watch/model/id_map.hpp"

namespace cbank::watch {

/// One module's copy of a variable.
struct copy : variable_info {
  using identity = std::tuple<id, std::uint64_t, std::string>;

  /// Equal for its counterparts in all loads of the same code in its context.
  [[nodiscard]] identity across_loads() const { return {context, source.image, name}; }

  id context = 0;
  id module = 0;
  module_source source = {};
};

struct kernel_use : variable_use {
  const copy* target = nullptr;
};

struct kernel {
  std::string name = {};
  std::string function = {};  ///< Unqualified.
  std::vector<kernel_use> uses = {};
};

struct caller {
  std::string function = {};  ///< Unqualified.
  std::string place = {};     ///< "main.cu:12 in main", or as much of that as is known.
  report::location where = {};
  bool python = false;
};

/// The user's frames of a call stack, innermost first.
using site = std::vector<caller>;

/// The thread, stream and call behind an upload or a launch. The pointers stay valid until the
/// module that it touched is unloaded.
struct actor {
  id thread = 0;
  id stream = 0;
  stream_kind kind = stream_kind::non_blocking;
  const site* called_at = nullptr;
  const kernel* launched = nullptr;  ///< Null for an upload.
  id graph = 0;                      ///< Set for a node of a graph.

  [[nodiscard]] const caller& called_by() const;
  /// "upload", or the kernel's name.
  [[nodiscard]] std::string_view subject() const;
  /// A row of evidence: what, stream, thread and place.
  [[nodiscard]] std::vector<std::string> row(std::string_view activity) const;
};

class catalogue {
 public:
  struct module {
    std::vector<id> copies = {};
    std::vector<id> kernels = {};
  };

  void apply(const events::module_begin& loaded);
  void apply(const events::module_end& unloaded);
  void apply(const events::kernel_info& info);
  void apply(const events::call_site& stack);
  void apply(const events::isolated& marked);

  /// cbank copies such a variable's values between loads, on whichever thread launches next. Those
  /// copies look like uploads, so an upload's thread and load say nothing of the program.
  [[nodiscard]] bool is_isolated(const copy& target) const {
    return counterparts_.at(target.across_loads()).are_isolated;
  }

  /// Null for site 0, which stands for an unknown one.
  const site* site_or_null(id key) { return key == 0 ? nullptr : &sites[key]; }

  id_map<module> modules{"module"};
  id_map<copy> copies{"variable"};
  id_map<kernel> kernels{"kernel"};
  id_map<site> sites{"site"};

 private:
  /// A variable's copies in all loads of its code. It ends with the last of them.
  struct counterparts {
    std::size_t count = 0;
    bool are_isolated = false;
  };

  std::map<copy::identity, counterparts> counterparts_;
};

/// Throws `bad_event` unless `bytes` is a part of the copy.
void require_inside(const copy& target, byte_range bytes);

/// "bytes 16 to 31".
std::string describe_bytes(byte_range bytes);

}  // namespace cbank::watch
