//! The files of `apply` and `remove`. kubectl reads them itself; kindwalk parses them only to know
//! what to wait for and what to mask.

use std::ffi::OsString;

use crate::manifest::Document;
use crate::model::{ActionInfo, Operation, listed};
use crate::package::{ActionContext, Result, learn_secrets, read_all};
use crate::scenario::{Location, ObjectSource, Objects};

pub struct ObjectFiles {
    /// For kubectl: the namespace and the files.
    pub arguments: Vec<OsString>,
    pub documents: Vec<Document>,
}

pub fn describe(operation: Operation, objects: &Objects) -> ActionInfo {
    let name = |location: &Location| match location {
        Location::Path(path) => {
            let name = path.file_name().unwrap_or(path.as_os_str());
            name.display().to_string()
        }
        Location::Url(url) => url.clone(),
    };
    let target = match &objects.from {
        ObjectSource::Files(locations) => listed(locations.iter().map(name), 4),
        ObjectSource::Inline(_) => "an inline manifest".to_owned(),
    };
    ActionInfo::new(operation, Some(&target))
}

impl ObjectFiles {
    pub async fn load(objects: &Objects, ctx: &ActionContext<'_>) -> Result<Self> {
        let mut paths = Vec::new();
        match &objects.from {
            ObjectSource::Inline(text) => paths.push(ctx.files.write("manifest.yaml", text)?),
            ObjectSource::Files(locations) => {
                for location in locations {
                    paths.push(ctx.fetcher().location(location).await?);
                }
            }
        }
        // A file that does not parse is skipped, and kubectl reports what is wrong with it.
        let documents: Vec<Document> = paths.chunks(1).flat_map(read_all).flatten().collect();
        learn_secrets(&documents, &ctx.runner.recorder);
        let namespace = objects.namespace.iter();
        let arguments = namespace
            .flat_map(|namespace| ["--namespace".into(), namespace.into()])
            .chain(paths.iter().flat_map(|path| ctx.files.flag("-f", path)))
            .collect();
        Ok(Self {
            arguments,
            documents,
        })
    }
}
