// What a rule says of its cause: that it is the one, is a suspect, is ruled out, or cannot be told.
#pragma once

#include "evidence.hpp"

#include <cuload/detail/base/fault.hpp>

CULOAD_BEGIN_DETAIL
namespace causes {

struct finding {
  enum { cannot_tell, ruled_out, suspect, found } state = cannot_tell;
  std::string words;
  std::string fix;
};

inline finding found(std::initializer_list<piece> words, std::initializer_list<piece> fix) {
  return {finding::found, cat(words), cat(fix)};
}
inline finding suspect(std::initializer_list<piece> words, std::initializer_list<piece> fix) {
  return {finding::suspect, cat(words), cat(fix)};
}
inline finding unless(bool cleared, std::initializer_list<piece> words) {
  return cleared ? finding{finding::ruled_out, cat(words), ""} : finding{};
}

inline std::string init_answer(const evidence& seen) {
  return cat(
      {"cuInit gives ", status_label("driver", {}, seen.init_status), " (", seen.init_status, ")"});
}

}  // namespace causes
CULOAD_END_DETAIL
