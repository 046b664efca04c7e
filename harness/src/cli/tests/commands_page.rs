//! docs/reference/commands.md, from what `--help` prints.

use clap::{Arg, ArgAction, Command, CommandFactory};
use indexmap::IndexMap;
use regex::regex;

use super::page::{assert_current, code_list, table};
use crate::cli::Cli;

const INTRODUCTION: &str = "\
# Commands

Each command prints its part of this page with `--help`. [Verdicts](verdicts.md) has the exit codes.

The flags of `run` can also be set as environment variables, for `audit`, `check`, `list` and `cargo test` too:
`--fail-on` is `KINDWALK_FAIL_ON`. Only the `--set` of `audit` cannot. A flag wins over its variable, and an empty
variable counts as not set. A switch takes `1` or `0` (or `true`, `false`, `yes`, `no`, `on`, `off`). For a flag that
can be repeated, the variable holds one value on each line.
";

const NO_HEADING: &str = "Argument";

#[test]
fn the_page_of_commands_is_current() {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let rows = cli.get_subcommands().map(|command| {
        let name = command.get_name();
        [format!("[`{name}`](#kindwalk-{name})"), about(command)]
    });
    let mut page = format!("{INTRODUCTION}\n{}", table(["Command", "Use it to"], rows));
    let mut shown = IndexMap::new();
    for command in cli.get_subcommands() {
        page += &section(command, &mut shown);
    }
    assert_current("commands.md", "the flags' help", &page);
}

/// `shown` has each table of flags so far, and its command. A later command links to it.
fn section(command: &Command, shown: &mut IndexMap<String, String>) -> String {
    let name = command.get_name();
    let usage = command.clone().render_usage();
    let mut text = format!("\n## kindwalk {name}\n\n{}.\n", about(command));
    text += &format!("\n```text\n{usage}\n```\n");
    let after = command.get_after_help().map(ToString::to_string);
    for paragraph in after.iter().flat_map(|help| help.split("\n\n")) {
        text += &match paragraph.split_once(":\n  ") {
            Some((_, examples)) => format!("\n```sh\n{}\n```\n", examples.replace("\n  ", "\n")),
            None => format!("\n{}\n", markdown(paragraph)),
        };
    }
    let mut groups: IndexMap<&str, Vec<&Arg>> = IndexMap::new();
    for arg in command.get_arguments().filter(|arg| arg.get_id() != "help") {
        let heading = arg.get_help_heading().unwrap_or(NO_HEADING);
        groups.entry(heading).or_default().push(arg);
    }
    for (heading, args) in groups {
        let rows = args.into_iter().map(|arg| [spelling(arg), meaning(arg)]);
        let flags = table([heading, "Meaning"], rows);
        text += &match shown.entry(flags.clone()).or_insert(name.into()).as_str() {
            first if first == name || heading == NO_HEADING => format!("\n{flags}"),
            first => {
                format!("\nIt takes [`{first}`'s](#kindwalk-{first}) “{heading}” flags too.\n")
            }
        };
    }
    text
}

fn about(command: &Command) -> String {
    markdown(&command.get_about().unwrap().to_string())
}

fn spelling(arg: &Arg) -> String {
    let short = arg.get_short().map(|short| format!("`-{short}`, "));
    format!("{}`{arg}`", short.unwrap_or_default())
}

fn meaning(arg: &Arg) -> String {
    let help = arg.get_help().map(ToString::to_string).unwrap_or_default();
    let help = regex!(r" \[default: (.*)\]$").replace(&help, ". Default: $1");
    let mut sentences = vec![markdown(&help)];
    if arg.get_action().takes_values() {
        let choices = arg.get_possible_values();
        if !choices.is_empty() && !arg.is_hide_possible_values_set() {
            let names = code_list(choices.iter().map(|choice| choice.get_name()));
            sentences.push(format!("Choices: {names}"));
        }
        let defaults = arg.get_default_values().iter();
        sentences.extend(defaults.map(|value| format!("Default: {}", value.display())));
    }
    if matches!(arg.get_action(), ArgAction::Append) && !arg.is_positional() {
        sentences.push("Can be repeated".into());
    }
    sentences.retain(|sentence| !sentence.is_empty());
    format!("{}.", sentences.join(". "))
}

/// Help is plain text, so its flags and globs become code here.
fn markdown(help: &str) -> String {
    let code = regex!(r"`[^`]*`|(--[a-z-]+|\S*\*[\w.-]*\w)");
    let quote = |found: &regex::Captures| match found.get(1) {
        Some(bare) => format!("`{}`", bare.as_str()),
        None => found[0].to_owned(),
    };
    code.replace_all(help, quote).into_owned()
}
