// Lowers a PTX function to steps.
#pragma once

#include <map>
#include <span>
#include <string_view>
#include <unordered_map>

#include "binary/device/flow/call_graph.hpp"
#include "binary/device/flow/steps.hpp"
#include "binary/device/ptx/locations.hpp"
#include "binary/device/ptx/scopes.hpp"

namespace cbank::binary::ptx {

using name_table = std::unordered_map<std::string_view, std::uint32_t>;

/// The module-level names that a function body can mention.
struct module_names {
  name_table variables;
  name_table functions;
};

struct formal {
  std::string_view name;
  bool is_register = false;  ///< Rather than in the `.param` space.
};

struct function_text {
  std::vector<formal> results = {};
  std::vector<formal> parameters = {};
  std::string_view body = {};
  /// The constants that the body declares, by where their names stand in it.
  std::map<const char*, std::uint32_t> constants = {};
};

inline constexpr operand unknown{};

class lowering {
 public:
  lowering(const module_names& names, location_reader& locations,
           std::span<device_function> functions, std::uint32_t self)
      : names_(names), locations_(locations), functions_(functions), self_(self) {}

  /// Also notes in `functions` whom this one calls, and whose address it takes.
  routine run(const function_text& text);

 private:
  /// What stands between two commas: `%r1`, `-4`, `[table+8]` or `{%r1, %r2}`.
  struct argument {
    std::vector<operand> items;
    std::vector<local_name> passed;  ///< The same, as a call sees them.
    std::uint32_t displacement = 0;
    std::uint32_t upper_half = 0;  ///< Of a 64-bit number.
    bool is_address = false;
    bool is_list = false;  ///< In parentheses.
  };
  /// A variable in the `.param` space. Each offset that is loaded or stored acts as a register.
  struct parameter {
    std::map<std::uint32_t, std::uint32_t> registers;
    bool address_taken = false;
  };
  struct pending_call {
    std::vector<local_name> arguments;
    std::vector<local_name> results;
  };

  // lowering.cpp: statements and names.
  local_name declare(const formal& name);
  void read_declaration(std::string_view space, tokeniser& tokens, const function_text& text);
  void read_label(std::string_view name);
  void read_branch(tokeniser& tokens);
  void read_instruction(std::string_view opcode, tokeniser& tokens);
  void add_item(std::string_view word, bool negative, bool follows_comma);
  operand named(std::string_view word);
  std::uint32_t register_of(local_name name, std::uint32_t offset);
  std::vector<port> ports_of(std::span<const local_name> names) const;

  // instructions.cpp: what each does.
  bool has(std::string_view part) const;
  void emit(step step);
  operand partial(operation action, operand a, operand b);
  operand value(std::size_t position);
  void write(operand to, operation action, operand a, operand b = unknown, std::uint8_t size = 0);
  void result(operation action, operand a, operand b = unknown);
  void effect_from(std::size_t first, operation action);
  std::uint8_t transfer_size(std::size_t data) const;
  bool lower_parameter_access(bool stores);
  bool lower_memory(std::string_view name);
  void lower_upper_product();
  bool lower_integer(std::string_view name);
  void lower_call();
  bool lower_control(std::string_view name);
  void lower_instruction();

  const module_names& names_;
  location_reader& locations_;
  std::span<device_function> functions_;
  std::uint32_t self_;
  routine out_;
  scopes scopes_;
  name_table registers_;  ///< Those that no single declaration names.
  std::vector<parameter> parameters_;
  std::vector<pending_call> calls_;
  std::unordered_map<std::string_view, std::vector<std::size_t>> forward_jumps_;

  // The current instruction.
  std::uint32_t instruction_ = 0;
  bool guarded_ = false;
  std::vector<std::string_view> parts_;  ///< The opcode, split at its dots.
  std::vector<argument> arguments_;
  std::uint32_t callee_ = no_function;
};

}  // namespace cbank::binary::ptx
