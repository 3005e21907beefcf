#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdio>
#include <exception>
#include <functional>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <fmt/format.h>

namespace example {

/// An error on the command line. A program's body may throw it too.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Splits an option's value such as "a,b,c" into names.
inline std::vector<std::string> comma_separated(std::string_view text) {
  std::vector<std::string> names;
  while (!text.empty()) {
    names.emplace_back(text.substr(0, text.find(',')));
    text.remove_prefix(std::min(names.back().size() + 1, text.size()));
  }
  return names;
}

/// The examples' command line. Each call ties an argument to a variable, whose present value is the
/// default, and `run` fills the variables in:
///
///     int size = 1024;
///     example::Arguments arguments{"Multiplies two matrices."};
///     arguments.option("--size N", size, "rows and columns", 1);
///     return arguments.run(argc, argv, [&] { multiply(size); });
class Arguments {
 public:
  explicit Arguments(std::string summary) : summary_{std::move(summary)} {}

  /// An option with a value. `usage` is its name and a placeholder, as in "--data FOLDER".
  void option(std::string usage, std::string& value, const std::string& help) {
    const auto assign = [&value](std::string_view text) { value = text; };
    options_.push_back({std::move(usage), with_default(help, value), assign});
  }

  template <class Number>
    requires std::is_arithmetic_v<Number>
  void option(std::string usage, Number& value, const std::string& help,
              std::type_identity_t<Number> least = std::numeric_limits<Number>::lowest()) {
    const auto assign = [&value, least](std::string_view text) { value = parse(text, least); };
    options_.push_back({std::move(usage), with_default(help, fmt::to_string(value)), assign});
  }

  /// An option with no value, which sets `is_given`.
  void flag(std::string name, bool& is_given, std::string help) {
    const auto assign = [&is_given](std::string_view /*text*/) { is_given = true; };
    options_.push_back({std::move(name), std::move(help), assign});
  }

  /// A positional argument. It is required if `value` is empty. Declare required ones first.
  void positional(std::string name, std::string& value, const std::string& help) {
    const auto assign = [&value](std::string_view text) { value = text; };
    positionals_.push_back({std::move(name), with_default(help, value), assign, value.empty()});
  }

  /// Adds --device, whose value is meant for devsel::select_device.
  void device(std::string& request) {
    option("--device NAME", request, "auto, cpu, cuda or cuda:N");
  }

  /// Reads the command line and calls `body`. Returns the exit status: 2 after a bad argument, 1
  /// after any other exception, and otherwise 0.
  int run(int argc, char** argv, const std::function<void()>& body) const {
    const std::string_view path = argc > 0 ? argv[0] : "";
    const std::string_view program = path.substr(path.find_last_of("/\\") + 1);
    const Words words(argv + std::min(argc, 1), argv + argc);

    try {
      if (std::any_of(words.begin(), words.end(), asks_for_help)) {
        print_help(program);
      } else {
        read(words);
        body();
      }
      if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to standard output");
      return 0;
    } catch (const UsageError& error) {
      fmt::print(stderr, "{0}: {1}\nTry {0} --help.\n", program, error.what());
      return 2;
    } catch (const std::exception& error) {
      std::fflush(stdout);
      fmt::print(stderr, "{}: {}\n", program, error.what());
      return 1;
    }
  }

 private:
  using Words = std::vector<std::string_view>;

  struct Argument {
    std::string usage;
    std::string help;
    std::function<void(std::string_view)> assign;
    bool is_required = false;

    std::string_view name() const { return std::string_view{usage}.substr(0, usage.find(' ')); }
    bool takes_value() const { return name() != usage; }
  };

  static bool asks_for_help(std::string_view word) { return word == "--help" || word == "-h"; }

  static std::string with_default(const std::string& help, const std::string& value) {
    return value.empty() ? help : fmt::format("{} (default: {})", help, value);
  }

  template <class Number>
  static Number parse(std::string_view text, Number least) {
    Number value{};
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(end - text.size(), end, value);

    if (error == std::errc::result_out_of_range) {
      throw UsageError(fmt::format("{} is out of range", text));
    }
    if (error != std::errc{} || stop != end || !std::isfinite(static_cast<double>(value))) {
      const char* kind = std::integral<Number> ? "a whole number" : "a number";
      throw UsageError(fmt::format("expected {}, but got \"{}\"", kind, text));
    }
    if (value < least)
      throw UsageError(fmt::format("expected at least {}, but got {}", least, text));
    return value;
  }

  void read(const Words& words) const {
    auto positional = positionals_.begin();
    for (auto word = words.begin(); word != words.end(); ++word) {
      if (word->starts_with('-')) {
        word = read_option(word, words.end());
      } else if (positional != positionals_.end()) {
        (positional++)->assign(*word);
      } else {
        throw UsageError(fmt::format("unexpected argument \"{}\"", *word));
      }
    }
    if (positional != positionals_.end() && positional->is_required) {
      throw UsageError(positional->usage + " is required");
    }
  }

  /// Returns the position of the last word that it consumed.
  Words::const_iterator read_option(Words::const_iterator word, Words::const_iterator end) const {
    const std::string_view name = word->substr(0, word->find('='));
    const auto option = std::find_if(options_.begin(), options_.end(),
                                     [&](const Argument& known) { return known.name() == name; });
    if (option == options_.end()) throw UsageError(fmt::format("unknown option {}", name));

    std::string_view value;
    if (name != *word) {
      if (!option->takes_value()) throw UsageError(fmt::format("{} takes no value", name));
      value = word->substr(name.size() + 1);
    } else if (option->takes_value()) {
      ++word;
      if (word != end && !word->starts_with("--")) value = *word;
    }
    if (option->takes_value() && value.empty()) {
      throw UsageError(fmt::format("{} needs a value", name));
    }

    try {
      option->assign(value);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", name, error.what()));
    }
    return word;
  }

  void print_help(std::string_view program) const {
    fmt::print("Usage: {} [OPTION...]", program);
    for (const Argument& argument : positionals_) {
      fmt::print(" {}", argument.is_required ? argument.usage : "[" + argument.usage + "]");
    }
    fmt::print("\n{}\n\n", summary_);

    const auto print_row = [](std::string_view usage, std::string_view help) {
      fmt::print("  {:<20} {}\n", usage, help);
    };
    for (const Argument& argument : positionals_) print_row(argument.usage, argument.help);
    for (const Argument& argument : options_) print_row(argument.usage, argument.help);
    print_row("--help", "show this text");
  }

  std::string summary_;
  std::vector<Argument> options_;
  std::vector<Argument> positionals_;
};

}  // namespace example
