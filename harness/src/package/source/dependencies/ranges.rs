//! Whether a range allows a version. Helm's ranges are a dialect of its own, so Helm is asked.

use std::fs;

use serde_json::json;

use crate::manifest::chart::CHART_FILE;
use crate::package::files::failed;
use crate::package::{Fetcher, Result};
use crate::process::{Cmd, CommandError};

/// False too if either cannot be read.
pub(super) async fn allows(range: &str, version: &str, fetcher: &Fetcher<'_>) -> Result<bool> {
    if range.is_empty() || range == version {
        return Ok(true);
    }
    let outer = fetcher.files.folder("range")?;
    let chart = |name, version| json!({"apiVersion": "v2", "name": name, "version": version});
    let (mut needing, inner) = (chart("outer", "1.0.0"), chart("inner", version));
    needing["dependencies"] = json!([{"name": "inner", "version": range}]);
    for (folder, chart) in [(&outer, needing), (&outer.join("charts/inner"), inner)] {
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(folder.join(CHART_FILE), chart.to_string()))
            .map_err(failed("write", folder))?;
    }
    let list = Cmd::new("helm").args(["dependency", "list"]).arg(&outer);
    let listed = fetcher.runner.query(&list).await?;
    let rows = listed.output.lines();
    let mut statuses = rows.filter_map(|row| row.split('\t').nth(3));
    match CommandError::check(&listed) {
        Err(it) if it.is_exit() => Ok(false),
        ended => Ok(ended.map(|()| statuses.any(|it| it.trim() == "unpacked"))?),
    }
}
