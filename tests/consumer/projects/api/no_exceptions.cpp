// Compiled with -fno-exceptions, and linked with files that have them.
#include <cuload/cublas.hpp>

#include "scenario.hpp"

SCENARIO(the_try_functions_need_no_exceptions) {
  EXPECT(cuload::try_configure(stand_ins()));
  EXPECT(cuload::try_load(cuload::request{}.need("nccl")).error().cause == "not_found");
  EXPECT(cuload::try_load<cuload::cublas>());
  EXPECT(cuload::cublas_handle::try_create());
  EXPECT(!cuload::try_check(CUBLAS_STATUS_INVALID_VALUE));
}

SCENARIO(aborts_in_place_of_throwing) {
  cuload::configure(stand_ins());
  cuload::load(cuload::request{}.need("nccl"));
}
