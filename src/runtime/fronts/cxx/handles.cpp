// What `cbank::handle`, `find` and `list` call.

#include <algorithm>
#include <functional>
#include <string_view>

#include "runtime/fronts/dispatch.hpp"
#include "runtime/model/catalogue.hpp"
#include "runtime/model/other_runtimes.hpp"

using namespace cbank::runtime;
using cbank::errc;

int cbank_handle_of(const cbank_target* target, cbank_record** record) noexcept {
  return on_target("handle_of", target, [&](const selection& named) {
    if (!named.is_whole()) {
      fail(errc::invalid_argument, "a handle names a whole constant, not a part of one");
    }
    *record = named.constant;
  });
}

int cbank_find(const char* name, std::size_t length, cbank_record** record) noexcept {
  return guarded("find", [&] {
    std::string_view wanted = name != nullptr ? std::string_view(name, length) : "";
    with_subject(
        [&] { return text("\"", wanted, "\""); },
        [&] {
          *record = catalogue::instance().find(wanted.substr(wanted.starts_with("::") ? 2 : 0));
          if (*record != nullptr) return require_sole_holder(**record);
          fail(errc::unknown_name,
               "no loaded constant has this name. Give it with its namespace, as cbank::list "
               "does");
        });
  });
}

int cbank_list(cbank_record** records, std::size_t* room_then_count) noexcept {
  return guarded("list", [&] {
    std::vector<record*> all = catalogue::instance().loaded();
    if (all.size() <= *room_then_count) {
      std::ranges::stable_sort(all, {}, &record::name);
      std::ranges::copy(all, records);
    }
    *room_then_count = all.size();
  });
}

int cbank_name(cbank_record* record, const char** name) noexcept {
  return guarded("handle::name", [&] { *name = named_by(record).name().c_str(); });
}

int cbank_size(cbank_record* record, std::size_t* bytes) noexcept {
  return guarded("handle::size", [&] {
    auto& constant = named_by(record);
    store& current = device_store() != nullptr ? *device_store() : host_store();
    *bytes = with_name_of(constant, [&] {
      return constant.is_table() ? current.last_length(constant) * constant.entry_size
                                 : constant.size;
    });
  });
}

bool cbank_is_declared(const void* object) noexcept {
  try {
    return catalogue::instance().locate(object).has_value();
  } catch (...) {
    return true;  // The call that follows reports it.
  }
}

int cbank_copies(cbank_record* record, std::size_t* copies) noexcept {
  return guarded("handle::copies", [&] {
    device_variables found = catalogue::instance().variables_of(named_by(record));
    std::vector<variable_ref>& declarations = found.in_files;
    if (!std::ranges::all_of(declarations, &variable::is_unread)) {
      std::erase_if(declarations, std::mem_fn(&variable::is_unread));
    }
    const auto repeated = std::ranges::unique(declarations, {}, &variable::serial);
    *copies = declarations.size() - repeated.size() + found.attached.size();
  });
}
