use std::process::ExitCode;

fn main() -> ExitCode {
    kindwalk::Suite::new("scenarios").run()
}
