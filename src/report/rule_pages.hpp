// Each rule's page from docs/rules, which the build puts into the command.
#pragma once

#include <string>
#include <string_view>

namespace cbank::report {

/// The page's Markdown, without its links, which lead nowhere outside the docs. Empty for no rule.
std::string markdown_page(std::string_view rule);

/// The same for a terminal.
std::string plain_page(std::string_view rule);

}  // namespace cbank::report
