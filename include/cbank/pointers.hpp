#pragma once

// Declares a type's pointers, and visits them for the runtime.

#if defined(__CUDACC_RTC__)

// Only host code follows pointers.
#define CBANK_POINTERS(type, ...) static_assert(true, "takes the semicolon")
#define CBANK_FRIEND(type) static_assert(true, "takes the semicolon")

#else

#include <cbank/copy_as_bytes.hpp>
#include <cbank/detail/abi.hpp>
#include <cbank/detail/traits.hpp>

/// `CBANK_POINTERS(type, members...)`, after the type and in its namespace, declares the pointers
/// that `deep_copy` follows and `set` checks. Each member is one of:
///   `next`              a pointer to one object, or an array of such pointers;
///   `(samples, count)`  a pointer to `count` objects;
///   `inner`             a member, or an array, of a type with its own CBANK_POINTERS.
#define CBANK_POINTERS(type, ...)                                                         \
  template <class Visitor>                                                                \
  void cbank_pointers(const CBANK_DETAIL_BARE(type) & object, Visitor & visitor) {        \
    CBANK_DETAIL_EACH(CBANK_DETAIL_MEMBER, CBANK_DETAIL_TEXT(CBANK_DETAIL_BARE(type)),    \
                      __VA_ARGS__)                                                        \
  }                                                                                       \
  static_assert(!std::is_polymorphic<CBANK_DETAIL_BARE(type)>::value,                     \
                "cbank: " #type " is polymorphic: its vtable pointer is a host address"); \
  static_assert(::cbank::detail::has_pointers<CBANK_DETAIL_BARE(type)>::value,            \
                "cbank: put CBANK_POINTERS(" #type ") in that type's namespace, before any use")

/// Inside a class, lets CBANK_POINTERS name private members.
#define CBANK_FRIEND(type) \
  template <class Visitor> \
  friend void cbank_pointers(const CBANK_DETAIL_BARE(type) &, Visitor&)

#define CBANK_DETAIL_MEMBER(owner, entry) CBANK_DETAIL_MEMBER_BARE(owner, CBANK_DETAIL_BARE(entry))
#define CBANK_DETAIL_MEMBER_BARE(owner, ...) \
  CBANK_DETAIL_BY_COUNT(CBANK_DETAIL_MEMBER_, __VA_ARGS__)(owner, __VA_ARGS__)
#define CBANK_DETAIL_MEMBER_ONE(owner, member) \
  CBANK_DETAIL_CHECK_MEMBER(owner, member)     \
  ::cbank::detail::visit(object.member, owner "::" #member, visitor);
#define CBANK_DETAIL_MEMBER_MANY(owner, member, count)                                         \
  CBANK_DETAIL_CHECK_MEMBER(owner, member)                                                     \
  static_assert(std::is_pointer<decltype(object.member)>::value &&                             \
                    std::is_integral<decltype(object.count)>::value,                           \
                "cbank: " owner "::" #member " must be a pointer, and " #count " an integer"); \
  ::cbank::detail::report(object.member, owner "::" #member, visitor, true,                    \
                          static_cast<long long>(object.count));
// Naming `Visitor` defers these until first use, when types that point at each other are complete.
#define CBANK_DETAIL_CHECK_MEMBER(owner, member)                                                \
  static_assert(!::cbank::detail::member_traits<decltype(object.member), Visitor>::polymorphic, \
                "cbank: " owner "::" #member " points to a polymorphic type");                  \
  static_assert(::cbank::detail::member_traits<decltype(object.member), Visitor>::followable,   \
                "cbank: " owner "::" #member                                                    \
                " must point to a trivially copyable object, or have its own CBANK_POINTERS");

namespace cbank {
namespace detail {

template <class T>
auto find_pointers(int)
    -> decltype(cbank_pointers(std::declval<const T&>(), std::declval<cbank_visitor&>()),
                std::true_type{});
template <class T>
std::false_type find_pointers(long);

template <class T>
struct has_pointers : decltype(find_pointers<std::remove_all_extents_t<T> >(0)) {};

template <class Member, class Deferred, class Entry = bare<std::remove_all_extents_t<Member> > >
struct member_traits {
  static constexpr bool polymorphic = std::is_polymorphic<Entry>::value;
  static constexpr bool followable = has_pointers<Entry>::value;
};

template <class Member, class Deferred, class Pointee>
struct member_traits<Member, Deferred, Pointee*> {
  static constexpr bool polymorphic = std::is_polymorphic<Pointee>::value;
  static constexpr bool followable = is_bytes<Pointee>::value;
};

/// Whether an object that was reached through a declared pointer has pointers to follow.
template <class T>
using leads_on =
    std::integral_constant<bool, has_pointers<T>::value ||
                                     std::is_pointer<std::remove_all_extents_t<T> >::value>;

template <class T>
cbank_type type_of(std::true_type) noexcept;

template <class T>
cbank_type type_of(std::false_type) noexcept {
  return {sizeof(T), alignof(T), nullptr};
}

template <class T>
void report(T* const& slot, const char* member, cbank_visitor& visitor, bool counted,
            long long count) {
  const cbank_pointer pointer{static_cast<const void*>(&slot), member,
                              type_of<bare<T> >(leads_on<bare<T> >{}), counted, count};
  visitor.on_pointer(&visitor, &pointer);
}

template <class T>
void visit(T* const& slot, const char* member, cbank_visitor& visitor, std::true_type) {
  detail::report(slot, member, visitor, false, 1);
}

template <class T>
void visit(const T& object, const char*, cbank_visitor& visitor, std::false_type) {
  cbank_pointers(object, visitor);
}

template <class T, when<!std::is_array<T>::value> = 0>
void visit(const T& object, const char* member, cbank_visitor& visitor) {
  detail::visit(object, member, visitor, std::is_pointer<T>{});
}

template <class T, when<std::is_array<T>::value> = 0>
void visit(const T& array, const char* member, cbank_visitor& visitor) {
  for (const auto& entry : array) visit(entry, member, visitor);
}

template <class T>
void visit_erased(const void* object, cbank_visitor* visitor) {
  detail::visit(*static_cast<const T*>(object), nullptr, *visitor);
}

template <class T>
cbank_type type_of(std::true_type) noexcept {
  return {sizeof(T), alignof(T), visit_erased<T>};
}

template <class T>
cbank_objects objects_of(const T* data, std::size_t count) noexcept {
  return {static_cast<const void*>(data), count, type_of<T>(has_pointers<T>{})};
}

}  // namespace detail
}  // namespace cbank

#endif
