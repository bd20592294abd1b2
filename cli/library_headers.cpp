#include "library_headers.hpp"

#include <cuload/detail/catalog/libraries.hpp>

namespace cli {
namespace {

std::string header_of(const cuload::library_info& library) {
  const auto* listed = cuload::detail::catalog::find(library.name);
  return std::string(listed ? listed->header.view() : "");
}

}  // namespace

std::vector<std::vector<std::string>> include_directories_of(const cuload::resolver& resolver,
                                                             const cuload::plan& plan,
                                                             cuload::request request) {
  // A file that is only wanted never changes the choice of a library.
  for (const cuload::library_info& library : plan.libraries()) {
    if (!header_of(library).empty()) request.want(header_of(library));
  }
  const cuload::result<cuload::plan> with_headers = resolver.try_resolve(request);
  std::vector<std::vector<std::string>> lists;
  for (const cuload::library_info& library : plan.libraries()) {
    const auto header = with_headers ? with_headers->file(header_of(library)) : std::nullopt;
    lists.push_back(header ? header->include_directories : std::vector<std::string>{});
  }
  return lists;
}

}  // namespace cli
