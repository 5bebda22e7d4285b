// All the words that find_unit knows, for a reader of units in another language.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "units/unit.h"

namespace lusine::units {

struct Vocabulary {
  struct Word {
    Unit unit;
    bool prefixed = false;
  };
  std::vector<Word> words;
  std::map<std::string, double> prefixes;  // The empty one is among them. The shortest that fits is meant.
};

Vocabulary vocabulary();

}  // namespace lusine::units
