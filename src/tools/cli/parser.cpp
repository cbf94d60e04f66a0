// SPDX-License-Identifier: MIT
#include <CLI/CLI.hpp>

#include "tools/cli/subcommand.h"

namespace halfwave::cli {
namespace {

constexpr size_t kDescriptionWidth = 70;

// CLI11 would read "010" as octal, and let "-1" wrap around.
template <typename Number>
std::string check_number(std::string& text) {
  const bool whole = std::is_integral_v<Number>;
  if (text.empty() || text.find_first_not_of(whole ? "0123456789" : "0123456789.") != std::string::npos) {
    return "'" + text + (whole ? "' is not a whole number" : "' is not a number") + " of 0 or more";
  }
  text.erase(0, std::min(text.find_first_not_of('0'), text.size() - 1));
  return {};
}

CLI::Option* bind(CLI::App& app, const Option& option, bool& flag) { return app.add_flag(option.names, flag); }

template <typename Value>
CLI::Option* bind(CLI::App& app, const Option& option, Value& value) {
  CLI::Option* bound = app.add_option(option.names, value)->type_name(option.value_name);
  if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
    // Otherwise "-D A shader.comp" would take the shader for a second definition.
    if (bound->nonpositional()) bound->allow_extra_args(false)->option_text(option.value_name);
  } else {
    if constexpr (std::is_arithmetic_v<Value>) bound->transform(CLI::Validator(check_number<Value>, ""));
    // It is usually a shell variable that was never set.
    bound->check([](const std::string& text) { return text.empty() ? "the value is empty" : ""; });
    if (value != Value()) bound->capture_default_str();
  }
  return bound;
}

// CLI11 indents the lines of a description, but does not break them.
std::string wrap(std::string text) {
  for (size_t start = 0; text.size() - start > kDescriptionWidth;) {
    const size_t space = text.rfind(' ', start + kDescriptionWidth);
    if (space == std::string::npos || space < start) break;
    text[space] = '\n';
    start = space + 1;
  }
  return text;
}

void add_option(CLI::App& app, const Option& option) {
  CLI::Option* bound = std::visit([&](auto* target) { return bind(app, option, *target); }, option.target);
  const std::string choices = CLI::detail::join(option.choices, ", ");
  bound->description(wrap(option.help + (choices.empty() ? "" : ". One of: " + choices)));
  bound->required(option.required);
  if (choices.empty()) return;
  bound->check([option, choices](const std::string& value) -> std::string {
    if (std::ranges::count(option.choices, value) > 0) return {};
    return "unknown " + CLI::detail::to_lower(option.value_name) + " '" + value + "'; choose one of: " + choices;
  });
}

class Formatter : public CLI::Formatter {
 public:
  std::string make_usage(const CLI::App* app, std::string name) const override {
    std::string usage = CLI::Formatter::make_usage(app, std::move(name));
    if (app->get_prefix_command()) usage.insert(usage.size() - 1, " -- COMMAND...");
    return usage;
  }
};

}  // namespace

std::vector<SubcommandEntry>& subcommands() {
  static std::vector<SubcommandEntry> entries;
  return entries;
}

std::variant<Subcommand*, int> parse_arguments(std::vector<std::string> arguments) {
  CLI::App app("Halfwave: RADV with its own 16-bit lowering, and a virtual AMD GPU", "halfwave");
  app.formatter(std::make_shared<Formatter>());
  app.set_version_flag("--version", "halfwave " HALFWAVE_VERSION);
  app.require_subcommand(0, 1);
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    return "halfwave: " + std::string(error.what()) + "\nRun with --help for the options.\n";
  });

  std::vector<std::string> after_dashes;
  for (const SubcommandEntry& entry : subcommands()) {
    CLI::App* parser = app.add_subcommand(entry.name, entry.summary);
    for (const Option& option : entry.subcommand->options()) add_option(*parser, option);
    if (!entry.subcommand->command_line()) continue;
    parser->prefix_command();
    // CLI11 must not see the user's command, or it would unpack brackets and a second "--".
    if (!arguments.empty() && arguments[0] == entry.name) {
      const auto dashes = std::ranges::find(arguments, "--");
      after_dashes.assign(dashes, arguments.end());
      arguments.erase(dashes, arguments.end());
    }
  }

  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
    for (const SubcommandEntry& entry : subcommands()) {
      if (!app.got_subcommand(entry.name)) continue;
      if (std::vector<std::string>* command = entry.subcommand->command_line()) {
        *command = app.get_subcommand(entry.name)->remaining();
        if (!command->empty() && command->front().starts_with('-')) throw CLI::ExtrasError({command->front()});
        const bool skip_dashes = command->empty() && !after_dashes.empty();
        command->insert(command->end(), after_dashes.begin() + skip_dashes, after_dashes.end());
        if (command->empty()) throw CLI::RequiredError("COMMAND");
      }
      return entry.subcommand;
    }
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kExitError;
  }
  std::cerr << app.help();
  return kExitError;
}

}  // namespace halfwave::cli
