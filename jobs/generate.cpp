// Writes synthetic inputs. Each row is made from its number, so every rank makes its own.
#include "rankfold/api/synthetic.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

using Number = std::uint64_t;
using Line = std::string_view;
constexpr double kMost = 1e15;

struct Rows {
  Number rows = 0;
  Number seed = 1;

  void declare(Arguments& add) {
    add.option("--rows", rows, "How many rows to write").required();
    add.option("--seed", seed, "The same seed gives the same bytes");
  }
};

struct Table : Rows {
  bool no_header = false;

  void declare(Arguments& add) {
    Rows::declare(add);
    add.flag("--no-header", no_header, "Write plain lines with tabs, and no header");
  }

  std::vector<std::string> header(const std::vector<std::string>& columns) const {
    return no_header ? std::vector<std::string>() : columns;
  }
};

struct GenerateText : Rows {
  Number words = 3'000'000;
  synthetic::Script script = synthetic::Script::kLatin;

  void declare(Arguments& add) {
    using enum synthetic::Script;
    Rows::declare(add);
    add.option("--words", words, "The size of the vocabulary").between(1, kMost);
    add.choice("--script", script, {{"latin", kLatin}, {"greek", kGreek}, {"russian", kRussian}},
               "The alphabet");
  }

  void run(Job& job) const {
    std::string line;
    job.range(rows)
        .map([&](Number row) -> Line {
          synthetic::make_text_line(seed, row, words, script, line);
          return line;
        })
        .write({});
  }
};

struct GenerateKeys : Rows {
  void run(Job& job) const {
    std::string key;
    job.range(rows)
        .map([&](Number row) -> Line {
          synthetic::make_key(seed, row, key);
          return key;
        })
        .write({});
  }
};

struct GenerateGraph : Table {
  decltype(&synthetic::rmat_link) make_link = synthetic::rmat_link;
  std::optional<Number> pages;
  bool urls = false;

  void declare(Arguments& add) {
    Table::declare(add);
    add.choice("--shape", make_link, {{"rmat", synthetic::rmat_link}, {"web", synthetic::web_link}},
               "Hubs without locality, or sites that link mostly to themselves");
    add.option("--pages", pages, "How many ids there are (default: one for every 16 rows)").between(1, kMost);
    add.flag("--urls", urls, "Write addresses instead of numbers");
  }

  void run(Job& job) const {
    const synthetic::GraphShape shape{seed, pages.value_or(rows / 16 + 1), rows};
    const auto links = job.range(rows).map([&](Number row) { return make_link(shape, row); });
    if (!urls) return links.write(header({"source", "target"}));
    std::string source;
    std::string target;
    links
        .map([&](synthetic::Link link) {
          synthetic::make_url(seed, link.source, source);
          synthetic::make_url(seed, link.target, target);
          return std::pair<Line, Line>(source, target);
        })
        .write(header({"source", "target"}));
  }
};

struct GenerateRevisions : Table {
  Number users = 1'000'000;
  bool punctuate = false;

  void declare(Arguments& add) {
    Table::declare(add);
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

struct GenerateUsers : Table {
  void run(Job& job) const {
    job.range(rows)
        .map([&](Number row) { return synthetic::make_user(seed, row); })
        .write(header({"contributor", "age", "city"}));
  }
};

const Registered<GenerateText> kText("generate text", "Write lines of words that follow Zipf's law",
                                     "--rows 1000000 -o zipf.txt");
const Registered<GenerateKeys> kKeys("generate keys", "Write distinct keys, one a line",
                                     "--rows 1000000 -o keys.txt");
const Registered<GenerateGraph> kGraph("generate graph", "Write an edge list",
                                       "--rows 1000000 --shape web -o links.tsv");
const Registered<GenerateRevisions> kRevisions("generate revisions", "Write a table of edits",
                                               "--rows 1000000 -o revisions.csv");
const Registered<GenerateUsers> kUsers("generate users", "Write the table of the edits' contributors",
                                       "--rows 1000000 -o users.csv");

}  // namespace
}  // namespace rankfold
