// What a module's logger is told.
#pragma once

#include <cuload/detail/base/published.hpp>
#include <cuload/detail/failures/text/names.hpp>
#include <cuload/detail/failures/text/trace.hpp>
#include <cuload/hooks.hpp>

CULOAD_BEGIN_DETAIL

/// The first is the current one.
inline published<logger> loggers;

inline bool has_logger() { return loggers.first() && loggers.first()->value; }

/// Nothing is logged from within the logger, which could otherwise call itself without end.
inline void write_to_log(const log_record& record) {
  static thread_local bool is_logging = false;
  const auto* current = loggers.first();
  if (is_logging || !current || !current->value) return;
  is_logging = true;
  const arena_scope apart;  // the logger may switch to another fiber that is in cuload
  current->value(record);
  is_logging = false;
}

inline void log_loaded(const library_info& library) {
  if (!has_logger()) return;
  const string release = library.version.known() ? cat({" ", library.version}) : "";
  const string words = cat({"loaded ", title(library.name), release, " from ", library.path});
  write_to_log({log_level::info, printable(words), &library});
}

inline void log_warning(const string& warning) {
  write_to_log({log_level::warning, warning, nullptr});
}

CULOAD_END_DETAIL
