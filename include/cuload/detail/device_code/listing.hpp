// The entries of a file's device code, summed by kind and architecture.
#pragma once

#include "rules.hpp"

CULOAD_BEGIN_DETAIL

/// In the order in which they are listed.
enum class code_kind { sass, ptx, tile_ir, lto, unknown };

/// The public `code_entry`, as data.
struct listed_code {
  code_kind kind = code_kind::unknown;
  int arch = 0;
  char suffix = 0;  ///< 'a', 'f' or none.
  std::size_t count = 0;
  version ptx_version;  ///< The newest among them, for PTX.
};

using code_listing = vector<listed_code>;

inline code_kind kind_of(const fatbin::target& code) {
  if (code.kind == fatbin::sass) return code_kind::sass;
  if (code.kind == fatbin::ptx) return code_kind::ptx;
  if (code.kind == fatbin::tile_ir) return code_kind::tile_ir;
  if (code.kind == fatbin::lto) return code_kind::lto;
  return code_kind::unknown;
}

inline bool is_same_target(const listed_code& a, const listed_code& b) {
  return a.kind == b.kind && a.arch == b.arch && a.suffix == b.suffix;
}

/// Targets must come in the order of their keys: by architecture, and then by the version of their
/// PTX.
inline void add_to_listing(code_listing& listing, const fatbin::target& code, std::size_t count) {
  listed_code row;
  row.kind = kind_of(code);
  row.arch = code.arch;
  if (!has_unknown_suffix(code)) row.suffix = code.suffix;
  if (listing.empty() || !is_same_target(listing.back(), row)) listing.push_back(row);
  listing.back().count += count;
  if (row.kind == code_kind::ptx) listing.back().ptx_version = ir_version(code);
}

inline bool has_lower_key(const counted_target& a, const counted_target& b) {
  return a.code.key() < b.code.key();
}

inline code_listing list_code(const code_tally& tally) {
  vector<counted_target> entries = tally.entries();
  sort<has_lower_key>(entries);
  code_listing listing;
  for (const code_kind kind :
       {code_kind::sass, code_kind::ptx, code_kind::tile_ir, code_kind::lto, code_kind::unknown}) {
    for (const auto& [code, count] : entries) {
      if (kind_of(code) == kind) add_to_listing(listing, code, count);
    }
  }
  return listing;
}

/// The targets that a file has code for: its entries, less those of empty containers.
inline code_tally targets_with_code(const file_code& code) {
  code_tally targets;
  targets.add_targets(code.loaded);
  targets.add_targets(code.relocatable);
  return targets;
}

inline bool has_kind(const code_listing& listing, code_kind kind) {
  for (const listed_code& row : listing) {
    if (row.kind == kind) return true;
  }
  return false;
}

CULOAD_END_DETAIL
