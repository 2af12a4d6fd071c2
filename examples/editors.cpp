// Each contributor's edits in each year, and the lengths of the titles in bytes.
#include <rankfold/api/table.h>
#include <rankfold/rankfold.h>

using Key = std::tuple<std::string_view, std::string_view>;  // Contributor and year.

struct Edits {
  std::uint64_t count;
  std::uint64_t shortest_title;
  std::uint64_t longest_title;
};

void count_edits(rankfold::Job& job) {
  rankfold::read_table(job, job.inputs(), {"contributor", "year(timestamp)", "title"})
      .map([](const rankfold::Row& row) {
        return std::pair(Key(row[0], row[1]), Edits{1, row[2].size(), row[2].size()});
      })
      .reduce_by_key([](const Edits& a, const Edits& b) {
        return Edits{a.count + b.count, std::min(a.shortest_title, b.shortest_title),
                     std::max(a.longest_title, b.longest_title)};
      })
      .write({"contributor", "year", "edits", "shortest_title", "longest_title"});
}

int main(int argc, char** argv) { return rankfold::run(argc, argv, count_edits); }
