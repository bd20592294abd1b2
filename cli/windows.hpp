// What host_windows.cpp shares with watch/child_windows.cpp.
#pragma once

#include <windows.h>

#include <optional>
#include <string>
#include <vector>

namespace cli {

std::string to_utf8(const std::wstring& wide);
std::wstring to_utf16(const std::string& text);

/// Starts a program as cmd.exe would. Returns nothing, and sets errno, if that fails.
std::optional<PROCESS_INFORMATION> start_process(const std::vector<std::string>& command,
                                                 STARTUPINFOW start);

}  // namespace cli
