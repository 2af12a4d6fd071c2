// Writes synthetic edits and users. Each row is made from its number, so every rank makes its own.
#include "rankfold/jobs/generate/synthetic.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

using Number = std::uint64_t;

struct GenerateRevisions : SyntheticTable {
  Number users = 1'000'000;
  bool punctuate = false;

  void declare(Arguments& add) {
    SyntheticTable::declare(add);
    add.option("--users", users, "How many contributors there are").between(1, kMost);
    add.flag("--punctuate", punctuate, "Put commas and quotes in some titles");
  }

  void run(Job& job) const {
    synthetic::Revision revision;
    job.range(rows)
        .flat_map<Number, synthetic::Revision>([&](Number row, auto& emit) {
          synthetic::make_revision(seed, row, users, punctuate, revision);
          emit(row + 1, revision);
        })
        .write(header({"id", "title", "timestamp", "contributor"}));
  }
};

struct GenerateUsers : SyntheticTable {
  void run(Job& job) const {
    job.range(rows)
        .map([&](Number row) { return synthetic::make_user(seed, row); })
        .write(header({"contributor", "age", "city"}));
  }
};

const Registered<GenerateRevisions> kRevisions("generate revisions", "Write a table of edits",
                                               "--rows 1000000 -o revisions.csv");
const Registered<GenerateUsers> kUsers("generate users", "Write the table of the edits' contributors",
                                       "--rows 1000000 -o users.csv");

}  // namespace
}  // namespace rankfold
