#include <future>

#include "framework/base/cache_archive.h"
#include "framework/tests/fakes.h"

namespace gdrlab {
namespace {

using namespace testing;

class CacheTest : public Test {
 protected:
  fs::path add(const std::string& key) {
    return cache.obtain("things", key, key, [&](const fs::path& entry) {
      ++made;
      write_file(entry / "data", std::string(100'000, 'x'));
    });
  }

  TempDir root;
  Cache cache{root.path()};
  std::atomic<int> made = 0;
};

TEST_F(CacheTest, MakesAnEntryOnceForAllWhoWantIt) {
  std::vector<std::future<fs::path>> callers(4);
  for (auto& caller : callers) caller = std::async(std::launch::async, [&] { return add("a"); });
  for (auto& caller : callers) EXPECT_TRUE(fs::exists(caller.get() / "data"));
  EXPECT_EQ(made, 1);
}

TEST_F(CacheTest, KeepsNothingOfAnEntryWhoseMakingFailed) {
  const auto give_up = [](const fs::path& entry) {
    write_file(entry / "half", "");
    throw TestbedError("no");
  };
  EXPECT_THROW(cache.obtain("things", "a", "", give_up), TestbedError);
  EXPECT_FALSE(cache.has("things", "a"));
  EXPECT_THAT(list_folder(cache.scratch()), IsEmpty());
}

TEST_F(CacheTest, PrunesTheLeastRecentlyUsed) {
  for (const auto* key : {"old", "unused", "new", "old"}) add(key);
  ASSERT_TRUE(cache.prune(250'000));
  EXPECT_THAT(cache.entries(),
              ElementsAre(Field(&Cache::Entry::label, "old"), Field(&Cache::Entry::label, "new")));
}

TEST_F(CacheTest, PrunesOneKindAlone) {
  cache.obtain("images", "oldest", "oldest",
               [](const fs::path& entry) { write_file(entry / "a", "a"); });
  for (const auto* key : {"old", "new"}) add(key);
  ASSERT_TRUE(cache.prune_only("things", 150'000));
  EXPECT_THAT(cache.entries(), ElementsAre(Field(&Cache::Entry::label, "new"),
                                           Field(&Cache::Entry::label, "oldest")));
}

TEST_F(CacheTest, IsNotPrunedFromUnderAnotherUser) {
  add("a");
  EXPECT_FALSE(Cache(root.path()).prune(0));
  EXPECT_TRUE(cache.has("things", "a"));
  EXPECT_TRUE(fs::exists(cache.scratch()));
}

TEST_F(CacheTest, MakesADamagedEntryAgain) {
  const std::vector<void (*)(const fs::path&)> damages{
      [](const fs::path& entry) { fs::resize_file(entry / "data", 10); },
      [](const fs::path& entry) { fs::remove(entry / "data"); },
      [](const fs::path& entry) { write_file(entry / "stray", ""); },
      [](const fs::path& entry) { write_file(entry / ".seal", ""); },
      [](const fs::path& entry) { replace_file(entry / "data", std::string(99'999, 'x') + "y"); }};
  for (const auto damage : damages) {
    damage(add("a"));
    const int before = made;
    EXPECT_EQ(read_file(add("a") / "data"), std::string(100'000, 'x'));
    EXPECT_EQ(made, before + 1);
  }
}

TEST_F(CacheTest, KeepsAnEntryThatWasOnlyCopiedOrNeverSealed) {
  replace_file(add("a") / "data", std::string(100'000, 'x'));
  fs::remove(add("a") / ".seal");
  add("a");
  EXPECT_EQ(made, 1);
}

TEST_F(CacheTest, TravelsInOneFileWithItsHoles) {
  constexpr std::uintmax_t size = 1 << 30;
  add("stale");
  const auto start = fs::file_time_type::clock::now();
  cache.obtain("disks", "a", "disk", [](const fs::path& entry) {
    write_file(entry / "disk", "boot");
    fs::resize_file(entry / "disk", size);
  });
  const TempDir away;
  EXPECT_EQ(save_cache(cache, away / "-a:b.tar.zst", start), 1);

  Cache other(away / "cache");
  restore_cache(other, away / "-a:b.tar.zst");
  EXPECT_TRUE(other.has("disks", "a"));
  EXPECT_THAT(other.entries(), ElementsAre(Field(&Cache::Entry::bytes, Lt(size / 100))));
}

TEST_F(CacheTest, TakesNothingFromAFileThatWasCutShort) {
  add("a");
  const TempDir away;
  save_cache(cache, away / "saved", fs::file_time_type::min());
  fs::resize_file(away / "saved", fs::file_size(away / "saved") - 9);

  Cache other(away / "cache");
  EXPECT_THAT([&] { restore_cache(other, away / "saved"); }, throws_with<InputError>("saved"));
  EXPECT_THAT(other.entries(), IsEmpty());
}

TEST(Cache, SweepsWhatAKilledRunLeft) {
  const TempDir root;
  const fs::path leftover = Cache(root.path()).scratch() / "half-written";
  write_file(leftover, "");
  const Cache next(root.path());
  EXPECT_FALSE(fs::exists(leftover));
}

TEST(Cache, RefusesAFolderThatHoldsSomeoneElsesFiles) {
  const TempDir root;
  write_file(root / "scratch/thesis.tex", "");
  EXPECT_THAT([&] { Cache{root.path()}; }, throws_with<InputError>("GDRLAB_CACHE"));
  EXPECT_TRUE(fs::exists(root / "scratch/thesis.tex"));
}

}  // namespace
}  // namespace gdrlab
