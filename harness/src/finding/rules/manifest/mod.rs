//! Rules that read the manifests of one version.

pub mod blocks_drain;
pub mod hook_blocks_retry;
pub mod hook_needs_later_object;
pub mod policy_blocks_service;
pub mod render_not_repeatable;
pub mod replicas_fight_autoscaler;
pub mod rollout_shares_volume;
pub mod second_release_collides;
pub mod selector_overlaps;
