//! `helm show crds`: a chart's `crds/` folders, read with no render.

use std::collections::HashSet;

use crate::manifest::{self, Document};
use crate::package::files::failed;
use crate::package::{ChartInput, Renderer, Result};
use crate::process::Cmd;

pub async fn show_crds(chart: &ChartInput, renderer: &Renderer<'_>) -> Result<Vec<Document>> {
    let (files, commands) = (renderer.files, renderer.commands);
    let file = files.path(&format!("{}-crds-folders.yaml", chart.key));
    let show = Cmd::new("helm").args(["show", "crds"]);
    let show = show.arg(files.argument(&chart.path));
    commands.run(show.stdout_to(&file)).await?;
    let printed = std::fs::read_to_string(&file).map_err(failed("read", &file))?;
    std::fs::write(&file, with_separators(&printed)).map_err(failed("write", &file))?;
    let mut documents = manifest::read(&file)?;
    documents.retain(Document::is_crd);
    for document in &mut documents {
        document.in_crds_folder = true;
    }
    Ok(documents)
}

/// Helm 3 prints the files with no `---` between them, so each would overwrite the last one's keys.
fn with_separators(printed: &str) -> String {
    let mut text = String::new();
    let (mut keys, mut is_json) = (HashSet::new(), false);
    for line in printed.lines() {
        let line = line.trim_start_matches('\u{feff}');
        let is_key = |(key, _): &(&str, &str)| key.starts_with(char::is_alphabetic);
        let key = line.split_once(':').filter(is_key).map(|(key, _)| key);
        let starts_json = line.starts_with('{');
        let starts_a_file = starts_json || key.is_some_and(|key| is_json || keys.contains(key));
        if starts_a_file {
            text += "---\n";
        }
        if starts_a_file || line.starts_with("---") {
            keys.clear();
            is_json = starts_json;
        }
        keys.extend(key);
        text.extend([line, "\n"]);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_that_run_together_are_separated() {
        let first = "kind: A\nspec:\n  kind: inner\nitems:\n- kind: item\n";
        let json = "{\n  \"kind\": \"C\"\n}\n";
        assert_eq!(
            with_separators(&format!(
                "{first}kind: B\nspec: b\n{json}spec: d\nkind: D\n"
            )),
            format!("{first}---\nkind: B\nspec: b\n---\n{json}---\nspec: d\nkind: D\n")
        );
    }

    #[test]
    fn files_that_are_separated_stay_as_they_are() {
        let printed = "---\nkind: A\n\n---\n# kind: none\nkind: B\n";
        assert_eq!(with_separators(printed), printed);
    }
}
