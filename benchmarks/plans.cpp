// Repeated in one process, which suits a profiler. The table times these in fresh processes.
#include <cuload/cuload.hpp>

#include "catch.hpp"

TEST_CASE("read the real libraries") {
  cuload::search_path paths = cuload::search_path::defaults();
  for (const std::string wheel : {"cusolver", "cusparse", "cublas", "nvjitlink"}) {
    paths.prepend_site_packages(CACHE_DIRECTORY "/cu129/nvidia-" + wheel + "-cu12");
  }
  const cuload::resolver resolver{paths};
  const cuload::request request = cuload::request{}.cuda(12).need("cusolver");
  BENCHMARK("plan cuSOLVER") { return resolver.resolve(request); };

  const cuload::plan plan = resolver.resolve(request);
  const std::string& cusolver = plan.libraries().back().path;
  BENCHMARK("list cuSOLVER's device code") { return cuload::device_code(cusolver); };
}
