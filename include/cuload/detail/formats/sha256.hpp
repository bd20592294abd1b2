// SHA-256, as a wheel's RECORD has it. Specified by FIPS 180-4, whose names these are.
#pragma once

#include <array>

#include "reader.hpp"

CULOAD_BEGIN_HOT
namespace sha256 {

using word = std::uint32_t;
using state = std::array<word, 8>;

inline constexpr std::size_t block_size = 64;
inline constexpr std::size_t rounds = 64;

inline constexpr state initial_state = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                        0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

inline constexpr word round_constants[rounds] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

constexpr word rotr(word x, unsigned n) { return x >> n | x << (32U - n); }

inline void add_block(state& hash, const char* block) {
  word w[rounds] = {};
  for (std::size_t i = 0; i < block_size; ++i) {
    w[i / 4] = w[i / 4] << 8U | static_cast<unsigned char>(block[i]);
  }
  for (std::size_t t = 16; t < rounds; ++t) {
    const word sigma0 = rotr(w[t - 15], 7) ^ rotr(w[t - 15], 18) ^ w[t - 15] >> 3U;
    const word sigma1 = rotr(w[t - 2], 17) ^ rotr(w[t - 2], 19) ^ w[t - 2] >> 10U;
    w[t] = sigma1 + w[t - 7] + sigma0 + w[t - 16];
  }
  state working = hash;
  for (std::size_t t = 0; t < rounds; ++t) {
    const auto [a, b, c, d, e, f, g, h] = working;
    const word choice = (e & f) ^ (~e & g);
    const word majority = (a & b) ^ (a & c) ^ (b & c);
    const word t1 =
        h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + choice + round_constants[t] + w[t];
    const word t2 = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + majority;
    working = {t1 + t2, a, b, c, d + t1, e, f, g};
  }
  for (std::size_t i = 0; i < hash.size(); ++i) hash[i] += working[i];
}

/// Appends what follows a message of `size` bytes: a 1 bit, zeros, and its length in bits.
inline void append_padding(std::string& tail, std::uint64_t size) {
  tail += '\x80';
  while ((tail.size() + sizeof size) % block_size != 0) tail += '\0';
  for (int shift = 56; shift >= 0; shift -= 8) tail += static_cast<char>(size * 8 >> shift);
}

/// In the URL-safe base64 of RFC 4648, without padding.
inline string to_base64(const state& hash) {
  constexpr string_view alphabet =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  constexpr std::size_t hash_bits = 256;
  constexpr std::size_t digit_bits = 6;
  std::string text;
  for (std::size_t first = 0; first < hash_bits; first += digit_bits) {
    std::size_t digit = 0;
    for (std::size_t bit = first; bit < first + digit_bits; ++bit) {
      digit <<= 1U;
      if (bit < hash_bits) digit |= hash[bit / 32] >> (31 - bit % 32) & 1U;
    }
    text += alphabet[digit];
  }
  return text;
}

inline constexpr std::size_t base64_size = 43;

/// The digest of all of a file, in base64.
inline string digest(reader& in) {
  constexpr std::size_t step = 2048 * block_size;
  state hash = initial_state;
  std::string part;
  for (std::uint64_t done = 0; done <= in.size() && !in.failed(); done += step) {
    part.resize(at_most(in.size() - done, step));
    if (!part.empty()) in.read_once(done, part.data(), part.size());
    if (part.size() < step) append_padding(part, in.size());
    for (std::size_t at = 0; at < part.size(); at += block_size) add_block(hash, &part[at]);
  }
  return to_base64(hash);
}

}  // namespace sha256
CULOAD_END_HOT
