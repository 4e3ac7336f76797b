//! Values as text: a values file, an Application's `values`, or a kustomization with `valuesInline`.
//!
//! A chart's schema may refuse any key that it does not know, so the record is in comments at the top.

use kustomize_krm::{Error, Location, Manifests, Path, Source, Value};

use crate::policy::chart_map::ValuePath;
use crate::policy::{APPLIED, SINGLETONS};

const BYTE_ORDER_MARK: &str = "\u{feff}";
const VALUES: [&str; 2] = ["spec", "values"];

pub(crate) struct ValuesText<'t> {
    source: Source<'t>,
    /// In a kustomization, the position among its `helmCharts`.
    entry: Option<usize>,
}

impl<'t> ValuesText<'t> {
    pub(crate) fn new(source: Source<'t>, entry: Option<usize>) -> Self {
        Self { source, entry }
    }

    /// The values and their record, where a HelmRelease would have them.
    pub(crate) fn read(&self) -> Result<Value, Error> {
        let (whole, mut document) = (self.parse()?, Value::Null);
        for key in [APPLIED, SINGLETONS] {
            let lead = self.lead(key, &whole);
            let mut lines = self.body().lines();
            if let Some(text) = lines.find_map(|line| line.trim_start().strip_prefix(&lead)) {
                document.set(["metadata", "annotations", key], text.trim().into());
            }
        }
        let values = match self.entry {
            Some(entry) => {
                (whole.list("helmCharts").get(entry)).and_then(|own| own.get("valuesInline"))
            }
            None => Some(&whole),
        };
        if let Some(values) = values {
            document.set(VALUES, values.clone());
        }
        Ok(document)
    }

    /// The text of a `document` that was [read](Self::read) and has changed since.
    pub(crate) fn write(&self, document: &Value) -> Result<String, Error> {
        let (whole, text) = (self.parse()?, self.source.text());
        let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let leads = [APPLIED, SINGLETONS].map(|key| (key, self.lead(key, &whole)));
        let is_ours = |line: &&str| {
            leads
                .iter()
                .any(|(_, lead)| line.trim_start().starts_with(lead))
        };
        let rest: String = self
            .body()
            .split_inclusive('\n')
            .filter(|line| !is_ours(line))
            .collect();
        let values = document.at(VALUES);
        let source = match self.source.name() {
            Some(name) => Source::named(name, rest.as_str()),
            None => Source::new(rest.as_str()),
        };
        let rest = match (self.entry, values.unwrap_or(&Value::Null)) {
            (Some(entry), _) => {
                kustomize_krm::rewrite(source, |own| set_inline(own, entry, values))?
            }
            (None, new) if *new == whole => rest,
            (None, new) if new.is_blank() || whole.is_blank() => {
                let mut lines: Vec<_> = rest.lines().filter_map(without_values).collect();
                let yaml = new.to_yaml();
                lines.extend(yaml.lines().filter(|_| *new != Value::Null));
                lines.into_iter().flat_map(|line| [line, end]).collect()
            }
            (None, new) => kustomize_krm::rewrite(source, |own| own.clone_from(new))?,
        };
        let is_as_meant = self.entry.is_some()
            || Value::parse(Source::new(&rest))? == values.cloned().unwrap_or_default();
        self.require(is_as_meant, "its layout leaves no place for values")?;
        let comments = leads.iter().filter_map(|(key, lead)| {
            let text = document.at(["metadata", "annotations", key])?.as_text()?;
            Some(format!("{lead}{text}{end}"))
        });
        let mark = text.strip_suffix(self.body()).unwrap_or_default();
        Ok([mark.to_owned()]
            .into_iter()
            .chain(comments)
            .chain([rest])
            .collect())
    }

    /// Where a value is written or, for `None`, all of them.
    pub(super) fn place_of(&self, value: Option<&ValuePath>) -> (Path, Location) {
        let top = match (self.entry, value) {
            (Some(entry), Some(_)) => Path::new(["helmCharts"]).index(entry).key("valuesInline"),
            (Some(entry), None) => Path::new(["helmCharts"]).index(entry),
            (None, _) => Path::default(),
        };
        let field = value
            .into_iter()
            .flat_map(ValuePath::keys)
            .fold(top, Path::key);
        let mut location = kustomize_krm::locate(self.source.clone(), &field);
        // Where nothing on the way is there, any line would be a false lead.
        let first = value.and_then(|own| own.keys().next());
        let has = |key| Value::parse(self.source.clone()).is_ok_and(|all| all.get(key).is_some());
        if self.entry.is_none() && !first.is_some_and(has) {
            location.line = None;
        }
        (field, location)
    }

    /// Whether a null among the values reaches Helm. kustomize drops those that it merges.
    pub(super) fn keeps_nulls(&self) -> bool {
        let is_replacing = |entry: usize| {
            let whole = self.parse().unwrap_or_default();
            whole
                .list("helmCharts")
                .get(entry)
                .and_then(|own| own.text("valuesMerge"))
                == Some("replace")
        };
        self.entry.is_none_or(is_replacing)
    }

    fn body(&self) -> &str {
        self.source.text().trim_start_matches(BYTE_ORDER_MARK)
    }

    /// Helm 3 reads only the first of several documents, and Helm 4 merges them.
    fn parse(&self) -> Result<Value, Error> {
        let documents = Manifests::parse([self.source.clone()]);
        let is_one =
            documents.is_err() || documents.is_ok_and(|all| all.other_documents().nth(1).is_none());
        self.require(is_one, "it has several documents")?;
        Value::parse(self.source.clone())
    }

    fn require(&self, holds: bool, otherwise: &str) -> Result<(), Error> {
        let place = || Location::new(self.source.name().map(str::to_owned), None);
        holds
            .then_some(())
            .ok_or_else(|| Error::new(place(), otherwise))
    }

    /// What starts the comment that stands for an annotation. A kustomization may have several releases.
    fn lead(&self, key: &str, whole: &Value) -> String {
        let Some(entry) = self.entry.and_then(|own| whole.list("helmCharts").get(own)) else {
            return format!("# {key}: ");
        };
        let name = entry.text("releaseName").or(entry.text("name"));
        let identity: Vec<_> = entry.text("namespace").into_iter().chain(name).collect();
        format!("# {key} for {}: ", identity.join("/").escape_debug())
    }
}

/// What stays of a line when all the values go.
fn without_values(line: &str) -> Option<&str> {
    let content = line.trim();
    let is_filler = content.is_empty() || content.starts_with('#') || content.starts_with("---");
    is_filler
        .then_some(line)
        .or_else(|| Some(&line[line.find(" # ")? + 1..]))
}

fn set_inline(kustomization: &mut Value, entry: usize, values: Option<&Value>) {
    let Some(Value::Sequence(entries)) = kustomization.get_mut("helmCharts") else {
        return;
    };
    match (
        entries.get_mut(entry).and_then(Value::as_mapping_mut),
        values,
    ) {
        (Some(own), Some(values)) => own.insert("valuesInline", values.clone()),
        (Some(own), None) => _ = own.remove("valuesInline"),
        (None, _) => {}
    }
}
