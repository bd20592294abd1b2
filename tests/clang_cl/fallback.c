/* Calls a stub from C with no library, through dllimport as NVML's header does. */
#include <cuload/cuload.h>
#include <stdio.h>

#ifdef _WIN32
__declspec(dllimport)
#endif
    int nvmlInit_v2(void);

int main(void) {
  cuload_clear_search_path();
  const int status = nvmlInit_v2();
  printf("%d %s\n", status, cuload_last_cause());
  return 0;
}
