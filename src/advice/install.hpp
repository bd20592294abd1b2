// Gives a module's load errors the installers' commands.
#pragma once

#include <cuload/config.hpp>

CULOAD_BEGIN_DETAIL

void install_adviser();

CULOAD_END_DETAIL
