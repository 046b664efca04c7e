//! `kindwalk explain`.

use clap::builder::PossibleValuesParser;
use console::Style;

use crate::finding::{FAILED_DELETE_ADVICE, RULES, Rule, rule_ids, rules_worst_first};
use crate::suite::{Console, ExitStatus};

const AFTER_HELP: &str = "\
Examples:
  kindwalk explain
  kindwalk explain crd-not-upgraded";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// A rule's name, as a finding shows it. Without one, the rules are listed
    #[arg(value_parser = PossibleValuesParser::new(rule_ids()), hide_possible_values = true)]
    rule: Option<String>,
}

pub fn run(args: Args, console: &Console) -> ExitStatus {
    match RULES.iter().find(|r| Some(r.id) == args.rule.as_deref()) {
        Some(rule) => explain(rule, console),
        None => list(console),
    }
    ExitStatus::Passed
}

fn list(console: &Console) {
    let width = rule_ids().map(str::len).max().unwrap_or_default();
    for rule in rules_worst_first() {
        let columns = format!("{:width$}  {:7}  ", rule.id, rule.severity.to_string());
        console.say(console.wrap(&columns, &" ".repeat(columns.len()), rule.summary));
    }
}

fn explain(rule: &Rule, console: &Console) {
    let section = |heading: &str, text: &str| {
        console.say(console.paint(Style::new().bold(), heading));
        console.say(console.wrap("  ", "  ", text));
    };
    let title = format!("{} ({})", rule.id, rule.severity);
    section(&title, &format!("{}.", rule.summary));
    section("\nExample", rule.example);
    section("\nAdvice", rule.advice);
    for case in rule.cases {
        let heading = format!("\nAdvice for {} ({})", case.name, case.severity);
        section(&heading, case.advice);
    }
    for it in rule.on_routes {
        section(&format!("\nAdvice {}", it.occasion()), it.advice);
    }
    if rule.covers_failed_deletes {
        section("\nAdvice after a delete that failed", FAILED_DELETE_ADVICE);
    }
    let resolved = match rule.resolved_when() {
        Some(when) => format!("A subject is resolved when {when}."),
        None => "The finding reports something that happened, so it stays open.".to_owned(),
    };
    section("\nResolution", &resolved);
}
