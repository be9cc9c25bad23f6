#include "framework/base/yaml.h"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <sstream>

#include "framework/base/errors.h"
#include "framework/base/files.h"
#include "framework/base/host.h"
#include "framework/base/text_decoder.h"

namespace gdrlab {
namespace {

constexpr std::uintmax_t largest_file = 4 << 20;
constexpr std::size_t largest_expansion = 8 << 20;
constexpr std::size_t deepest_nesting = 32;

/// The file as UTF-8 without a byte-order mark, which is what the parser's positions count in.
std::string read_utf8(const fs::path& file) {
  std::string bytes(TextDecoder().decode(read_input(file, largest_file)));
  if (!contains(bytes, "\n")) std::ranges::replace(bytes, '\r', '\n');
  return bytes;
}

/// Advice on the likeliest cause of a parse error. The first two causes are invisible in an editor.
std::string advice_for(const std::string& text) {
  if (contains(text, "\xc2\xa0"))
    return "The file holds no-break spaces, as from a web page; replace them.";
  if (contains(text, "\n\t")) return "Indent with spaces, not tabs.";
  return "Check the indentation, the brackets and the quotes on this line and those before it.";
}

/// Thrown for a well-formed document that exceeds a limit.
struct Excess {
  YAML::Mark mark;
  std::string problem;
};

/// Checks the size and depth that a document has once its aliases are expanded.
class ShapeGuard : public YAML::EventHandler {
  using Mark = const YAML::Mark&;
  using Text = const std::string&;
  using Anchor = YAML::anchor_t;
  using Style = YAML::EmitterStyle::value;

  struct Shape {
    Anchor anchor = YAML::NullAnchor;
    std::size_t bytes = 1;
    std::size_t depth = 0;
  };

  // At a token that cannot start a value, such as a comma, yaml-cpp yields empty documents forever.
  void OnDocumentStart(Mark at) override {
    if (std::exchange(last_start_, at.pos) == at.pos)
      throw YAML::ParserException(at, "stray punctuation");
    anchored_.clear();
  }
  void OnDocumentEnd() override {}
  void OnNull(Mark at, Anchor anchor) override { add(at, {anchor}); }
  void OnScalar(Mark at, Text /*tag*/, Anchor anchor, Text value) override {
    add(at, {anchor, 1 + value.size()});
  }
  void OnAlias(Mark at, Anchor anchor) override {
    const auto value = anchored_.find(anchor);
    if (value == anchored_.end()) throw Excess{at, "this alias is inside the value that it names"};
    add(at, value->second);
  }
  void OnSequenceStart(Mark at, Text /*tag*/, Anchor anchor, Style /*style*/) override {
    open(at, anchor);
  }
  void OnMapStart(Mark at, Text /*tag*/, Anchor anchor, Style /*style*/) override {
    open(at, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  void open(Mark at, Anchor anchor) {
    open_.push_back({anchor});
    count(at, {});
  }
  void close() {
    const Shape whole = open_.back();
    open_.pop_back();
    attach(whole);
  }
  void add(Mark at, const Shape& value) {
    count(at, value);
    attach(value);
  }
  void count(Mark at, const Shape& value) {
    if (open_.size() + value.depth > deepest_nesting)
      throw Excess{at, fmt::format("this is nested more than {} deep", deepest_nesting)};
    if ((total_ += value.bytes) > largest_expansion)
      throw Excess{at, "the aliases expand to more than " + format_size(largest_expansion)};
  }
  void attach(const Shape& value) {
    if (value.anchor != YAML::NullAnchor) anchored_[value.anchor] = value;
    if (open_.empty()) return;
    open_.back().bytes += value.bytes;
    open_.back().depth = std::max(open_.back().depth, value.depth + 1);
  }

  std::vector<Shape> open_;  ///< The lists and maps that enclose the current position.
  std::map<Anchor, Shape> anchored_;
  std::size_t total_ = 0;
  int last_start_ = -1;
};

std::vector<YAML::Node> documents_in(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (ShapeGuard guard; parser.HandleNextDocument(guard);) continue;
  return YAML::LoadAll(text);
}

}  // namespace

// yaml-cpp marks an empty value at the next token, so such a value uses its key's line instead.
Yaml::Yaml(const YAML::Node& node, std::shared_ptr<const Source> source, int line)
    : node_(std::make_shared<YAML::Node>(node)),
      source_(std::move(source)),
      line_(node.IsNull() || node.Mark().is_null() ? line : node.Mark().line + 1) {}

Yaml Yaml::load(const fs::path& file) {
  const auto source = std::make_shared<Source>(Source{file});
  try {
    source->text = read_utf8(file);
    auto documents = documents_in(source->text);
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.empty()) throw InputError(fmt::format("{}: the file is empty", file.string()));
    if (documents.size() > 1) {
      Yaml(documents[1], source, 1)
          .fail("a second YAML document starts here; give it its own file");
    }
    return {documents[0], source, 1};
  } catch (const Excess& excess) {
    throw InputError(fmt::format("{}:{}: {}", file.string(), excess.mark.line + 1, excess.problem));
  } catch (const YAML::Exception& error) {
    throw InputError(fmt::format("{}:{}: malformed YAML: {}. {}", file.string(),
                                 error.mark.line + 1, error.msg, advice_for(source->text)));
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("cannot read {}: {}", file.string(), error.code().message()));
  }
}

bool Yaml::is_text() const { return node_->IsScalar(); }
bool Yaml::is_map() const { return node_->IsMap(); }

std::string Yaml::text() const {
  if (node_->IsNull()) fail("a value is missing");
  if (!is_text()) fail("expected text; quote it if it holds ': ' or starts with a bracket");
  // Unquoted, YAML reads the start of "! grep x" as a tag, and the negation would be lost.
  if (const YAML::Mark mark = node_->Mark();
      !mark.is_null() && source_->text.compare(static_cast<std::size_t>(mark.pos), 1, "!") == 0) {
    fail("text that starts with '!' must be quoted");
  }
  return node_->Scalar();
}

bool Yaml::flag() const {
  bool value = false;
  if (!YAML::convert<bool>::decode(*node_, value)) fail("expected true or false");
  return value;
}

std::uint64_t Yaml::number() const {
  const std::string digits = text();
  const bool hex = digits.starts_with("0x");
  const char* end = digits.data() + digits.size();
  std::uint64_t value = 0;
  const auto parsed = std::from_chars(digits.data() + (hex ? 2 : 0), end, value, hex ? 16 : 10);
  if (parsed.ec != std::errc() || parsed.ptr != end) {
    fail(fmt::format("expected a whole number, not '{}'", digits));
  }
  return value;
}

std::vector<Yaml> Yaml::items() const {
  if (!node_->IsSequence()) fail("expected a list, with '- ' before each item");
  std::vector<Yaml> result;
  for (const auto& item : *node_) result.push_back({item, source_, line_});
  return result;
}

Strings Yaml::texts() const {
  if (is_text()) return {text()};
  Strings result;
  for (const auto& item : items()) result.push_back(item.text());
  return result;
}

std::vector<Yaml> Yaml::name_items() const {
  std::vector<Yaml> result;
  for (const auto& item : is_text() ? std::vector{*this} : items()) {
    const std::size_t before = result.size();
    for (const auto& piece : split(item.text(), ",")) {
      const std::size_t count = words(piece).size();
      if (count > 1 && is_text())
        fail(fmt::format("is '{}' one name or several? Write them as [a, b].", trim(piece)));
      if (count > 0) result.push_back({YAML::Node(trim(piece)), source_, item.line_});
    }
    if (result.size() == before) item.fail("a name is missing");
  }
  return result;
}

Strings Yaml::names() const {
  Strings result;
  for (const auto& item : name_items()) result.push_back(item.text());
  return result;
}

fs::path Yaml::path(const fs::path& folder) const {
  const std::string name = text();
  if (name.empty()) fail("a path is missing");
  if (name.starts_with("$")) fail("a path takes no variable. Write it out, or start it with ~/.");
  if (!name.starts_with("~")) return folder / name;
  if (name != "~" && !name.starts_with("~/")) fail("only ~/ names a home folder. Write it out.");
  const std::string home = from_environment("HOME");
  if (home.empty()) fail("HOME is not set, so ~ means nothing. Write the path out.");
  return home + name.substr(1);
}

std::string Yaml::one_of(const Strings& choices, const std::string& what) const {
  std::string value = text();
  if (!includes(choices, value)) {
    fail(fmt::format("unknown {} '{}'.{} Choose from: {}.", what, value, suggestion(value, choices),
                     join(choices, ", ")));
  }
  return value;
}

std::vector<std::pair<Yaml, Yaml>> Yaml::entries() const {
  if (!is_map()) fail("expected lines of the form 'key: value'");
  std::vector<std::pair<Yaml, Yaml>> result;
  std::set<std::string> seen;
  for (const auto& entry : *node_) {
    const Yaml key(entry.first, source_, line_);
    if (!seen.insert(key.text()).second) key.fail(fmt::format("'{}' is given twice", key.text()));
    result.emplace_back(key, Yaml(entry.second, source_, key.line_));
  }
  return result;
}

void Yaml::allow_keys(const Strings& keys) const {
  for (const auto& entry : entries()) std::ignore = entry.first.one_of(keys, "key");
}

std::optional<Yaml> Yaml::find(const std::string& key) const {
  for (const auto& [name, value] : entries()) {
    if (name.text() == key) return value;
  }
  return std::nullopt;
}

Yaml Yaml::operator[](const std::string& key) const {
  const auto value = find(key);
  if (!value) fail(fmt::format("'{}' is missing", key));
  return *value;
}

fs::path Yaml::folder() const { return fs::absolute(source_->file).parent_path(); }

std::string Yaml::place() const { return fmt::format("{}:{}", source_->file, line_); }

void Yaml::fail(const std::string& problem) const { throw InputError(place() + ": " + problem); }

}  // namespace gdrlab
