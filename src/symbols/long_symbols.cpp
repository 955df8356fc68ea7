#include "symbols/long_symbols.hpp"

#include <demangle.h>

#include <csetjmp>

#include "symbols/names.hpp"

namespace cbank::symbols {
namespace {

/// Each back-reference in a symbol can double its spelling, so demangling stops at this length.
constexpr std::size_t longest_spelling = std::size_t{256} << 10;

struct spelling {
  std::string text;
  std::jmp_buf give_up;
};

void append(const char* piece, std::size_t size, void* into) {
  spelling& all = *static_cast<spelling*>(into);
  // The demangler keeps everything on the stack, and has no other way out.
  if (all.text.size() + size > longest_spelling) std::longjmp(all.give_up, 1);
  all.text.append(piece, size);
}

bool spell(const char* symbol, spelling& into) {
  if (setjmp(into.give_up) != 0) return false;
  return cplus_demangle_v3_callback(symbol, DMGL_PARAMS | DMGL_NO_RECURSE_LIMIT, append, &into) !=
         0;
}

}  // namespace

void demangle_long_symbols() {
  long_demangler = [](const std::string& symbol) {
    spelling result{};
    return spell(symbol.c_str(), result) ? result.text : symbol;
  };
}

}  // namespace cbank::symbols
