// Every stand-in but the driver and NVML: one object file, linked under each SONAME.
// STAND_IN_CREATE_STATUS and STAND_IN_STREAM_STATUS are what those calls return.
#include "machine.hpp"

namespace {

int live_handles = 0;
void* last_stream = nullptr;

int create(void** handle) {
  const int status = stand_in::setting("STAND_IN_CREATE_STATUS");
  if (status != 0) return status;
  ++live_handles;
  *handle = &live_handles;
  return 0;
}

int destroy() {
  --live_handles;
  return 0;
}

int set_stream(void* stream) {
  last_stream = stream;
  return stand_in::setting("STAND_IN_STREAM_STATUS");
}

}  // namespace

extern "C" {

int stand_in_live_handles() { return live_handles; }
void* stand_in_last_stream() { return last_stream; }

int cublasCreate_v2(void** handle) { return create(handle); }
int cublasLtCreate(void** handle) { return create(handle); }
int cudnnCreate(void** handle) { return create(handle); }
int cusolverDnCreate(void** handle) { return create(handle); }
int cusolverSpCreate(void** handle) { return create(handle); }
int cusparseCreate(void** handle) { return create(handle); }

int cublasDestroy_v2(void*) { return destroy(); }
int cublasLtDestroy(void*) { return destroy(); }
int cudnnDestroy(void*) { return destroy(); }
int cusolverDnDestroy(void*) { return destroy(); }
int cusolverSpDestroy(void*) { return destroy(); }
int cusparseDestroy(void*) { return destroy(); }

int cublasSetStream_v2(void*, void* stream) { return set_stream(stream); }
int cudnnSetStream(void*, void* stream) { return set_stream(stream); }
int cusolverDnSetStream(void*, void* stream) { return set_stream(stream); }
int cusolverSpSetStream(void*, void* stream) { return set_stream(stream); }
int cusparseSetStream(void*, void* stream) { return set_stream(stream); }

int acme_add_one(int number) { return number + 1; }
}
