//! The commands of an exercise. The server may refuse any of them, which the cluster then shows.

use std::sync::Arc;

use serde_json::Value;

use crate::complaint::Ended;
use crate::deploy::{Result, WriteMode, stubs};
use crate::kube::Object;
use crate::operator::OperatorContext;
use crate::process::{Cmd, CommandError};
use crate::yaml::to_json;

pub async fn apply(
    label: &str,
    bodies: impl Iterator<Item = &Value>,
    ctx: OperatorContext<'_>,
) -> Result<()> {
    let text = bodies.map(|it| format!("---\n{}\n", to_json(it))).collect();
    run(WriteMode::Apply.command(), label, text, ctx).await
}

/// It does not wait.
pub async fn delete(label: &str, objects: &[Arc<Object>], ctx: OperatorContext<'_>) -> Result<()> {
    let words = ["delete", "--now", "--wait=false", "--ignore-not-found"];
    on_objects(&words, label, objects, ctx).await
}

pub async fn remove_finalizers(objects: &[Arc<Object>], ctx: OperatorContext<'_>) -> Result<()> {
    let words = [
        "patch",
        "--type=merge",
        r#"--patch={"metadata":{"finalizers":null}}"#,
    ];
    on_objects(&words, "held", objects, ctx).await
}

/// Most operators reconcile an object whose annotations change.
pub async fn touch(objects: &[Arc<Object>], ctx: OperatorContext<'_>) -> Result<()> {
    let words = ["annotate", "--overwrite", "kindwalk.example/touched=true"];
    on_objects(&words, "copies", objects, ctx).await
}

async fn on_objects(
    words: &[&str],
    label: &str,
    objects: &[Arc<Object>],
    ctx: OperatorContext<'_>,
) -> Result<()> {
    run(Cmd::new("kubectl").args(words), label, stubs(objects), ctx).await
}

async fn run(cmd: Cmd, label: &str, text: String, ctx: OperatorContext<'_>) -> Result<()> {
    if text.is_empty() {
        return Ok(());
    }
    let (commands, files) = (&ctx.deploy.commands, ctx.deploy.files);
    let file = files.write(&format!("{label}.yaml"), text)?;
    commands.renew_deadline();
    match commands.run(cmd.args(files.flag("-f", &file))).await {
        Err(CommandError::Ended(it)) if matches!(it.how, Ended::Exited(_)) => Ok(()),
        result => Ok(result?),
    }
}
