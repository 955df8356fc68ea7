// NVIDIA does not document the sections and symbols of a cubin. This follows what CUDA 11.8 to 13
// are seen to emit.
#include "binary/device/cubin.hpp"

#include <algorithm>
#include <unordered_map>

#include "binary/containers/elf_file.hpp"
#include "binary/device/sass/guards.hpp"
#include "binary/device/sass/instruction.hpp"
#include "binary/device/sass/reader.hpp"
#include "binary/limits.hpp"
#include "symbols/names.hpp"

namespace cbank::binary {
namespace {

constexpr std::uint8_t relocatable_object = 13;  // A symbol type.
constexpr std::uint8_t managed_mark = 0x04;      // The rest are bits of `st_other`.
constexpr std::uint8_t kernel_mark = 0x10;
constexpr std::uint8_t space_bits = 0xe0;
constexpr std::uint8_t constant_space = 0x80;
constexpr std::uint32_t upper_half_relocation = 0x39;
constexpr std::uint32_t none = ~0U;

class cubin_reader {
 public:
  cubin_reader(byte_view bytes, scope wanted) : elf_(bytes), wanted_(wanted) {}

  const elf_file& elf() const { return elf_; }

  image read(line_table (*read_lines)(const line_request&)) {
    read_target(elf_, out_);
    out_.relocatable = elf_.header().e_type == ET_REL;
    out_.code_read = out_.architecture >= sass::first_architecture &&
                     out_.architecture <= sass::last_architecture;
    if (const elf_section* bank = elf_.find(".nv.constant3")) out_.bank_bytes = bank->bytes.size();
    extend_bank(0, out_.bank_bytes);
    symbols_ = elf_.symbols(SHT_SYMTAB);
    read_variables();
    if (out_.variables.empty()) return std::move(out_);
    read_functions();
    read_relocations();
    if (!out_.code_read) return std::move(out_);
    read_call_graph();
    const line_table lines =
        read_lines != nullptr ? read_lines({elf_, symbols_, function_of_section_}) : line_table();
    const bool names_variables = std::ranges::any_of(
        texts_, [](const sass::section& text) { return !text.patches.empty(); });
    if (out_.bank_bytes > 0 || !addresses_.empty() || names_variables) {
      const layout placing = out_.relocatable ? layout::open : layout::settled;
      sass::find_uses(texts_, use_recorder(out_.variables, lines, placing), functions_);
    }
    out_.kernels = close_over_calls(functions_, out_.variables);
    return std::move(out_);
  }

  /// Call it after `read`. It skips kernels that call into other sections.
  void mark_guarded_reads(image& code) const {
    std::unordered_map<std::string_view, std::size_t> alone;
    for (std::size_t i = 0; i < functions_.size(); ++i) {
      const bool is_whole = functions_[i].callees.empty() && !functions_[i].calls_indirectly &&
                            texts_[i].patches.empty();
      if (is_whole) alone[functions_[i].symbol] = i;
    }
    for (kernel& kernel : code.kernels) {
      const auto found = alone.find(kernel.symbol);
      if (found != alone.end() && code.bank_bytes > 0)
        sass::mark_guarded_reads(texts_[found->second], code.variables, kernel);
    }
  }

 private:
  void extend_bank(std::uint64_t offset, std::uint64_t size) {
    if (offset > limits::bank_bytes || size > limits::bank_bytes - offset) {
      throw input_error("a constant bank is past the 16 MiB limit");
    }
    out_.bank_bytes = std::max(out_.bank_bytes, offset + size);
  }

  std::optional<memory_space> space_of(const elf_symbol& symbol) const {
    if (symbol.type != STT_OBJECT && symbol.type != relocatable_object) return std::nullopt;
    const std::string_view home = elf_.sections()[symbol.section].name;
    const bool undefined = symbol.section == 0;
    if (home == ".nv.constant3" || (undefined && (symbol.other & space_bits) == constant_space)) {
      return memory_space::constant;
    }
    const bool global = home == ".nv.global" || home == ".nv.global.init";
    if (global && wanted_ == scope::all_variables && !symbols::is_toolkit_variable(symbol.name)) {
      return memory_space::global;
    }
    return std::nullopt;
  }

  void read_variables() {
    variable_of_symbol_.assign(symbols_.size(), none);
    for (std::size_t i = 0; i < symbols_.size(); ++i) {
      const elf_symbol& symbol = symbols_[i];
      const auto space = space_of(symbol);
      if (!space) continue;
      variable variable{.symbol = std::string(symbol.name),
                        .space = *space,
                        .offset = symbol.value,
                        .size = symbol.size,
                        .defined = symbol.section != 0,
                        .external = symbol.binding != STB_LOCAL,
                        .managed = (symbol.other & managed_mark) != 0};
      const elf_section& home = elf_.sections()[symbol.section];
      if (variable.in_bank()) extend_bank(variable.offset, variable.size);
      if (variable.defined && home.name != ".nv.global") read_initial_value(home, variable);
      variable_of_symbol_[i] = static_cast<std::uint32_t>(out_.variables.size());
      placed_[{symbol.section, symbol.value}] = variable_of_symbol_[i];
      out_.variables.push_back(std::move(variable));
    }
  }

  static void read_initial_value(const elf_section& home, variable& variable) {
    // nvlink is seen to leave the room of a private constant that no code names out of the section,
    // but to keep its symbol and all offsets. So constants can lie past the end, and are zero
    // there.
    const std::uint64_t end = variable.in_bank() ? home.bytes.size() : ~std::uint64_t{0};
    const std::uint64_t begin = std::min(variable.offset, end);
    const byte_view bytes =
        slice(home.bytes, begin, std::min(variable.size, end - begin), "a variable");
    const std::size_t length = as_text(bytes).find_last_not_of('\0') + 1;
    variable.initialised = length > 0;
    if (variable.space == memory_space::constant) {
      variable.initial.assign(bytes.data(), bytes.data() + length);
    }
    // A symbol's own alignment is not recorded, but it divides the offset and the size.
    const std::uint64_t bits = variable.offset | variable.size | home.header.sh_addralign;
    variable.alignment = bits == 0 ? 1 : std::uint64_t{1} << std::countr_zero(bits);
  }

  void read_functions() {
    function_of_section_.assign(elf_.sections().size(), no_function);
    std::unordered_map<std::string_view, byte_view> literals;
    for (const elf_section& section : elf_.sections()) {
      constexpr std::string_view prefix = ".nv.constant2.";
      if (section.name.starts_with(prefix)) {
        literals[section.name.substr(prefix.size())] = section.bytes;
      }
    }
    for (std::size_t i = 0; i < elf_.sections().size(); ++i) {
      constexpr std::string_view prefix = ".text.";
      const elf_section& section = elf_.sections()[i];
      if (!section.name.starts_with(prefix)) continue;
      const std::string_view name = section.name.substr(prefix.size());
      function_of_section_[i] = static_cast<std::uint32_t>(functions_.size());
      functions_.push_back({.symbol = name});
      texts_.push_back({out_.architecture, section.bytes, literals[name], &addresses_});
    }
    for (std::uint32_t i = 0; i < symbols_.size(); ++i) {
      if (device_function* function = function_named(i)) {
        function->is_root |= (symbols_[i].other & kernel_mark) != 0 ||
                             (out_.relocatable && symbols_[i].binding != STB_LOCAL);
      }
    }
  }

  device_function* function_named(std::uint32_t symbol) {
    if (symbol >= symbols_.size() || symbols_[symbol].type != STT_FUNC) return nullptr;
    const std::uint32_t index = function_of_section_[symbols_[symbol].section];
    return index == no_function ? nullptr : &functions_[index];
  }

  std::uint32_t index_of(const device_function& function) const {
    return static_cast<std::uint32_t>(&function - functions_.data());
  }

  variable* variable_at(std::uint32_t section, std::uint64_t offset) {
    const auto next = placed_.upper_bound({section, offset});
    if (next == placed_.begin() || std::prev(next)->first.first != section) return nullptr;
    variable& variable = out_.variables[std::prev(next)->second];
    return offset - variable.offset < variable.size ? &variable : nullptr;
  }

  void read_relocations() {
    for (const elf_section& table : elf_.sections()) {
      // From sm_100, `.nv.merc.*` tables repeat the others for a second form of the code.
      if (!table.name.starts_with(".rel") || table.name.find(".debug") != std::string_view::npos ||
          table.header.sh_info >= elf_.sections().size()) {
        continue;
      }
      elf_.for_each_relocation(table, [&](const elf_relocation& entry) {
        if (entry.symbol >= symbols_.size()) throw input_error("damaged: a relocation's symbol");
        read_relocation(table.header.sh_info, entry);
      });
    }
  }

  void read_relocation(std::uint32_t section, const elf_relocation& entry) {
    const std::uint32_t named = variable_of_symbol_[entry.symbol];
    const sass::reference place{named, static_cast<std::uint32_t>(entry.addend)};
    device_function* function = function_named(entry.symbol);
    const std::string_view home = elf_.sections()[section].name;
    if (const std::uint32_t user = function_of_section_[section]; user != no_function) {
      if (named != none && entry.type != upper_half_relocation) {
        texts_[user].patches[entry.offset] = place;
      }
      if (symbols_[entry.symbol].type == STT_FUNC) {
        const bool whole = function != nullptr && symbols_[entry.symbol].value == 0;
        texts_[user].callees[entry.offset] = {symbols_[entry.symbol].name,
                                              whole ? index_of(*function) : no_function};
      }
    } else if (home == ".nv.constant4") {
      if (named != none) addresses_[entry.offset] = place;
    } else if (home == ".nv.constant3" || home == ".nv.global.init") {
      if (named != none) out_.variables[named].address_stored = true;
      if (function != nullptr) function->address_taken = true;
      if (variable* holder = variable_at(section, entry.offset)) {
        holder->initialised = true;
        holder->holds_functions |= symbols_[entry.symbol].type == STT_FUNC;
        holder->holds_constants |=
            named != none && out_.variables[named].space == memory_space::constant;
      }
    }
  }

  /// Pairs of symbol numbers, in four lists that each begin with a pair (0, -n).
  void read_call_graph() {
    enum list { calls = -1, addresses_taken = -2, indirect_calls = -3 };
    const elf_section* graph = elf_.find(".nv.callgraph");
    std::int32_t current = calls;
    for (std::size_t at = 0; graph != nullptr && at + 8 <= graph->bytes.size(); at += 8) {
      const auto second = load<std::int32_t>(graph->bytes, at + 4);
      device_function* first = function_named(load<std::uint32_t>(graph->bytes, at));
      if (second < 0) current = second;
      if (second < 0 || first == nullptr) continue;
      first->address_taken |= current == addresses_taken;
      first->calls_indirectly |= current == indirect_calls;
      const device_function* callee = function_named(static_cast<std::uint32_t>(second));
      if (current == calls && callee != nullptr) first->callees.push_back(index_of(*callee));
    }
  }

  elf_file elf_;
  scope wanted_;
  image out_;
  std::vector<elf_symbol> symbols_;
  std::vector<std::uint32_t> variable_of_symbol_;
  std::vector<std::uint32_t> function_of_section_;
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::uint32_t> placed_;  // By section, offset.
  std::vector<device_function> functions_;
  std::vector<sass::section> texts_;  // One for each function.
  std::map<std::uint64_t, sass::reference> addresses_;
};

byte_view require_cubin(byte_view bytes) {
  if (!is_cubin(bytes)) throw input_error("cut or damaged: device code that is not a cubin");
  return bytes;
}

}  // namespace

image read_cubin(byte_view bytes, scope wanted, line_table (*read_lines)(const line_request&)) {
  cubin_reader reader(require_cubin(bytes), wanted);
  require_whole_cubin(reader.elf(), bytes);
  return reader.read(read_lines);
}

image read_cubin(byte_view bytes) {
  cubin_reader reader(require_cubin(bytes), scope::all_variables);
  image code = reader.read(nullptr);
  reader.mark_guarded_reads(code);
  return code;
}

}  // namespace cbank::binary
