// One search: its snapshot of the system, its locations, and the candidates found in them so far.
#pragma once

#include <cuload/detail/loader_model/dependency_walk.hpp>

#include "location_scan.hpp"
#include "search_locations.hpp"

CULOAD_BEGIN_DETAIL

/// The candidates for one library on the search path, found only as they are asked for.
class candidate_list {
 public:
  candidate_list(snapshot& system, search_locations& locations)
      : system_(system), locations_(locations) {}

  /// Null past the last, and valid until the next call. Looks no further than the location whose
  /// number is `last_location`.
  const candidate* at(const library_name& library, std::size_t index,
                      std::size_t last_location = npos) {
    while (index >= found_.size() && next_location_ <= last_location) {
      const location* where = locations_.at(next_location_);
      if (!where) break;
      ++next_location_;
      for (const candidate& copy : candidates_in(system_, *where, library)) {
        if (!was_just_found(copy)) found_.push_back(copy);
      }
    }
    return index < found_.size() ? &found_[index] : nullptr;
  }

 private:
  /// One directory is often reached twice: lib64 and lib, or ld.so.cache and /usr/local/cuda.
  /// Comparing only the last few keeps a long search linear.
  [[nodiscard]] bool was_just_found(const candidate& copy) const {
    constexpr std::size_t compared = 4;
    for (std::size_t i = found_.size() - (std::min)(found_.size(), compared); i < found_.size();
         ++i) {
      if (is_same_entry(*found_[i].file, *copy.file)) return true;
    }
    return false;
  }

  snapshot& system_;
  search_locations& locations_;
  vector<candidate> found_;
  std::size_t next_location_ = 0;
};

struct wheel_index;

class search_context : public snapshot {
 public:
  /// `binary` is the file that libraries are requested for; empty if there is none.
  search_context(const search_path& paths, const process_view& view, const string& binary)
      : snapshot(view),
        locations(paths, *this, binary, search_scope::everything),
        driver_locations(paths, *this, "", search_scope::driver) {}

  search_locations& locations_for(const catalog::entry& library) {
    return library.is_driver ? driver_locations : locations;
  }

  /// All the ABIs of a catalogued library share one list, as do all attempts at a plan.
  candidate_list& candidates_for(const library_name& library) {
    const string key = cat({library.base, "/", library.listed() ? "" : library.soname});
    return lists_.get(key, *this, locations_for(*library.entry)).value;
  }

  /// What the system loader alone would map for the file that libraries are requested for. It is
  /// empty if there is no such file.
  const prediction& load_of_binary() {
    if (const auto predict = std::exchange(predict_binary, nullptr)) {
      load_of_binary_ = predict(*this, files.open(locations.binary()));
    }
    return load_of_binary_;
  }

  /// Call this when a location has gained libraries, and no candidate_list is in use.
  void forget_candidates() { lists_.clear(); }

  search_locations locations;
  search_locations driver_locations;
  vector<named_file> named_files;         // by the request
  vector<library_file*> files_of_binary;  // it, and what it links that is not planned

  /// Set by preload/ for a valid binary. The prediction is made only if something asks for it.
  prediction (*predict_binary)(snapshot&, library_file&) = nullptr;
  wheel_index* wheels = nullptr;  // once cuload::doctor has read them

 private:
  memo<candidate_list> lists_;
  prediction load_of_binary_;
};

CULOAD_END_DETAIL
