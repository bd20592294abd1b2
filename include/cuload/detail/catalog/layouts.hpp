// Where installs keep their libraries on this platform. data/layouts.toml explains each list.
//
// In a pattern, '*' is any name, '#' a version (the newest comes first), '@' this processor, and
// '%' the library's own directory in a wheel. A list is one string of words with spaces between,
// except for `system_installs`, whose patterns may contain spaces.
#pragma once

#include <cuload/detail/catalog/generated/layouts.hpp>
