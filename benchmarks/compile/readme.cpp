// The README's example. It is compiled, never run.
#include <cuload/cusolver.hpp>

int main(int /*count*/, char** arguments) {
  cuload::preload_for(std::string(arguments[0]));

  cuload::cusolver_dn_handle solver;
  cuload::check(CULOAD_FN(cusolverDnSetStream)(solver.get(), nullptr));
}
