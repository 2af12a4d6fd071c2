// A user's program with several commands. After the word "inside", it starts MPI itself.
#include <mpi.h>

#include <iostream>

#include "rankfold/api/pipe.h"
#include "rankfold/api/sketches.h"
#include "rankfold/rankfold.h"

extern "C" int user_factor();

namespace rankfold {
namespace {

using Name = std::string_view;

template <class Number>
void write_sums(Job& job, int factor) {
  job.read_lines(job.inputs())
      .map([factor](Name line) {
        return std::pair(line.substr(0, 1),
                         static_cast<Number>(factor * std::stoll(std::string(line.substr(2)))));
      })
      .reduce_by_key(std::plus{})
      .write({"key", "sum"});
}

void sum(Job& job) { write_sums<std::int64_t>(job, 1); }
void sum_bytes(Job& job) { write_sums<std::int8_t>(job, 1); }
void scale(Job& job) { write_sums<std::int64_t>(job, user_factor()); }

// It names its script only after its checkpoint is open.
void late_script(Job& job) {
  const Dataset<Text> lines = job.read_lines(job.inputs());
  through(lines, "mapper", "sh m.sh").distinct().write({});
}

void words(Job& job) {
  job.read_text(job.inputs())
      .flat_map<Name, std::uint64_t>([tokenizer = Tokenizer()](Name text, auto& emit) {
        tokenizer.for_each(text, [&](Name word) {
          if (word == "oops") throw BadRecord("there is an oops");
          emit(word, 1);
        });
      })
      .reduce_by_key(std::plus{})
      .write({"word", "count"});
}

// Each of these sketches is made from variables that are gone when together() ends.
void sketches(Job& job) {
  const auto pairs =
      job.read_lines({job.inputs().at(0)}).map([](Name line) { return std::pair(Name(), line); });
  const SketchInfo filter = bloom_info("line", "", 0.001, 1000);
  const SketchInfo histogram = count_min_info({"line"}, "", 1024, 2);
  std::vector<SketchPieces> made;
  job.together([&] { made.push_back(sketch_members(job, pairs, filter)); });
  job.together([&] {
    made.push_back(sketch_columns(job, open_table(job, {job.inputs().at(0)}), {"line"}, histogram));
  });
  job.together([&] { made.push_back(SavedSketches(job, {job.inputs().at(1)}).merged()); });
  job.together(
      [&] { made.push_back(SavedSketches(job, {job.inputs().at(1), job.inputs().at(2)}).merged()); });
  SketchOutput(job, filter, "members.h5").table(made[0]);
  SketchOutput(job, histogram, "").table(made[1]).write("top.tsv");
  SketchOutput(job, filter, "one.h5").table(made[2]);
  SketchOutput(job, filter, "both.h5").table(made[3]);
}

template <void (*kRun)(Job&)>
struct OnInputs {
  void declare(Arguments& add) { add.inputs(); }
  void run(Job& job) { kRun(job); }
};

const Registered<OnInputs<sum>> kUserSum("sum", "", "");
const Registered<OnInputs<sum_bytes>> kUserSumBytes("sum-bytes", "", "");
// A built-in command has this name too.
const Registered<OnInputs<scale>> kUserCount("count", "", "");
const Registered<OnInputs<late_script>> kUserLateScript("late-script", "", "");
const Registered<OnInputs<words>> kUserWords("words", "", "");
const Registered<OnInputs<sketches>> kUserSketches("sketches", "", "");

int run_inside(const std::string& input) {
  MPI_Init(nullptr, nullptr);
  Settings settings;
  settings.inputs = {input};
  settings.checkpoint.path = "c.h5";
  settings.checkpoint.keep = true;
  int code = 0;
  try {
    run_job(MPI_COMM_WORLD, settings, scale);
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    code = 1;
  }
  MPI_Finalize();
  return code;
}

}  // namespace
}  // namespace rankfold

int main(int argc, char** argv) {
  if (argc > 2 && std::string_view(argv[1]) == "inside") return rankfold::run_inside(argv[2]);
  return rankfold::run_commands(argc, argv, "", rankfold::registered_commands());
}
