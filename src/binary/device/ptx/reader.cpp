#include "binary/device/ptx/reader.hpp"

#include "binary/bytes.hpp"
#include "binary/device/flow/follow.hpp"
#include "binary/device/ptx/declarations.hpp"
#include "binary/limits.hpp"
#include "symbols/names.hpp"

namespace cbank::binary {
namespace {

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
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
    resolve_aliases();
    resolve_initialisers();
    const use_recorder recorder(out_.variables, lines_,
                                out_.relocatable ? layout::open : layout::predicted);
    const auto lower = [this](std::uint32_t i) {
      return ptx::lowering(names_, locations_, functions_, i).run(texts_[i]);
    };
    follower flow(functions_.size(), lower, recorder);
    for (std::uint32_t i = 0; i < functions_.size(); ++i) flow.follow(i, functions_[i].uses);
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
    } else if (token == ".version" || token == ".address_size") {
      tokens_.require(token);
    } else if (token == ".file") {
      locations_.read_file(tokens_);
    } else if (token == ".alias") {
      const std::string_view alias = tokens_.require(token);
      tokens_.require(token);
      aliases_.emplace_back(alias, tokens_.require(token));
    } else if (token == ".const" || token == ".global") {
      const auto space = token == ".const" ? memory_space::constant : memory_space::global;
      for (auto& declared : ptx::read_variables(tokens_, space, linkage))
        declare(std::move(declared));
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
    while (tokens_.accept(",")) tokens_.require(".target");
  }

  void declare(ptx::declared_variable declared) {
    const variable& details = declared.details;
    if (details.space != memory_space::constant &&
        (wanted_ != scope::all_variables || symbols::is_toolkit_variable(declared.name))) {
      return note_mentions(unlisted, declared);
    }
    // Only under -rdc does nvcc give a variable linkage; clang always does.
    out_.relocatable |= !details.defined || declared.name.starts_with("__nv_static_") ||
                        (details.external && text_.substr(0, 64).find("NVIDIA") < 64);
    const auto index = static_cast<std::uint32_t>(out_.variables.size());
    const auto [entry, is_new] = names_.variables.try_emplace(declared.name, index);
    note_mentions(entry->second, declared);
    if (is_new) {
      out_.variables.push_back(std::move(declared.details));
    } else if (details.defined) {
      out_.variables[entry->second] = std::move(declared.details);
    }
  }

  void note_mentions(std::uint32_t holder, const ptx::declared_variable& declared) {
    for (const std::string_view name : declared.mentions) mentions_.emplace_back(holder, name);
  }

  void read_function(bool is_root) {
    ptx::function_text text;
    const std::string_view name = ptx::read_function(tokens_, text);
    const auto [entry, is_new] =
        names_.functions.try_emplace(name, static_cast<std::uint32_t>(functions_.size()));
    if (is_new) {
      functions_.push_back({.symbol = name});
      texts_.emplace_back();
    }
    if (text.body.data() == nullptr) return;
    if (ptx::has_directive(text.body, ".const")) read_local_constants(text);
    functions_[entry->second].is_root = is_root;
    texts_[entry->second] = std::move(text);
  }

  void read_local_constants(ptx::function_text& text) {
    ptx::tokeniser tokens(text.body);
    for (auto token = tokens.next(); !token.empty(); token = tokens.next()) {
      if (token != ".const") continue;
      for (auto& declared : ptx::read_variables(tokens, memory_space::constant, {})) {
        const auto index = static_cast<std::uint32_t>(out_.variables.size());
        text.constants[declared.name.data()] = index;
        note_mentions(index, declared);
        out_.variables.push_back(std::move(declared.details));
      }
    }
  }

  void resolve_aliases() {
    for (const auto& [alias, original] : aliases_) {
      const auto found = names_.functions.find(original);
      if (found != names_.functions.end()) names_.functions.insert_or_assign(alias, +found->second);
    }
  }

  void lay_out() {
    for (variable& variable : out_.variables) {
      if (!variable.in_bank()) continue;
      variable.offset = round_up(out_.bank_bytes, variable.alignment);
      out_.bank_bytes = variable.offset + variable.size;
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
  line_table lines_;
  ptx::location_reader locations_{lines_};
  std::vector<ptx::function_text> texts_;  // One for each function.
  std::vector<std::pair<std::string_view, std::string_view>> aliases_;
  std::vector<std::pair<std::uint32_t, std::string_view>> mentions_;  // Names in initialisers.
};

}  // namespace

image read_ptx(std::string_view text, scope wanted, bool relocatable) {
  return ptx_reader(text, wanted, relocatable).read();
}

std::string_view without_padding(std::string_view text) {
  // NVRTC's PTX ends with a NUL, and a fatbin then pads it to a multiple of 8 bytes.
  constexpr std::size_t most_padding = 16;
  const std::string_view kept = text.substr(0, text.find('\0'));
  if (text.size() - kept.size() > most_padding) {
    throw input_error("cut or damaged: the PTX has zeros in place of text, from byte " +
                      std::to_string(kept.size()));
  }
  return kept;
}

bool may_declare_variables(std::string_view text, scope wanted) {
  return contains(text, ".const") ||
         (wanted == scope::all_variables && ptx::has_directive(text, ".global"));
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
