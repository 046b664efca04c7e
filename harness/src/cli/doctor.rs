//! `kindwalk doctor`.

use console::Style;

use crate::cluster::{Health, diagnose};
use crate::report::one_line;
use crate::suite::{Console, ExitStatus, Failure, Machine, preflight};
use crate::tools::Tools;

const MARK_WIDTH: usize = "problem".len();

pub fn run(console: &Console) -> Result<ExitStatus, Failure> {
    let machine = Machine::start(console)?;
    let tools = Tools::new(machine.home.clone(), true, preflight::read_pins(console)?);
    let found = diagnose(&machine.home, &tools, &machine.runner);
    let found = machine.handle.block_on(found);
    machine.check_signal()?;
    let (version, home) = (env!("CARGO_PKG_VERSION"), machine.home.path().display());
    let pinned = tools.pins.file.iter();
    let pinned =
        String::from_iter(pinned.map(|it| format!("Versions are pinned in {}\n", it.display())));
    console.say(format!(
        "kindwalk {version}, with its home in {home}\n{pinned}"
    ));
    let width = found.iter().map(|one| one.topic.len()).max().unwrap_or(0);
    let indent = " ".repeat(MARK_WIDTH + width + 4);
    for diagnosis in &found {
        let (word, style) = match diagnosis.state {
            Health::Good => ("ok", Style::new().green()),
            Health::Info => ("note", Style::new().yellow()),
            Health::Problem => ("problem", Style::new().red()),
        };
        let mark = console.paint(style, &format!("{word:MARK_WIDTH$}"));
        let start = format!("{mark}  {:width$}  ", diagnosis.topic);
        console.say(console.wrap(&start, &indent, &one_line(&diagnosis.detail)));
        if let Some(remedy) = &diagnosis.remedy {
            console.say(console.wrap(&indent, &indent, remedy));
        }
    }
    match found.iter().any(|one| one.state == Health::Problem) {
        true => Ok(ExitStatus::Machine),
        false => Ok(ExitStatus::Passed),
    }
}
