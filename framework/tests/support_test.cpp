#include <future>
#include <random>

#include "framework/support/cache.h"
#include "framework/support/digest.h"
#include "framework/support/process.h"
#include "framework/support/progress.h"
#include "framework/tests/fakes.h"

namespace gdrlab {
namespace {

using namespace testing;

TEST(Text, KeepsValidUtf8AndEscapesTheRest) {
  EXPECT_EQ(printable("größe\t€ 🙂\n"), "größe\t€ 🙂\n");
  EXPECT_EQ(printable("\x1b[2J"), "\\x1b[2J");
  EXPECT_EQ(printable(std::string("a\0b\r\n", 5)), "a\\x00b\n");
  EXPECT_EQ(printable("\xff\xc2\x9b\xed\xa0\x80"), "\\xff\\xc2\\x9b\\xed\\xa0\\x80");
}

TEST(Text, SuggestsOnlyWhatIsClose) {
  EXPECT_EQ(suggestion("sumary", {"summary", "tags"}), " Did you mean 'summary'?");
  EXPECT_EQ(suggestion("write", {"datapath/write"}), " Did you mean 'datapath/write'?");
  EXPECT_EQ(suggestion("xyzzy", {"summary", "tags"}), "");
}

TEST(Digest, IsSha256) {
  EXPECT_EQ(Digest().update("abc").finish(),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Digest, KeepsFieldsApart) {
  EXPECT_NE(Digest().field("ab").field("c").finish(), Digest().field("a").field("bc").finish());
}

TEST(ShellQuoting, GivesARealShellEveryWordBack) {
  std::mt19937 random(1074350);
  const std::string letters = "ab '\"\\$`!*?~#;&|<>(){}[]=-\n\t\xc3\xa9";
  Strings argv{"printf", "%s\\0"};
  std::string expected;
  for (int count = 0; count < 300; ++count) {
    std::string word(random() % 8, ' ');
    for (char& letter : word) letter = letters[random() % letters.size()];
    argv.push_back(word);
    expected += word + '\0';
  }
  EXPECT_EQ(run_on_host({{"sh", "-c", shell_join(argv)}}).out, expected);
}

TEST(HostProcess, PassesAnEmptyArgument) {
  EXPECT_EQ(run_on_host({{"printf", "[%s]", "", "x"}}).out, "[][x]");
}

TEST(HostProcess, ReturnsBothStreamsAndTheStatus) {
  const auto result = run_on_host({.argv = {"sh", "-c", "cat; echo $WORD >&2; exit 7"},
                                   .environment = {"WORD=a=b"},
                                   .input = "in"});
  EXPECT_THAT(result, FieldsAre(7, "in", "a=b\n", false, false));
}

TEST(HostProcess, EndsTheWholeGroupAtTheTimeout) {
  const TempDir folder;
  const fs::path lock = folder / "lock";
  const auto result =
      run_on_host({.argv = {"sh", "-c", R"(flock "$0" sleep 600 & wait)", lock}, .timeout = 1s});
  EXPECT_TRUE(result.timed_out);
  EXPECT_TRUE(run_on_host({{"flock", "--timeout=60", lock, "true"}}).ok());
}

TEST(HostProcess, KeepsTheEndOfALongOutput) {
  const auto result = run_on_host({.argv = {"seq", "100000"}, .output_limit = 1000});
  EXPECT_TRUE(result.truncated);
  EXPECT_THAT(result.out, AllOf(SizeIs(Le(1000)), EndsWith("99999\n100000\n")));
}

TEST(HostProcess, NamesAMissingProgram) {
  EXPECT_THAT([] { run_on_host({{"no-such-program"}}); },
              throws_with<TestbedError>("no-such-program"));
}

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

TEST_F(CacheTest, IsNotPrunedFromUnderAnotherUser) {
  add("a");
  EXPECT_FALSE(Cache(root.path()).prune(0));
  EXPECT_TRUE(cache.has("things", "a"));
  EXPECT_TRUE(fs::exists(cache.scratch()));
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

TEST(Progress, WritesPlainLinesWhenNotOnATerminal) {
  const TempDir folder;
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen((folder / "out").c_str(), "w"),
                                                   std::fclose);
  Progress progress(file.get());
  { const Progress::Task task(progress, "first \x1b[31m"); }
  try {
    const Progress::Task task(progress, "second");
    throw StepFailure("");
  } catch (const StepFailure&) {
    progress.say("done");
  }
  EXPECT_THAT(lines(read_file(folder / "out")),
              IsSupersetOf({MatchesRegex(R"(  ok +[0-9.]+ s  first \\x1b\[31m)"),
                            MatchesRegex("  broke +[0-9.]+ s  second"), MatchesRegex("done")}));
  EXPECT_THAT(read_file(folder / "out"), Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace gdrlab
