#include "rankfold/jobs/generate.h"

#include "rankfold/cli/table_command.h"
#include "rankfold/jobs/generate/analyses.h"
#include "rankfold/jobs/generate/corpus.h"
#include "rankfold/jobs/generate/graphs.h"
#include "rankfold/jobs/generate/revisions.h"
#include "rankfold/jobs/generate/sales.h"
#include "rankfold/jobs/generate/wiki_dump.h"

namespace rankfold {
namespace {

using Number = std::uint64_t;
using Line = std::string_view;

constexpr double kMost = 1e15;

Table table_of(Job& job, const GenerateTableOptions& options, RowFeed feed) {
  feed.is_plain_lines = options.no_header;
  return to_table(job, std::move(feed));
}

template <class Chain, class... Ts>
Table table_of(Job& job, const GenerateTableOptions& options, const Pipeline<Chain, Ts...>& rows,
               const std::vector<std::string>& names) {
  return table_of(job, options, feed_of(rows, schema_of<Ts...>(names)));
}

// As many rows as `options` say, whose cells come from write(row, its number).
Table numbered_rows(Job& job, const GenerateTableOptions& options, Schema schema,
                    std::function<void(RowWriter&, Number)> write) {
  return table_of(job, options, feed_of(job.range(options.rows), std::move(schema), std::move(write)));
}

// The numbers below `count`. A range is shared out in thousands of numbers, so a long row takes `stride` of
// them, to keep a share small.
auto numbers_of_long_rows(Job& job, std::uint64_t count, Number stride) {
  return job.range(count * stride).flat_map<Number>([stride](Number number, auto& emit) {
    if (number % stride == 0) emit(number / stride);
  });
}

}  // namespace

void GenerateOptions::declare(Arguments& add) {
  add.option("--rows", rows, "How many rows to write").required();
  add.option("--seed", seed, "The same seed gives the same bytes");
}

void GenerateTableOptions::declare(Arguments& add) {
  GenerateOptions::declare(add);
  add.flag("--no-header", no_header, "Write plain lines with tabs, and no header");
}

void GenerateTextOptions::declare(Arguments& add) {
  using enum synthetic::Script;
  GenerateOptions::declare(add);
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

Table generate_keys(Job& job, const GenerateOptions& options) {
  return to_plain_lines(
      job, job.range(options.rows).map([options, key = std::string()](Number row) mutable -> Line {
        synthetic::make_key(options.seed, row, key);
        return key;
      }));
}

void GenerateGraphOptions::declare(Arguments& add) {
  GenerateTableOptions::declare(add);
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
  if (!options.urls) return table_of(job, options, links, {"source", "target"});
  const auto addresses = links.map(
      [seed = options.seed, source = std::string(), target = std::string()](synthetic::Link link) mutable {
        synthetic::make_url(seed, link.source, source);
        synthetic::make_url(seed, link.target, target);
        return std::pair<Line, Line>(source, target);
      });
  return table_of(job, options, addresses, {"source", "target"});
}

void GenerateRevisionsOptions::declare(Arguments& add) {
  GenerateTableOptions::declare(add);
  add.option("--users", users, "How many contributors there are").between(1, kMost);
  add.flag("--punctuate", punctuate, "Put commas and quotes in some titles");
}

Table generate_revisions(Job& job, const GenerateRevisionsOptions& options) {
  const auto revisions = job.range(options.rows)
                             .flat_map<Number, synthetic::Revision>(
                                 [options, revision = synthetic::Revision()](Number row, auto& emit) mutable {
                                   synthetic::make_revision(options, row, revision);
                                   emit(row + 1, revision);
                                 });
  return table_of(job, options, revisions, {"id", "title", "timestamp", "contributor"});
}

Table generate_users(Job& job, const GenerateTableOptions& options) {
  const auto users = job.range(options.rows).map([seed = options.seed](Number row) {
    return synthetic::make_user(seed, row);
  });
  return table_of(job, options, users, {"contributor", "age", "city"});
}

void GenerateWikiOptions::declare(Arguments& add) {
  using enum Form;
  GenerateOptions::declare(add);
  add.choice("--form", form, {{"articles", kArticles}, {"history", kHistory}, {"stub", kStub}},
             "One revision of each page, all revisions, or all revisions without their text");
  add.option("--pages", pages, "How many pages a history or stub has (default: one for every 20 rows)")
      .between(1, kMost);
  add.option("--users", users, "How many contributors there are").between(1, kMost);
}

Table generate_wiki(Job& job, const GenerateWikiOptions& options) {
  const synthetic::WikiDump dump(options);
  const Number stride = options.form == GenerateWikiOptions::Form::kStub ? 8 : 128;
  // A dump without pages still has its start and its end.
  const auto numbers = numbers_of_long_rows(job, std::max<Number>(options.rows, 1), stride);
  return to_plain_lines(job,
                        numbers.map([dump = dump](Number row) mutable -> Line { return dump.row(row); }));
}

void GenerateCorpusOptions::declare(Arguments& add) {
  GenerateOptions::declare(add);
  add.option("--copies", copies, "The share of rows that have an earlier row's text").between(0, 1);
  add.option("--near-copies", near_copies, "The share of rows that have it with a few words changed")
      .between(0, 1);
}

Table generate_corpus(Job& job, const GenerateCorpusOptions& options) {
  if (options.copies + options.near_copies > 1)
    throw UsageError("--copies and --near-copies add up to more than 1. Lower one; each is 0.1 by default.");
  const auto documents = numbers_of_long_rows(job, options.rows, 32)
                             .map([options, url = std::string(), text = std::string()](Number row) mutable {
                               synthetic::make_url(options.seed, row, url);
                               synthetic::make_document(options, row, text);
                               return std::tuple<Number, Line, Line>(row + 1, url, text);
                             });
  return to_table(job, documents, {"id", "url", "text"});
}

void GenerateGroupsOptions::declare(Arguments& add) {
  GenerateTableOptions::declare(add);
  add.option("--groups", groups, "How many values the coarse keys have, and how many rows a fine one")
      .between(1, kMost);
}

Table generate_groups(Job& job, const GenerateGroupsOptions& options) {
  return numbered_rows(job, options, synthetic::groups_schema(), [options](RowWriter& row, Number number) {
    synthetic::write_groups_row(options, number, row);
  });
}

void GenerateJoinsOptions::declare(Arguments& add) {
  using enum Which;
  GenerateTableOptions::declare(add);
  add.choice("--table", table, {{"left", kLeft}, {"small", kSmall}, {"medium", kMedium}, {"big", kBig}},
             "The table of --rows rows, or one to join it with, of a millionth, a thousandth or as many");
}

Table generate_joins(Job& job, const GenerateJoinsOptions& options) {
  GenerateTableOptions own = options;
  own.rows = synthetic::rows_of(options);
  return numbered_rows(job, own, synthetic::joins_schema(options), [options](RowWriter& row, Number number) {
    synthetic::write_joins_row(options, number, row);
  });
}

void GenerateWeatherOptions::declare(Arguments& add) {
  GenerateTableOptions::declare(add);
  add.option("--stations", stations, "How many stations there are").between(1, 10'000);
  add.flag("--semicolons", semicolons, "Write plain lines of STATION;TEMPERATURE, and no header");
}

Table generate_weather(Job& job, const GenerateWeatherOptions& options) {
  synthetic::Weather weather(options);
  if (options.semicolons) {
    return to_plain_lines(
        job, job.range(options.rows).map([weather, line = std::string()](Number row) mutable -> Line {
          const auto [station, temperature] = weather.reading(row);
          return line.assign(station).append(";").append(temperature);
        }));
  }
  return numbered_rows(job, options, {{"station"}, {"temperature", CellType::kDecimal}},
                       [weather](RowWriter& row, Number number) mutable {
                         const auto [station, temperature] = weather.reading(number);
                         row.text(station);
                         row.number(temperature);
                       });
}

Table generate_lineitem(Job& job, const GenerateTableOptions& options) {
  return numbered_rows(job, options, synthetic::lineitem_schema(), [options](RowWriter& row, Number number) {
    synthetic::write_lineitem(options.seed, number, row);
  });
}

Table generate_orders(Job& job, const GenerateTableOptions& options) {
  return numbered_rows(job, options, synthetic::orders_schema(), [options](RowWriter& row, Number number) {
    synthetic::write_order(options.seed, number, std::max<Number>(options.rows / 10, 1), row);
  });
}

Table generate_customer(Job& job, const GenerateTableOptions& options) {
  return numbered_rows(job, options, synthetic::customer_schema(), [options](RowWriter& row, Number number) {
    synthetic::write_customer(options.seed, number, row);
  });
}

const Registered<OnOptions<GenerateTextOptions, generate_text>> kText(
    "generate text", "Write lines of words that follow Zipf's law", "--rows 1000000 -o zipf.txt");
const Registered<OnOptions<GenerateOptions, generate_keys>> kKeys("generate keys",
                                                                  "Write distinct keys, one a line",
                                                                  "--rows 1000000 -o keys.txt");
const Registered<OnOptions<GenerateGraphOptions, generate_graph>> kGraph(
    "generate graph", "Write an edge list", "--rows 1000000 --shape web -o links.tsv");
const Registered<OnOptions<GenerateRevisionsOptions, generate_revisions>> kRevisions(
    "generate revisions", "Write a table of edits", "--rows 1000000 -o revisions.csv");
const Registered<OnOptions<GenerateTableOptions, generate_users>> kUsers(
    "generate users", "Write the table of the edits' contributors", "--rows 1000000 -o users.csv");
const Registered<OnOptions<GenerateWikiOptions, generate_wiki>> kWiki(
    "generate wiki", "Write a dump like Wikipedia's, with a row for each revision",
    "--rows 10000 -o wiki.xml");
const Registered<OnOptions<GenerateCorpusOptions, generate_corpus>> kCorpus(
    "generate corpus", "Write documents like a web crawl's, with exact and near copies",
    "--rows 100000 -o corpus.jsonl");
const Registered<OnOptions<GenerateGroupsOptions, generate_groups>> kGroups(
    "generate groups", "Write a table like that of db-benchmark's group-bys", "--rows 1000000 -o groups.csv");
const Registered<OnOptions<GenerateJoinsOptions, generate_joins>> kJoins(
    "generate joins", "Write a table like those of db-benchmark's joins",
    "--rows 1000000 --table medium -o medium.csv");
const Registered<OnOptions<GenerateWeatherOptions, generate_weather>> kWeather(
    "generate weather", "Write temperatures like those of the One Billion Row Challenge",
    "--rows 1000000 -o weather.csv");
const Registered<OnOptions<GenerateTableOptions, generate_lineitem>> kLineitem(
    "generate lineitem", "Write a table like TPC-H's lineitem", "--rows 600000 -o lineitem.csv");
const Registered<OnOptions<GenerateTableOptions, generate_orders>> kOrders(
    "generate orders", "Write a table like TPC-H's orders", "--rows 150000 -o orders.csv");
const Registered<OnOptions<GenerateTableOptions, generate_customer>> kCustomer(
    "generate customer", "Write a table like TPC-H's customer", "--rows 15000 -o customer.csv");

}  // namespace rankfold
