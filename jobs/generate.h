// Synthetic inputs, which docs/generate.md describes. Each row is made from its number, so every rank makes
// its own.
#pragma once

#include <cstdint>
#include <optional>

#include "rankfold/api/table.h"
#include "rankfold/jobs/generate/words.h"

namespace rankfold {

class Arguments;

// What every generator takes. Set these fields by assignment, since a designator cannot name those of a base.
struct GenerateOptions {
  std::uint64_t rows = 0;
  std::uint64_t seed = 1;

  void declare(Arguments& add);
};

struct GenerateTableOptions : GenerateOptions {
  bool no_header = false;

  void declare(Arguments& add);
};

struct GenerateTextOptions : GenerateOptions {
  std::uint64_t words = 3'000'000;
  synthetic::Script script = synthetic::Script::kLatin;

  void declare(Arguments& add);
};

Table generate_text(Job& job, const GenerateTextOptions& options);

Table generate_keys(Job& job, const GenerateOptions& options);

struct GenerateGraphOptions : GenerateTableOptions {
  enum class Shape : std::uint8_t { kRmat, kWeb };

  Shape shape = Shape::kRmat;
  std::optional<std::uint64_t> pages{};
  bool urls = false;

  void declare(Arguments& add);
};

Table generate_graph(Job& job, const GenerateGraphOptions& options);

struct GenerateRevisionsOptions : GenerateTableOptions {
  std::uint64_t users = 1'000'000;
  bool punctuate = false;

  void declare(Arguments& add);
};

Table generate_revisions(Job& job, const GenerateRevisionsOptions& options);

Table generate_users(Job& job, const GenerateTableOptions& options);

// Its rows are revisions.
struct GenerateWikiOptions : GenerateOptions {
  enum class Form : std::uint8_t { kArticles, kHistory, kStub };

  Form form = Form::kArticles;
  std::optional<std::uint64_t> pages{};
  std::uint64_t users = 1'000'000;

  void declare(Arguments& add);
};

// A MediaWiki XML export as plain lines, each of which holds a whole revision.
Table generate_wiki(Job& job, const GenerateWikiOptions& options);

struct GenerateCorpusOptions : GenerateOptions {
  double copies = 0.1;  // Both are shares of the rows.
  double near_copies = 0.1;

  void declare(Arguments& add);
};

Table generate_corpus(Job& job, const GenerateCorpusOptions& options);

struct GenerateGroupsOptions : GenerateTableOptions {
  std::uint64_t groups = 100;

  void declare(Arguments& add);
};

Table generate_groups(Job& job, const GenerateGroupsOptions& options);

// Its rows are those of the left table, from which the others' follow.
struct GenerateJoinsOptions : GenerateTableOptions {
  enum class Which : std::uint8_t { kLeft, kSmall, kMedium, kBig };

  Which table = Which::kLeft;

  void declare(Arguments& add);
};

Table generate_joins(Job& job, const GenerateJoinsOptions& options);

struct GenerateWeatherOptions : GenerateTableOptions {
  std::uint64_t stations = 413;
  bool semicolons = false;

  void declare(Arguments& add);
};

Table generate_weather(Job& job, const GenerateWeatherOptions& options);

Table generate_lineitem(Job& job, const GenerateTableOptions& options);
Table generate_orders(Job& job, const GenerateTableOptions& options);
Table generate_customer(Job& job, const GenerateTableOptions& options);

}  // namespace rankfold
