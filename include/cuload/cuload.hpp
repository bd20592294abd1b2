// cuload: finds NVIDIA's libraries at run time, checks them before any of their code runs, loads
// one set that fits together, and says why when something fails.
//
// This header is all of the API that needs no CUDA header. Each library has a header beside it that
// adds its tag, its typed functions and its handles.
#pragma once

#include "check.hpp"
#include "devices.hpp"
#include "doctor.hpp"
#include "function.hpp"
#include "handle.hpp"
#include "handle_pool.hpp"
#include "module.hpp"
#include "programs.hpp"
#include "resolver.hpp"

// The one file of compiled mode also serves the module's C code and its link stubs.
#ifdef CULOAD_IMPLEMENTATION
#include "cuload.h"
#include "detail/stubs/binding.hpp"
#endif
