// What logs are found to mean: the built-in signatures, the ranking and the signature format.

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include <random>
#include <set>

#include "framework/diagnosis/logs/attribution.h"
#include "framework/diagnosis/logs/ranking.h"
#include "framework/tests/fakes.h"

namespace gdrlab::explain {
namespace {

using namespace testing;

const std::string xid = "NVRM: Xid (PCI:0000:b1:00): 79, GPU has fallen off the bus.";
const std::string no_driver =
    "NVIDIA-SMI has failed because it couldn't communicate with the "
    "NVIDIA driver.\n";

class Explain : public Test {
 protected:
  Sightings scan(const std::string& log) {
    if (!scanner) scanner.emplace(signatures.all());
    const UniqueFd file(memfd_create("log", 0));
    EXPECT_TRUE(write_all(file.get(), log));
    lseek(file.get(), 0, SEEK_SET);
    scanner->scan_file("log", file.get());
    return scanner->take_sightings();
  }

  Findings explain(const std::string& log) { return rank(signatures, scan(log)); }

  /// "a b? c(d)" if a and c are certain, b is not, and d is folded under c.
  static std::string outline(const Findings& findings) {
    Strings parts;
    for (const auto& finding : findings) {
      parts.push_back(finding.cause + (finding.certain ? "" : "?"));
      if (!finding.consequences.empty()) parts.back() += "(" + outline(finding.consequences) + ")";
    }
    return join(parts, " ");
  }

  std::string causes(const std::string& log) { return outline(explain(log)); }

  /// Each of the built-in signatures' examples, faulty or healthy.
  Strings examples() {
    Strings all;
    for (const auto& signature : signatures.all()) {
      for (const auto& example : signature.examples) all.push_back(example.text());
      for (const auto& example : signature.healthy) all.push_back(example.text());
    }
    return all;
  }

  void add(const std::string& yaml) {
    write_file(folder / "site.yaml", yaml);
    scanner.reset();
    signatures.add(folder / "site.yaml");
  }

  bool matches(const std::string& pattern, const std::string& log) {
    add(fmt::format("signatures:\n- {{cause: gpu-xid, match: '{}'}}", pattern));
    Scanner only_that(signatures.all().last(1));
    only_that.scan_text("log", log);
    return !only_that.take_sightings().empty();
  }

  TempDir folder;
  Signatures signatures = Signatures::built_in();
  std::optional<Scanner> scanner;
};

TEST_F(Explain, RanksEachExamplesCauseFirstAndFindsNoFaultInAHealthyOne) {
  for (const auto& signature : signatures.all()) {
    for (const auto& example : signature.examples) {
      const Sightings sightings = scan(example.text());
      const Strings& meant = signature.causes.empty() ? signature.supports : signature.causes;
      EXPECT_THAT(evidence_for(signature, sightings), Not(IsEmpty())) << example.text();
      const std::string found = outline(rank(signatures, sightings));
      // A possible warning may follow the certain error of the same message.
      const bool aside = !signature.certain && signature.severity == Severity::warning;
      EXPECT_TRUE(aside ? contains(found, meant.at(0)) : found.starts_with(meant.at(0)))
          << example.text() << "\ngives " << found;
    }
    for (const auto& example : signature.healthy) {
      EXPECT_FALSE(any_fault(explain(example.text())))
          << example.text() << "\ngives " << causes(example.text());
    }
  }
}

TEST_F(Explain, HasAnExampleForEachCauseThatItNames) {
  Findings all;
  for (const auto& example : examples()) {
    for (auto& finding : explain(example)) all.push_back(std::move(finding));
  }
  for (const auto& signature : signatures.all()) {
    for (const auto& cause : signature.causes) EXPECT_NE(find_cause(all, cause), nullptr) << cause;
  }
}

using Mangling = std::function<std::string(std::string)>;

Mangling replacing(const std::vector<std::pair<std::string, std::string>>& replacements) {
  return [=](std::string text) {
    for (const auto& [from, to] : replacements) {
      for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
        text.replace(at, from.size(), to);
      }
    }
    return text;
  };
}

Mangling around_lines(const std::string& before, const std::string& after = "") {
  return [=](const std::string& text) {
    return before + replacing({{"\n", after + "\n" + before}})(text) + after;
  };
}

Mangling both(const Mangling& first, const Mangling& second) {
  return [=](const std::string& text) { return second(first(text)); };
}

/// As a terminal does it, or at spaces as a mail program does.
Mangling wrapping(std::size_t width, bool at_spaces) {
  return [=](const std::string& text) {
    std::string wrapped;
    for (std::string_view line : lines(text)) {
      while (!line.empty()) {
        std::size_t end = std::min(width, line.size());
        if (at_spaces) end = std::min(line.find(' ', end), line.size());
        wrapped.append(line.substr(0, end)).push_back('\n');
        line.remove_prefix(end);
      }
    }
    return wrapped;
  };
}

Mangling utf16(const std::string& mark, bool big_endian) {
  return [=](const std::string& ascii) {
    std::string wide = mark;
    for (const char byte : ascii) wide += big_endian ? std::string{0, byte} : std::string{byte, 0};
    return wide;
  };
}

std::string gzip(const std::string& text) {
  std::string compressed(text.size() + 1024, '\0');
  std::size_t size = 0;
  archive* writer = archive_write_new();
  archive_write_add_filter_gzip(writer);
  archive_write_set_format_raw(writer);
  archive_write_open_memory(writer, compressed.data(), compressed.size(), &size);
  archive_entry* entry = archive_entry_new();
  archive_entry_set_filetype(entry, AE_IFREG);
  archive_write_header(writer, entry);
  archive_write_data(writer, text.data(), text.size());
  archive_entry_free(entry);
  archive_write_free(writer);
  return compressed.substr(0, size);
}

std::map<std::string, Mangling> manglings() {
  const Mangling crlf = replacing({{"\n", "\r\n"}});
  const Mangling json =
      replacing({{"\\", "\\\\"}, {"\"", "\\\""}, {"\t", "\\t"}, {">", "\\u003e"}});
  const Mangling syslog = around_lines("Aug  6 14:08:07 node1 kernel: [76463.688316] ");
  return {
      {"CRLF", crlf},
      {"BOM", [](const std::string& text) { return "\ufeff" + text; }},
      {"UTF-16LE", both(crlf, utf16("\xff\xfe", false))},
      {"UTF-16BE", utf16("\xfe\xff", true)},
      {"UTF-16LE without a mark", utf16("", false)},
      {"UTF-16BE without a mark", utf16("", true)},
      {"gzip", gzip},
      {"gzip of UTF-16", both(utf16("\xff\xfe", false), gzip)},
      {"colour",
       both(replacing({{" ", "\x1b[0m \x1b[1;31m"}}), around_lines("\x1b[32m", "\x1b[K"))},
      {"colour as less shows it", around_lines("^[[32m", "^[[0m")},
      {"#012", both(replacing({{"\n", "#012"}, {"\t", "#011"}}), syslog)},
      {"syslog", syslog},
      {"journal", around_lines("Dec 25 09:00:01 gpu-07.example.org start.sh[2088]: ")},
      {"journal, ISO", around_lines("2026-12-25T09:00:01+01:00 node1 kernel: ")},
      {"dmesg -T", around_lines("[Fri Feb  5 11:47:20 2021] ")},
      {"CRI", around_lines("2026-12-25T09:00:01.123456789Z stderr F ")},
      {"kubectl", around_lines("[pod/driver-x7k/ctr] 2026-12-25T09:00:01.123456789Z ")},
      {"torchrun", around_lines("[rank12]: ")},
      {"Docker", both(json, around_lines(R"({"log":")", R"(\n","stream":"stderr"})"))},
      {"journal, JSON", both(json, around_lines(R"({"_PID":"7","MESSAGE":")", R"("})"))},
      {"quoted mail", both(wrapping(60, true), around_lines("> > "))},
      {"curly quotes", replacing({{" '", " \u2018"}, {"'", "\u2019"}, {"\"", "\u201d"}})},
      {"dashes", replacing({{"--", "\u2013"}, {" - ", " \u2014 "}, {"-", "\u2011"}})},
      {"ellipses", replacing({{"...", "\u2026"}})},
      {"no-break spaces", replacing({{" ", "\u00a0"}})},
      {"collapsed spaces", replacing({{"\t", " "}, {"    ", " "}, {"  ", " "}})},
      {"HTML", replacing({{"&", "&amp;"}, {">", "&gt;"}, {"'", "&#39;"}, {"\"", "&quot;"}})},
      {"Windows-1252", replacing({{" '", " \x91"}, {"'", "\x92"}})},
  };
}

TEST_F(Explain, FindsTheSameHoweverALogWasPasted) {
  const auto all = manglings();
  for (const auto& example : examples()) {
    const std::string expected = causes(example);
    for (const auto& [name, mangle] : all) {
      EXPECT_EQ(causes(mangle(example)), expected) << name << ":\n" << example;
    }
  }
}

TEST_F(Explain, FindsTheSameHoweverALogWasWrapped) {
  for (const auto& example : examples()) {
    const std::string expected = causes(example);
    for (std::size_t width = 1; width <= 140; width += 1 + width / 8) {
      for (const bool at_spaces : {false, true}) {
        const std::string wrapped = wrapping(width, at_spaces)(example);
        EXPECT_EQ(causes(wrapped), expected) << wrapped;
      }
    }
  }
}

TEST_F(Explain, CitesTheLineThatGrepWouldAndQuotesItClean) {
  const std::string log =
      "10%\r20%\r\n\nAug 26 14:08:07 node1 kernel: \x1b[31m" + xid + "\x1b[0m\n";
  EXPECT_THAT(explain(log).at(0).evidence, ElementsAre("log:3: " + xid));
}

TEST_F(Explain, QuotesAllLinesOfAWrappedMessage) {
  EXPECT_THAT(explain("\n> Failed to initialize NVML: Driver/library\n> version mismatch\n> Help!")
                  .at(0)
                  .evidence,
              ElementsAre("log:2: Failed to initialize NVML: Driver/library version mismatch"));
}

TEST_F(Explain, QuotesTheMessageOutOfALongLine) {
  std::string filler;
  while (filler.size() < 3 << 20) filler += "loss 0.25 ";
  EXPECT_THAT(explain(filler + xid + filler).at(0).evidence,
              Contains(AllOf(StartsWith("log:1: ... "), HasSubstr(xid), SizeIs(Lt(330)))));
}

TEST_F(Explain, QuotesAFewDifferentLines) {
  std::string log;
  for (int i = 0; i < 40; ++i) {
    log += fmt::format("NVRM: Xid (PCI:0000:b1:00): {}, x\n", 96 + i / 4);
  }
  EXPECT_THAT(explain(log).at(0).evidence,
              ElementsAre(StartsWith("log:1: "), StartsWith("log:5: "), StartsWith("log:9: ")));
}

TEST_F(Explain, FindsMessagesAtEveryPlaceInALargeLog) {
  // Only the last version counts, so a message that is lost or seen out of turn changes the result.
  add("signatures:\n- {cause: gpu-xid, match: 'now at (?P<version>\\d+) units',"
      " differs_from: 'never at (?P<version>\\d+)'}");
  std::string log = "never at 0\n";
  for (int count = 1; log.size() < 600'000; ++count) {
    log += fmt::format("the counter is now\nat {}\nunits\n", count);
    if (count % 997 != 0) continue;
    EXPECT_EQ(explain(log).at(0).evidence.at(0),
              fmt::format("log:{}: the counter is now at {} units", 3 * count - 1, count));
  }
  // The first batch of lines is cut off 16 KiB before 256 KiB.
  for (std::size_t offset = 0; offset < 60; offset += 3) {
    const std::size_t size = (240 << 10) - offset;
    const std::string filler = wrapping(1000, false)(std::string(size, '.')).substr(0, size);
    const std::string message = wrapping(5, false)("Driver/library version mismatch");
    EXPECT_EQ(causes(join({filler, message, filler}, "")), "driver-library-mismatch");
  }
}

TEST_F(Explain, FindsAMessageAcrossTheEdgeOfAWindowAndNoneBeyondItsReach) {
  add("signatures: [{cause: link-down, match: 'rack.*open'}]");
  for (std::size_t before = (32 << 10) - 12; before <= 32 << 10; ++before)
    EXPECT_EQ(causes(std::string(before, '.') + "rack door open"), "link-down");
  const std::string far(Pattern::reach, '.');
  EXPECT_EQ(causes("rack" + far + "open"), "");
  EXPECT_EQ(causes("rack" + far + "rack open" + far + "open"), "link-down");
}

TEST_F(Explain, DecodesJsonWhetherItIsWholeOrNot) {
  for (const auto* log : {R"({"log":"Driver\/library version mism\u0061tch\n"})",
                          R"(error: {"why":"Driver\u002flibrary version mismatch \uZZ)"})
    EXPECT_EQ(causes(log), "driver-library-mismatch") << log;
}

TEST_F(Explain, TakesPatternsWhoseChoicesMultiply) {
  std::string pattern = "abc";
  for (int i = 0; i < 25; ++i) pattern += "(a|b)";
  add("signatures: [{cause: link-down, match: '" + pattern + "'}]");
  EXPECT_EQ(causes("abc" + std::string(25, 'b')), "link-down");
}

TEST_F(Explain, RanksCandidatesAndNamesTheCheckThatTellsThemApart) {
  const Findings findings = explain("modprobe: FATAL: Module nvidia not found");
  EXPECT_EQ(outline(findings), "module-not-built-for-kernel? module-alias-missing?");
  EXPECT_THAT(findings, Each(Field(&Finding::next_check, HasSubstr("nvidia-current.ko means"))));
}

TEST_F(Explain, MovesCandidatesByWhatElseTheLogSays) {
  EXPECT_THAT(causes(no_driver), StartsWith("module-not-built-for-kernel? module-signature"));
  const Findings supported = explain(no_driver + "SecureBoot enabled");
  EXPECT_THAT(outline(supported), StartsWith("module-signature-rejected? module-not-built"));
  EXPECT_THAT(supported.at(0).evidence, Contains("log:2: SecureBoot enabled"));
  EXPECT_THAT(causes(no_driver + "SecureBoot disabled"), EndsWith("module-signature-rejected?"));
}

TEST_F(Explain, DropsTheCandidatesForAMessageThatACertainCauseExplains) {
  const Findings direct = explain(no_driver + "Loading of unsigned module is rejected");
  EXPECT_EQ(outline(direct), "module-signature-rejected");
  EXPECT_THAT(direct.at(0).evidence, SizeIs(2));
  EXPECT_EQ(causes(no_driver + "Error! Your kernel headers for kernel 6.1.0 cannot be found"),
            "kernel-headers-missing(module-not-built-for-kernel?)");
}

TEST_F(Explain, PutsAProbableCauseBeforeItsCertainEffect) {
  EXPECT_EQ(
      causes("building transport map failed\nneither nv_peer_mem, or nvidia_peermem detected"),
      "peermem-not-loaded? remote-transport-missing peermem-not-detected?");
}

TEST_F(Explain, ReportsUnrelatedFaultsSideBySideAndErrorsFirst) {
  EXPECT_EQ(causes("LnkSta: Speed 16GT/s, Width x4 (downgraded)\nNo IB devices found\n" + xid),
            "gpu-xid verbs-providers-missing? ofed-not-started? pcie-link-degraded?");
}

TEST_F(Explain, CitesOnlyTheGpusThatAreFarFromEveryNic) {
  EXPECT_THAT(explain("\tGPU0\tGPU1\tGPU2\tNIC0\tNIC1\tCPU Affinity\n"
                      "GPU0\t X \tPIX\tNV4\tSYS\tPHB\t0-31\n"
                      "GPU1\tPIX\t X \tNV4\tSYS\tPXB\t0-31\n"
                      "GPU2\tNV4\tNV4\t X \tNODE\tSYS\t32-63\n")
                  .at(0)
                  .evidence,
              ElementsAre("log:2: GPU0 X PIX NV4 SYS PHB 0-31", StartsWith("log:4: GPU2")));
}

TEST_F(Explain, PassesOverALineAboutAnotherDevice) {
  const std::string narrow = "\tLnkSta: Speed 16GT/s, Width x4 (downgraded)\n\n";
  const std::string acs = "\tACSCtl: SrcValid+ TransBlk- ReqRedir+ CmpltRedir+\n\n";
  const std::string gpu = "18:00.0 3D controller: NVIDIA Corporation GH100\n";
  const auto bridge = [](const std::string& buses) {
    return "16:00.0 PCI bridge: Broadcom / LSI PEX890xx\n\tBus: primary=16, " + buses + "\n";
  };
  const std::string dma = "DMAR: [DMA Read NO_PASID] Request device [00:02.0] fault addr 0x0\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"01:00.0 Non-Volatile memory controller: Samsung\n" + narrow + gpu, ""},
      {gpu + narrow, "pcie-link-degraded"},
      {"01:00.0 SATA controller: Intel\n$ lspci -vv | grep LnkSta\n" + narrow,
       "pcie-link-degraded"},
      {bridge("secondary=17, subordinate=17") + acs + gpu, ""},
      {bridge("secondary=17, subordinate=19") + acs + gpu, "acs-redirect"},
      {bridge("secondary=17, subordinate=17") + acs, "acs-redirect"},
      {dma + "i915 0000:00:02.0: [drm] Finished loading DMC firmware\n", ""},
      {dma, "iommu-translating"}};
  for (const auto& [log, cause] : cases) {
    const Findings found = findings_in(log);
    EXPECT_EQ(found.empty() ? "" : found[0].cause, cause) << log;
  }
}

TEST_F(Explain, RanksAMilderCauseAboveWhatFollowsFromIt) {
  EXPECT_EQ(findings_in("Error 802: system not yet initialized\n"
                        "Fabric Manager version is : 550.54.15\nDriver Version: 550.90.07\n")
                .at(0)
                .cause,
            "fabricmanager-version-mismatch");
}

TEST_F(Explain, TakesPatternsAsPeopleWriteRegularExpressions) {
  for (const char* pattern :
       {R"(rack\s+door\s*open)", R"((?i)\bRACK DOOR\b)", "(?:shelf|rack) +door", "racks? door",
        "(the )?rack door", "rack-door_open", "window|door open", "rac+k d[a-o]{2}r", "rack.*open",
        R"(rack\w+(ajar|open))", R"(rack\w{4}(window)?open)", R"(rack\w{4}(window)*open)",
        R"((rack\w+open|window) \()", "(rack)+ door", "rack(s|) door", R"(open \(\d+\))",
        "\u201cdoor\u201d open"}) {
    EXPECT_TRUE(matches(pattern, "Rack door open (7)")) << pattern;
    EXPECT_FALSE(matches(pattern, "Rack lid shut (x)")) << pattern;
  }
}

TEST_F(Explain, SaysWhereAndWhyASignatureIsWrong) {
  const std::map<std::string, std::string> mistakes = {
      {"{match: abc, cause: gpu-xd}", "Did you mean 'gpu-xid'?"},
      {"{match: abc, causes: gpu-xid}", "unknown key 'causes'"},
      {"{cause: gpu-xid}", "'match' is missing"},
      {"{match: abc}", "needs 'cause'"},
      {"{match: [], cause: gpu-xid}", "no pattern"},
      {"{match: abc, cause: [gpu-xid, link-down]}", "needs a 'check'"},
      {"{match: '.*abc', cause: gpu-xid}", "at least 3 plain characters"},
      {"{match: 'abc|x', cause: gpu-xid}", "at least 3 plain characters"},
      {"{match: '^abc', cause: gpu-xid}", "line breaks are ignored"},
      {"{match: 'abc (', cause: gpu-xid}", "unmatched parenthesis"},
      {"{match: 'abc )(', cause: gpu-xid}", "unmatched parenthesis"},
      {"{match: 'abc [z-a]', cause: gpu-xid}", "malformed"},
      {"{match: 'abc <<nope>>', cause: gpu-xid}", "no term is called 'nope'"},
      {"{match: abc, differs_from: def, cause: gpu-xid}", "(?P<version>...)"},
  };
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(
        [&] { add("signatures:\n- " + mistake.first); },
        ThrowsMessage<InputError>(AllOf(HasSubstr("site.yaml:2: "), HasSubstr(mistake.second))));
  }
  EXPECT_THAT([&] { add("terms: {a: b<<a>>}\nsignatures: [{match: <<a>>, cause: gpu-xid}]"); },
              throws_with<InputError>("'a' uses itself"));
}

TEST_F(Explain, ReadsASlipInASignatureAsItWasMeant) {
  add("causes: {door-open: {meaning: a, remedy: b, leads_to: gpu-xid}}\n"
      "terms: {door-sensor: [lid, door]}\n"
      "signatures:\n- match: 'rack << door-sensor >> open'\n  cause: door-open, link-down\n  "
      "check: c");
  EXPECT_EQ(causes("rack lid open"), "door-open? link-down?");
}

TEST_F(Explain, RefusesSignaturesPastEachLimit) {
  const auto repeated = [](int count, const std::string& form) {
    std::string text;
    for (int i = 1; i <= count; ++i) text += fmt::format(fmt::runtime(form), i, i - 1);
    return text;
  };
  const auto using_term = [](const std::string& terms, int last) {
    return fmt::format(
        "terms:\n  t0: [abc, abd]\n{}signatures: [{{cause: gpu-xid, match: <<t{}>>}}]", terms,
        last);
  };
  const auto matching = [](const std::string& pattern) {
    return "signatures: [{cause: gpu-xid, match: '" + pattern + "'}]";
  };
  const std::map<std::string, std::string> refusals{
      {using_term(repeated(14, "  t{0}: <<t{1}>><<t{1}>>\n"), 14), "longer than the limit"},
      {using_term(repeated(99, "  t{0}: <<t{1}>>\n"), 99), "nested deeper than the limit"},
      {matching("abc" + repeated(500, ".{{1000}}")), "too large"},
      {"signatures:\n" + repeated(1000, "- {{cause: gpu-xid, match: 'abc.{{0,999}}{}'}}\n"),
       "over the limit"},
      {"signatures:\n" + repeated(2000, "- {{cause: gpu-xid, match: abc{}}}\n"), "limit of 2000"},
      {"causes:\n" + repeated(500, "  c{}: {{meaning: a, remedy: b}}\n"), "limit of 500"}};
  for (const auto& refusal : refusals) {
    signatures = Signatures::built_in();
    EXPECT_THAT([&] { add(refusal.first); }, throws_with<InputError>(refusal.second));
  }
}

TEST(Attribution, BlamesAnEarlierFaultOnlyIfItsRemedyNamesACandidate) {
  const auto fault = [](const std::string& cause, const std::string& remedy) {
    return Finding{.cause = cause, .severity = Severity::error, .remedy = remedy};
  };
  const Attribution unknown{
      .earlier = {fault("driver-not-loaded", "modprobe nvidia"),
                  fault("verbs-providers-missing", "apt-get install ibverbs-providers")}};
  const Attribution blamed = suspect_candidates({"ibverbs-providers"}, unknown);
  EXPECT_THAT(blamed.causes, ElementsAre(AllOf(Field(&Finding::cause, "verbs-providers-missing"),
                                               Field(&Finding::certain, false))));
  EXPECT_THAT(blamed.earlier, SizeIs(1));
  EXPECT_THAT(suspect_candidates({"ibverbs"}, unknown).causes, IsEmpty());
}

TEST(Attribution, RanksACauseThatOnlyTheOutputShowsAboveItsEffectOnTheNode) {
  const Findings on_node{{.cause = "package-half-configured", .severity = Severity::warning}};
  const Findings in_output = findings_in(
      "Error! Bad return status for module build on kernel: 6.12.12-amd64 (x86_64)\n"
      "dpkg: error processing package linux-image-amd64 (--configure):\n");
  EXPECT_THAT(attribute({.examined = true}, on_node, in_output).causes,
              ElementsAre(Field(&Finding::cause, "dkms-build-failed"),
                          Field(&Finding::cause, "package-half-configured")));
}

}  // namespace
}  // namespace gdrlab::explain
