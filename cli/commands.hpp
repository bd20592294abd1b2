#pragma once

#include "options.hpp"
#include "output.hpp"

namespace cli {

/// find, load and init: each goes one step further than the one before.
output find_load_init(const options& given);

/// `accident` is what became of an earlier try, which asked the driver.
output doctor(const options& given, const std::string& accident);

output archs(const options& given);

}  // namespace cli
