#pragma once

// What the files of one group share.

#include <cbank/cbank.hpp>

#include "copies.hpp"

namespace bench {
namespace GROUP_NAME {

CBANK_CONSTANT(payload, banked);
CBANK_TABLE(int, table);

}  // namespace GROUP_NAME
}  // namespace bench
