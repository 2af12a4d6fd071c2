// Finds the n-grams that lie across the cuts between the passages of text files.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "rankfold/dataset/job.h"
#include "rankfold/text/ngrams.h"

namespace rankfold {

// Each n-gram of a file lies in a line of one passage, or else in one seam. A seam is the words around a cut,
// up to n - 1 on each side. They are cased and normalised already, and joined by single spaces.
//
// `read` is the step of a Job::read_text with the tokenizer of `ngrams`. This makes its seams the next input
// of `step`, through sink(file, seam). They are found in the pass that reads the passages.
void feed_seams(Plan& plan, std::shared_ptr<Step> read, const Ngrams& ngrams, Step& step,
                std::function<void(std::string_view file, std::string_view seam)> sink);

}  // namespace rankfold
