// The table parsers, on text in memory. tests/jobs/test_tables.py runs them through the jobs.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <random>

#include "../support/table_checks.h"

namespace rankfold::checks {
namespace {

using Names = std::vector<std::string>;

std::string error_of(std::string_view path, std::string_view text, Names columns = {},
                     const TableOptions& options = {}) {
  try {
    const ReadResult result = read_table(path, text, std::move(columns), options);
    return result.faults.empty() ? "no error" : result.faults[0];
  } catch (const Error& error) {
    return error.what();
  }
}

#define EXPECT_SAYS(message, words) EXPECT_PRED_FORMAT2(::testing::IsSubstring, words, message)

TEST(Csv, AgreesWithAByteByByteReadingOnEveryInstructionSet) {
  const std::vector<std::string> cells = {"",           "a",
                                          "word",       " ",
                                          "5\" nail",   "\"q\"",
                                          "\"\"",       "\"a,b\"",
                                          "\"x\"\"y\"", "\"l\r\nm\n\"",
                                          " \"s,t\" ",  "\"",
                                          "\"j\"unk",   R"("a\"b\\")",
                                          "\\",         std::string(5000, 'w')};
  const std::vector<std::string> line_ends = {"\n", "\r\n", "\r", "\n\n"};
  std::mt19937 random(1);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (int round = 0; round < 60; ++round) {
      const Dialect dialect{
          .quoted = round % 5 != 0, .backslash = round % 2 != 0, .leading_spaces = round % 3 == 0};
      const std::size_t width = 1 + (random() % 4);
      const std::size_t kinds = 1 + (random() % cells.size());
      std::string text;
      for (const std::size_t size = random() % 10000; text.size() < size;) {
        for (std::size_t i = random() % 50 == 0 ? 1 : 0; i + 1 < width; ++i)
          text += cells[random() % kinds] + ",";
        text += cells[random() % kinds] + line_ends[random() % line_ends.size()];
      }
      text.resize(text.size() - (random() % (text.size() / 8 + 1)));
      ASSERT_TRUE(parser_agrees(text, dialect, width)) << "round " << round;
      ASSERT_TRUE(!dialect.quoted || quoting_agrees(text, dialect)) << "round " << round;
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Header, FilesAsPeopleSaveThemGiveTheCleanRows) {
  const Table clean = {{"a", "1"}, {"b, c", "2"}};
  for (const std::string_view text : {
           "k,v\na,1\n\"b, c\",2\n",
           "k;v\r\na;1\r\nb, c;2\r\n",
           "k\tv\ra\t1\rb, c\t2",
           "k|v\na|1\nb, c|2\n",
           "\"k\",\"v\"\n\"a\",\"1\"\n\"b, c\",\"2\"\n",
           "k, v\na, 1\n\"b, c\", 2\n",
           "k,v \na,1 \n\"b, c\",2 \n",
           "k,v,\na,1,\n\"b, c\",2,\n",
           "k,v\na,1,\n\"b, c\",2,\n",
           "sep=;\nk;v\na;1\nb, c;2\n",
           "Sales\n\nk,v\n\na,1\n,\n  \n\"b, c\",2\n,\n",
           "Sales,\n,\nk,v\na,1\n\"b, c\",2\n",
           "Sales, 2024\nk;v\na;1\nb, c;2\n",
           "\"Sales,\n2024\"\nk,v\na,1\n\"b, c\",2\n",
       }) {
    for (const Names& columns : {Names{}, Names{"K", " v "}}) {
      const ReadResult result = read_table("t.csv", text, columns);
      EXPECT_EQ(result.names, (Names{"k", "v"})) << text;
      EXPECT_EQ(result.rows, clean) << text;
      EXPECT_EQ(result.faults, Names{}) << text;
    }
  }
}

TEST(Header, DetailsAboveAWiderTableAreSkipped) {
  EXPECT_EQ(read_table("t.csv", "Who,,What,\na,b,c,d\nx,y,1,2\n").names, (Names{"a", "b", "c", "d"}));
  EXPECT_EQ(read_table("t.csv", ",a,b\n1,x,y\n2,z,w\n", {"1"}).rows, (Table{{"1"}, {"2"}}));
  EXPECT_EQ(read_table("t.csv", "By,me,\nOn,Monday,\n,,\na,b,c\n1,2,3\n").rows, (Table{{"1", "2", "3"}}));
  EXPECT_SAYS(error_of("t.csv", "By,me\na,b,c\n1,2,3\n"), "expected 2 fields, found 3");
}

TEST(Header, ValuesThatHoldSeparatorsAreNotATable) {
  EXPECT_EQ(read_table("t.csv", "tags\na\nb|c\nd\n").rows, (Table{{"a"}, {"b|c"}, {"d"}}));
  EXPECT_EQ(read_table("t.csv", "id,tags\n1,a|b\n2,c|d\n").rows, (Table{{"1", "a|b"}, {"2", "c|d"}}));
  EXPECT_EQ(read_table("t.csv", ",value\n0,a\n1,b\n").names, (Names{"1", "value"}));
  EXPECT_SAYS(error_of("t.csv", "price\n1,5\n2,5\n"), "--delimiter tab if it has one column");
  EXPECT_SAYS(error_of("t.csv", "Preis, netto;Menge\n1,5;3\n"), "--delimiter");
}

TEST(Header, TsvHasQuotingOnlyIfItsHeaderDoes) {
  EXPECT_EQ(read_table("t.tsv", "k\tv\n\"a\t\"\"\n").rows, (Table{{"\"a", "\"\""}}));
  EXPECT_EQ(read_table("t.tsv", "\"k\"\t\"v\"\n\"a\tb\"\t\"\"\"\"\n").rows, (Table{{"a\tb", "\""}}));
}

TEST(Header, NamesThatAreMissingOrDoubleAreErrors) {
  EXPECT_SAYS(error_of("t.csv", "k,v\n1,2\n", {"x"}), "no column is named 'x'. Use one of 'k', 'v'");
  EXPECT_SAYS(error_of("t.csv", "k,k\n1,2\n", {"k"}), "columns 1 and 2 are both named");
  EXPECT_EQ(read_table("t.csv", "k,K\n1,2\n", {"K"}).rows, (Table{{"2"}}));
  EXPECT_EQ(read_table("t.csv", "GRÖßE,v\n1,2\n", {"größe"}).rows, (Table{{"1"}}));
  EXPECT_SAYS(error_of("t.csv", "gr\xF6\xDF,v\n1,2\n", {"v"}), "--encoding");
}

TEST(Format, ComesFromTheEndingOrElseTheContent) {
  const auto format = [](std::string_view path, std::string_view text,
                         std::optional<TableFormat> unnamed = {}) {
    return detect_layout({.path = path, .text = text}, {.unnamed_format = unnamed}).value().format;
  };
  using enum TableFormat;
  EXPECT_EQ(format("a.b/T.CSV.gz", "k\n", kText), kCsv);
  EXPECT_EQ(format("access.log.2.gz", ""), kAccessLog);
  EXPECT_EQ(format("access.log-20240131", ""), kAccessLog);
  EXPECT_EQ(format("access.log", "", kText), kText);
  EXPECT_EQ(format("-", "a\tb\n", kText), kText);
  EXPECT_EQ(format("-", "a\tb\n"), kTsv);
  EXPECT_EQ(format("-", "a;b\n"), kCsv);
  EXPECT_EQ(format("dump", "{\"a\":1}\n"), kJsonl);
}

TEST(Jsonl, PathsGiveValuesAsTheyAreWritten) {
  const std::string text =
      R"({"id": 1152921504606846977 , "u":{"name":"a\"\u00e9","x":{}},"t":[1, {"b":2.50}],"n":null}

{"u.name":"flat","\u0069d":true,"t":"x"}
{})";
  EXPECT_EQ(read_table("t.jsonl", text, {"ID", "u.name", "t", "t.1.b", "n"}).rows,
            (Table{{"1152921504606846977", "a\"é", R"([1, {"b":2.50}])", "2.50", ""},
                   {"true", "flat", "x", "", ""},
                   {"", "", "", "", ""}}));
  EXPECT_EQ(read_table("t.jsonl", text).names, (Names{"id", "u.name", "u.x", "t", "n"}));
}

TEST(Jsonl, ALineThatIsNotOneObjectIsBad) {
  for (const std::string line : {R"({"a":1)", R"({"a":1}{"a":2})", R"({"a":tru})", R"({"a":"x)", "7",
                                 R"({"a":1,})", R"({"a" 1})", R"({"b":{"a":1})", R"({"a":1} x)"}) {
    const ReadResult result = read_table("t.jsonl", "{\"a\":0}\n" + line + "\n{\"a\":9}", {"a"});
    EXPECT_EQ(result.rows, (Table{{"0"}, {"9"}})) << line;
    EXPECT_EQ(result.faults.size(), 1) << line;
  }
}

TEST(Jsonl, ShapesFromDifferentLinesJoin) {
  std::mt19937 random(3);
  const auto number = [&] { return std::to_string(random() % 1000); };
  std::string text;
  Table expected;
  for (int line = 0; line < 400; ++line) {
    std::vector<std::string> tags(random() % 4);
    std::ranges::generate(tags, number);
    const std::string name = random() % 4 == 0 ? "" : std::string(1 + (random() % 90), 'n');
    text += random() % 2 == 0 ? R"({"reply":{"u":{"name":"other"}},"t":[)" : R"({"t":[)";
    for (const std::string& tag : tags) text += (&tag == tags.data() ? R"({"v":)" : R"(,{"v":)") + tag + "}";
    text += name.empty() ? R"(],"u":null})" : R"(],"u":{"about":"\"name\":1","name":")" + name + R"("}})";
    text += '\n';
    expected.push_back({name, tags.size() > 1 ? tags[1] : ""});
  }
  EXPECT_EQ(read_table("t.jsonl", text, {"u.name", "t.1.v"}).rows, expected);
  for (auto& row : expected) row.pop_back();
  EXPECT_EQ(read_table("t.jsonl", text, {"u.name"}).rows, expected);
}

TEST(Jsonl, MatchingALinesShapeGivesWhatParsingDoes) {
  const std::vector<std::string> values = {
      "1",          "-2.5e3",        "null",    "true",   R"("")", R"("plain é text")",
      R"("a\"b")",  R"("\u00e9\\")", R"("\x")", "\"\t\"", "tru",   R"("open)",
      R"({"b":1})", "[1]",           "",        "1 2"};
  std::mt19937 random(2);
  for (int round = 0; round < 100; ++round) {
    std::vector<std::string> lines(20);
    for (std::string& line : lines) {
      for (const char c : std::string_view(R"({"a": ?,"other":?,"u":{"b":?},"t":[?, ?]})")) {
        line += c != '?' ? std::string(1, c) : values[random() % (random() % 6 == 0 ? values.size() : 6)];
      }
    }
    ASSERT_TRUE(shapes_agree(lines, {"a", "u.b", "t.1"}, false)) << round;
    ASSERT_TRUE(shapes_agree(lines, {"a", "u", "u.b"}, false)) << round;
    for (std::string& line : lines) line = line.substr(0, line.find(",\"t\"")) + "}";
    ASSERT_TRUE(shapes_agree(lines, {"a", "u.b"}, true)) << round;
  }
}

TEST(AccessLog, CommonAndCombinedLinesGiveTheirColumns) {
  const std::string time = "[17/May/2015:10:05:03 +0200] ";
  const std::string text = "h - jo ann " + time + R"("GET /a b HTTP/1.1" 200 - "-" "x \"y\" z" "extra")" +
                           "\n" + "site:80 h - - " + time + "\"-\" 408 0\n" + "h, proxy - - " + time +
                           "\"GET /\" 200 1\n" + "h - - " + time + R"("GET / HTTP/1.1" 200 5 "-" "cut)";
  const ReadResult result =
      read_table("a.log", text, {"host", "user", "hour(time)", "method", "url", "bytes", "agent"});
  EXPECT_EQ(result.rows, (Table{{"h", "jo ann", "08", "GET", "/a b", "", R"(x \"y\" z)"},
                                {"h", "", "08", "", "", "0", ""},
                                {"h", "", "08", "GET", "/", "1", ""}}));
  EXPECT_EQ(result.faults, Names{"not a whole access-log line: expected an agent in quotes"});
}

TEST(Where, ComparesNumbersAsNumbersAndTextAsText) {
  const std::string text = "k;v\na;9\nb;10\nc;\nd;1,5\ne;010\n";
  const auto keys = [&](const std::string& test) {
    TableOptions options;
    options.where = {test};
    const ReadResult result = read_table("t.csv", text, {"k"}, options);
    std::string joined = result.faults.empty() ? "" : result.faults[0];
    for (const auto& row : result.rows) joined += row[0];
    return joined;
  };
  EXPECT_EQ(keys("v > 9"), "be");
  EXPECT_EQ(keys("V<=1.5"), "d");
  EXPECT_EQ(keys("v > 1,6"), "abe");
  EXPECT_EQ(keys("v != 1e1"), "ad");
  EXPECT_EQ(keys("v = '010'"), "e");
  EXPECT_EQ(keys("v ="), "c");
  EXPECT_EQ(keys("k >= d"), "de");
  EXPECT_EQ(keys("k = 7"), "");
  EXPECT_EQ(keys("v ~ ^1"), "bd");
  EXPECT_EQ(keys("v !~ 1"), "ac");
  EXPECT_EQ(keys("k < 7"), "'a' in column k is not a number");
  for (const std::string test : {"v", "= 3", "v ~ (", "v => 3", "v > 1 and v < 5", "v > 1,000"})
    EXPECT_THROW(keys(test), UsageError) << test;
}

}  // namespace
}  // namespace rankfold::checks
