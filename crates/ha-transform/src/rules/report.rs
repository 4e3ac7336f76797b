//! What rules give back: a finding in the terms of the deployed resources.

use kustomize_krm::{Location, Path, Resource, ResourceRef, Severity};

use super::WorkloadContext;
use crate::policy::RuleLevel;
use crate::report::{Change, FailCriteria, Finding, Purpose, Related, Rule};
use crate::source::{Place, Sources};

pub(crate) struct Report<'m> {
    pub(crate) site: Site<'m>,
    pub(crate) message: String,
    pub(crate) remedy: String,
    /// There are none unless the remedy is a fix.
    changes: Vec<Change>,
    pub(crate) notes: Vec<String>,
    /// Each with what it has to do with the fault.
    related: Vec<(Resource<'m>, Path, String)>,
    /// Set where the input shows more or less harm than the rule usually means.
    pub(crate) severity: Option<Severity>,
    /// What the policy or an annotation makes of its rule here, which counts for more.
    pub(super) level: Option<RuleLevel>,
}

/// What a report is about.
pub(crate) enum Site<'m> {
    Field(Resource<'m>, Path),
    /// A place that is already in the user's terms. It has no resource if it is outside the input.
    Placed(Option<Resource<'m>>, Box<Place>),
}

impl<'m> Site<'m> {
    pub(crate) fn resource(&self) -> Option<Resource<'m>> {
        match self {
            Self::Field(resource, _) => Some(*resource),
            Self::Placed(resource, _) => *resource,
        }
    }
}

impl<'m> Report<'m> {
    /// Puts it in the terms of the files that the user wrote.
    pub(crate) fn into_finding(
        self,
        rule: Rule,
        purpose: Purpose,
        sources: &'m Sources<'m>,
    ) -> Finding {
        let place_of = |resource, field| sources.declaration(resource).place(field);
        self.placed_by(place_of, rule, purpose)
    }

    pub(super) fn placed_by(
        mut self,
        place_of: impl Fn(Resource<'m>, Path) -> Place,
        rule: Rule,
        purpose: Purpose,
    ) -> Finding {
        let declared = self.level.and_then(RuleLevel::severity);
        let unfixed = declared.or(self.severity).unwrap_or(rule.severity());
        let is_fixed = self.is_fix() && purpose == Purpose::Transform;
        let place = match self.site {
            Site::Field(resource, field) => place_of(resource, field),
            Site::Placed(_, place) => *place,
        };
        let related = self
            .related
            .into_iter()
            .filter_map(|(resource, field, label)| {
                let other = place_of(resource, field);
                // A second view of the same values would show nothing new.
                (other.workload.is_none() || other.resource != place.resource).then_some(Related {
                    resource: other.resource,
                    location: other.location,
                    label,
                })
            });
        // There are several findings for each workload, and all are kept to the end.
        let mut related: Vec<_> = related.collect();
        related.shrink_to_fit();
        self.notes.shrink_to_fit();
        Finding {
            rule,
            severity: if is_fixed { Severity::Info } else { unfixed },
            message: self.message,
            fixable: !self.changes.is_empty(),
            remedy: self.remedy,
            changes: self.changes,
            notes: self.notes,
            resource: place.resource,
            workload: place.workload,
            field: place.field,
            location: place.location,
            related,
            builds: Vec::new(),
            accepted: false,
            criteria: FailCriteria::new(unfixed),
        }
    }

    pub(super) fn new(resource: Resource<'m>, field: Path, message: impl Into<String>) -> Self {
        Self::on(Site::Field(resource, field), message.into())
    }

    /// A report on something outside the input.
    pub(super) fn at(
        resource: ResourceRef,
        location: Location,
        field: Path,
        message: impl Into<String>,
    ) -> Self {
        let place = Place {
            resource,
            workload: None,
            field,
            location,
        };
        Self::on(Site::Placed(None, Box::new(place)), message.into())
    }

    /// A report on a kustomization, which is no resource of its build.
    pub(super) fn on_kustomization(location: Location, field: Path, message: String) -> Self {
        let mut resource = ResourceRef::default();
        "Kustomization".clone_into(&mut resource.kind);
        resource.name = location.file.clone().unwrap_or_default();
        Self::at(resource, location, field, message)
    }

    pub(super) fn on(site: Site<'m>, message: String) -> Self {
        Self {
            site,
            message,
            remedy: String::new(),
            changes: Vec::new(),
            notes: Vec::new(),
            related: Vec::new(),
            severity: None,
            level: None,
        }
    }

    pub(crate) fn is_fix(&self) -> bool {
        !self.changes.is_empty()
    }

    pub(super) fn fixed_by(self, changes: Vec<Change>, in_words: impl Into<String>) -> Self {
        Self {
            changes,
            ..self.advise(in_words)
        }
    }

    pub(super) fn advise(self, next_step: impl Into<String>) -> Self {
        let remedy = next_step.into();
        Self { remedy, ..self }
    }

    pub(super) fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Points at the other side of the conflict.
    pub(super) fn see(
        mut self,
        resource: Resource<'m>,
        field: &Path,
        label: impl Into<String>,
    ) -> Self {
        self.related.push((resource, field.clone(), label.into()));
        self
    }

    pub(super) fn see_count(self, context: &WorkloadContext<'_, 'm>) -> Self {
        let (resource, field) = context.count();
        self.see(resource, &field, context.workload.scale().to_string())
    }

    pub(super) fn severity(self, severity: Severity) -> Self {
        let severity = Some(severity);
        Self { severity, ..self }
    }
}
