#include "rankfold/jobs/generate/revisions.h"

#include <chrono>

#include "rankfold/jobs/generate/random.h"
#include "rankfold/jobs/generate/words.h"

namespace rankfold::synthetic {
namespace {

constexpr std::uint64_t kTitles = 10'000'000;
constexpr std::uint64_t kTitleWords = 100'000;
constexpr std::uint64_t kCities = 1000;

// Skips the shortest words, which look like no name.
void make_name(std::uint64_t seed, std::uint64_t number, std::string& name) {
  name.clear();
  append_word(seed, number + 10'000, Script::kLatin, name);
  capitalise(name[0]);
}

void make_title(const GenerateRevisionsOptions& options, std::uint64_t page, std::string& title) {
  const std::uint64_t seed = options.seed;
  Random random(seed + 1, page);
  make_name(seed + 1, page, title);
  const std::uint64_t punctuation = random.below(16);
  if (options.punctuate && punctuation < 4) title += ',';
  for (std::uint64_t count = 1 + random.below(3); count != 0; --count) {
    const bool quoted = options.punctuate && punctuation == 4 && count == 1;
    title += quoted ? " \"" : " ";
    append_word(seed, random.zipf(kTitleWords), Script::kLatin, title);
    if (quoted) title += '"';
  }
}

}  // namespace

void make_timestamp(std::uint64_t second, std::string& timestamp) {
  using std::chrono::days;
  constexpr std::chrono::sys_days kFirst{std::chrono::year{2001} / 1 / 1};
  const std::chrono::year_month_day date{kFirst + days{second / kSecondsOfDay}};
  timestamp = "2000-00-00T00:00:00Z";
  const auto put = [&](std::size_t place, std::uint64_t value) {
    timestamp[place] = static_cast<char>('0' + value / 10);
    timestamp[place + 1] = static_cast<char>('0' + value % 10);
  };
  put(2, static_cast<std::uint64_t>(int{date.year()} - 2000));
  put(5, unsigned{date.month()});
  put(8, unsigned{date.day()});
  put(11, second / 3600 % 24);
  put(14, second / 60 % 60);
  put(17, second % 60);
}

void make_revision(const GenerateRevisionsOptions& options, std::uint64_t row, Revision& revision) {
  Random random(options.seed, row);
  make_title(options, random.zipf(kTitles), revision.title);
  std::uint64_t second = random.below(kDaysOfEdits);
  for (const std::uint64_t parts : {24U, 60U, 60U}) second = (second * parts) + random.below(parts);
  make_timestamp(second, revision.timestamp);
  make_name(options.seed + 2, random.zipf(options.users), revision.contributor);
}

User make_user(std::uint64_t seed, std::uint64_t row) {
  User user;
  Random random(seed + 2, row);
  make_name(seed + 2, row, user.name);
  user.age = 13 + random.below(80);
  make_name(seed + 3, random.zipf(kCities), user.city);
  return user;
}

}  // namespace rankfold::synthetic
