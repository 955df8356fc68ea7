// `cbank ls`: writes the listing in the forms asked for.
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/exit_status.hpp"
#include "cli/listing.hpp"
#include "cli/output.hpp"
#include "files/output_file.hpp"

namespace cbank::cli {

int ls_command(const ls_options& options) {
  require_safe_output("--svg", options.svg, options.paths);
  const inputs read = read_inputs(options.paths, purpose::listing);
  const std::size_t most = options.all ? ~std::size_t{0} : usual_rows;
  publish(options.format == report::format::json
              ? listing_json(read)
              : listing_text(read.files, most, report::palette::for_descriptor(STDOUT_FILENO)),
          read.failures);
  if (!options.svg.empty() && !read.files.empty()) {
    files::write_file(options.svg, bank_map_svg(read.files, most));
  }
  return read.failures.empty() ? exit_clean : exit_bad_input;
}

}  // namespace cbank::cli
