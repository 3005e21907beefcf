#pragma once

#include <cstdint>

namespace devsel::detail::io::pickle {

/// What Python 2 and 3 write under protocols 2 to 5, by the names in Python's pickletools.
enum class Opcode : std::uint8_t {
  proto = 0x80,
  frame = 0x95,
  stop = '.',

  mark = '(',
  pop = '0',
  pop_mark = '1',
  binput = 'q',
  long_binput = 'r',
  memoize = 0x94,
  binget = 'h',
  long_binget = 'j',

  none = 'N',
  newtrue = 0x88,
  newfalse = 0x89,
  int_text = 'I',  ///< INT, which Python 2 used beyond 32 bits.
  binint = 'J',
  binint1 = 'K',
  binint2 = 'M',
  long1 = 0x8A,
  long4 = 0x8B,
  binfloat = 'G',

  short_binstring = 'U',
  binstring = 'T',
  short_binunicode = 0x8C,
  binunicode = 'X',
  binunicode8 = 0x8D,
  short_binbytes = 'C',
  binbytes = 'B',
  binbytes8 = 0x8E,
  bytearray8 = 0x96,

  empty_tuple = ')',
  tuple1 = 0x85,
  tuple2 = 0x86,
  tuple3 = 0x87,
  tuple = 't',
  empty_list = ']',
  append = 'a',
  appends = 'e',
  empty_dict = '}',
  setitem = 's',
  setitems = 'u',
  empty_set = 0x8F,
  additems = 0x90,
  frozenset = 0x91,

  global = 'c',
  stack_global = 0x93,
  reduce = 'R',
  newobj = 0x81,
  newobj_ex = 0x92,
  obj = 'o',
  build = 'b',
  binpersid = 'Q',
};

}  // namespace devsel::detail::io::pickle
