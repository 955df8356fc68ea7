#include "binary/device/ptx/reader.hpp"

#include <algorithm>

#include "binary/bytes.hpp"
#include "binary/device/flow/follow.hpp"
#include "binary/device/ptx/lowering.hpp"
#include "binary/device/ptx/tokens.hpp"
#include "binary/limits.hpp"
#include "symbols/names.hpp"

namespace cbank::binary {
namespace {

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

bool is_zero(std::string_view number) {
  // The digits of `0f00000000`, `0x0` and `0.0` alike.
  const bool prefixed = number.size() > 2 && number[0] == '0' && number[1] > '9';
  return number.find_first_not_of("0.U", prefixed ? 2 : 0) == std::string_view::npos;
}

std::uint64_t saturating_product(std::uint64_t a, std::uint64_t b) {
  constexpr std::uint64_t most = std::uint64_t{1} << 60;
  return b != 0 && a > most / b ? most : a * b;
}

class ptx_reader {
 public:
  ptx_reader(std::string_view text, scope wanted, bool relocatable)
      : text_(text), tokens_(without_byte_order_mark(text)), wanted_(wanted) {
    out_.relocatable = relocatable;
  }

  image read() {
    out_.kind = image_kind::ptx;
    for (auto token = tokens_.next(); !token.empty(); token = tokens_.next()) read_directive(token);
    if (out_.architecture == 0) throw input_error("cut or damaged: the PTX has no .target");
    if (out_.variables.empty()) return std::move(out_);
    lay_out();
    resolve_initialisers();
    const use_recorder recorder(out_.variables);
    for (std::size_t i = 0; i < functions_.size(); ++i) {
      follow(ptx::lower(bodies_[i], names_, functions_, i), recorder, functions_[i].own);
    }
    out_.kernels = close_over_calls(functions_, out_.variables);
    return std::move(out_);
  }

 private:
  void read_directive(std::string_view token) {
    std::string_view linkage;
    if (token == ".visible" || token == ".extern" || token == ".weak" || token == ".common") {
      linkage = token;
      token = tokens_.require("a declaration");
    }
    if (token == ".target") {
      read_target();
    } else if (token == ".version" || token == ".address_size" || token == ".file") {
      tokens_.skip_line();
    } else if (token == ".const" || token == ".global") {
      read_variables(token == ".const" ? memory_space::constant : memory_space::global, linkage);
    } else if (token == ".entry" || token == ".func") {
      read_function(token == ".entry" || (out_.relocatable && !linkage.empty()));
    } else if (token.starts_with('.')) {
      while (token != ";" && token != "{") token = tokens_.require("a directive");
      if (token == "{") tokens_.take_block();
    } else if (token != ";") {
      throw input_error("damaged: '" + std::string(token.substr(0, 40)) +
                        "' stands where the PTX needs a directive");
    }
  }

  void read_target() {
    std::string_view name = tokens_.require(".target");
    name.remove_prefix(name.find('_') + 1);
    if (name.ends_with('a') || name.ends_with('f')) {
      out_.suffix = name.back();
      name.remove_suffix(1);
    }
    out_.architecture = static_cast<unsigned>(ptx::integer_in(name).value_or(0));
    tokens_.skip_line();
  }

  std::uint64_t require_integer() {
    const std::string_view token = tokens_.require("a declaration");
    if (const auto number = ptx::integer_in(token)) return *number;
    throw input_error("damaged: '" + std::string(token.substr(0, 40)) + "' is not a size");
  }

  void read_variables(memory_space space, std::string_view linkage) {
    variable kind{.space = space, .defined = linkage != ".extern", .external = !linkage.empty()};
    std::uint64_t element = 1;
    std::string_view token = tokens_.require("a declaration");
    for (; token.starts_with('.') || !ptx::is_word(token);
         token = tokens_.require("a declaration")) {
      kind.managed |= token == ".managed";
      if (token == ".align") kind.alignment = std::min(require_integer(), limits::bank_bytes);
      const auto factor = ptx::size_of_type(token.substr(1)) + ptx::vector_length(token.substr(1));
      if (factor != 0) element = saturating_product(element, factor);
    }
    if (kind.alignment <= 1) kind.alignment = std::min<std::uint64_t>(element, 16);
    while (read_declarator(token, kind, element) == ",") token = tokens_.require("a declaration");
  }

  /// Reads `name[4][2] = {...}` and returns the comma or semicolon after it.
  std::string_view read_declarator(std::string_view name, variable one, std::uint64_t element) {
    one.symbol = name;
    one.size = element;
    bool unsized = false;
    std::string_view token = tokens_.require("a declaration");
    for (; token == "["; token = tokens_.require("a declaration")) {
      if (ptx::tokeniser(tokens_).next() == "]") {
        unsized = true;
      } else {
        one.size = saturating_product(one.size, require_integer());
      }
      tokens_.require("a declaration");
    }
    const bool listed = one.space == memory_space::constant ||
                        (wanted_ == scope::all_variables && !symbols::is_toolkit_variable(name));
    const auto index = static_cast<std::uint32_t>(out_.variables.size());
    std::uint64_t rows = 0;
    for (int depth = 0; token != ";" && (token != "," || depth > 0);
         token = tokens_.require("an initialiser")) {
      if (depth == 1 && (rows == 0 || token == ",")) ++rows;
      if (token == "{") ++depth;
      if (token == "}") --depth;
      if (!ptx::is_word(token)) continue;
      const bool is_name = token.front() < '0' || token.front() > '9';
      one.initialised |= is_name || !is_zero(token);
      if (is_name) mentions_.emplace_back(listed ? index : unlisted, token);
    }
    if (unsized) one.size = saturating_product(one.size, rows);
    if (listed) declare(name, std::move(one));
    return token;
  }

  void declare(std::string_view name, variable one) {
    // Only under -rdc does nvcc give a variable linkage; clang always does.
    out_.relocatable |= !one.defined || name.starts_with("__nv_static_") ||
                        (one.external && text_.substr(0, 64).find("NVIDIA") < 64);
    const auto index = static_cast<std::uint32_t>(out_.variables.size());
    const auto [entry, is_new] = names_.variables.try_emplace(name, index);
    if (is_new) {
      out_.variables.push_back(std::move(one));
    } else if (one.defined) {
      out_.variables[entry->second] = std::move(one);
    }
  }

  void read_function(bool is_root) {
    std::string_view name;
    int depth = 0;
    std::string_view token = tokens_.require("a function");
    for (; token != ";" && token != "{"; token = tokens_.require("a function")) {
      if (token == "(") ++depth;
      if (token == ")") --depth;
      if (depth == 0 && name.empty() && ptx::is_word(token) && token[0] != '.') name = token;
      // A pragma before the body ends in a semicolon of its own.
      if (token == ".pragma") {
        while (token != ";") token = tokens_.require("a function");
      }
    }
    const auto [entry, is_new] =
        names_.functions.try_emplace(name, static_cast<std::uint32_t>(functions_.size()));
    if (is_new) {
      functions_.push_back({.symbol = name});
      bodies_.emplace_back();
    }
    if (token == ";") return;
    functions_[entry->second].is_root = is_root;
    bodies_[entry->second] = tokens_.take_block();
  }

  void lay_out() {
    for (variable& one : out_.variables) {
      if (!one.in_bank()) continue;
      one.offset = round_up(out_.bank_bytes, one.alignment);
      out_.bank_bytes = one.offset + one.size;
      if (out_.bank_bytes > limits::bank_bytes) {
        throw input_error("its constants are declared past the 16 MiB limit");
      }
    }
  }

  void resolve_initialisers() {
    for (const auto& [holder, name] : mentions_) {
      variable ignored;
      variable& owner = holder < out_.variables.size() ? out_.variables[holder] : ignored;
      if (const auto found = names_.functions.find(name); found != names_.functions.end()) {
        functions_[found->second].address_taken = true;
        owner.holds_functions = true;
      }
      if (const auto found = names_.variables.find(name); found != names_.variables.end()) {
        variable& target = out_.variables[found->second];
        target.address_stored = true;
        owner.holds_constants |= target.space == memory_space::constant;
      }
    }
  }

  static constexpr std::uint32_t unlisted = ~0U;

  std::string_view text_;
  ptx::tokeniser tokens_;
  scope wanted_;
  image out_;
  ptx::module_names names_;
  std::vector<device_function> functions_;
  std::vector<std::string_view> bodies_;                              // One for each function.
  std::vector<std::pair<std::uint32_t, std::string_view>> mentions_;  // Names in initialisers.
};

}  // namespace

image read_ptx(std::string_view text, scope wanted, bool relocatable) {
  return ptx_reader(text, wanted, relocatable).read();
}

bool may_declare_variables(std::string_view text, scope wanted) {
  if (contains(text, ".const")) return true;
  constexpr std::string_view space = ".global";
  for (std::size_t at = 0;
       wanted == scope::all_variables && (at = find_text(text, space)) < text.size();) {
    // In an instruction it follows a word, as in `ld.global`.
    if (at == 0 || !ptx::is_word(text.substr(at - 1))) return true;
    text.remove_prefix(at + space.size());
  }
  return false;
}

bool is_ptx(std::string_view text) {
  constexpr std::size_t longest_preamble = 1 << 20;
  try {
    return ptx::tokeniser(without_byte_order_mark(text.substr(0, longest_preamble))).next() ==
           ".version";
  } catch (const input_error&) {
    return false;
  }
}

}  // namespace cbank::binary
