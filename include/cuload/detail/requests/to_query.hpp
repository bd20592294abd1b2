// From a public `request`, which may use any feature, to a query.
#pragma once

#include <cuload/detail/components/search.hpp>
#include <cuload/detail/preload/needs.hpp>
#include <cuload/detail/resolve/resolve.hpp>
#include <cuload/request.hpp>

CULOAD_BEGIN_DETAIL

inline query_item to_query_item(const request_item& item) {
  query_item copy = {item.name,       item.soname,   item.constraint, item.cuda,
                     item.built_with, item.optional, item.is_tag};
  if (item.file) copy.file = string(*item.file);
  return copy;
}

inline query to_query(const request_data& asked) {
  query copy = asked.has_binary ? query_for_binary(asked.binary) : query{};
  for (const request_item& item : asked.items) copy.items.push_back(to_query_item(item));
  copy.cuda = asked.cuda;
  copy.global = asked.global;
  copy.lenient = asked.lenient;
  copy.components = make<requested_components>();
  if (asked.fresh_process) {
    os::loader_environment environment = os::inherited_environment();
    if (!asked.program.empty()) environment.program = os::absolute(asked.program);
    copy.fresh_process = make<process_view>(view_of_fresh_process(environment));
  }
  return copy;
}

CULOAD_END_DETAIL
