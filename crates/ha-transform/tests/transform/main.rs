//! The library as its users see it. Every transform goes through the checks in `harness`.

#![allow(
    clippy::unwrap_used,
    clippy::panic,
    reason = "a test fails by panicking"
)]

mod assurances;
mod autoscalers;
mod baselines;
mod budget;
mod cluster;
mod costs;
mod devices;
mod drill;
mod dumps;
mod embedding;
mod entry_rules;
mod failover;
mod failure_reports;
mod fixtures;
mod guesses;
mod harness;
mod ineffective_budgets;
mod inference;
mod listings;
mod members;
mod never_silent;
mod next_steps;
mod node_ties;
mod object_plans;
mod operator_budgets;
mod operator_coverage;
mod operator_placement;
mod operator_properties;
mod operator_upgrades;
mod operators;
mod operators_later;
mod owners;
mod peers;
mod policy;
mod policy_serde;
mod properties;
mod quorum;
mod release_limits;
mod releases;
mod replicas;
mod reporting;
mod resource_maps;
mod roles;
mod rollout;
mod room;
mod running_again;
mod running_check;
mod running_drill;
mod running_replacements;
mod services;
mod shutdown;
mod signs;
mod singleton;
mod spread;
mod storage;
mod unreadable;
mod unrecorded;
mod unseen_settings;
mod upgrade;
mod values_from;
