/* cuload for C99, and for any language that can call C. docs/c.md is its manual.
 *
 * One C++ file of the same executable or shared library holds the implementation: the CMake target
 * cuload::compiled, a file of link stubs, or any file that includes this header.
 *
 * Any thread may call any function, and no exception leaves one. A function that fails returns NULL
 * or -1, and sets the thread's last error. Paths are UTF-8 on Windows. */
#ifndef CULOAD_CULOAD_H
#define CULOAD_CULOAD_H

/* Each module has its own search path and logger, so the functions are never exported. */
#if defined(__ELF__) && defined(__GNUC__)
#define CULOAD_DETAIL_C_API __attribute__((visibility("hidden")))
#else
#define CULOAD_DETAIL_C_API
#endif

/* The name that the library exports for the function `f` of NVIDIA's headers: "cublasSgemm_v2" for
 * cublasSgemm. The library has another function under the plain name. */
#define CULOAD_SYMBOL_NAME(f) CULOAD_DETAIL_QUOTED(f)
#define CULOAD_DETAIL_QUOTED(f) #f

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using, modernize-redundant-void-arg): this is C */

/* A loaded library. It is never unloaded, and there is nothing to free. */
typedef struct cuload_library cuload_library;

/* Finds, checks and loads a library and all that it needs: "cublas", "cudnn>=9.1" or
 * "libcublas.so.12". */
CULOAD_DETAIL_C_API const cuload_library* cuload_load(const char* name_and_constraint);

/* The same, for exactly the file at `path`. */
CULOAD_DETAIL_C_API const cuload_library* cuload_load_file(const char* name_and_constraint,
                                                           const char* path);

/* Loads all that the library or program at `path` needs, however deep; not that file itself. */
CULOAD_DETAIL_C_API int cuload_preload_for(const char* path);

/* The address of a symbol, as dlsym gives it. With a NULL library it fails, and keeps the last
 * error of the load. */
CULOAD_DETAIL_C_API void* cuload_symbol(const cuload_library* library, const char* name);

/* Valid as long as this module is loaded. "" for a NULL library. */
CULOAD_DETAIL_C_API const char* cuload_library_path(const cuload_library* library);

/* Part 0 is the major, 1 the minor and 2 the patch. -1 where it is unknown. */
CULOAD_DETAIL_C_API int cuload_library_version(const cuload_library* library, int part);

/* Finds a tool, bitcode, a header or a static library that matches the libraries in the process:
 * "ptxas", "libdevice", "cuda_fp16.h". The path is valid as long as this module is loaded. */
CULOAD_DETAIL_C_API const char* cuload_find_file(const char* name_and_constraint);

/* Finds a header likewise, and gives the directories that it needs. The array ends with NULL. */
CULOAD_DETAIL_C_API const char* const* cuload_include_directories(const char* header);

/* For the status of a create call, such as cublasCreate or cuInit. Fails unless it is 0, and the
 * last error then has the cause and the memory state. `device` is the one to report on where no
 * context is current. */
CULOAD_DETAIL_C_API int cuload_check_create(const cuload_library* library, int status, int device);

/* Sets the CUDA major for later calls that load a library or find a file. With 0, the default, it
 * is that of the libraries in the process, or else of the first install that has the library. */
CULOAD_DETAIL_C_API void cuload_set_cuda(int cuda_major);

/* These change the module's search path, and fail after its first load. Call them from one thread.
 */

/* Adds a library directory, or the root of an install, ahead of all but the overrides. */
CULOAD_DETAIL_C_API int cuload_prepend_directory(const char* directory);
/* Adds a directory of wheels, ahead of the other site-packages directories. */
CULOAD_DETAIL_C_API int cuload_prepend_site_packages(const char* directory);
/* Searches nowhere, until a directory is added. */
CULOAD_DETAIL_C_API int cuload_clear_search_path(void);

typedef enum cuload_log_level {
  CULOAD_LOG_INFO,    /* a library has been loaded */
  CULOAD_LOG_WARNING, /* of a load that succeeded */
  CULOAD_LOG_ERROR    /* a link stub has returned an error status */
} cuload_log_level;

typedef void (*cuload_logger)(cuload_log_level level, const char* message, void* context);

/* Sets this module's logger, or with NULL turns it off. It runs on the thread that loads, and may
 * run on several at once. */
CULOAD_DETAIL_C_API int cuload_set_logger(cuload_logger logger, void* context);

/* Ends each of this module's later messages with `text`. NULL or "" removes the note. */
CULOAD_DETAIL_C_API int cuload_set_error_note(const char* text);

/* The whole message of this thread's last failure, or "". It is valid until the thread's next
 * failure. Success does not clear it. */
CULOAD_DETAIL_C_API const char* cuload_last_error(void);

/* Its cause, for code to decide by: "not_found", "wrong_version", "out_of_memory" and so on. */
CULOAD_DETAIL_C_API const char* cuload_last_cause(void);

/* NOLINTEND(modernize-use-using, modernize-redundant-void-arg) */

#ifdef __cplusplus
}

#include "config.hpp"

#if CULOAD_DETAIL_DEFINITIONS
#include "detail/c_interface.hpp"
#endif
#endif

#endif
