// Reads the symbols that nvcc and clang give to device variables and kernels.
#pragma once

#include <string>
#include <string_view>

namespace cbank::symbols {

/// The C++ spelling of a symbol; anything else is returned as it is.
std::string demangle(std::string_view symbol);

/// Takes the symbols that are too long for the C++ runtime. See long_symbols.hpp.
inline std::string (*long_demangler)(const std::string& symbol) = nullptr;

/// A device variable or kernel as the source spells it. The marks that make a file's private names
/// unique are removed, so all copies of one declaration have one name.
std::string source_name(std::string_view symbol);

/// The reverse: the symbol of a variable such as "sim::params". A symbol is returned as it is. It
/// is empty for a name that has more than identifiers, as a template's instance has.
std::string variable_symbol(std::string_view name);

/// A function's qualified name alone, for people: no result, parameters or template arguments.
/// It has at most 100 bytes.
std::string short_name(std::string_view symbol);

/// The file that a private symbol or a module id came from, such as "amp.cu", or nothing.
std::string source_file_in(std::string_view symbol);

/// The source file behind a host file's `STT_FILE` symbol, without its folder.
std::string source_in_file_symbol(std::string_view name);

/// Whether the compiler or the toolkit's headers made this variable, rather than the user.
bool is_toolkit_variable(std::string_view symbol);

}  // namespace cbank::symbols
