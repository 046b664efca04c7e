//! Follows a page of the manual as a reader would, and compares what is printed with what it shows.
//!
//! | In the page | Means |
//! | --- | --- |
//! | A `yaml` block that starts with `# FILE.yaml` | The reader saves it as that file |
//! | A `console` block | Lines after `$ ` are typed into one shell, and the others are its output |
//! | `[...]` in that output | Any text |

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use regex::{Regex, regex};

use super::binary;
use super::files::in_repository;
use super::project::Project;
use super::ran::Exits;

pub struct Guide(String);

impl Guide {
    pub fn at(path: &str) -> Self {
        Self(fs::read_to_string(in_repository(path)).unwrap())
    }

    /// All of its `console` blocks, as one.
    pub fn session(&self) -> String {
        self.blocks("console").collect()
    }

    fn blocks(&self, language: &str) -> impl Iterator<Item = &str> {
        let opening = format!("{language}\n");
        let fenced = self.0.split("```").skip(1).step_by(2);
        fenced.filter_map(move |block| block.strip_prefix(&opening))
    }

    /// `project` stands for a clone of the repository.
    #[track_caller]
    pub fn follow(&self, project: &Project) {
        let mut copy = project.inside(Command::new("cp"), "-R");
        copy.arg(in_repository("scenarios")).arg(".").exits(0);
        symlink(binary::path(), project.bin().join("kindwalk")).unwrap();
        for block in self.blocks("yaml") {
            if let Some(name) = regex!(r"^# (\S+\.yaml)\n").captures(block) {
                project.write(&name[1], block);
            }
        }
        let (mut script, mut shown) = ("exec 2>&1\n".to_owned(), String::new());
        for line in self.session().split_inclusive('\n') {
            match line.strip_prefix("$ ") {
                Some(command) => script += command,
                None => shown += line,
            }
        }
        assert!(!shown.is_empty(), "the page shows no output");
        let mut bash = project.inside(binary::unset(Command::new("bash")), "-c");
        let identity = "[user]\nname = reader\nemail = reader@example.org\n";
        project.write(".gitconfig", identity);
        bash.env("GIT_CONFIG_GLOBAL", project.path(".gitconfig"));
        let printed = bash.arg(script).output().unwrap().stdout;
        let printed = String::from_utf8(printed).unwrap();
        let pattern = regex::escape(&comparable(&shown)).replace(r"\[\.\.\.\]", ".*");
        let pattern = Regex::new(&format!("^{pattern}$")).unwrap();
        assert!(
            pattern.is_match(&comparable(&printed)),
            "the page shows:\n{shown}\nbut this was printed:\n{printed}"
        );
    }
}

/// Leaves out what varies: lines on waits, times, commits, dates, the cluster's version, and wrapping.
fn comparable(output: &str) -> String {
    let varying = regex!(
        r"(?mx) ^\s+\.\.\.\s.*$ | \(\d[^)]*\) | \([0-9a-f]{12}\) | \d{4}-\d\d-\d\d | Kubernetes\s[\d.]+"
    );
    let steady = varying.replace_all(output, "");
    Vec::from_iter(steady.split_whitespace()).join(" ")
}
