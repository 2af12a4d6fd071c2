// The cities whose contributors edit most: a count, a join and a second count, with no file in between.
#include <rankfold/api/table.h>
#include <rankfold/rankfold.h>

using rankfold::Row;
using Name = std::string_view;
using Count = std::uint64_t;

struct Activity {
  Count edits;
  Count contributors;
};

struct Cities {
  std::string users;
  Count top = 10;

  void declare(rankfold::Arguments& add) {
    add.inputs("Tables of revisions");
    add.option("--users", users, "The table of contributors").required();
    add.option("--top", top, "How many cities to list");
  }

  void run(rankfold::Job& job) const {
    const auto edits = read_table(job, job.inputs(), {"contributor"})
                           .map([](const Row& row) { return std::pair(row[0], Count{1}); })
                           .reduce_by_key(std::plus{});
    const auto homes = read_table(job, {users}, {"contributor", "city"}).map([](const Row& row) {
      return std::pair(row[0], row[1]);
    });
    join(edits, homes)
        .map([](Name, Count count, Name city) { return std::pair(city, Activity{count, 1}); })
        .reduce_by_key([](Activity a, Activity b) {
          return Activity{a.edits + b.edits, a.contributors + b.contributors};
        })
        .top(top, [](Name, Activity activity) { return rankfold::Descending(activity.edits); })
        .write({"city", "edits", "contributors"});
  }
};

int main(int argc, char** argv) { return rankfold::run<Cities>(argc, argv, "Rank cities by their edits"); }
