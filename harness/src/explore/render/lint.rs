//! Asks `helm lint`, which reads a template's output more strictly than an install does.

use std::ffi::OsString;

use super::helm::{Helm, Ran};
use super::replay::SPARE_SECONDS;
use super::target::Target;
use crate::explore::reader::File;
use crate::explore::request::ExploreError;
use crate::explore::values::Configuration;

impl Target {
    /// What it objects to in one template.
    pub fn lint(
        &self,
        configuration: &Configuration,
        file: File,
        helm: &Helm,
    ) -> Result<Option<String>, ExploreError> {
        let mut arguments = vec!["lint".into(), self.chart.clone()];
        arguments.extend(self.values_flags.clone());
        arguments.extend(configuration.flags().into_iter().map(OsString::from));
        arguments.extend(["--kube-version", &self.kubernetes].map(OsString::from));
        let (Ran::Printed(text) | Ran::Failed(text)) =
            helm.run(&arguments, self.work_to_replay(), SPARE_SECONDS)?
        else {
            return Ok(None);
        };
        let about_it = format!("] {}: ", self.model.charts.templates[file].path);
        let words = text.lines().find_map(|it| it.split_once(&about_it));
        Ok(words.map(|it| it.1.to_owned()))
    }
}
