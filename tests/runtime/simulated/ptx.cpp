// Loads the variables of a module in PTX, of which it knows two forms of line:
//   .const .align 8 .b8 name[3] = {1, 2, 3};
//   .visible .entry name(.param .u64 out) ...    which copies the first variable's first word

#include <sstream>

#include "simulated/image.hpp"

namespace simulated {
namespace {

operation copy_word(void** arguments, const variable_finder& find) {
  return copy_node(*static_cast<void**>(arguments[0]), find(""), sizeof(int)).work;
}

}  // namespace

std::shared_ptr<const image> image_from_ptx(const char* ptx) {
  auto code = std::make_shared<image>();
  std::istringstream lines(ptx);
  for (std::string line; std::getline(lines, line);) {
    if (const std::size_t entry = line.find(".entry "); entry != std::string::npos)
      code->kernels.push_back(
          {nullptr, line.substr(entry + 7, line.find('(') - entry - 7), copy_word});
    const std::size_t name = line.find(".b8 ");
    if (name == std::string::npos) continue;
    std::istringstream rest(line.substr(name + 4));
    image::variable& variable = code->variables.emplace_back();
    std::size_t size = 0;
    std::getline(rest, variable.symbol, '[') >> size;
    rest.ignore(static_cast<std::streamsize>(line.size()), '{');
    for (int value = 0; rest >> value; rest.ignore()) {
      variable.initial.push_back(static_cast<std::byte>(value));
    }
    variable.initial.resize(size);
  }
  return code;
}

}  // namespace simulated
