// Synthetic inputs, which docs/generate.md describes. Each row is made from its number, so every rank makes
// its own.
#pragma once

#include <cstdint>
#include <optional>

#include "rankfold/api/table.h"
#include "rankfold/jobs/generate/words.h"

namespace rankfold {

class Arguments;

struct GenerateTextOptions {
  std::uint64_t rows = 0;
  std::uint64_t seed = 1;
  std::uint64_t words = 3'000'000;
  synthetic::Script script = synthetic::Script::kLatin;

  void declare(Arguments& add);
};

Table generate_text(Job& job, const GenerateTextOptions& options);

struct GenerateKeysOptions {
  std::uint64_t rows = 0;
  std::uint64_t seed = 1;

  void declare(Arguments& add);
};

Table generate_keys(Job& job, const GenerateKeysOptions& options);

struct GenerateGraphOptions {
  enum class Shape : std::uint8_t { kRmat, kWeb };

  std::uint64_t rows = 0;
  std::uint64_t seed = 1;
  bool no_header = false;
  Shape shape = Shape::kRmat;
  std::optional<std::uint64_t> pages{};
  bool urls = false;

  void declare(Arguments& add);
};

Table generate_graph(Job& job, const GenerateGraphOptions& options);

struct GenerateRevisionsOptions {
  std::uint64_t rows = 0;
  std::uint64_t seed = 1;
  bool no_header = false;
  std::uint64_t users = 1'000'000;
  bool punctuate = false;

  void declare(Arguments& add);
};

Table generate_revisions(Job& job, const GenerateRevisionsOptions& options);

struct GenerateUsersOptions {
  std::uint64_t rows = 0;
  std::uint64_t seed = 1;
  bool no_header = false;

  void declare(Arguments& add);
};

Table generate_users(Job& job, const GenerateUsersOptions& options);

struct GenerateWikiOptions {
  enum class Form : std::uint8_t { kArticles, kHistory, kStub };

  std::uint64_t rows = 0;  // Revisions.
  std::uint64_t seed = 1;
  Form form = Form::kArticles;
  std::optional<std::uint64_t> pages{};
  std::uint64_t users = 1'000'000;

  void declare(Arguments& add);
};

// A MediaWiki XML export as plain lines, each of which holds a whole revision.
Table generate_wiki(Job& job, const GenerateWikiOptions& options);

struct GenerateCorpusOptions {
  std::uint64_t rows = 0;
  std::uint64_t seed = 1;
  double copies = 0.1;  // Both are shares of the rows.
  double near_copies = 0.1;

  void declare(Arguments& add);
};

Table generate_corpus(Job& job, const GenerateCorpusOptions& options);

struct GenerateGroupsOptions {
  std::uint64_t rows = 0;
  std::uint64_t seed = 1;
  bool no_header = false;
  std::uint64_t groups = 100;

  void declare(Arguments& add);
};

Table generate_groups(Job& job, const GenerateGroupsOptions& options);

struct GenerateJoinsOptions {
  enum class Which : std::uint8_t { kLeft, kSmall, kMedium, kBig };

  std::uint64_t rows = 0;  // Of the left table, from which the others' follow.
  std::uint64_t seed = 1;
  bool no_header = false;
  Which table = Which::kLeft;

  void declare(Arguments& add);
};

Table generate_joins(Job& job, const GenerateJoinsOptions& options);

struct GenerateWeatherOptions {
  std::uint64_t rows = 0;
  std::uint64_t seed = 1;
  bool no_header = false;
  std::uint64_t stations = 413;
  bool semicolons = false;

  void declare(Arguments& add);
};

Table generate_weather(Job& job, const GenerateWeatherOptions& options);

struct GenerateSalesOptions {
  std::uint64_t rows = 0;
  std::uint64_t seed = 1;
  bool no_header = false;

  void declare(Arguments& add);
};

Table generate_lineitem(Job& job, const GenerateSalesOptions& options);
Table generate_orders(Job& job, const GenerateSalesOptions& options);
Table generate_customer(Job& job, const GenerateSalesOptions& options);

}  // namespace rankfold
