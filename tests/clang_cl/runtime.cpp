// The little of a C and C++ runtime that a clang-cl program needs in order to run under wine, where
// Microsoft's cannot be had. It completes libc++'s headers; wine's ucrtbase.dll has the rest.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <functional>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>

void* operator new(std::size_t size) { return std::malloc(size + 1); }
void* operator new[](std::size_t size) { return operator new(size); }
void operator delete[](void* memory) noexcept { std::free(memory); }
void* operator new(std::size_t, std::align_val_t) { std::abort(); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void*, std::size_t, std::align_val_t) noexcept { std::abort(); }

template class std::basic_string<char>;
template class std::basic_string<wchar_t>;
template std::string std::operator+(const char*, const std::string&);

_LIBCPP_BEGIN_NAMESPACE_STD

string to_string(long long number) {
  char text[24];
  return _i64toa(number, text, 10);
}
string to_string(int number) { return to_string(static_cast<long long>(number)); }

size_t __next_prime(size_t least) { return least | 1U; }  // any number of buckets works

__shared_count::~__shared_count() = default;
__shared_weak_count::~__shared_weak_count() = default;
const void* __shared_weak_count::__get_deleter(const type_info&) const noexcept { return nullptr; }
void __shared_weak_count::__release_weak() noexcept {
  if (__libcpp_atomic_refcount_decrement(__shared_weak_owners_) == -1) __on_zero_shared_weak();
}

// An exception's text is never freed.
__libcpp_refstring::__libcpp_refstring(const char* text) : __imp_(_strdup(text)) {}
__libcpp_refstring::__libcpp_refstring(const __libcpp_refstring& other) noexcept = default;
__libcpp_refstring::~__libcpp_refstring() = default;
bad_function_call::~bad_function_call() noexcept = default;

_LIBCPP_END_NAMESPACE_STD

namespace std {

exception::~exception() noexcept = default;
const char* exception::what() const noexcept { return "exception"; }
bad_alloc::bad_alloc() noexcept = default;
bad_alloc::~bad_alloc() noexcept = default;
const char* bad_alloc::what() const noexcept { return "bad_alloc"; }
bad_array_new_length::bad_array_new_length() noexcept = default;
bad_array_new_length::~bad_array_new_length() noexcept = default;
const char* bad_array_new_length::what() const noexcept { return "bad_array_new_length"; }
logic_error::logic_error(const char* text) : __imp_(text) {}
logic_error::logic_error(const logic_error&) noexcept = default;
logic_error::~logic_error() noexcept = default;
const char* logic_error::what() const noexcept { return __imp_.c_str(); }
length_error::~length_error() noexcept = default;
out_of_range::~out_of_range() noexcept = default;
runtime_error::runtime_error(const string& text) : __imp_(text.c_str()) {}
runtime_error::runtime_error(const runtime_error&) noexcept = default;
runtime_error::~runtime_error() noexcept = default;
const char* runtime_error::what() const noexcept { return __imp_.c_str(); }

int uncaught_exceptions() noexcept { return 0; }  // no destructor of the test calls a stub

// The test reaches none of these.
int type_info::__compare(const type_info&) const noexcept { abort(); }
exception_ptr current_exception() noexcept { abort(); }
exception_ptr::operator bool() const noexcept { abort(); }
exception_ptr::~exception_ptr() noexcept = default;

}  // namespace std

int main(int argc, char** argv);

extern "C" {

int _fltused = 0;
const void* type_info_vftable = nullptr;
#pragma comment(linker, "/alternatename:??_7type_info@@6B@=type_info_vftable")

void __std_terminate() { std::abort(); }

static int ignore_at_exit(void (*)()) { return 0; }
int (*__imp_atexit)(void (*)()) = ignore_at_exit;

// IMAGE_TLS_DIRECTORY64, which the linker finds by its name.
#pragma section(".tls", read, write)
#pragma section(".tls$ZZZ", read, write)
__declspec(allocate(".tls")) char _tls_start = 0;
__declspec(allocate(".tls$ZZZ")) char _tls_end = 0;
unsigned long _tls_index = 0;
static void* no_callbacks = nullptr;
extern const void* const _tls_used[] = {&_tls_start, &_tls_end, &_tls_index, &no_callbacks,
                                        nullptr};

int _configure_narrow_argv(int mode);

void start() {
  _configure_narrow_argv(1);
  std::exit(main(__argc, __argv));
}

}  // extern "C"
