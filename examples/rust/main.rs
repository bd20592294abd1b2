//! Uses cuload from Rust: the C interface for cuBLAS, and link stubs for the driver.
//! docs/c.md has the commands that build it.
use std::ffi::CStr;
use std::os::raw::{c_char, c_int, c_void};

extern "C" {
    fn cuload_load(name_and_constraint: *const c_char) -> *const c_void;
    fn cuload_symbol(library: *const c_void, name: *const c_char) -> *mut c_void;
    fn cuload_last_error() -> *const c_char;

    // A stub that returns an error status where there is no driver.
    fn cuInit(flags: u32) -> c_int;
}

type GetProperty = unsafe extern "C" fn(c_int, *mut c_int) -> c_int;

fn last_error() -> String {
    // SAFETY: the text is never null, and is copied before this thread's next call.
    let text = unsafe { CStr::from_ptr(cuload_last_error()) };
    text.to_string_lossy().into_owned()
}

fn cublas_major() -> Result<c_int, String> {
    const MAJOR_VERSION: c_int = 0;
    // SAFETY: the names end in a null byte, and GetProperty is the type in cublas_api.h.
    unsafe {
        let cublas = cuload_load(b"cublas>=12\0".as_ptr().cast());
        let address = cuload_symbol(cublas, b"cublasGetProperty\0".as_ptr().cast());
        if address.is_null() {
            return Err(last_error());
        }
        let get_property = std::mem::transmute::<*mut c_void, GetProperty>(address);
        let mut major = 0;
        get_property(MAJOR_VERSION, &mut major);
        Ok(major)
    }
}

fn main() {
    match cublas_major() {
        Ok(major) => println!("cuBLAS {major}"),
        Err(message) => println!("no cuBLAS: {message}"),
    }
    // SAFETY: cuInit has no preconditions.
    match unsafe { cuInit(0) } {
        0 => println!("using the GPU"),
        status => println!("using the CPU: cuInit gave {status}: {}", last_error()),
    }
}
