// How libraries and CUDA releases are written.
#pragma once

#include <cuload/detail/catalog/names.hpp>

CULOAD_BEGIN_DETAIL

/// "cuBLAS" or "CUDA runtime", for a catalog name. Any other name stands for itself.
inline string bare_title(string_view library) {
  const catalog::entry* listed = catalog::find(library);
  return string(listed ? listed->title : library);
}

/// "cuBLAS" or "the CUDA runtime".
inline string title(string_view library) {
  const catalog::entry* listed = catalog::find(library);
  const bool has_article = listed && listed->title_takes_article;
  return cat({has_article ? "the " : "", bare_title(library)});
}

/// "cuBLAS, cuFFT and the CUDA runtime".
inline string list_of_titles(span<string> libraries) {
  string_builder text;
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    if (i != 0) text += i + 1 == libraries.size() ? " and " : ", ";
    text += title(libraries[i]);
  }
  return text.finish();
}

/// "12", "11.8" or "11.1 to 12"; empty for a range that has every release.
inline string describe(cuda_range cuda) {
  if (cuda.unbounded()) return {};
  if (cuda.first == cuda.last) return cat({cuda.first_major(), ".", cuda.first_minor()});
  const cuda_range known =
      cuda & cuda_range{0, cuda_range::of_major(catalog::newest_major(cuda)).last};
  const cuda_range whole = known.whole_majors();
  string first = cat({known.first_major()});
  string last = cat({known.last_major()});
  if (known.first != whole.first) first += cat({".", known.first_minor()});
  if (known.last != whole.last) last += cat({".", known.last_minor()});
  return first == last ? first : cat({first, " to ", last});
}

CULOAD_END_DETAIL
