#include "binary/host/uses.hpp"

#include <algorithm>
#include <utility>

#include "binary/containers/fatbin.hpp"
#include "binary/host/calls/sequences.hpp"
#include "symbols/names.hpp"

namespace cbank::binary {
namespace {

/// A module, its symbols, and the calls that register them.
struct registered_module {
  module* part = nullptr;
  /// Of each variable, its smallest definition.
  std::unordered_map<std::string_view, const variable*> variables = {};
  /// For each variable, the kernels that use it, the surest readers first.
  std::unordered_map<std::string_view, std::multimap<certainty, std::string_view, std::greater<>>>
      users = {};
  std::unordered_set<std::string_view> kernels = {};
  std::unordered_set<std::string_view> written = {};  ///< The variables that a kernel may write.
  std::vector<const registration*> calls = {};

  void index(module& loaded) {
    part = &loaded;
    for (const image& code : loaded.images) {
      for (const variable& declared : code.variables) {
        const variable*& least = variables[declared.symbol];
        if (least == nullptr ||
            (declared.defined && (!least->defined || declared.size < least->size)))
          least = &declared;
      }
      for (const kernel& user : code.kernels) {
        kernels.insert(user.symbol);
        for (const use& use : user.uses) {
          const std::string& symbol = code.variables[use.variable].symbol;
          users[symbol].emplace(use.read, user.symbol);
          if (use.written != certainty::no) written.insert(symbol);
        }
      }
    }
  }
};

bool has_variables(const module& part) {
  return std::ranges::any_of(part.images, [](const image& code) {
    return std::ranges::any_of(code.variables, [](const variable& variable) {
      return !symbols::is_toolkit_variable(variable.symbol);
    });
  });
}

std::vector<std::uint64_t> wanted_wrappers(const wrapper_map& wrappers, const fatbin_map& fatbins) {
  const bool links_variables = std::ranges::any_of(fatbins, [](const auto& entry) {
    return entry.second.loaded != nullptr && entry.second.loaded->device_link &&
           has_variables(*entry.second.loaded);
  });
  std::vector<std::uint64_t> wanted;
  for (const auto& [address, wrapper] : wrappers) {
    const auto found = fatbins.find(wrapper.container);
    if (found == fatbins.end() || wrapper.device_link) continue;
    const module* part = found->second.loaded;
    if (part == nullptr ? links_variables : has_variables(*part)) wanted.push_back(address);
  }
  return wanted;
}

/// cbank's static runtime leaves no names in a stripped file, but it does leave its messages.
bool may_hide_guards(const host_image& image, const host::callees& names) {
  return !names.names_any(host::role::guard) &&
         std::ranges::any_of(image.layout().regions, [](const host_region& data) {
           return !data.code && !data.writable && !is_fatbin(data.bytes) &&
                  contains(as_text(data.bytes), "lease::release");
         });
}

class use_reader {
 public:
  use_reader(const host_code& code, const fatbin_map& fatbins, const read_options& options,
             std::vector<std::uint64_t> wanted)
      : code_(code),
        fatbins_(fatbins),
        options_(options),
        functions_(code.image),
        names_(functions_),
        calls_(find_registrations(code.image, code.wrappers, std::move(wanted), functions_,
                                  options.notice)),
        live_(code.image, references_of_registrations(), options.notice) {}

  void read() {
    if (!calls_.empty()) names_.note_registrar(calls_.front().callee);
    const host::stand_in_survey survey(sort_calls(),
                                       {functions_, names_, live_, code_.lines, options_.notice});
    for (auto& [address, registered] : modules_) {
      if (add_stand_ins(registered, survey) && options_.for_checking) add_launchable(registered);
    }
    const auto may_write = [](const host::symbol_use& use) {
      return use.what != host::effect::download;
    };
    if (options_.for_checking && std::ranges::any_of(survey.uses(), may_write))
      add_sequences(survey);
  }

 private:
  /// A registration takes a stub's address, which must not count as a launch.
  liveness::reference_set references_of_registrations() const {
    liveness::reference_set all;
    for (const registration& call : calls_) all.emplace(call.caller, call.host_address);
    return all;
  }

  std::vector<host::stand_in> sort_calls() {
    std::vector<host::stand_in> stand_ins;
    std::unordered_map<std::string, std::size_t> first_of_name;
    for (const registration& call : calls_) {
      if (code_.image.is_code(call.host_address))
        modules_of_stub_[call.host_address].insert(call.module);
      const auto home = fatbins_.find(call.module);
      if (home == fatbins_.end() || home->second.loaded == nullptr) continue;
      registered_module& registered = modules_[call.module];
      if (registered.part == nullptr) registered.index(*home->second.loaded);
      registered.calls.push_back(&call);
      if (const auto found = registered.variables.find(call.symbol);
          found != registered.variables.end()) {
        functions_.add_stand_in(call.host_address);
        stand_ins.push_back({call.host_address, call.size,
                             found->second->space == memory_space::constant,
                             found->second->managed});
        const auto [first, is_first] =
            first_of_name.try_emplace(symbols::source_name(call.symbol), stand_ins.size() - 1);
        if (!is_first) stand_ins[first->second].has_namesake = stand_ins.back().has_namesake = true;
      }
    }
    return stand_ins;
  }

  /// Returns whether a kernel uses a variable that has no initial value and no upload.
  bool add_stand_ins(const registered_module& registered,
                     const host::stand_in_survey& survey) const {
    bool any_blank = false;
    for (const registration* call : registered.calls) {
      const auto found = registered.variables.find(call->symbol);
      if (found == registered.variables.end()) continue;
      stand_in_facts facts = survey.facts_of(call->host_address);
      facts.least_device_size = found->second->size;
      facts.is_constant = found->second->space == memory_space::constant;
      any_blank |= facts.use < host_use::perhaps_written && !found->second->initialised &&
                   registered.users.contains(call->symbol);
      const auto unit = fatbins_.find(call->unit);
      if (registered.part->device_link && unit != fatbins_.end()) facts.unit = unit->second.source;
      registered.part->stand_ins.try_emplace(std::string(call->symbol), std::move(facts));
    }
    return any_blank;
  }

  void add_launchable(const registered_module& registered) {
    for (const registration* call : registered.calls) {
      if (!registered.kernels.contains(call->symbol)) continue;
      // The linker merges the stubs of a kernel template; then only one module's kernel is
      // launched.
      registered.part->launchable[std::string(call->symbol)] |=
          modules_of_stub_[call->host_address].size() == 1 && live_.is_live(call->host_address);
    }
  }

  /// Fills in `kernels`, by stub.
  host::variable_map readers_by_stand_in(std::map<std::uint64_t, std::string_view>& kernels) const {
    host::variable_map all;
    // The library's write reaches every copy of a name.
    std::map<std::string, std::vector<std::uint64_t>> shared_readers;
    for (const auto& [address, registered] : modules_) {
      std::unordered_map<std::string_view, std::uint64_t> stubs;
      for (const registration* call : registered.calls) {
        if (registered.kernels.contains(call->symbol))
          kernels[stubs[call->symbol] = call->host_address] = call->symbol;
      }
      for (const auto& [symbol, facts] : registered.part->stand_ins) {
        all[facts.address].is_state |= registered.written.contains(symbol);
        if (const variable& defined = *registered.variables.at(symbol);
            defined.space != memory_space::constant)
          all[facts.address].device_bytes = defined.size;
        std::vector<std::uint64_t>& readers = facts.declared && !facts.declared->is_local
                                                  ? shared_readers[symbols::source_name(symbol)]
                                                  : all[facts.address].readers;
        const auto users = registered.users.find(symbol);
        if (users == registered.users.end()) continue;
        for (const auto& [read, kernel] : users->second) {
          if (stubs.contains(kernel)) readers.push_back(stubs[kernel]);
        }
      }
    }
    for (const auto& [address, registered] : modules_) {
      for (const auto& [symbol, facts] : registered.part->stand_ins) {
        if (facts.declared && facts.set_by_library && !facts.declared->is_local)
          all[facts.address].readers = shared_readers[symbols::source_name(symbol)];
      }
    }
    return all;
  }

  void add_sequences(const host::stand_in_survey& survey) {
    std::map<std::uint64_t, std::string_view> kernels;
    host::variable_map variables = readers_by_stand_in(kernels);
    find_sequences(survey.uses(), variables, functions_, names_,
                   host::audience_of(code_.file, code_.image), options_.notice);
    const bool has_any = std::ranges::any_of(variables, [](const auto& entry) {
      return !entry.second.sequences.empty() || !entry.second.handovers.empty();
    });
    const protection least =
        has_any && may_hide_guards(code_.image, names_) ? protection::unknown : protection::none;
    const auto describe = [&](const host::sequence& found, protection at_least) {
      return upload_then_launch{std::string(code_.image.name_of(found.entry)),
                                found.entry,
                                survey.site_at(found.upload),
                                std::string(kernels.at(found.stub)),
                                std::max(found.held, at_least),
                                found.kind,
                                std::string(code_.image.name_of(found.launcher)),
                                found.can_overlap,
                                found.upload};
    };
    for (const auto& [address, registered] : modules_) {
      for (auto& [symbol, facts] : registered.part->stand_ins) {
        host::variable_in_calls& found = variables.at(facts.address);
        facts.after_upload = found.after_upload;
        facts.has_cached_upload = found.has_cached_upload;
        facts.address_goes = std::max(facts.address_goes, found.address_goes);
        for (const host::sequence& sequence : std::exchange(found.sequences, {}))
          facts.sequences.push_back(describe(sequence, least));
        for (const host::sequence& handover : std::exchange(found.handovers, {}))
          facts.handovers.push_back(describe(handover, least));
      }
    }
  }

  const host_code& code_;
  const fatbin_map& fatbins_;
  const read_options& options_;
  host::tracer functions_;
  host::callees names_;
  std::vector<registration> calls_;
  liveness live_;
  std::map<std::uint64_t, registered_module> modules_;  ///< By the address of the fatbin.
  std::map<std::uint64_t, std::set<std::uint64_t>> modules_of_stub_;
};

}  // namespace

void read_host_uses(const host_code& code, const fatbin_map& fatbins, const read_options& options) {
  std::vector<std::uint64_t> wanted = wanted_wrappers(code.wrappers, fatbins);
  if (!wanted.empty()) use_reader(code, fatbins, options, std::move(wanted)).read();
}

}  // namespace cbank::binary
