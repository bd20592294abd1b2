// What the command has seen of programs that it ran. The doctor itself starts no process, so these
// are the standard library's types, and cli/ fills them in.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <cuload/machine.hpp>

CULOAD_BEGIN_DETAIL

/// How a process ended.
struct process_end {
  int status = 0;
  std::string signal = {};  ///< Its description, such as "Segmentation fault"; empty for none.

  [[nodiscard]] bool is_failure() const { return status != 0 || !signal.empty(); }
};

struct import_job {
  std::string name;
  std::vector<std::string> modules;
  std::optional<std::size_t> host;  ///< The job whose modules are imported first.
  bool tries_compiler = false;      ///< That of its modules, if they have one.
  /// A job with no modules tries this nvcc, as the builder of the PyTorch in `torch` runs it.
  std::string nvcc = {};
  std::string torch = {};
};

/// The part of a trace that one process wrote before an offset.
struct trace_extent {
  std::uint32_t pid = 0;
  std::uint64_t end = UINT64_MAX;
};

/// How a run-time compiler has fared with one small kernel. All are empty if it works, or was not
/// tried. With an error, at most one of the others names what is at fault.
struct compile_trial {
  std::string error;
  std::string cache_variable;  ///< It moves the compiler's cache.
  std::string wrong_variable;
  std::string cxx_runtime;       ///< Python's libstdc++, which is older than the compiler's.
  int unknown_architecture = 0;  ///< The GPU's, if it is too new for the compiler.
};

struct import_result {
  enum class ending { not_started, finished, raised, died, hung };

  ending how = ending::not_started;
  std::vector<trace_extent> lineage;  ///< The processes that it was forked from, and then itself.
  std::uint64_t own_start = 0;        ///< The offset at which its own modules begin to load.
  std::vector<std::string> mapped;    ///< Its files, for where there is no trace.
  std::string last_module;            ///< The last that it began to import.
  std::string last_output;            ///< The last line that it printed.
  std::string printed_fault;          ///< The first that tells of a failed compile, or of no CUDA.
  process_end end;                    ///< If it died.

  // If it raised.
  std::string last_line;
  std::string error_text;  ///< Of the exception, and of those that led to it.
  std::string missing_module;
  bool is_about_native_code = false;
  bool is_about_device = false;

  /// An extension has met the wrong binary interface of NumPy, whether or not the import went on.
  bool blames_numpy = false;

  // Where to look for the cause of a failure.
  std::vector<std::string> packages;  ///< All that it has asked for, at the top level.
  std::vector<std::string> suspects;  ///< Those that the exception has passed through, or names.
  std::vector<std::string> unfound;   ///< The modules and names that were not there.
  std::vector<std::string> empty_packages;     ///< Directories that had no __init__.py.
  std::vector<std::string> variables;          ///< That Python's code has read, in order.
  std::vector<std::string> pathless_packages;  ///< NVIDIA's directories whose __file__ it read.

  // What a framework said when it was started.
  bool is_starting = false;  ///< It has not answered.
  std::optional<bool> has_gpu;
  std::string complaint;
  bool is_not_of_driver = false;  ///< The complaint, as an AttributeError is not.
  bool is_too_old = false;        ///< For its framework's CUDA.

  compile_trial trial;

  [[nodiscard]] bool has_failed() const {
    return how != ending::finished || blames_numpy || !complaint.empty();
  }
};

struct import_batch {
  std::string failure;  ///< Why Python did not run; empty if it did.
  std::string trace;    ///< ld.so's trace of each process is this, a dot and its pid.
  std::vector<import_result> results;  ///< In the order of the jobs.
};

/// How an import's surroundings differ from the user's.
struct import_change {
  std::string variable = {};
  std::string value = {};                  ///< Empty to unset it.
  std::vector<std::string> sys_path = {};  ///< Empty for the usual one.
};

/// A Python that the doctor may import packages in.
struct importer {
  std::vector<std::string> sys_path;  ///< Empty if it would not say.
  unsigned time_limit = 0;            ///< In seconds.
  /// Each call deletes the trace of the one before.
  std::function<import_batch(const std::vector<import_job>&, const import_change&)> run;
};

/// A command that has been run to its end.
struct command_record {
  std::string program;             ///< The file that was started.
  std::vector<std::string> words;  ///< Of its command line.
  process_end end;
  std::vector<std::string> traces;  ///< One path for each process that ld.so has traced.
  std::vector<std::string> mapped;  ///< Its files, for where there is no trace.
  /// Each GPU when it had the least free memory. `is_self` marks the command's processes.
  std::vector<device> fullest;
};

CULOAD_END_DETAIL
