// Keeps cuload from making a shared library permanent.
//
// g++ gives the static data of inline functions and templates the binding STB_GNU_UNIQUE, and glibc
// never unloads a module that supplies such a symbol. cuload's own data is hidden, which avoids
// that. libstdc++ declares its namespace visible, so only the assembler can hide its data.
#pragma once

#include <cstddef>  // for __GLIBCXX__

#if defined(__ELF__) && defined(__GLIBCXX__) && !defined(__clang__) && !defined(__CUDA_ARCH__)

// List only constants that every file which uses them also defines. Each is weak, as it is when the
// compiler defines it, so one that the module does not use needs no definition.
#define CULOAD_DETAIL_HIDE(symbol) __asm__(".weak " #symbol "\n.hidden " #symbol)

CULOAD_DETAIL_HIDE(_ZSt19piecewise_construct);                   // std::map
CULOAD_DETAIL_HIDE(_ZZNSt19_Sp_make_shared_tag5_S_tiEvE5__tag);  // std::make_shared

// std::to_string, for each width
CULOAD_DETAIL_HIDE(_ZZNSt8__detail18__to_chars_10_implIjEEvPcjT_E8__digits);
CULOAD_DETAIL_HIDE(_ZZNSt8__detail18__to_chars_10_implImEEvPcjT_E8__digits);
CULOAD_DETAIL_HIDE(_ZZNSt8__detail18__to_chars_10_implIyEEvPcjT_E8__digits);

// Constants that are defined only where a reference is bound to them
CULOAD_DETAIL_HIDE(_ZSt6ignore);
CULOAD_DETAIL_HIDE(_ZSt7nullopt);
CULOAD_DETAIL_HIDE(_ZSt8in_place);
CULOAD_DETAIL_HIDE(_ZNSt17basic_string_viewIcSt11char_traitsIcEE4nposE);

#undef CULOAD_DETAIL_HIDE

#endif
