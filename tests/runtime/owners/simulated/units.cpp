// gpu/unit.cu, for the simulator.

#include "owners/units.hpp"

#include <cstring>

#include "owners/simulated/registered.hpp"
#include "simulated/file.hpp"

namespace subject {
namespace {

template <kind Kind>
class simulated_unit {
 public:
  explicit simulated_unit(const char* its_namespace) {
    space = its_namespace;
    simulated::image code{{{names.first, symbol("first")},
                           {names.second, symbol("second")},
                           {names.common, symbol("common")},
                           {names.link, symbol("link")}},
                          {{names.look, symbol("look"), look, {8, 8, 4}}}};
    if (Kind == kind::pointing) code.variables[3].points_to = symbol("first");
    if (has_total) code.variables.push_back({names.total, symbol("total"), false});
    if (Kind == kind::hiding)
      code.variables.push_back({nullptr, hidden, false, std::vector<std::byte>(sizeof(int))});
    module_.emplace(std::move(code));
  }

 private:
  static constexpr bool has_total =
      Kind == kind::counting || Kind == kind::per_thread || Kind == kind::in_turns;
  static constexpr const char* hidden = "_ZZN6hiding5countEvE6hidden";
  static inline const char* space = nullptr;

  static std::string symbol(const std::string& name) {
    return "_ZN" + std::to_string(std::strlen(space)) + space + std::to_string(name.size()) + name +
           "E";
  }

  static simulated::operation look(void** arguments, const simulated::variable_finder& find) {
    const auto words_of = [&](const char* name) {
      return static_cast<const words*>(find(symbol(name)));
    };
    return [out = *static_cast<sight**>(arguments[0]),
            pointer = *static_cast<const int**>(arguments[1]), first = words_of("first"),
            second = words_of("second"), common = words_of("common"),
            link = static_cast<const int* const*>(find(symbol("link"))),
            total = static_cast<int*>(find(Kind == kind::hiding ? hidden : symbol("total")))] {
      *out = {*first,
              *second,
              *common,
              *link != nullptr ? **link : 0,
              pointer != nullptr ? *pointer : 0,
              total != nullptr ? *total += (*first)[0] : 0};
      return true;
    };
  }

  simulated::file file_;
  std::optional<simulated::registered> module_;

 public:
  const unit names{
      file_.declare_plain(0, sizeof(words)),        file_.declare_plain(0, sizeof(words)),
      file_.declare_plain(0, sizeof(words)),        file_.declare_plain(0, sizeof(int*)),
      has_total ? file_.declare_plain(0) : nullptr, &file_};
};

}  // namespace

// NOLINTBEGIN(bugprone-throwing-static-initialization)
#define SUBJECT_DEFINE(name)                                  \
  static const simulated_unit<kind::name> name##_unit(#name); \
  template <>                                                 \
  const unit& unit_of<kind::name>() {                         \
    return name##_unit.names;                                 \
  }
SUBJECT_UNITS(SUBJECT_DEFINE)
// NOLINTEND(bugprone-throwing-static-initialization)

}  // namespace subject
