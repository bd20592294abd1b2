// What the operating system reports of the machine. Both sides define the same functions.
#pragma once

#include <cuload/detail/os/os.hpp>

#ifdef _WIN32
#include "windows.hpp"
#else
#include "linux_ancestry.hpp"
#include "linux_kernel.hpp"
#include "linux_memory.hpp"
#include "linux_nodes.hpp"
#endif
