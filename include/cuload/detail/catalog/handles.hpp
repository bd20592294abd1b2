// The kinds of handle: `handle_kinds`, and the index of each, such as `cublas_kind`.
#pragma once

#include <cuload/detail/catalog/generated/handles.hpp>
