#include "rankfold/io/hdf5/hdf5.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>

#include "rankfold/base/error.h"
#include "rankfold/base/file.h"

namespace rankfold {
namespace {

class Hdf5Test : public testing::Test {
 protected:
  void SetUp() override {
    Hdf5File file = Hdf5File::create(path_, path_);
    const File bytes(path_, O_WRONLY);
    file.set_attribute("big", UINT64_MAX);
    file.set_attribute("long", std::string(100000, 'x'));
    file.set_attribute("empty", "");
    bytes.write_at(std::string_view("\1\0\0\0\2\0\0\0\3\0\0\0\4\0\0\0", 16),
                   file.create_dataset("z/deep/numbers", Hdf5Type::of<uint32_t>(), 4));
    file.set_attribute("scale", 0.25, "z/deep");
    bytes.write_at("abc\xc3\xa9", file.create_dataset("words", Hdf5Type::text(3), 2));
    file.create_dataset("nothing", Hdf5Type::of<double>(), 0);
    file.close();
  }
  void TearDown() override { std::remove(path_.c_str()); }

  const std::string path_ = testing::TempDir() + "hdf5_test_" + std::to_string(getpid()) + ".h5";
};

TEST_F(Hdf5Test, ReadsBackWhatWasWritten) {
  const Hdf5File file = Hdf5File::open(path_);
  EXPECT_EQ(file.attribute<uint64_t>("big"), UINT64_MAX);
  EXPECT_EQ(file.attribute<std::string>("long"), std::string(100000, 'x'));
  EXPECT_EQ(file.attribute<std::string>("empty"), "");
  EXPECT_EQ(file.attribute<double>("scale", "z/deep"), 0.25);
  EXPECT_EQ(file.children(), (std::vector<std::string>{"z", "words", "nothing"}));
  EXPECT_EQ(file.dataset("z/deep/numbers").read_all<double>(), (std::vector<double>{1, 2, 3, 4}));
  EXPECT_EQ(file.dataset("words").read_text(0, 2), (std::vector<std::string>{"abc", "\xc3\xa9"}));
  EXPECT_EQ(file.dataset("nothing").size(), 0U);
}

TEST_F(Hdf5Test, RefusesWhatIsNotThere) {
  const Hdf5File file = Hdf5File::open(path_);
  EXPECT_FALSE(file.has("no/such"));
  EXPECT_FALSE(file.has_attribute("absent"));
  EXPECT_THROW(file.dataset("absent"), Error);
  EXPECT_THROW(file.attribute<double>("long"), Error);
  std::vector<uint32_t> values(2);
  EXPECT_THROW(file.dataset("z/deep/numbers").read(3, std::span(values)), Error);
}

TEST_F(Hdf5Test, RefusesACutFile) {
  ASSERT_EQ(truncate(path_.c_str(), 100), 0);
  EXPECT_THROW(Hdf5File::open(path_), Error);
}

}  // namespace
}  // namespace rankfold
