//! Patterns over IDs. One that can match no ID is refused, with the spelling that can.

use super::built_in_kinds::built_in_kind;
use crate::kube::{Id, IdPattern};
use crate::scenario::define::*;

/// For a pattern that excuses what it matches. A walk is right even if it matches nothing, so it only warns.
pub fn id_pattern() -> Format<IdPattern> {
    any_pattern().wrap(|node, context, read| {
        let pattern = read(node, context)?;
        let fault = misspelling(&pattern).map(|why| node.error(why));
        context.ineffective_keys.extend(fault);
        Ok(pattern)
    })
}

/// For a pattern that a check looks for.
pub fn sought_id_pattern() -> Format<IdPattern> {
    any_pattern().wrap(|node, context, read| {
        let pattern = read(node, context)?;
        misspelling(&pattern).map_or(Ok(pattern), |why| Err(node.error(why)))
    })
}

fn any_pattern() -> Format<IdPattern> {
    const ADVICE: &str = "write `kind/name` or `kind/namespace/name`, with `*` for any part";
    text(|node| match node.non_blank()? {
        text if text.contains(['/', '*']) => Ok(text.as_str().into()),
        text => Err(node.error(format!("`{text}` matches no ID; {ADVICE}"))),
    })
}

fn misspelling(pattern: &IdPattern) -> Option<String> {
    let id = Id::from(pattern.as_str());
    let kind = built_in_kind(id.kind())?;
    let rest = match id.namespace() {
        None if kind.namespaced && !id.rest().contains('*') => format!("NAMESPACE/{}", id.name()),
        Some(_) if !kind.namespaced => id.name().to_owned(),
        _ => id.rest().to_owned(),
    };
    let right = format!("{}/{rest}", kind.key());
    (right != pattern.as_str()).then(|| format!("`{pattern}` matches no ID; write `{right}`"))
}
