//! The manual's commands and files go through the real readers. The integration tests named
//! `guides` run the guides' sessions.

use std::fs;

use clap::error::ErrorKind;
use clap::{CommandFactory, value_parser};
use pulldown_cmark::{CodeBlockKind, Event, Tag};

use super::page::Page;
use crate::cli::Cli;
use crate::scenario::read_acceptances;
use crate::scenario::tests::plans;

/// The text of each code block in one of these languages.
fn blocks(page: &Page, languages: &[&str]) -> Vec<String> {
    let (mut events, mut blocks) = (page.events(), Vec::new());
    while let Some(event) = events.next() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) = event
            && languages.contains(&&*language)
        {
            let texts = events.by_ref().map_while(|event| match event {
                Event::Text(text) => Some(text.into_string()),
                _ => None,
            });
            blocks.push(texts.collect());
        }
    }
    blocks
}

/// What a line of shell gives to kindwalk, if it starts it.
fn arguments(line: &str) -> Option<Vec<String>> {
    let line = line.replacen("cargo run --", "kindwalk", 1);
    let words = shlex::split(&line)?.into_iter();
    let words = words.skip_while(|word| word.contains('=') || word == "exec");
    let words = Vec::from_iter(words.take_while(|word| !["|", ">", "&&"].contains(&&**word)));
    (words.first()? == "kindwalk").then_some(words)
}

fn parse(arguments: Vec<String>) -> Result<(), clap::Error> {
    // The parser of `--accept` opens the file, which only the reader has.
    let any_file = |command: clap::Command| {
        command.mut_arg("accept", |arg| arg.value_parser(value_parser!(String)))
    };
    let cli = Cli::command().mut_subcommand("run", any_file);
    let cli = cli.mut_subcommand("audit", any_file);
    cli.try_get_matches_from(arguments).map(drop)
}

#[test]
fn every_command_in_a_block_is_accepted() {
    let mut checked = 0;
    for page in Page::all() {
        let scripts = blocks(&page, &["sh"]).concat().replace("\\\n", "");
        let sessions = blocks(&page, &["console"]).concat().replace("\\\n", "");
        let typed = sessions.lines().filter_map(|line| line.strip_prefix("$ "));
        for words in scripts.lines().chain(typed).filter_map(arguments) {
            parse(words).unwrap_or_else(|error| panic!("{}: {error}", page.path.display()));
            checked += 1;
        }
    }
    assert!(checked > 0);
}

#[test]
fn a_command_in_a_sentence_may_only_be_incomplete() {
    let allowed = [
        ErrorKind::MissingRequiredArgument,
        ErrorKind::DisplayHelp,
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand,
    ];
    for page in Page::all() {
        for event in page.events() {
            if let Event::Code(code) = event
                && let Some(Err(error)) = arguments(&code).map(parse)
            {
                // A sentence may end a command at a flag, and leave out the value.
                let lacks_value = error.to_string().contains("a value is required");
                let is_allowed = lacks_value || allowed.contains(&error.kind());
                assert!(is_allowed, "{}: {code}: {error}", page.path.display());
            }
        }
    }
}

#[test]
fn every_yaml_block_is_a_valid_scenario_or_accept_file() {
    let accept_file = tempfile::NamedTempFile::new().unwrap();
    let (mut scenarios, mut accept_files) = (0, 0);
    for page in Page::all() {
        let fail = |error| panic!("{}: {error}", page.path.display());
        for block in blocks(&page, &["yaml"]) {
            let first = block.lines().find(|line| !line.starts_with('#')).unwrap();
            if block.starts_with("# .github/") {
                serde_yaml::from_str::<serde_yaml::Value>(&block).unwrap();
            } else if first.starts_with('-') {
                fs::write(&accept_file, &block).unwrap();
                let entries = read_acceptances(accept_file.path());
                entries.map(drop).unwrap_or_else(fail);
                accept_files += 1;
            } else {
                plans(&block).map(drop).unwrap_or_else(fail);
                scenarios += 1;
            }
        }
    }
    assert!(scenarios > 0 && accept_files > 0);
}
