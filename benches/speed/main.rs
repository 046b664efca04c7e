//! The benchmark: `just bench`, or `just bench NAME...` for some of its parts. It needs kind.

#[allow(
    dead_code,
    unused_imports,
    unused_macros,
    reason = "the tests use the rest"
)]
#[path = "../../tests/support/mod.rs"]
mod support;

mod against_scripts;
mod audits;
mod measure;
mod noticing;
mod options;
mod planning;
mod proxy;
mod scale;

use measure::Row;

type Part = (&'static str, fn() -> Vec<Row>);

const PARTS: [Part; 16] = [
    ("audit", audits::on_kind),
    ("first-finding", audits::first_finding),
    ("ten-charts", audits::of_ten_charts),
    ("large", audits::of_large_charts),
    ("options", options::of_real_charts),
    ("sample", against_scripts::sample),
    ("local", against_scripts::local),
    ("audit-log", audits::cost_of_the_log),
    ("noticing", noticing::measure),
    ("objects", scale::objects),
    ("growth", scale::steps_and_output),
    ("secrets", scale::secrets),
    ("holds", scale::holds),
    ("crds", scale::crds),
    ("check", planning::check),
    ("choice", planning::choice),
];

fn main() {
    let names: Vec<String> = std::env::args()
        .skip(1)
        .filter(|arg| !arg.starts_with('-'))
        .collect();
    if let [command, count] = &names[..]
        && command == scale::FILL
    {
        return scale::fill(count.parse().unwrap());
    }
    let wanted = PARTS
        .iter()
        .filter(|(name, _)| names.is_empty() || names.iter().any(|given| given == name));
    println!(
        "| Measure | Target | Result | Met | Range and medians |\n| --- | --- | --- | --- | --- |"
    );
    for row in wanted.flat_map(|(_, part)| part()) {
        println!("{row}");
    }
}
