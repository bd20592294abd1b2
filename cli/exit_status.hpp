#pragma once

namespace cli {

enum class exit_status {
  success = 0,  ///< Perhaps with warnings.
  problem_found = 1,
  usage_error = 2,
};

}  // namespace cli
