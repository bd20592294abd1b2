// The variables that keep a package off the GPU, with no word from it.
#pragma once

#include "compiler_checks.hpp"

CULOAD_BEGIN_DETAIL

/// Empty if none is set to that effect.
inline string variable_for_cpu(const program& user) {
  struct setting_for_cpu {
    string_view package;
    string_view variable;
    string_view value;  // 1 stands for any number but 0
  };
  constexpr setting_for_cpu settings[] = {{"jax", "JAX_PLATFORMS", "cpu"},
                                          {"jax", "JAX_PLATFORM_NAME", "cpu"},
                                          {"numba", "NUMBA_DISABLE_CUDA", "1"},
                                          {"numba", "NUMBA_ENABLE_CUDASIM", "1"},
                                          {"deepspeed", "DS_ACCELERATOR", "cpu"}};
  const setting_for_cpu* found = find_if(settings, [&](const setting_for_cpu& one) {
    if (one.package != user.name) return false;
    const string value = os::variable_text(one.variable);
    return one.value == "1" ? leading_number(value) != 0 : value == one.value;
  });
  return found ? found->variable : "";
}

inline void check_variables_for_cpu(const program& user, vector<advised_warning>& warnings) {
  const string variable = variable_for_cpu(user);
  if (variable.empty()) return;
  warnings.push_back({user.name, remark("{symbol} keeps it off the GPU").with_symbol(variable),
                      fix(fix_action::unset_variable, {variable})});
}

CULOAD_END_DETAIL
