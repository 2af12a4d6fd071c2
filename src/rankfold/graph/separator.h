// Splits the rows of edge lists and adjacency lists, which have no quoting.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rankfold {

class Separator {
 public:
  // Each `mark` ends a field. A space stands for any run of spaces and tabs.
  explicit Separator(char mark = ' ') : mark_(mark), run_of_(mark == ' ' ? " \t" : "") {}

  // The one that a file with this first row uses: a tab, else white space, else a comma or semicolon.
  static Separator of_row(std::string_view row);
  // The same, but for a page and its targets, which may be written "1<tab>2 3" or "1: 2, 3".
  static Separator of_adjacency_row(std::string_view row);

  char mark() const { return mark_; }

  // Fields come without the spaces around them, and empty ones at the end are dropped.
  void split(std::string_view row, std::vector<std::string_view>& fields) const;

 private:
  char mark_;
  std::string run_of_;  // Unless it is empty, any run of these separates.
};

}  // namespace rankfold
