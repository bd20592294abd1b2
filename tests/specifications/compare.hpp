// Compile-time comparisons of cuload's layouts with the system's own headers.
#pragma once

#include <cstddef>

#define SAME_VALUE(ours, theirs) static_assert((ours) == (theirs))

#define SAME_SIZE(ours, theirs) static_assert(sizeof(ours) == sizeof(theirs))

/// A field of `ours` and one of `theirs`, two aliases that the caller declares.
#define SAME_FIELD(our_field, their_field)                                   \
  static_assert(offsetof(ours, our_field) == offsetof(theirs, their_field)); \
  static_assert(sizeof(ours{}.our_field) == sizeof(theirs{}.their_field))
