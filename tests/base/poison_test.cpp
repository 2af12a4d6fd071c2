// Under AddressSanitizer, a view that outlives its page is seen.
#include <gtest/gtest.h>

#include <cstddef>
#include <string>

#include "rankfold/base/pages.h"

namespace rankfold {
namespace {

char byte_at(const char* place) { return *static_cast<const volatile char*>(place); }

// The parameter is the size of the page's contents.
class PoisonDeathTest : public testing::TestWithParam<std::size_t> {
 protected:
  void SetUp() override {
#ifndef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "this build has no AddressSanitizer";
#endif
  }

  Page filled_page() { return pool_.copy_of(std::string(GetParam(), 'x')); }

 private:
  Memory memory_{64 * kMiB};
  PagePool pool_{memory_, testing::TempDir(), 1};
};

TEST_P(PoisonDeathTest, ARecycledPageCannotBeRead) {
  const char* const stale = filled_page().data();
  EXPECT_DEATH(byte_at(stale), "use-after-poison");
  EXPECT_DEATH(byte_at(stale + GetParam() - 1), "use-after-poison");
}

TEST_P(PoisonDeathTest, APageThatIsReusedCanBeReadThroughItsPadding) {
  const char* const first = filled_page().data();
  const Page page = filled_page();
  ASSERT_EQ(page.data(), first);
  EXPECT_EQ(byte_at(page.data()), 'x');
  byte_at(page.data() + page.footprint() - 1);
}

INSTANTIATE_TEST_SUITE_P(OrdinaryAndOversized, PoisonDeathTest, testing::Values(std::size_t{100}, kMiB));

}  // namespace
}  // namespace rankfold
