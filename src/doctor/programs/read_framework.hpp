// From a framework's row of the catalog and its wheel to a `program`.
#pragma once

#include "own_files.hpp"
#include "program_needs.hpp"

CULOAD_BEGIN_DETAIL

/// `wheel` is empty for an install with no metadata.
inline program read_framework(search_context& search, const catalog::framework_row& row,
                              const string& site, const optional<distribution>& wheel) {
  program user;
  user.name = row.name;
  user.framework = &row;
  user.site = site;
  user.wheel = wheel;
  if (wheel) user.release = wheel->release;
  if (wheel) read_pins(search, *wheel, user);
  user.files = framework_files(search, site, row.binary);
  if (wheel && !user.is_from_conda) user.damage = check_own_files(search, row, *wheel);
  if (user.damage && user.files.empty()) user.files = {&search.files.open(user.damage->file)};
  user.is_without_cuda = user.files.empty();
  if (user.is_without_cuda) return user;

  // TensorFlow's build for the CPU has a binary of the same name.
  const library_file& binary = *user.files.front();
  const bool is_named_for_cuda = user.cuda != 0 || (wheel && major_in_wheel_name(wheel->name) != 0);
  user.is_without_cuda = !user.damage && !is_named_for_cuda && !binary.error &&
                         !has_wheels_on_rpath(binary) && !uses_cuda(search, binary, true);
  if (!user.is_without_cuda) user.cuda = major_of_program(search, user);
  return user;
}

CULOAD_END_DETAIL
