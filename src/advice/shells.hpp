// What differs between the shells that a fix is pasted into.
#pragma once

#include <cuload/detail/load_error/fixes.hpp>
#include <cuload/detail/os/os.hpp>

#include "actions.hpp"

CULOAD_BEGIN_DETAIL

enum class shell_kind { posix, powershell, cmd };

/// cmd gives its children the variable PROMPT, and PowerShell does not.
inline shell_kind this_shell() {
  constexpr os::per_platform<bool> is_windows = {false, true};
  if (!is_windows.here()) return shell_kind::posix;
  return os::variable("PROMPT") ? shell_kind::cmd : shell_kind::powershell;
}

/// Windows' own PowerShell has no &&.
inline string_view command_separator() {
  return this_shell() == shell_kind::powershell ? "; " : " && ";
}

/// What goes before a program's path. PowerShell takes a quoted one for a string.
inline string_view call_operator_for(string_view program) {
  return this_shell() == shell_kind::powershell && shell_word(program) != program ? "& " : "";
}

/// Gives a list such as LD_LIBRARY_PATH that value.
inline fix assign_variable(string_view variable, const string& value) {
  switch (this_shell()) {
    case shell_kind::powershell:
      return fix(fix_action::assign_in_powershell, {variable, replaced(value, "'", "''")});
    case shell_kind::cmd: return fix(fix_action::assign_in_cmd, {variable, value});
    case shell_kind::posix: break;
  }
  return fix_for_variable(variable, value, {});
}

inline bool is_assignment(const fix& advice) {
  return advice.action == fix_action::set_variable || advice.action == fix_action::unset_variable ||
         advice.action == fix_action::assign_in_powershell ||
         advice.action == fix_action::assign_in_cmd;
}

CULOAD_END_DETAIL
