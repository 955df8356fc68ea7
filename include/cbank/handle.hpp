#pragma once

// Constants without their types: `handle`, `handle_of`, `find` and `list`.

#include <cbank/detail/range.hpp>
#include <cbank/detail/target.hpp>
#include <cbank/error.hpp>

CBANK_DETAIL_BEGIN_TEMPLATES
namespace cbank {

/// Names a constant, table or buffer without its type. Unlike `&name`, it is the same in every
/// file. It is a plain value, and stays safe to use after the constant's library is unloaded.
class handle {
 public:
  handle() = default;
  explicit handle(cbank_constant* record) noexcept : record_(record) {}

  /// The qualified name. The text lasts as long as the process.
  CBANK_DETAIL_CALLS const char* name() const { return ask(cbank_name); }
  /// Bytes: a constant's size, or the length of a table on the current device now.
  CBANK_DETAIL_CALLS std::size_t size() const { return ask(cbank_size); }
  /// How many copies a `set` writes on one device, counting any with no code for it.
  CBANK_DETAIL_CALLS std::size_t copies() const { return ask(cbank_copies); }

  cbank_constant* record() const noexcept { return record_; }
  explicit operator bool() const noexcept { return record_ != nullptr; }
  friend bool operator==(handle a, handle b) noexcept { return a.record_ == b.record_; }
  friend bool operator!=(handle a, handle b) noexcept { return a.record_ != b.record_; }

 private:
  template <class T>
  CBANK_DETAIL_CALLS T ask(int (*question)(cbank_constant*, T*)) const {
    T answer{};
    detail::check(question(record_, &answer));
    return answer;
  }

  cbank_constant* record_ = nullptr;
};

class handle_list;
CBANK_DETAIL_CALLS inline handle_list list();

/// What `list` returns: a range of handles.
class handle_list {
 public:
  handle_list(handle_list&& other) noexcept : handles_(other.handles_), size_(other.size_) {
    other.handles_ = nullptr;
    other.size_ = 0;
  }
  handle_list& operator=(handle_list&&) = delete;
  ~handle_list() { delete[] handles_; }

  const handle* begin() const noexcept { return handles_; }
  const handle* end() const noexcept { return handles_ + size_; }
  std::size_t size() const noexcept { return size_; }
  bool empty() const noexcept { return size_ == 0; }
  handle operator[](std::size_t index) const noexcept { return handles_[index]; }

 private:
  explicit handle_list(std::size_t size) : handles_(new handle[size]), size_(size) {}
  friend handle_list list();

  handle* handles_;
  std::size_t size_;
};

/// Every constant, table and buffer that is loaded now, sorted by name.
inline handle_list list() {
  for (std::size_t room = 0;;) {
    handle_list all(room);
    detail::check(cbank_list(reinterpret_cast<cbank_constant**>(all.handles_), &all.size_));
    if (all.size_ <= room) return all;
    room = all.size_;
  }
}

template <class Target>
CBANK_DETAIL_CALLS handle handle_of(Target&& name) {
  const cbank_target target = detail::target_of<Target>(name);
  cbank_constant* record = nullptr;
  detail::check(cbank_handle_of(&target, &record));
  return handle(record);
}

/// Looks up a qualified name such as "sim::params", and throws if there is none.
CBANK_DETAIL_CALLS inline handle find(const char* name) {
  cbank_constant* record = nullptr;
  detail::check(cbank_find(name, name != nullptr ? __builtin_strlen(name) : 0, &record));
  return handle(record);
}

template <class String,
          detail::when<std::is_class<String>::value && detail::is_range<const String>::value> = 0>
CBANK_DETAIL_CALLS handle find(const String& name) {
  cbank_constant* record = nullptr;
  detail::check(cbank_find(name.data(), name.size(), &record));
  return handle(record);
}

namespace detail {

inline cbank_target describe(handle name) noexcept {
  return {nullptr, name.record(), nullptr, 1, cbank_any_extent, false, 0, 0};
}

}  // namespace detail
}  // namespace cbank
CBANK_DETAIL_END_TEMPLATES
