// NVML, for the GPU of driver.cpp.
#include "machine.hpp"

namespace {

char the_device;

struct memory_info {
  std::size_t total;
  std::size_t free;
  std::size_t used;
};

struct process_info {
  unsigned pid;
  std::size_t bytes;
  unsigned gpu_instance;
  unsigned compute_instance;
};

}  // namespace

extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlShutdown() { return 0; }

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = 1;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned /*index*/, void** device) {
  *device = &the_device;
  return 0;
}

int nvmlDeviceGetHandleByUUID(const char* /*uuid*/, void** device) {
  *device = &the_device;
  return 0;
}

int nvmlDeviceGetMemoryInfo(void* /*device*/, void* memory) {
  using namespace stand_in;
  *static_cast<memory_info*>(memory) = {total_bytes, free_bytes(), total_bytes - free_bytes()};
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void* /*device*/, unsigned* count, void* processes) {
  constexpr int insufficient_size = 7;
  const bool has_room = *count >= 1;
  *count = 1;
  if (!has_room) return insufficient_size;
  using namespace stand_in;
  *static_cast<process_info*>(processes) = {other_process, other_process_bytes, 0, 0};
  return 0;
}
}
