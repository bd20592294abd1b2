// How each installer spells a command. sentence.hpp explains the patterns.
#pragma once

#include <cuload/detail/failures/fix.hpp>
#include <cuload/detail/failures/text/sentence.hpp>
#include <cuload/detail/failures/text/shell.hpp>

#include "packaging.hpp"

CULOAD_BEGIN_DETAIL

/// {target} is the installer's. {spec} is the fix's first argument, and {name} its package alone.
struct installer_commands {
  string_view install;
  string_view upgrade;
  string_view reinstall;  // a whole command
  string_view uninstall;
};

constexpr installer_commands commands_of(installer::kind program) {
  using tool = installer::kind;
  // clang-format off
  switch (program) {
    case tool::pip: return {
        "[{target} -m ]pip install[ {option}]",
        "[{target} -m ]pip install[ {option}] --upgrade",
        "[{target} -m ]pip install[ {option}] --force-reinstall --no-deps {spec}",
        "[{target} -m ]pip uninstall[ {option:to_remove}] -y"};
    case tool::pip_of_another_python: return {
        "pip --python {target} install",
        "pip --python {target} install --upgrade",
        "pip --python {target} install --force-reinstall --no-deps {spec}",
        "pip --python {target} uninstall -y"};
    // uv's --upgrade would upgrade the dependencies too.
    case tool::uv: return {
        "uv pip install[ --python {target}][ {option}]",
        "uv pip install[ --python {target}][ {option}] --upgrade-package {name}",
        "uv pip install[ --python {target}][ {option}] --reinstall --no-deps {spec}",
        "uv pip uninstall[ --python {target}][ {option}]"};
    case tool::pixi_pypi: return {
        "pixi add --manifest-path {target} --pypi",
        "pixi upgrade --manifest-path {target}",
        "pixi reinstall --manifest-path {target} {name}",
        "pixi remove --manifest-path {target} --pypi"};
    case tool::pixi: return {
        "pixi add --manifest-path {target}",
        "pixi update --manifest-path {target}",
        "pixi reinstall --manifest-path {target} {name}",
        "pixi remove --manifest-path {target}"};
    case tool::conda:
    case tool::mamba:
    case tool::micromamba: break;
  }
  return {"{program} install[ -y -p {target}] -c conda-forge",
          "{program} update[ -y -p {target}] -c conda-forge",
          "{program} install[ -y -p {target} -c conda-forge] --force-reinstall {spec}",
          "{program} remove[ -y -p {target}]"};
  // clang-format on
}

inline string installer_value(const fix& advice, string_view field, string_view style) {
  const installer& tool = *advice.tool;
  if (field == "target") return tool.target.empty() ? "" : shell_word(tool.target);
  if (field == "option") {
    const bool is_refused = style == "to_remove" && tool.option == "--user";
    return is_refused ? "" : string(tool.option);
  }
  if (field == "program") {
    if (tool.program == installer::kind::conda) return "conda";
    return tool.program == installer::kind::mamba ? "mamba" : "micromamba";
  }
  const string_view spec = advice.arguments[0];
  return shell_word(field == "name" ? spec.substr(0, spec.find_first_of("<>=!~[")) : spec);
}

/// `verb` names a member of `installer_commands`.
inline string installer_command(const fix& advice, string_view verb) {
  const installer_commands commands = commands_of(advice.tool->program);
  string_view pattern = commands.install;
  if (verb == "upgrade") pattern = commands.upgrade;
  if (verb == "reinstall") pattern = commands.reinstall;
  if (verb == "uninstall") pattern = commands.uninstall;
  return fill_pattern<installer_value>(pattern, advice);
}

/// `advice`, as a command of `tool`.
inline fix by(const installer& tool, fix advice) {
  advice.tool = make<installer>(tool);
  advice.spell = installer_command;
  return advice;
}

CULOAD_END_DETAIL
