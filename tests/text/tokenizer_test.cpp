// The vector text code against plain references, on every instruction set that this CPU has.
#include "rankfold/text/tokenizer.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <unicode/unistr.h>

#include <random>
#include <vector>

#include "../support/word_checks.h"
#include "rankfold/text/lines.h"
#include "rankfold/text/utf8.h"

namespace rankfold {
namespace {

using namespace checks;

class Text : public testing::TestWithParam<std::int64_t> {
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

INSTANTIATE_TEST_SUITE_P(Targets, Text, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return std::string(hwy::TargetName(target.param)); });

// Draws from a few of the pieces only, so that some texts are all separators and some one long word.
std::string random_text(std::mt19937& random, std::size_t size) {
  static const Words kPieces = reference_split(
      "a|Z|The|J|I|0|9|'|'|’|’|.|@|[|`|{|/|:|_| | |  "
      "|\t|\v|\f|\x1f|\x7f|“|—|\u00a0|×|²|É|é|ß|İ|ẞ|Ⱥ|\u212a|\u212b|ǅ|Σ|Σ|"
      "Α|ς|ά|ʰ|Я|я|東|。|Ａ|Ⓐ|Ế|\u0301|\u030c|\u0323|\u0316|\u0345|\u0344|\u0958|क|\u094d|\u093c|न|ক|\u09c7|"
      "\u09be|"
      "\u1100|\u1161|\u11a8|가|٣|😀|𐐀|𠀀|\U0001d160|\U0001d165|\ufb2c|\ufeff|\u00ad|\u200c|\u200b|\u200d|"
      "\u200f|東京|大学|の|です|カ|コーヒー|ー|ｶ|ﾞ|\u3099|\U000e0100|々|〱|ภาษา|ไทย|\u0e48|ๆ|๑|ລາວ|ខ្មែរ|"
      "မြန်မာ",
      "|");
  Words pieces(1 + random() % 14);
  for (std::string& piece : pieces) {
    piece = random() % 12 == 0 ? std::array{"\n", "\r", "\r\n"}[random() % 3]
                               : kPieces[random() % kPieces.size()];
  }
  std::string text;
  while (text.size() < size) text += pieces[random() % pieces.size()];
  return text;
}

std::size_t random_size(std::mt19937& random, int round) {
  return round % 16 == 0 ? scan::kWindow - 8 + random() % (round % 32 == 0 ? 16 : 6000) : random() % 200;
}

TEST_P(Text, FollowsTheWordRules) {
  EXPECT_EQ(words_of(Tokenizer(), "'Tis O’Neil’s dogs' rock-n-roll, a''b 3.14"),
            (Words{"tis", "o'neil's", "dogs", "rock", "n", "roll", "a", "b", "3", "14"}));
  EXPECT_EQ(words_of(Tokenizer(), "ΟΔΟΣ ΣΟΦΟΣ. Σ Cafe\u0301 İ 東京。Мир"),
            (Words{"οδος", "σοφος", "σ", "café", "i\u0307", "東京", "мир"}));
  EXPECT_EQ(
      words_of(Tokenizer(),
               "Donau\u00addampf \u200eDonau\u2060dampf\u200e \u00ad a\u200bb 😀\u200d😀 ن\u200cم\u200c"),
      (Words{"donaudampf", "donaudampf", "a", "b", "ن\u200cم"}));
  EXPECT_EQ(words_of(Tokenizer(Tokens::kWhitespace, true), " A,b\t\u00a0c\r\n"), (Words{"A,b", "\u00a0c"}));
  EXPECT_EQ(words_of(Tokenizer(Tokens::kSpace), "A  b\tc \r\n\nd"), (Words{"a", "", "b\tc", "", "", "d"}));
  EXPECT_EQ(words_of(Tokenizer(Tokens::kSpace), ""), Words{""});
  EXPECT_EQ(words_of(Tokenizer(), ""), Words{});
}

TEST(Tokenizer, CutsScriptsWithoutSpacesIntoWords) {
  const auto cut = [](std::string_view text) { return words_of(Tokenizer(), text); };
  EXPECT_EQ(cut("我们喜欢学习中文。"), (Words{"我们", "喜欢", "学习", "中文"}));
  EXPECT_EQ(cut("私は東京でコーヒーを飲む"), (Words{"私", "は", "東京", "で", "コーヒー", "を", "飲む"}));
  EXPECT_EQ(cut("ฉันรักภาษาไทย"), (Words{"ฉัน", "รัก", "ภาษา", "ไทย"}));
  EXPECT_EQ(cut("iPhone手机2024年 學生은 O’Neil'的 ปี๒๕๖๗"),
            (Words{"iphone", "手机", "2024", "年", "學生", "은", "o'neil", "的", "ปี", "๒๕๖๗"}));
  EXPECT_EQ(cut("カ\u3099ス 葛\U000e0100 東\u00ad京"), (Words{"ガス", "葛\U000e0100", "東京"}));
  EXPECT_EQ(words_of(Tokenizer(Tokens::kWhitespace), "我们喜欢"), Words{"我们喜欢"});
}

TEST(Tokenizer, ALongRunHasTheWordsOfItsSentences) {
  std::string run;
  Words expected;
  for (int sentence = 0; sentence < 2000; ++sentence) {
    run += "我们喜欢学习中文";
    expected.insert(expected.end(), {"我们", "喜欢", "学习", "中文"});
  }
  EXPECT_TRUE(words_of(Tokenizer(), run) == expected);
  expected.emplace_back("end");
  EXPECT_TRUE(words_of(Tokenizer(), run + " end") == expected);
}

TEST(Ngrams, MatchTheReference) {
  std::mt19937 random(5);
  for (const Tokens tokens : kAllTokens) {
    for (const std::size_t n : {1U, 2U, 3U, 40U}) {
      const Tokenizer tokenizer(tokens);
      Ngrams in_text(n, tokenizer);
      Ngrams in_lines(n, tokenizer, Ngrams::Within::kLine);
      for (int round = 0; round < 20; ++round) {
        const std::string text = random_text(random, round % 4 == 0 ? 20000 : random() % 100);
        ASSERT_TRUE(ngrams_of(in_text, text) == reference_ngrams(words_of(tokenizer, text), n));
        Words expected;
        for (const std::string& line : reference_split(text, "\r\n"))
          std::ranges::move(reference_ngrams(words_of(tokenizer, line), n), std::back_inserter(expected));
        ASSERT_TRUE(ngrams_of(in_lines, text) == expected);
      }
    }
  }
}

TEST_P(Text, RandomTextGivesTheReferenceWords) {
  std::mt19937 random(static_cast<unsigned>(GetParam()));
  for (int round = 0; round < 600; ++round) {
    const std::string text = random_text(random, random_size(random, round));
    for (const Tokens tokens : kAllTokens) {
      const bool keep_case = random() % 3 == 0;
      ASSERT_EQ(words_of(Tokenizer(tokens, keep_case), text), reference_words(text, tokens, keep_case))
          << text;
    }
  }
}

TEST_P(Text, WordsAndLineEndsCrossWindows) {
  for (const std::string middle : {"\r\n", "' ", "’", "''", "É", " '", "'\r\n"}) {
    for (std::size_t length = scan::kWindow - 3; length <= scan::kWindow + 1; ++length) {
      const std::string text = "'" + std::string(length - 1, 'A') + middle + std::string(length, 'B') + "’";
      for (const Tokens tokens : kAllTokens) {
        ASSERT_EQ(words_of(Tokenizer(tokens), text), reference_words(text, tokens, false));
      }
      Words lines;
      for_each_line(text, [&](std::string_view line) { lines.emplace_back(line); });
      ASSERT_EQ(lines, reference_split(text, "\r\n"));
    }
  }
}

TEST_P(Text, LinesMatchTheReference) {
  std::mt19937 random(2);
  for (int round = 0; round < 600; ++round) {
    const std::string text = random_text(random, random_size(random, round));
    Words lines;
    for_each_line(text, [&](std::string_view line) { lines.emplace_back(line); });
    ASSERT_EQ(lines, reference_split(text, "\r\n"));
    ASSERT_EQ(count_line_ends(text) + 1, lines.size());
  }
}

TEST_P(Text, FindsTheFirstInvalidSequence) {
  std::mt19937 random(3);
  const std::array faults{"\x80", "\xC0\xAF", "\xC3", "\xE2\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xFF"};
  for (int round = 0; round < 600; ++round) {
    const std::string valid = random_text(random, random_size(random, round));
    ASSERT_EQ(find_invalid_utf8(valid), std::string_view::npos);
    const std::string invalid =
        valid + faults[random() % faults.size()] + random_text(random, random() % 100);
    ASSERT_EQ(find_invalid_utf8(invalid), valid.size());
  }
}

TEST(Tokenizer, EveryCharacterGivesTheReferenceWords) {
  std::string text;
  for (UChar32 code = 0; code < 0x20000; ++code) {
    if (u_isdefined(code) == 0 || U_IS_SURROGATE(code) || (code > 0x3500 && code < 0xA000)) continue;
    (icu::UnicodeString(u"A") + code + u" " + code + u"\u0301 ").toUTF8String(text);
  }
  EXPECT_TRUE(words_of(Tokenizer(), text) == reference_words(text, Tokens::kWords, false));
}

TEST(Tokenizer, CuttingAtASeparatorKeepsTheWords) {
  std::mt19937 random(4);
  for (int round = 0; round < 600; ++round) {
    const std::string text = random_text(random, 30);
    const Tokenizer tokenizer(kAllTokens[random() % 3]);
    for (std::size_t cut = 0; cut < text.size(); ++cut) {
      const std::size_t length = tokenizer.separator_length(std::string_view(text).substr(cut));
      if (length == 0) continue;
      Words words = words_of(tokenizer, text.substr(0, cut));
      for (const std::string& word : words_of(tokenizer, text.substr(cut + length))) words.push_back(word);
      ASSERT_EQ(words, words_of(tokenizer, text)) << text;
      cut += length - 1;
    }
  }
  EXPECT_EQ(Tokenizer().separator_length("。a"), 3);
  EXPECT_EQ(Tokenizer().separator_length("\xE3\x80"), 0);
}

TEST(Tokenizer, NormalizesListedWords) {
  EXPECT_EQ(Tokenizer().normalize(" DON’T\t"), "don't");
  EXPECT_EQ(Tokenizer(Tokens::kWords, true).normalize("Cafe\u0301"), "Café");
  EXPECT_EQ(Tokenizer(Tokens::kSpace).normalize("\tDON’T "), "\tdon’t");
}

}  // namespace
}  // namespace rankfold
