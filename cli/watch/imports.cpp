// The command's side of imports.py.
#include <chrono>
#include <cuload/detail/base/text.hpp>

#include "watch.hpp"

namespace cli {
namespace {

namespace detail = cuload::detail;
using detail::import_job;
using detail::import_result;
using std::chrono::steady_clock;

std::string request_for(const import_settings& settings, const std::vector<import_job>& jobs) {
  std::string text;
  const auto add = [&](const char* key, const std::string& value) {
    text.append(key).append("=").append(value).push_back('\0');
  };
  add("time_limit", std::to_string(settings.time_limit));
  if (settings.asks_frameworks) add("asks_frameworks", "1");
  for (const std::string& entry : settings.sys_path) add("path", entry);
  for (const import_job& job : jobs) {
    add("job", job.name);
    for (const std::string& module : job.modules) add("module", module);
    if (job.host) add("host", std::to_string(*job.host));
    if (job.tries_compiler) add("tries_compiler", "1");
    add("nvcc", job.nvcc);
    add("torch", job.torch);
  }
  return text;
}

std::string last_line_of(std::string_view output) {
  constexpr std::size_t longest = 300;
  const std::string_view text = detail::trim(output);
  return std::string(detail::trim(text.substr(text.find_last_of("\r\n") + 1)).substr(0, longest));
}

void read_field(std::string_view key, const std::string& value, import_result& result) {
  using ending = import_result::ending;
  const std::uint64_t number = detail::leading_number(value);
  const auto pid = static_cast<std::uint32_t>(number);
  if (key == "ancestor")
    result.lineage.push_back({pid, detail::leading_number(detail::after(value, ":"))});
  if (key == "pid") result.lineage.push_back({pid});
  if (key == "importing") result.last_module = value;
  if (key == "importing" && !detail::contains(value, ".")) result.packages.push_back(value);
  if (key == "variable") result.variables.push_back(value);
  if (key == "suspect") result.suspects.push_back(value);
  if (key == "mapped") result.mapped.push_back(value);
  if (key == "last_line") result.last_line = value;
  if (key == "error_text") result.error_text = value;
  if (key == "missing_module") result.missing_module = value;
  if (key == "unfound") result.unfound.push_back(value);
  if (key == "native") result.is_about_native_code = true;
  if (key == "device") result.is_about_device = true;
  if (key == "numpy") result.blames_numpy = true;
  if (key == "empty_package") result.empty_packages.push_back(value);
  if (key == "pathless_package") result.pathless_packages.push_back(value);
  if (key == "not_of_driver") result.is_not_of_driver = true;
  if (key == "too_old") result.is_too_old = true;
  if (key == "starting") result.is_starting = number != 0;
  if (key == "has_gpu") result.has_gpu = number != 0;
  if (key == "complaint") result.complaint = value;
  if (key == "compile_error") result.trial.error = value;
  if (key == "cache_variable") result.trial.cache_variable = value;
  if (key == "wrong_variable") result.trial.wrong_variable = value;
  if (key == "cxx_runtime") result.trial.cxx_runtime = value;
  if (key == "unknown_architecture") result.trial.unknown_architecture = static_cast<int>(number);
  if (key == "printed_fault") result.printed_fault = value;
  if (key == "status") result.end.status = static_cast<int>(number);
  if (key == "signal") result.end.signal = describe_signal(static_cast<int>(number));

  // One that has begun, and says no more, has died.
  if (key == "own_start") result.own_start = number;
  if (key == "own_start") result.how = ending::died;
  if (key == "raised") result.how = ending::raised;
  if (key == "finished") result.how = ending::finished;
  if (key == "hung" && result.how == ending::died) result.how = ending::hung;
}

import_result read_result(const scratch_directory& scratch, std::size_t job) {
  import_result result;
  const std::string text = scratch.read(std::to_string(job) + ".result");
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view field = detail::take_until(rest, std::string_view("\0", 1));
    read_field(detail::text_before(field, '='), std::string(detail::after(field, "=")), result);
  }
  result.last_output = last_line_of(scratch.read(std::to_string(job) + ".output"));
  return result;
}

/// One line on a terminal, which is rewritten and at last erased.
class progress_line {
 public:
  progress_line(const scratch_directory& scratch, const std::vector<import_job>& jobs)
      : scratch_(scratch), jobs_(jobs) {}
  progress_line(const progress_line&) = delete;
  progress_line& operator=(const progress_line&) = delete;
  ~progress_line() { show(""); }

  void update() {
    constexpr std::size_t widest = 78;
    if (!is_shown_ || steady_clock::now() < next_update_) return;
    next_update_ = steady_clock::now() + std::chrono::milliseconds(200);
    std::string names;
    std::size_t done = 0;
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      const import_result result = read_result(scratch_, job);
      const bool is_running = result.how == import_result::ending::died && !result.end.is_failure();
      if (is_running) names += ' ' + cuload::printable(jobs_[job].name);
      if (!is_running && result.how != import_result::ending::not_started) ++done;
    }
    show(("importing (" + std::to_string(done) + " of " + std::to_string(jobs_.size()) + " done)" +
          names)
             .substr(0, widest));
  }

 private:
  void show(const std::string& text) {
    if (text == text_) return;
    static_cast<void>(
        std::fprintf(stderr, "\r%*s\r%s", static_cast<int>(text_.size()), "", text.c_str()));
    static_cast<void>(std::fflush(stderr));
    text_ = text;
  }

  const scratch_directory& scratch_;
  const std::vector<import_job>& jobs_;
  bool is_shown_ = is_terminal(stderr);
  steady_clock::time_point next_update_;
  std::string text_;
};

}  // namespace

detail::import_batch watch_imports(const import_settings& settings,
                                   const std::vector<import_job>& jobs,
                                   scratch_directory& scratch) {
  detail::import_batch batch;
  batch.failure = scratch.create();
  if (!batch.failure.empty()) return batch;
  scratch.write("imports.py", imports_script);
  scratch.write("cuload_starters.py", cuload_starters_script);
  scratch.write("cuload_compilers.py", cuload_compilers_script);
  scratch.write("request", request_for(settings, jobs));

  std::optional<child_exit> ended;
  {
    progress_line progress(scratch, jobs);
    // From its first job on, the script keeps the time itself.
    const auto deadline = steady_clock::now() + std::chrono::seconds(settings.time_limit);
    const auto first_result = std::filesystem::u8path(scratch.path_of("0.result"));
    variables changes = trace_variables(scratch.path_of("trace"));
    changes.insert(settings.changes.begin(), settings.changes.end());
    changes[importing_variable] = "1";
    std::vector<std::string> command = {settings.python, scratch.path_of("imports.py"),
                                        scratch.path()};
    if (settings.ignores_variables) command.insert(command.begin() + 1, "-E");
    ended = run_and_wait({command, changes, child_streams::none}, [&](std::uint32_t) {
      progress.update();
      return steady_clock::now() < deadline || std::filesystem::exists(first_result);
    });
  }
  scratch.pass_on_interruption(ended);
  for (std::size_t job = 0; job < jobs.size(); ++job)
    batch.results.push_back(read_result(scratch, job));
  batch.trace = scratch.path_of("trace");
  if (batch.results.front().lineage.empty()) {
    batch.failure = ended ? "Python did not run the doctor's script, which needs 3.7 or later"
                          : std::strerror(errno);
  }
  return batch;
}

}  // namespace cli
