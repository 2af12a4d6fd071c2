#include "rankfold/jobs/generate.h"

#include "rankfold/cli/table_command.h"
#include "rankfold/jobs/generate/graphs.h"
#include "rankfold/jobs/generate/revisions.h"

namespace rankfold {
namespace {

using Number = std::uint64_t;
using Line = std::string_view;

constexpr double kMost = 1e15;

void declare_rows(Arguments& add, auto& options) {
  add.option("--rows", options.rows, "How many rows to write").required();
  add.option("--seed", options.seed, "The same seed gives the same bytes");
  if constexpr (requires { options.no_header; })
    add.flag("--no-header", options.no_header, "Write plain lines with tabs, and no header");
}

template <class Chain, class... Ts>
Table table_of(Job& job, const Pipeline<Chain, Ts...>& rows, const std::vector<std::string>& names,
               const auto& options) {
  RowFeed feed = feed_of(rows, schema_of<Ts...>(names));
  feed.is_plain_lines = options.no_header;
  return to_table(job, std::move(feed));
}

}  // namespace

void GenerateTextOptions::declare(Arguments& add) {
  using enum synthetic::Script;
  declare_rows(add, *this);
  add.option("--words", words, "The size of the vocabulary").between(1, kMost);
  add.choice("--script", script, {{"latin", kLatin}, {"greek", kGreek}, {"russian", kRussian}},
             "The alphabet");
}

Table generate_text(Job& job, const GenerateTextOptions& options) {
  return to_plain_lines(
      job, job.range(options.rows).map([options, line = std::string()](Number row) mutable -> Line {
        synthetic::make_text_line(options.seed, row, options.words, options.script, line);
        return line;
      }));
}

void GenerateKeysOptions::declare(Arguments& add) { declare_rows(add, *this); }

Table generate_keys(Job& job, const GenerateKeysOptions& options) {
  return to_plain_lines(
      job, job.range(options.rows).map([options, key = std::string()](Number row) mutable -> Line {
        synthetic::make_key(options.seed, row, key);
        return key;
      }));
}

void GenerateGraphOptions::declare(Arguments& add) {
  declare_rows(add, *this);
  add.choice("--shape", shape, {{"rmat", Shape::kRmat}, {"web", Shape::kWeb}},
             "Hubs without locality, or sites that link mostly to themselves");
  add.option("--pages", pages, "How many ids there are (default: one for every 16 rows)").between(1, kMost);
  add.flag("--urls", urls, "Write addresses instead of numbers");
}

Table generate_graph(Job& job, const GenerateGraphOptions& options) {
  const synthetic::GraphShape shape{options.seed, options.pages.value_or((options.rows / 16) + 1),
                                    options.rows};
  const auto make_link =
      options.shape == GenerateGraphOptions::Shape::kWeb ? synthetic::web_link : synthetic::rmat_link;
  const auto links =
      job.range(options.rows).map([shape, make_link](Number row) { return make_link(shape, row); });
  if (!options.urls) return table_of(job, links, {"source", "target"}, options);
  const auto addresses = links.map(
      [seed = options.seed, source = std::string(), target = std::string()](synthetic::Link link) mutable {
        synthetic::make_url(seed, link.source, source);
        synthetic::make_url(seed, link.target, target);
        return std::pair<Line, Line>(source, target);
      });
  return table_of(job, addresses, {"source", "target"}, options);
}

void GenerateRevisionsOptions::declare(Arguments& add) {
  declare_rows(add, *this);
  add.option("--users", users, "How many contributors there are").between(1, kMost);
  add.flag("--punctuate", punctuate, "Put commas and quotes in some titles");
}

Table generate_revisions(Job& job, const GenerateRevisionsOptions& options) {
  const auto revisions =
      job.range(options.rows)
          .flat_map<Number, synthetic::Revision>(
              [options, revision = synthetic::Revision()](Number row, auto& emit) mutable {
                synthetic::make_revision(options.seed, row, options.users, options.punctuate, revision);
                emit(row + 1, revision);
              });
  return table_of(job, revisions, {"id", "title", "timestamp", "contributor"}, options);
}

void GenerateUsersOptions::declare(Arguments& add) { declare_rows(add, *this); }

Table generate_users(Job& job, const GenerateUsersOptions& options) {
  const auto users = job.range(options.rows).map([seed = options.seed](Number row) {
    return synthetic::make_user(seed, row);
  });
  return table_of(job, users, {"contributor", "age", "city"}, options);
}

const Registered<OnOptions<GenerateTextOptions, generate_text>> kText(
    "generate text", "Write lines of words that follow Zipf's law", "--rows 1000000 -o zipf.txt");
const Registered<OnOptions<GenerateKeysOptions, generate_keys>> kKeys("generate keys",
                                                                      "Write distinct keys, one a line",
                                                                      "--rows 1000000 -o keys.txt");
const Registered<OnOptions<GenerateGraphOptions, generate_graph>> kGraph(
    "generate graph", "Write an edge list", "--rows 1000000 --shape web -o links.tsv");
const Registered<OnOptions<GenerateRevisionsOptions, generate_revisions>> kRevisions(
    "generate revisions", "Write a table of edits", "--rows 1000000 -o revisions.csv");
const Registered<OnOptions<GenerateUsersOptions, generate_users>> kUsers(
    "generate users", "Write the table of the edits' contributors", "--rows 1000000 -o users.csv");

}  // namespace rankfold
