//! All the evidence about one workload, without the doubts that something else in it answers.

use std::collections::HashSet;

use super::election::{self, Switch};
use super::program::ProgramKind;
use super::{
    Assurance, Evidence, EvidenceKind, address, api_access, hints, known, operated, repetition,
    shape, state,
};
use crate::inventory::{Inventory, Workload};
use crate::policy::Settings;
use crate::software::{self, SIGNS, Software};

pub(super) struct Gathered<'m> {
    /// Strongest first.
    pub(super) evidence: Vec<Evidence<'m>>,
    /// By the position of the container.
    pub(super) software: Vec<(usize, &'static Software)>,
}

impl<'m> Gathered<'m> {
    pub(super) fn of(
        workload: &Workload<'m>,
        inventory: &Inventory<'m>,
        settings: &Settings<'_>,
    ) -> Self {
        let mut all = Self {
            evidence: shape::evidence(workload),
            software: Vec::new(),
        };
        let hints = workload
            .declaration
            .role_hints()
            .into_iter()
            .flat_map(hints::evidence);
        if workload.declaration.shows_whole_pod() {
            all.read_containers(workload, inventory);
            all.evidence.extend(hints);
            all.evidence.extend(address::evidence(workload, inventory));
            all.evidence.extend(shape::of_a_device(workload, settings));
            all.weigh(workload);
        } else {
            all.evidence.extend(hints);
            if workload.declaration.operated().is_some() {
                all.evidence.extend(shape::of_a_device(workload, settings));
            }
            let processes = inventory.processes(workload).enumerate();
            all.software
                .extend(processes.filter_map(|(position, process)| {
                    Some((position, software::identify(&process)?.software))
                }));
        }
        all.evidence.extend(operated::evidence(workload));
        all.evidence.sort_by_key(|evidence| evidence.kind);
        let mut facts = HashSet::new();
        all.evidence
            .retain(|evidence| facts.insert(evidence.fact.clone()));
        all
    }

    /// A row of known software replaces the general signs for its container.
    fn read_containers(&mut self, workload: &Workload<'m>, inventory: &Inventory<'m>) {
        // The application is the first container that is neither known nor named as a sidecar.
        let (mut has_application, mut has_unknown, mut has_switch) = (false, false, false);
        let (mut program, mut of_sidecars) = (ProgramKind::Unknown, Vec::new());
        for (position, process) in inventory.processes(workload).enumerate() {
            let parameters = process.parameters();
            if let Some(identified) = software::identify(&process) {
                let found = known::evidence(identified, &process, &parameters, workload);
                let is_sidecar = identified.software.often_sidecar;
                match found.kind {
                    EvidenceKind::Serves if has_application => {}
                    EvidenceKind::Serves if is_sidecar => of_sidecars.push(found),
                    _ => self.evidence.push(found),
                }
                has_application |= !is_sidecar;
                self.software.push((position, identified.software));
                continue;
            }
            let switch = Switch::of(&process, &parameters);
            has_switch |= switch.is_some();
            let mut evidence = Vec::from_iter(switch.map(Switch::into_evidence));
            evidence.extend(state::evidence(&process, &parameters, workload));
            evidence.extend(repetition::of_a_collector(&process, &parameters));
            evidence.extend(repetition::of_a_scheduler(&process, &parameters, workload));
            has_unknown = true;
            if !has_application && (position == 0 || !SIGNS.is_side_name(&process.container.name)) {
                has_application = true;
                program = ProgramKind::of(&process, workload);
                evidence.extend(repetition::of_an_actor(
                    &process,
                    &parameters,
                    workload,
                    program,
                ));
            }
            let container = Some(position);
            self.evidence.extend(
                evidence
                    .into_iter()
                    .map(|own| Evidence { container, ..own }),
            );
        }
        // That a sidecar is safe says nothing of the application beside it.
        if !has_application {
            self.evidence.extend(of_sidecars.into_iter().take(1));
        }
        if has_unknown {
            self.evidence
                .extend(api_access::evidence(workload, program));
        }
        if has_unknown && !has_switch {
            self.evidence
                .extend(election::without_a_switch(workload, inventory));
        }
    }

    fn weigh(&mut self, workload: &Workload<'m>) {
        let with = |kind| self.evidence.iter().filter(move |e| e.kind == kind);
        let electing: Vec<_> = with(EvidenceKind::Elects)
            .map(|own| own.container)
            .collect();
        let serves = with(EvidenceKind::Serves).next().is_some();
        let autoscaler = shape::of_an_autoscaler(workload);
        let is_given = |assurance: &Assurance, doubted: Option<usize>| match assurance {
            // One container's election does not stop another's work.
            Assurance::Election => (electing.iter())
                .any(|own| own.zip(doubted).is_none_or(|(own, doubted)| own == doubted)),
            Assurance::Software => serves,
            Assurance::Autoscaler => autoscaler.is_some(),
            Assurance::Stickiness => workload.routing.is_sticky,
        };
        self.evidence.retain(|evidence| {
            !evidence
                .answers
                .iter()
                .any(|a| is_given(a, evidence.container))
        });
        self.evidence.extend(autoscaler);
    }
}
