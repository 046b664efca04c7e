//! Rules that read the manifests of one version.

pub mod blocks_drain;
pub mod render_not_repeatable;
pub mod replicas_fight_autoscaler;
pub mod second_release_collides;
