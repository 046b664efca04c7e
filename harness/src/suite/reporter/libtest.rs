//! Passes libtest-mimic's output through the console. Otherwise it would write across the live
//! lines, and panic when stdout is closed.

use std::fs::File;
use std::io::{BufRead, BufReader, pipe};
use std::os::fd::AsRawFd;
use std::thread;

use libtest_mimic::{Arguments, ColorSetting, Trial};

use super::{Console, Stream};

/// Whether no trial failed.
pub fn run_trials(mut arguments: Arguments, trials: Vec<Trial>, console: &Console) -> bool {
    // A file is the only other place that it can write to.
    let redirect = pipe().ok().and_then(|(reader, writer)| {
        let path = format!("/dev/fd/{}", writer.as_raw_fd());
        let is_usable = arguments.logfile.is_none() && File::create(&path).is_ok();
        is_usable.then_some((reader, writer, path))
    });
    let Some((reader, writer, path)) = redirect else {
        return !libtest_mimic::run(&arguments, trials).has_failed();
    };
    arguments.logfile = Some(path);
    if arguments.color.unwrap_or_default() == ColorSetting::Auto && Stream::Out.has_colour() {
        arguments.color = Some(ColorSetting::Always);
    }
    thread::scope(|scope| {
        scope.spawn(|| {
            for line in BufReader::new(reader).lines().map_while(Result::ok) {
                console.write(Stream::Out, &line);
            }
        });
        // The reader ends when this is dropped.
        let _writer = writer;
        !libtest_mimic::run(&arguments, trials).has_failed()
    })
}
