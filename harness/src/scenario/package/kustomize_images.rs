//! `images`: what a kustomization's images are replaced with.

use serde::Serialize;

use crate::scenario::cluster::image_name;
use crate::scenario::define::*;

/// Serializes as an entry of a kustomization's `images`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ImageOverride {
    /// The image to replace, without its tag.
    pub name: String,
    pub new_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_tag: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    digest: Option<String>,
}

impl ImageOverride {
    pub fn new(name: &str, replacement: &str) -> Self {
        let (rest, digest) = replacement.split_once('@').unzip();
        let rest = rest.unwrap_or(replacement);
        // A colon before the last slash belongs to the registry's port.
        let (new_name, tag) = rest
            .rsplit_once(':')
            .filter(|(_, tag)| !tag.contains('/'))
            .unzip();
        Self {
            name: name.into(),
            new_name: new_name.unwrap_or(rest).into(),
            new_tag: tag.map(str::to_owned),
            digest: digest.map(str::to_owned),
        }
    }

    pub fn replacement(&self) -> String {
        let tag = self.new_tag.iter().map(|tag| format!(":{tag}"));
        let digest = self.digest.iter().map(|digest| format!("@{digest}"));
        self.new_name.clone() + &String::from_iter(tag.chain(digest))
    }

    /// With no tag and no digest, the replacement keeps the old one.
    pub fn is_applied_in(&self, image: &str) -> bool {
        let has_version = self.new_tag.is_some() || self.digest.is_some();
        match has_version {
            true => image == self.replacement(),
            false => Self::new("", image).new_name == self.new_name,
        }
    }
}

pub fn image_overrides() -> Format<Vec<ImageOverride>> {
    let read =
        |(name, new): &(Node, Node)| Ok(ImageOverride::new(&image_name(name)?, &image_name(new)?));
    let write = |it: &ImageOverride| (it.name.as_str().into(), it.replacement().into());
    Format {
        forms: vec![map_form(&[text_form()])],
        read: Box::new(move |node, _| node.entries()?.iter().map(read).collect()),
        write: Box::new(move |all| crate::yaml::Mapping::from_iter(all.iter().map(write)).into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_registrys_port_is_no_tag() {
        for (image, name, tag, digest) in [
            ("op", "op", None, None),
            ("localhost:5001/op", "localhost:5001/op", None, None),
            (
                "localhost:5001/op:1.0",
                "localhost:5001/op",
                Some("1.0"),
                None,
            ),
            ("op:dev@sha256:ab", "op", Some("dev"), Some("sha256:ab")),
        ] {
            let it = ImageOverride::new("controller", image);
            let parts = (&*it.new_name, it.new_tag.as_deref(), it.digest.as_deref());
            assert_eq!(parts, (name, tag, digest));
            assert!(it.is_applied_in(image) && !it.is_applied_in("other:dev"));
        }
    }
}
