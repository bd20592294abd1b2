extern "C" {

int cuCtxGetDevice(int* device) {
  *device = 1;
  return 0;
}

// A diagnosis would start with these.
int diagnosis_calls = 0;
int cuInit(unsigned) { return ++diagnosis_calls; }
int cuDriverGetVersion(int*) { return ++diagnosis_calls; }
}
