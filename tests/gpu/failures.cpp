// Creates that really fail, and their diagnoses. Several of these fill the GPU's memory.
#include <sys/wait.h>
#include <unistd.h>

#include <cuload/cusolver.hpp>
#include <functional>
#include <optional>

#include "support.hpp"

namespace {

constexpr std::size_t page = 2 * mebibyte;  // in which the driver allocates

// The exit statuses of `start_or_exit`.
constexpr int out_of_memory = 3;
constexpr int other_cause = 4;

std::size_t free_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  cuload::check(CULOAD_FN(cudaMemGetInfo)(&free, &total));
  return free;
}

void need_own_memory() {
  if (cuload::devices().at(0).memory.shared_with_host)
    throw skipped("filling this GPU would fill the host");
}

/// Takes all of the device's memory but `room`, to within a page, for as long as it lives.
class ballast {
 public:
  explicit ballast(std::size_t room = 0) {
    need_own_memory();
    make_context();
    for (std::size_t size = 16 * gibibyte; size >= page; size /= 2) {
      void* memory = nullptr;
      while (free_memory() >= room + size && CULOAD_FN(cudaMalloc)(&memory, size) == cudaSuccess)
        blocks_.push_back(memory);
    }
    CULOAD_FN(cudaGetLastError)();
  }
  ballast(const ballast&) = delete;
  ballast& operator=(const ballast&) = delete;
  ~ballast() {
    for (void* memory : blocks_) release_(memory);
  }

 private:
  std::vector<void*> blocks_;
  cudaError_t (*release_)(void*) = CULOAD_FN(cudaFree);
};

cuload::request request_for(const std::string& name) {
  return cuload::request{}.need<cuload::cudart>().need(name);
}

/// Returns if the library starts, and else ends the process with a status for the cause.
void start_or_exit(const cuload::loaded_library& library, bool print_any_failure) {
  const cuload::result<void> started = cuload::try_start(library);
  if (started) return;
  const bool is_as_expected = started.error().cause == "out_of_memory";
  if (print_any_failure || !is_as_expected) std::cout << started.error().message << std::endl;
  _exit(is_as_expected ? out_of_memory : other_cause);
}

/// Prints the least free memory at which a create works. `status_with` tries it in a new process,
/// since a library may remember a failure. Returns whether each failure was put down to memory.
bool print_threshold(const std::string& label, std::size_t most,
                     const std::function<int(std::size_t)>& status_with) {
  constexpr std::size_t precision = 16 * mebibyte;
  bool is_diagnosed = true;
  const auto works_with = [&](std::size_t room) {
    const int status = status_with(room);
    if (status != 0 && status != out_of_memory) {
      std::cout << label << ": exit status " << status << " with " << room / mebibyte
                << " MiB free\n";
      is_diagnosed = false;
    }
    return status == 0;
  };
  std::size_t fails = 0;
  std::size_t works = most;
  while (works - fails > precision) {
    const std::size_t middle = (fails + works) / 2;
    (works_with(middle) ? works : fails) = middle;
  }
  if (works == most && !works_with(most)) {
    std::cout << label << " fails even with " << most / mebibyte << " MiB free\n";
    return false;
  }
  std::cout << label << " starts with " << works / mebibyte << " MiB free";
  if (fails != 0) std::cout << ", and fails with " << fails / mebibyte << " MiB";
  std::cout << std::endl;
  return is_diagnosed;
}

}  // namespace

cuload::failure failed_create() {
  const auto handle = cuload::cusolver_dn_handle::try_create();
  // The create may succeed without allocating. The diagnosis must be right all the same.
  if (handle) std::cout << "the create succeeded; diagnosing its usual status\n";
  cuload::failure failure =
      handle ? cuload::try_check_create(CUSOLVER_STATUS_NOT_INITIALIZED).error() : handle.error();
  std::cout << failure.message << std::endl;
  return failure;
}

void full_card(const strings& /*arguments*/) {
  cuload::load<cuload::cusolver>();
  const ballast held;
  const cuload::failure failure = failed_create();
  require(failure.cause == "out_of_memory", "the cause is out_of_memory");
  const std::optional<std::uint64_t> free = failure.memory.value().free;
  require(free && *free < free_memory() + 64 * mebibyte, "the figures are the runtime's");
}

/// Its arguments are a library, and any word if it is to print the whole message.
void create_in_fresh_process(const strings& arguments) {
  const std::string& name = arguments.at(1);
  start_or_exit(cuload::load(request_for(name)).get(name), arguments.size() > 2);
}

/// Its arguments are a library, and the bytes to leave free once there is a context.
void create_with_context(const strings& arguments) {
  const std::string& name = arguments.at(1);
  const cuload::loaded_set loaded = cuload::load(request_for(name));
  const ballast held(std::stoull(arguments.at(2)));
  start_or_exit(loaded.get(name), /*print_any_failure=*/false);
}

void full_card_without_context(const strings& arguments) {
  const ballast held;
  require(run_self({"create", arguments[0], "cusolver", "aloud"}) == out_of_memory,
          "the cause is out_of_memory in a process that cannot make a context");
}

void fork_after_init(const strings& /*arguments*/) {
  const cuload::cublas_handle parent_handle;
  const pid_t child = fork();
  if (child == 0) _exit(failed_create().cause == "forked" ? 0 : 1);
  int status = 0;
  require(waitpid(child, &status, 0) == child && status == 0, "the cause in the child is forked");
}

/// Prints every threshold before it fails for any.
void thresholds(const strings& arguments) {
  need_own_memory();
  bool is_diagnosed = true;
  for (const std::string name : {"cublas", "cusparse", "cusolver", "cudnn"}) {
    if (!cuload::resolver{}.try_resolve(request_for(name))) continue;
    is_diagnosed &= print_threshold("given a context, " + name, gibibyte, [&](std::size_t room) {
      return run_self({"create_with_context", arguments[0], name, std::to_string(room)});
    });
  }
  is_diagnosed &= print_threshold("with no context, cusolver", 2 * gibibyte, [&](std::size_t room) {
    const ballast held(room);
    return run_self({"create", arguments[0], "cusolver"});
  });
  require(is_diagnosed, "the cause of each failure is out_of_memory");
}

void pool_on_full_card(const strings& /*arguments*/) {
  constexpr std::size_t most_leases = 10000;
  cuload::handle_pool<cuload::cusolver_dn_handle> solvers;
  std::vector<decltype(solvers)::lease> leases;
  leases.push_back(solvers.borrow());
  std::optional<ballast> full(std::in_place);
  cuload::set_memory_hooks({{}, [&] { full.reset(); }});
  while (full && leases.size() < most_leases) leases.push_back(solvers.borrow());
  require(!full, "a create fails on the full card, and succeeds after the release hook");
}
