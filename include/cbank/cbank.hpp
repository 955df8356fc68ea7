#pragma once

// Everything but <cbank/bank.hpp>, which needs another library.

#include <cbank/constant.hpp>
#include <cbank/copy_as_bytes.hpp>
#include <cbank/functions.hpp>
#include <cbank/pointers.hpp>
#include <cbank/ref.hpp>
#include <cbank/staged.hpp>
#include <cbank/table.hpp>
#include <cbank/value.hpp>

// NVRTC compiles no host code.
#if !defined(__CUDACC_RTC__)
#include <cbank/attach.hpp>
#include <cbank/batch.hpp>
#include <cbank/capacity.hpp>
#include <cbank/copy.hpp>
#include <cbank/deep_copy.hpp>
#include <cbank/destination.hpp>
#include <cbank/device.hpp>
#include <cbank/error.hpp>
#include <cbank/get.hpp>
#include <cbank/handle.hpp>
#include <cbank/lease.hpp>
#include <cbank/set.hpp>
#include <cbank/slice.hpp>
#include <cbank/span.hpp>
#endif
